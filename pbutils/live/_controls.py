"""What the reader can move."""

import math
from collections.abc import Iterable
from dataclasses import KW_ONLY, asdict, dataclass
from numbers import Real
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Slider:
    """A continuous slider with a box for typing, for :func:`formula` figures.

    Parameters
    ----------
    label
        What the reader sees, as plain text.
    low, high, value
        The two ends, and the starting value.
    log
        Space the values logarithmically. ``low`` may still be 0.
    whole
        Allow whole numbers only.
    """

    label: str
    low: float
    high: float
    value: float
    _: KW_ONLY
    log: bool = False
    whole: bool = False

    def __post_init__(self) -> None:
        if not -math.inf < self.low < self.high < math.inf:
            raise ValueError(f"{self.label}: the ends must be finite, with low below high.")
        if self.log and self.low < 0:
            raise ValueError(f"{self.label}: a logarithmic slider cannot go below 0.")
        for name in ("low", "high", "value"):
            object.__setattr__(self, name, self._accept(getattr(self, name)))

    def _accept(self, value: Any) -> float:
        if not (isinstance(value, Real) and self.low <= float(value) <= self.high):
            raise ValueError(
                f"{self.label} must lie between {self.low:g} and {self.high:g}, got {value!r}."
            )
        if self.whole and float(value) % 1:
            raise ValueError(f"{self.label} must be a whole number, got {value!r}.")
        return float(value)

    def _spec(self) -> dict[str, Any]:
        return {"kind": "slider", **asdict(self)}


class Box(Slider):
    """A number to type, without the slider. It takes the arguments of :class:`Slider`."""

    def _spec(self) -> dict[str, Any]:
        return super()._spec() | {"kind": "box"}


class Stops:
    """A slider with a few stops. The figure is drawn once for each of them.

    Parameters
    ----------
    label
        What the reader sees, as plain text.
    options
        Numbers or strings.
    value
        The starting option; by default the first.
    """

    def __init__(self, label: str, options: Iterable[float | str], value: Any = None) -> None:
        self.label = label
        self.options = [x.item() if isinstance(x, np.generic) else x for x in options]
        if not all(
            isinstance(x, str) or (isinstance(x, Real) and math.isfinite(x)) for x in self.options
        ):
            raise ValueError(f"{label}: each option must be a string or a finite number.")
        if not 2 <= len(set(self.options)) == len(self.options):
            raise ValueError(f"{label} needs two or more options, all different.")
        self.value = self._accept(self.options[0] if value is None else value)

    def _accept(self, value: Any) -> Any:
        if value not in self.options:
            raise ValueError(f"{self.label} must be one of {self.options}, got {value!r}.")
        return self.options[self.options.index(value)]

    def _spec(self) -> dict[str, Any]:
        return {"kind": "stops", "label": self.label, "options": self.options, "value": self.value}


class Choice(Stops):
    """A row of buttons, one of which is pressed. It takes the arguments of :class:`Stops`."""

    def _spec(self) -> dict[str, Any]:
        return super()._spec() | {"kind": "choice"}


Control = Slider | Stops
