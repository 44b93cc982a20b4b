import os

import pytest

from experiments import browser


@pytest.fixture(scope="module")
def chromium():
    if not browser.find():
        if os.environ.get("CI"):
            pytest.fail(browser.MISSING)
        pytest.skip(f"{browser.MISSING} The sliders were NOT tested.")
    with browser.launch() as running:
        yield running


@pytest.fixture
def page(chromium):
    """A fresh tab. What it logs as an error is collected in ``page.errors``."""
    tab = chromium.new_page(viewport={"width": 1280, "height": 900})
    tab.errors = []
    tab.on("pageerror", lambda error: tab.errors.append(str(error)))
    tab.on("console", lambda m: tab.errors.append(m.text) if m.type == "error" else None)
    yield tab
    tab.close()
