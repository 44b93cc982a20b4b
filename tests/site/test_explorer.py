import io
import math

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from pbutils import bounds
from tests.helpers import PICTURE


@pytest.fixture
def explorer(page, site):
    page.goto(f"{site}book/start/explorer.html")
    return page.locator(".pb-live").first


def row(figure, label):
    return figure.locator("tr", has_text=label).first.locator("td").last


def box(figure, label):
    return figure.get_by_role("spinbutton", name=label)


def test_typed_values_give_pythons_bound_rounded_up(explorer):
    for label, value in {"empirical risk": 0.237, "KL": 0, "examples": 4321, "δ": 0.01}.items():
        box(explorer, label).fill(str(value))
    expected = math.ceil(1e4 * bounds.seeger(0.237, 0, 4321, 0.01)) / 1e4
    assert row(explorer, "Seeger").inner_text() == f"{expected:.4f}"


def test_bad_input_is_named_and_changes_nothing(explorer):
    before = explorer.evaluate(PICTURE)
    box(explorer, "empirical risk").fill("12")
    box(explorer, "empirical risk").press("Enter")
    expect(explorer.get_by_text("Type a number from 0 to 1.")).to_be_visible()
    assert explorer.evaluate(PICTURE) == before


def test_arrow_keys_get_off_the_bottom_of_a_whole_number_slider(explorer):
    slider = explorer.get_by_role("slider", name="examples m")
    for key in ["Home"] + 5 * ["ArrowRight"]:
        slider.press(key)
    assert 10 < int(box(explorer, "examples").input_value()) < 20


def test_tightest_is_marked_among_the_visible_bounds(explorer):
    expect(explorer.locator(".pb-tightest th")).to_have_text("Seeger")
    explorer.get_by_role("checkbox", name="Seeger").uncheck()
    expect(explorer.locator(".pb-tightest th")).to_have_text("fast rate")
    assert explorer.locator("[data-mark][style*='none']").count() == 2  # its line and its dot
    box(explorer, "KL").fill("5000")
    expect(explorer.locator(".pb-vacuous", has_text="McAllester")).to_be_visible()


def test_examples_needed_is_the_least_m_that_reaches_the_target(explorer):
    box(explorer, "target").fill("0.15")
    m = int(row(explorer, "reach the target").inner_text().replace(",", ""))
    assert bounds.seeger(0.1, 5, m) <= 0.15 < bounds.seeger(0.1, 5, m - 1)
    box(explorer, "target").fill("0.05")
    assert row(explorer, "reach the target").inner_text() == "∞"


def test_a_link_brings_back_the_state(page, explorer):
    explorer.get_by_role("button", name="MNIST").click()
    assert row(explorer, "Seeger").inner_text() == "0.1693"
    explorer.get_by_role("radio", name="KL").check()
    explorer.get_by_role("checkbox", name="Catoni").uncheck()
    page.wait_for_url("**/*hide=Catoni*")
    picture = explorer.evaluate(PICTURE)
    page.goto(page.url)
    assert explorer.evaluate(PICTURE) == picture
    assert box(explorer, "examples").input_value() == "60000"
    assert not explorer.get_by_role("checkbox", name="Catoni").is_checked()


def test_a_damaged_link_says_what_it_lost(page, site):
    page.goto(f"{site}book/start/explorer.html?risk=7&kl=20&axis=<b>")
    expect(page.get_by_text("no usable value for: empirical risk, horizontal axis")).to_be_visible()
    assert box(page, "KL").input_value() == "20"
    assert page.errors == []


def test_the_front_page_opens_on_a_figure(page, site):
    for width, height in ((1280, 720), (390, 800)):
        page.set_viewport_size({"width": width, "height": height})
        page.goto(site)
        expect(page.get_by_role("slider").first).to_be_in_viewport()


def test_the_dark_theme_puts_light_ink_on_a_dark_ground(page, site):
    page.emulate_media(color_scheme="dark")
    page.goto(f"{site}book/start/explorer.html")
    shot = Image.open(io.BytesIO(page.locator(".pb-panel").first.screenshot())).convert("L")
    grey = np.asarray(shot)
    assert np.median(grey) < 50 and grey[:, : shot.width // 8].max() > 180  # the axis label


def test_without_scripts_the_picture_is_still_there(chromium, site):
    page = chromium.new_page(java_script_enabled=False)
    page.goto(f"{site}book/start/explorer.html")
    expect(page.locator(".pb-live svg").first).to_be_visible()
    page.close()
