import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.helpers import book_files, page_name

PAGES = [page_name(path) for path in book_files(".ipynb", ".md")]
# The theme's bars and the insides of MathJax's formulas are not ours.
OURS = {"include": ["article.bd-article"], "exclude": ["mjx-container"]}
# All pages share their colours, and these show every kind of box.
DARK = ["start/explorer", "practice/your-own-model", "background/pac-bayes-theorem"]


@pytest.mark.parametrize(
    ("name", "scheme", "width"),
    [(name, "light", 390) for name in PAGES] + [(name, "dark", 1280) for name in DARK],
)
def test_axe_finds_nothing_serious(page, site, name, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(f"{site}book/{name}.html")
    page.evaluate("window.MathJax?.startup?.promise")
    found = Axe().run(page, OURS, {"resultTypes": ["violations"]}).response["violations"]
    serious = [(x["id"], x["nodes"][0]) for x in found if x["impact"] in ("serious", "critical")]
    assert [(rule, node["html"][:120], node["failureSummary"]) for rule, node in serious] == []
