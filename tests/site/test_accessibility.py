import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.helpers import book_files, page_name


@pytest.mark.parametrize("name", [page_name(path) for path in book_files(".ipynb", ".md")])
@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_axe_finds_nothing_serious(page, site, name, scheme, width):
    """The theme's own bars are left out."""
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(f"{site}book/{name}.html")
    page.evaluate("window.MathJax?.startup?.promise")
    found = Axe().run(page, "article.bd-article").response["violations"]
    serious = [x for x in found if x["impact"] in ("serious", "critical")]
    assert [
        (x["id"], x["nodes"][0]["html"][:120], x["nodes"][0]["failureSummary"]) for x in serious
    ] == []
