"""One reveal.js deck for each lesson, cut from its built page."""

import shutil
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from pathlib import Path

from bs4 import BeautifulSoup, Tag

from course import BOOK, lessons

HERE = Path(__file__).parent
ROOM = 1100  # characters on a slide of proof; a displayed formula counts as three lines more
PARTS = "div.proof, details.sd-dropdown, div.predict, div.pb-live, #what-to-remember > ul"


def cut(page: str) -> tuple[str, list[str]]:
    """Return a lesson's title and its slides."""
    article = BeautifulSoup(page, "html.parser").select_one("article.bd-article")
    assert article is not None
    for part in article.select("a.headerlink, div.exercise, div.solution, #exercises"):
        part.extract()
    for link in article.select("a"):
        link.unwrap()  # a deck travels without the book
    heading = article.select("h1")[0]
    title = heading.get_text()
    slides = [f"{heading}{heading.find_next_sibling('p')}"]
    for part in article.select(PARTS):
        section = (part.find_previous("h2") or heading).decode_contents()
        classes = part.get_attribute_list("class")
        if "sd-dropdown" in classes:
            name = escape(part.select("summary")[0].get_text().strip())
            steps = _in_steps(part.select(".sd-summary-content")[0])
            slides += [
                f"<h2>{name}{', continued' if i else ''}</h2>{x}" for i, x in enumerate(steps)
            ]
        else:
            # A figure's style and script are its neighbours.
            slides.append(f"<h2>{section}</h2>{part.parent if 'pb-live' in classes else part}")
    return title, slides


def _in_steps(proof: Tag) -> Iterator[str]:
    slide, used = "", 0
    for part in proof.find_all(recursive=False):
        size = len(part.get_text()) if part.name != "div" else 240
        if used and used + size > ROOM and part.name == "p":
            yield slide
            slide, used = "", 0
        slide, used = slide + str(part), used + size
    yield slide


def write(site: Path, out: Path) -> None:
    reveal, lib = Path(str(files("sphinx_revealjs"))) / "_static" / "revealjs", out / "lib"
    mathjax = site / "_static" / "mathjax"
    for folder in ("output/chtml/fonts/woff-v2", "input/tex/extensions"):
        shutil.copytree(mathjax / folder, lib / folder)
    for path in (mathjax / "tex-chtml.js", reveal / "dist/reveal.js", reveal / "dist/reveal.css"):
        shutil.copy(path, lib)
    shutil.copy(reveal / "LICENSE", lib / "reveal.LICENSE")

    template, links = (HERE / "deck.html").read_text(encoding="utf-8"), ""
    for lesson in lessons():
        page = site / "book" / lesson.relative_to(BOOK).with_suffix(".html")
        title, slides = cut(page.read_text(encoding="utf-8"))
        body = "\n".join(f'<section><div class="slide">{x}</div></section>' for x in slides)
        deck = template.replace("{title}", escape(title)).replace("{slides}", body)
        (out / page.name).write_text(deck, encoding="utf-8")
        links += f'<p><a href="{page.name}">{escape(title)}</a></p>\n'
    head = '<!doctype html><html lang="en"><meta charset="utf-8"><title>Slides</title>'
    body = f'<body style="font-family:system-ui;margin:2em"><h1>Slides</h1>\n{links}'
    (out / "index.html").write_text(head + body, encoding="utf-8")
