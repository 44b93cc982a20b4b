"""The book's look: colours, line styles and the shape of a panel."""

from typing import Any

from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import (
    FuncFormatter,
    LogFormatterSciNotation,
    LogLocator,
    NullFormatter,
)

# Hues after Okabe and Ito, at a lightness that shows on white and on black.
BLUE = "#1f7fc4"
RED = "#d55e00"
GREEN = "#009e73"
GOLD = "#c98f00"
PINK = "#cc6ba3"
SKY = "#45a7dd"
VIOLET = "#8b6fd6"
GREY = "#858c94"
INK = "#1b1f24"  # a page replaces it by its own text colour, so it follows the dark theme

_DASHED, _DOTTED, _DASH_DOT = (0, (4, 2)), (0, (1, 1.5)), (0, (5, 1.5, 1, 1.5))

# Lines of similar colour differ in their dashes too, for readers who cannot tell the colours.
_STYLES = {
    "true risk": (INK, "-"),
    "empirical risk": (GREY, _DASHED),
    "test set": (GREEN, _DOTTED),
    "Seeger": (BLUE, "-"),
    "McAllester": (RED, "-"),
    "Catoni": (GOLD, _DASH_DOT),
    "Rivasplata": (VIOLET, _DOTTED),
    "mixed rate": (PINK, _DASHED),
    "fast rate": (SKY, _DASHED),
    "Hoeffding": (RED, _DASHED),
    "kl form": (SKY, "-"),
    "first order": (GOLD, "-"),
    "tandem": (PINK, _DASH_DOT),
    "C-bound": (VIOLET, "-"),
    "stochastic vote": (SKY, "-"),
    "one draw": (VIOLET, _DASH_DOT),
    "Rényi": (PINK, "-"),
}

WIDTH, HEIGHT = 4.0, 3.1  # inches; 11 pt text is then legible on a phone

RC: Any = {
    "font.size": 11,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "xtick.labelsize": 10,
    "ytick.labelsize": 10,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "axes.facecolor": "none",
    "figure.facecolor": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": GREY,
    "grid.alpha": 0.18,
    "lines.linewidth": 2,
    "lines.markersize": 7,
    "axes.prop_cycle": cycler(color=[BLUE, RED, GREEN, GOLD, PINK, SKY, VIOLET]),
    "image.cmap": "cividis",
    "svg.fonttype": "none",
    "svg.hashsalt": "pbutils",
}


def style(name: str, **changes: Any) -> dict[str, Any]:
    """Return the label, colour and dashes that a bound or a risk has throughout the book.

    Examples
    --------
    >>> style("Seeger", linewidth=3)
    {'label': 'Seeger', 'color': '#1f7fc4', 'linestyle': '-', 'linewidth': 3}
    """
    if name not in _STYLES:
        raise ValueError(f"There is no style named {name!r}. Choose from {', '.join(_STYLES)}.")
    colour, dashes = _STYLES[name]
    return {"label": name, "color": colour, "linestyle": dashes, **changes}


def new_panel(kind: type[Axes] = Axes) -> Any:
    """Return empty axes on a figure of their own, which pyplot knows nothing about."""
    figure = Figure(figsize=(WIDTH, HEIGHT))
    # Fixed margins keep the axes still from one frame to the next.
    return figure.add_subplot(
        figure.add_gridspec(left=0.165, right=0.955, bottom=0.16, top=0.91)[0], axes_class=kind
    )


def tidy(ax: Axes) -> None:
    """Label logarithmic axes in plain text, which a browser sets better than mathtext."""
    for axis in (ax.xaxis, ax.yaxis):
        if isinstance(axis.get_major_formatter(), LogFormatterSciNotation):
            axis.set_major_formatter(FuncFormatter(_power_of_ten))
            axis.set_minor_formatter(NullFormatter())
            axis.set_minor_locator(LogLocator(subs=()))


def _power_of_ten(value: float, _: int) -> str:
    mantissa, exponent = f"{value:.0e}".split("e")
    if 1e-3 <= value <= 1e3 or mantissa != "1":
        return f"{value:g}"
    return "10" + str(int(exponent)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
