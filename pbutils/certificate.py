"""A bound together with the words that make it a claim."""

import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from decimal import ROUND_CEILING, Context, Decimal
from functools import partial
from html import escape
from typing import Any

from pbutils import bounds
from pbutils._checks import FINITE, RULES, Rule, check, non_negative, whole

__all__ = ["Certificate"]


@dataclass(frozen=True)
class Certificate:
    """The claim that, with probability at least 1 - delta, a true risk is at most ``bound``.

    It records a result and does not compute one. Its display rounds the bound up.

    Parameters
    ----------
    bound
        Upper bound on the true risk.
    empirical_risk
        Risk measured on the ``m`` examples, before any Monte Carlo correction.
    kl
        KL(posterior || prior), in nats.
    m
        Number of examples that the prior has not seen.
    delta
        Total probability of failure, Monte Carlo included.
    predictor, theorem, assumptions
        In words: what is covered, by which result, and what that result takes for granted.
    delta_shares
        What each part of ``delta`` pays for. By default all of it goes to the theorem.
    statistics
        Other numbers that went into the bound, by name.
    divergence
        What ``kl`` holds, where a theorem has another quantity in the KL's place.
    estimate
        True if a condition of the theorem is only approximated, so that nothing is proved.
    formula
        The bound as a function of ``(kl, m)``, with all else as it was.

    Examples
    --------
    >>> from pbutils import bounds
    >>> print(Certificate(
    ...     bounds.seeger(0.1, 5, 1000), empirical_risk=0.1, kl=5, m=1000, delta=0.05,
    ...     predictor="a tree drawn from the posterior", theorem="Seeger's bound",
    ... ))
    True risk at most 0.1532, with probability at least 95%
      predictor       a tree drawn from the posterior
      theorem         Seeger's bound
      empirical risk  0.1
      KL              5 nats
      examples        1,000
      delta           0.05 for the theorem
      assumes         the examples are independent and drawn like future ones
                      the loss lies in [0, 1]
                      the prior does not depend on these examples
    """

    bound: float
    empirical_risk: float
    kl: float
    m: int
    delta: float
    _: KW_ONLY
    predictor: str = "not stated"
    theorem: str = "not stated"
    assumptions: Sequence[str] = (
        "the examples are independent and drawn like future ones",
        "the loss lies in [0, 1]",
        "the prior does not depend on these examples",
    )
    delta_shares: Mapping[str, float] = field(default_factory=dict, hash=False)
    statistics: Mapping[str, float] = field(default_factory=dict, hash=False)
    divergence: str = "KL"
    estimate: bool = False
    formula: Callable[[float, float], float] | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        delta = _number("delta", self.delta, RULES["delta"])
        shares = {
            purpose: _number(f"delta_shares[{purpose!r}]", share, RULES["delta"])
            for purpose, share in (self.delta_shares or {"the theorem": delta}).items()
        }
        if (spent := math.fsum(shares.values())) > delta * (1 + 1e-12):
            raise ValueError(
                f"delta_shares add up to {spent:g}, more than delta = {delta:g}. "
                "delta must be the total probability of failure."
            )
        assumptions = self.assumptions
        cleaned = {
            "bound": _number("bound", self.bound, non_negative("It bounds a risk.")),
            "empirical_risk": _number("empirical_risk", self.empirical_risk, RULES["risk"]),
            "kl": _number("kl", self.kl, RULES["kl"]),
            "m": int(_number("m", self.m, whole(1, RULES["m"].hint))),
            "delta": delta,
            "assumptions": (assumptions,) if isinstance(assumptions, str) else tuple(assumptions),
            "delta_shares": shares,
            "statistics": {name: _number(name, x, FINITE) for name, x in self.statistics.items()},
        }
        for name, value in cleaned.items():
            object.__setattr__(self, name, value)

    @classmethod
    def for_gibbs_draw(
        cls, risk: float, energy_gap: float, m: int, delta: float = 0.05, *, exact: bool
    ) -> "Certificate":
        """Wrap :func:`bounds.complexity_measure`, whose arguments these are.

        Pass ``exact=False`` if the hypothesis came from a Markov chain or an optimiser. The result
        is then marked as an estimate.
        """
        formula = partial(bounds.complexity_measure, risk, delta=delta)
        return cls(
            formula(energy_gap, m),
            empirical_risk=risk,
            kl=max(energy_gap, 0),
            m=m,
            delta=delta,
            predictor="one hypothesis, drawn once from the Gibbs law",
            theorem="the bound with a complexity measure",
            assumptions=(
                *cls.assumptions,
                "the draw is exact" + ("" if exact else ", which this sampler does not ensure"),
            ),
            divergence="energy gap",
            estimate=not exact,
            formula=formula,
        )

    @property
    def vacuous(self) -> bool:
        """Whether the bound is 1 or more, which every predictor meets."""
        return self.bound >= 1

    def __str__(self) -> str:
        lines = [self._headline()]
        for name, entries in self._rows().items():
            wrapped = [line for entry in entries for line in textwrap.wrap(entry, 70)]
            lines += [f"  {'' if i else name:<15} {line}" for i, line in enumerate(wrapped)]
        return "\n".join(lines)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        cell = 'style="text-align:left;vertical-align:top;padding:.15em 1em .15em 0"'
        rows = "".join(
            f'<tr><th scope="row" {cell}>{escape(name)}</th>'
            f"<td {cell}>{'<br>'.join(map(escape, entries))}</td></tr>"
            for name, entries in self._rows().items()
        )
        colour = "#d55e00" if self.vacuous or self.estimate else "#009e73"
        # The two classes keep MathJax away from dollar signs in the user's text.
        return (
            '<div class="pb-certificate tex2jax_ignore mathjax_ignore" '
            f'style="border-left:4px solid {colour};padding:.4em 1em">'
            f"<strong>{self._headline()}</strong><table>{rows}</table></div>"
        )

    def _headline(self) -> str:
        if self.estimate:
            return f"Estimate, not a certificate: the formula gives {float(_ceiling(self.bound)):g}"
        confidence = (100 - 100 * _ceiling(self.delta)).normalize()
        chance = f"{confidence:f}%" if self.delta >= 1e-6 else f"1 - {_ceiling(self.delta):g}"
        claim = f"risk at most {float(_ceiling(self.bound)):g}, with probability at least {chance}"
        return f"Vacuous: true {claim}" if self.vacuous else f"True {claim}"

    def _rows(self) -> dict[str, Sequence[str]]:
        return {
            "predictor": [self.predictor],
            "theorem": [self.theorem],
            "empirical risk": [f"{self.empirical_risk:.4g}"],
            **{name: [f"{x:.4g}"] for name, x in self.statistics.items()},
            self.divergence: [f"{self.kl:,.6g} nats" if self.kl >= 1e4 else f"{self.kl:.4g} nats"],
            "examples": [f"{self.m:,}"],
            "delta": [f"{share:.4g} for {purpose}" for purpose, share in self.delta_shares.items()],
            "assumes": self.assumptions,
        }


def _number(name: str, value: Any, rule: Rule) -> float:
    number = check(name, value, rule)
    if number.shape:
        raise ValueError(f"{name} must be one number, got shape {tuple(number.shape)}.")
    return float(number.item())


def _ceiling(x: float) -> Decimal:
    """Round up to four significant digits."""
    return Context(prec=4, rounding=ROUND_CEILING).create_decimal(repr(x))
