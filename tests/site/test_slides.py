import zipfile

import pytest

from course import lessons
from tests.helpers import BUILD, page_name, slider_faults

COURSE = BUILD / "html" / "course"
OVERFLOW = """(i) => {
  Reveal.slide(i);
  const [slide, { width, height }] = [Reveal.getCurrentSlide(), Reveal.getConfig()];
  return Math.max(slide.scrollWidth - width, slide.scrollHeight - height);
}"""


@pytest.mark.parametrize("lesson", lessons(), ids=page_name)
def test_deck_fits_and_works_offline(page, lesson):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((COURSE / "slides" / f"{lesson.stem}.html").as_uri())
    page.evaluate("window.ready")
    figures = 0
    for i in range(page.evaluate("Reveal.getTotalSlides()")):
        assert page.evaluate(OVERFLOW, i) <= 0, f"slide {i + 1} overflows"
        for figure in page.locator("section.present .pb-live").all():
            assert slider_faults(figure) == []
            figures += 1
    assert figures >= 2
    assert page.errors == [] and page.locator("mjx-merror").count() == 0
    assert all(url.startswith(((COURSE / "slides").as_uri(), "data:")) for url in requests)


def test_site_offers_both_downloads(page, site):
    page.goto(f"{site}book/teaching/downloads.html")
    links = page.eval_on_selector_all("article a[href*='course/']", "(xs) => xs.map((x) => x.href)")
    assert len(links) == 3 and all(page.request.get(link).ok for link in links)
    for name, suffix in (("slides", ".html"), ("students", ".ipynb")):
        with zipfile.ZipFile(COURSE / f"{name}.zip") as archive:
            packed = {entry.rpartition("/")[2] for entry in archive.namelist()}
        assert {lesson.stem + suffix for lesson in lessons()} <= packed
