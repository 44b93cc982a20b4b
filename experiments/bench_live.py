"""Time the built site's figures: ``make book``, then ``python -m experiments.bench_live``."""

from pathlib import Path

import numpy as np
import pandas as pd

from experiments import browser, tables

SITE = Path(__file__).parents[1] / "_build" / "html" / "book"

# Milliseconds from the start of navigation until the page's last figure has its sliders.
WATCH = """new MutationObserver((changes) => {
  if (changes.some((change) => change.target.live)) window.usable = performance.now();
}).observe(document, { childList: true, subtree: true });"""

# A redraw is the input event, the arithmetic, and the layout that the browser then owes.
REDRAW = """(root) => {
  const slider = root.querySelector("input[type=range]"), times = [];
  for (let i = 0; i < 200; i++) {
    const start = performance.now();
    slider.value = (i * 7) % (+slider.max + 1);
    slider.dispatchEvent(new Event("input"));
    root.getBoundingClientRect();
    times.push(performance.now() - start);
  }
  return times;
}"""


def main() -> None:
    rows = []
    with browser.launch() as chromium:
        for path in sorted(SITE.rglob("*.html")):
            if 'class="pb-live' not in path.read_text(encoding="utf-8"):
                continue
            page = chromium.new_page()  # a context of its own, so nothing is cached
            page.add_init_script(WATCH)
            page.goto(path.as_uri())
            page.evaluate("window.MathJax?.startup?.promise")
            figures = page.locator(".pb-live:has(input[type=number])").all()
            times = [np.percentile(figure.evaluate(REDRAW), [50, 95]) for figure in figures]
            median, slow = np.max(times, axis=0) if times else (None, None)
            rows.append(
                {
                    "page": path.relative_to(SITE).with_suffix("").as_posix(),
                    "kB": round(path.stat().st_size / 1000),
                    "usable_ms": round(page.evaluate("window.usable")),
                    "redraw_median_ms": median,
                    "redraw_95_ms": slow,
                }
            )
            page.close()
        table = pd.DataFrame(rows).round(1)
        tables.write("bench-live", table, browser=f"Chromium {chromium.version}")
    print(table.to_string(index=False))


if __name__ == "__main__":
    main()
