"""Every page of the built site, and every live figure on it."""

import json
import re

import pytest

from tests.helpers import (
    BUILD,
    PICTURE,
    assert_equals_python,
    book_files,
    page_name,
    slider_faults,
)

PAGES = [page_name(path) for path in book_files(".ipynb", ".md")]
NOTEBOOKS = [page_name(path) for path in book_files(".ipynb")]

# The prose that MathJax has left behind, where a dollar sign or a backslash is a broken formula.
PROSE = """() => {
  const article = document.querySelector("article.bd-article").cloneNode(true);
  article.querySelectorAll("pre, code, script, style, mjx-container").forEach((x) => x.remove());
  return article.textContent;
}"""
# Labels that stick out of their panel, and so are cut off or run into a neighbour.
STRAY_LABELS = """() => [...document.querySelectorAll(".pb-panel text")].filter((text) => {
  const [a, b] = [text, text.closest(".pb-live")].map((x) => x.getBoundingClientRect());
  return a.width && (a.left < b.left || a.right > b.right);
}).map((text) => text.textContent)"""
CUT_FORMULAS = """() => [...document.querySelectorAll("article .math mjx-math")]
  .filter((x) => x.offsetWidth > x.closest("div, p, li").clientWidth + 1)
  .map((x) => x.closest(".math").textContent)"""


def probes_by_figure(name):
    executed = BUILD / "jupyter_execute" / "book" / f"{name}.ipynb"
    cells = json.loads(executed.read_text(encoding="utf-8"))["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return [
        x["metadata"]["pbutils"]["probes"] for x in outputs if "pbutils" in x.get("metadata", {})
    ]


@pytest.mark.parametrize("name", PAGES)
def test_page_is_sound_on_a_phone(page, site, name):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{site}book/{name}.html")
    page.evaluate("window.MathJax?.startup?.promise")
    page.evaluate("document.querySelectorAll('article details').forEach((x) => (x.open = true))")

    assert [url for url in requests if not url.startswith((site, "data:", "blob:"))] == []
    assert page.errors == []
    assert page.locator("mjx-merror, mjx-mtext[style*='red'], .cell_output .stderr").count() == 0
    assert re.findall(r".{0,30}(?:\$|\\[a-z(\[]|:::).{0,30}", page.evaluate(PROSE)) == []
    page.evaluate("fitFormulas()")
    assert page.evaluate(CUT_FORMULAS) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate(STRAY_LABELS) == []
    assert (BUILD / "html" / "book" / f"{name}.html").stat().st_size < 4e6


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_figures_work_from_a_file(page, site, name):
    """Known faults 1 and 3: with no kernel each slider acts, and on its own figure alone."""
    page.goto((BUILD / "html" / "book" / f"{name}.html").as_uri())
    figures, probes = page.locator(".pb-live").all(), probes_by_figure(name)
    assert len(figures) == len(probes)
    pictures = [figure.evaluate(PICTURE) for figure in figures]
    for figure, picture, expected in zip(figures, pictures, probes, strict=True):
        assert figure.evaluate(PICTURE) == picture, "an earlier figure's slider changed this one"
        assert len(figure.get_by_role("img").get_attribute("aria-label")) > 40
        assert slider_faults(figure) == []
        if expected:
            assert_equals_python(figure, expected)
    assert page.errors == []
