"""Frame figures: draw every stop in advance, and let the browser swap the pictures."""

from collections.abc import Callable
from typing import Any

import matplotlib

from pbutils.live import _drawing, _svg
from pbutils.live._controls import Slider, Stops
from pbutils.live._drawing import Draw
from pbutils.live._figure import LiveFigure
from pbutils.live._style import RC
from pbutils.live._trace import Graph

MAX_FRAMES = 200


def frames(alt: str, /, **controls: Stops) -> Callable[[Draw], LiveFigure]:
    """Make a figure from a function that is drawn once for every combination of stops.

    The function takes one or more matplotlib axes and then the controls by name, and may draw
    anything. Do costly work before it, and aim for fewer than 60 combinations. Labelled artists
    make the legend, and a returned dict makes a table of read-outs.

    Parameters
    ----------
    alt
        What the figure shows, for readers who cannot see it.
    **controls
        A :class:`Stops` or :class:`Choice` for each parameter.

    Examples
    --------
    >>> import numpy as np
    >>> from pbutils import live
    >>> @live.frames("Error counts of a coin.", m=live.Stops("tosses", [10, 100]))
    ... def figure(ax, m):
    ...     ax.hist(np.random.default_rng(0).binomial(m, 0.3, 1000) / m)
    >>> figure.values = {"m": 100}
    """

    def decorate(draw: Draw) -> LiveFigure:
        count = _drawing.count_panels(draw, controls)
        for name, control in controls.items():
            if isinstance(control, Slider):
                raise TypeError(
                    f"A frame figure has no continuous sliders: make {name} live.Stops."
                )
        settings = _drawing.settings(controls)
        if len(settings) > MAX_FRAMES:
            raise ValueError(
                f"These stops make {len(settings)} frames, and {MAX_FRAMES} is the most. "
                "Use fewer stops, or live.formula."
            )
        start = {name: control.value for name, control in controls.items()}
        library: dict[str, int] = {}
        views: list[dict[str, Any]] = []
        with matplotlib.rc_context(RC):
            for setting in settings:
                panels, readouts = _drawing.call(draw, count, setting)
                svgs = [_svg.render(ax) for ax in panels]
                pieces = [
                    [library.setdefault(x, len(library)) for x in _svg.pieces(svg)] for svg in svgs
                ]
                views.append(
                    _drawing.view(panels, [{"pieces": x} for x in pieces], readouts, Graph())
                )
                if setting == start:
                    first, picture = svgs, _drawing.picture(panels)
        return LiveFigure(alt, controls, {"views": views, "library": list(library)}, first, picture)

    return decorate
