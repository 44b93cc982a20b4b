"""Divergences, in nats, and the two inverses of the binary kl.

The posterior always comes first and the prior second. Every function takes floats, array-likes
or torch tensors, and answers in double precision. A divergence is infinite where the posterior
has mass that the prior lacks, and is never NaN or negative.
"""

import numpy as np

from pbutils._arrays import Array, concrete, namespace
from pbutils._checks import checked, non_negative, unit
from pbutils._kl_root import kl_root

__all__ = ["binary_kl", "categorical_kl", "kl_inverse_lower", "kl_inverse_upper"]

_BUDGET = non_negative("It bounds a divergence. Raise a negative budget to 0.")
_WEIGHTS = unit("Pass probabilities, not counts or logits.")


@checked(q=unit(), p=unit())
def binary_kl(q: Array, p: Array) -> Array:
    r"""Return the KL divergence of a coin of bias ``q`` from a coin of bias ``p``.

    .. math:: \mathrm{kl}(q \| p) = q \ln\frac{q}{p} + (1 - q) \ln\frac{1 - q}{1 - p}

    In a bound, ``q`` is the empirical risk and ``p`` the true one.

    Examples
    --------
    >>> round(binary_kl(0.1, 0.2), 4)
    0.0367
    >>> binary_kl(0, 0), binary_kl(0.5, 1)
    (0.0, inf)
    """
    total = _x_log_ratio(q, p, q - p) + _x_log_ratio(1 - q, 1 - p, p - q)
    return namespace(q).clip(total, 0.0, None)


@checked(q=unit(), budget=_BUDGET)
def kl_inverse_upper(q: Array, budget: Array) -> Array:
    r"""Return the largest ``p`` with ``binary_kl(q, p) <= budget``, rounded up.

    The result is within 1e-12 of the exact root and not below it. Tensors get first derivatives
    by implicit differentiation (Reeb et al., 2018):

    .. math:: \frac{\partial p}{\partial\,\mathrm{budget}} = \frac{p (1 - p)}{p - q}, \qquad
        \frac{\partial p}{\partial q} = \frac{p (1 - p)}{p - q} \ln\frac{p (1 - q)}{q (1 - p)}

    Where these are infinite, at ``q = 0`` and at ``budget = 0``, finite values stand in.

    Examples
    --------
    >>> round(kl_inverse_upper(0.1, 0.05), 4)
    0.2201
    """
    return kl_root(q, budget, upper=True)


@checked(q=unit(), budget=_BUDGET)
def kl_inverse_lower(q: Array, budget: Array) -> Array:
    """Return the smallest ``p`` with ``binary_kl(q, p) <= budget``, rounded down.

    Accuracy and derivatives are those of :func:`kl_inverse_upper`.

    Examples
    --------
    >>> round(kl_inverse_lower(0.1, 0.05), 4)
    0.0313
    """
    return kl_root(q, budget, upper=False)


@checked(posterior=_WEIGHTS, prior=_WEIGHTS)
def categorical_kl(posterior: Array, prior: Array) -> Array:
    r"""Return KL(posterior || prior) for weights along the last axis.

    .. math:: \mathrm{KL}(\rho \| \pi) = \sum_h \rho(h) \ln\frac{\rho(h)}{\pi(h)}

    Examples
    --------
    >>> round(categorical_kl([0.2, 0.3, 0.5], [1 / 3, 1 / 3, 1 / 3]), 4)
    0.069
    """
    posterior, prior = _distributions(posterior, prior)
    total = _x_log_ratio(posterior, prior, posterior - prior).sum(-1)
    return namespace(total).clip(total, 0.0, None)


def _x_log_ratio(x: Array, y: Array, difference: Array) -> Array:
    """Return x ln(x / y), given x - y, with 0 ln 0 = 0 and no NaN in the gradient."""
    xp = namespace(x)
    regular = (x > 0) & (y > 0)
    safe_x, safe_y = xp.where(regular, x, 1.0), xp.where(regular, y, 1.0)
    close = regular & (abs(difference) < y / 2)
    near = xp.log1p(xp.where(close, difference, 0.0) / xp.where(close, y, 1.0))
    log_ratio = xp.where(close, near, xp.log(safe_x) - xp.log(safe_y))
    return xp.where((x > 0) & (y == 0), np.inf, x * log_ratio)


def _distributions(posterior: Array, prior: Array) -> tuple[Array, Array]:
    """Check two sets of weights, and divide out the rounding in their sums."""
    if not posterior.shape or posterior.shape[-1:] != prior.shape[-1:]:
        raise ValueError(
            "posterior and prior need one weight for each hypothesis along their last axis, "
            f"got shapes {tuple(posterior.shape)} and {tuple(prior.shape)}."
        )
    for name, weights in (("posterior", posterior), ("prior", prior)):
        totals = np.ravel(concrete(weights).sum(-1))
        wrong = totals[abs(totals - 1) > 1e-5]  # leaves room for a softmax in float32
        if wrong.size:
            raise ValueError(
                f"{name} must sum to 1 along its last axis, got {wrong[0]}. "
                "Divide the weights by their sum."
            )
    return posterior / posterior.sum(-1, keepdims=True), prior / prior.sum(-1, keepdims=True)
