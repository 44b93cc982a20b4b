"""One figure in three forms: a widget, a self-contained piece of HTML, and a picture."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from html import escape
from importlib.resources import files
from typing import Any

import anywidget
import traitlets

from pbutils.live._controls import Control
from pbutils.live._svg import PREFIX

_ASSETS = files("pbutils.live") / "assets"
_SCRIPT = "\n".join(
    (_ASSETS / name).read_text(encoding="utf-8")
    for name in (
        "dom.js",
        "graph.js",
        "panels.js",
        "controls.js",
        "readouts.js",
        "address.js",
        "figure.js",
    )
)
_STYLE = (_ASSETS / "live.css").read_text(encoding="utf-8")


def accept(controls: Mapping[str, Control], values: Mapping[str, Any]) -> dict[str, Any]:
    """Check values for some of the controls."""
    for name in values:
        if name not in controls:
            raise ValueError(
                f"There is no control {name!r}. This figure has {', '.join(controls)}."
            )
    return {name: controls[name]._accept(value) for name, value in values.items()}


class LiveFigure(anywidget.AnyWidget):
    """What :func:`formula` and :func:`frames` return. End a cell with it to show it.

    Attributes
    ----------
    values
        The controls' current values by name. Assign a dict with some of them to move the
        figure, and follow the reader's moves with ``figure.observe(callback, "values")``.
    """

    _esm = _SCRIPT + "\nexport default { render: renderWidget };"
    _css = _STYLE
    _spec = traitlets.Dict().tag(sync=True)
    values = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        alt: str,
        controls: Mapping[str, Control],
        spec: dict[str, Any],
        still: Sequence[str],
        picture: bytes,
        probes: Sequence[Any] = (),
    ) -> None:
        if not isinstance(alt, str) or not alt.strip():
            raise TypeError("The first argument must say in words what the figure shows.")
        self._controls, self._still, self._picture, self._probes = controls, still, picture, probes
        listed = [{"name": name, **control._spec()} for name, control in controls.items()]
        super().__init__(
            _spec={"alt": alt, "controls": listed, **spec},
            values={name: control.value for name, control in controls.items()},
        )

    @traitlets.validate("values")
    def _merge(self, proposal: Any) -> dict[str, Any]:
        return self.values | accept(self._controls, proposal["value"])

    def _repr_html_(self) -> str:
        """Return the figure with its style and script, needing nothing from elsewhere."""
        data = json.dumps([self._spec, self.values], separators=(",", ":"), allow_nan=False)
        data = data.replace("<", "\\u003c")  # no label can end the script element
        still = "".join(f'<div class="pb-panel">{svg}</div>' for svg in self._still)
        still = still.replace(PREFIX, f"pb{hashlib.sha256(data.encode()).hexdigest()[:8]}-")
        return (
            f"<style>{_STYLE}</style>"
            '<div class="pb-live tex2jax_ignore mathjax_ignore">'
            f'<div class="pb-panels" role="img" aria-label="{escape(self._spec["alt"])}">'
            f"{still}</div>"
            f'<script type="application/json">{data}</script></div>'
            f"<script>(() => {{\n{_SCRIPT}\nmountWaiting();\n}})();</script>"
        )

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        bundle = super()._repr_mimebundle_(**kwargs)
        data, metadata = bundle or ({}, {})
        data |= {
            "text/plain": f"<live figure: {self._spec['alt']}>",
            "text/html": self._repr_html_(),
            "image/png": base64.b64encode(self._picture).decode(),
        }
        return data, metadata | {"pbutils": {"probes": self._probes}}
