"""Figures with sliders that work in Jupyter and, without a server, on a web page.

Write an ordinary matplotlib function and decorate it. With :func:`formula` its arithmetic is
recorded once and replayed in the browser, so its sliders are continuous. With :func:`frames` it
may do anything, and is drawn in advance for every stop of its sliders.
"""

from pbutils.live._controls import Box, Choice, Slider, Stops
from pbutils.live._figure import LiveFigure
from pbutils.live._formula import formula
from pbutils.live._frames import frames
from pbutils.live._readouts import Readout
from pbutils.live._style import BLUE, GOLD, GREEN, GREY, INK, PINK, RED, SKY, VIOLET, style

__all__ = [
    "BLUE",
    "GOLD",
    "GREEN",
    "GREY",
    "INK",
    "PINK",
    "RED",
    "SKY",
    "VIOLET",
    "Box",
    "Choice",
    "LiveFigure",
    "Readout",
    "Slider",
    "Stops",
    "formula",
    "frames",
    "style",
]
