"""The student copies. nbval has run the same checks on the solutions."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

from course import lessons, students
from tests.helpers import page_name


def test_a_blank_keeps_the_signature_alone():
    blank = students.blank(
        'def half(x, by=2):\n    """Divide."""\n    return x / by\n\n# It is 21.'
    )
    assert blank == "def half(x, by=2):\n    raise NotImplementedError  # your code here"
    with pytest.raises(ValueError, match="must define a function"):
        students.blank("answer = 21")


def test_lessons_are_in_order():
    names = [path.stem for path in lessons()]
    assert names.index("learning-from-samples") < names.index("fast-rates") < names.index("anytime")


def test_no_link_between_the_copies_is_dead(tmp_path):
    students.write(tmp_path / "students")
    pages = [x for x in tmp_path.rglob("*") if x.suffix in (".md", ".ipynb")]
    for page in pages:
        for target in re.findall(r"\]\(([\w./-]+\.(?:md|ipynb))", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
    assert len(pages) > 25 and not (tmp_path / "students" / "teaching").exists()


@pytest.mark.parametrize("path", lessons(), ids=page_name)
def test_copy_hides_solutions_and_only_its_checks_fail(path, tmp_path):
    copy = students.student_copy(path)
    text = "\n".join(cell.source for cell in copy.cells)
    for cell in nbformat.read(path, as_version=4).cells:
        assert "solution" not in cell.metadata.get("tags", []) or cell.source not in text
    NotebookClient(copy, allow_errors=True, resources={"metadata": {"path": tmp_path}}).execute()
    checks = 0
    for cell in copy.cells:
        errors = [x.ename for x in cell.get("outputs", []) if x.output_type == "error"]
        is_check = "check" in cell.metadata.get("tags", [])
        assert errors == (["NotImplementedError"] if is_check else []), cell.source
        checks += is_check
    assert checks
