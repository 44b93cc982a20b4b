"""Divergences between categorical, Gaussian and Dirichlet laws."""

from functools import partial

import mpmath
import numpy as np
import pytest
import torch
from scipy import integrate, stats

from pbutils import (
    categorical_kl,
    categorical_renyi,
    dirichlet_kl,
    dirichlet_renyi,
    gaussian_kl,
    gaussian_renyi,
)


def by_quadrature(posterior, prior, order, ends):
    def term(x):
        log_ratio = posterior.logpdf(x) - prior.logpdf(x)
        if order == 1:
            return posterior.pdf(x) * log_ratio
        return np.exp(posterior.logpdf(x) + (order - 1) * log_ratio)

    total = integrate.quad(term, *ends, epsabs=1e-11)[0]
    return total if order == 1 else np.log(total) / (order - 1)


def test_check_values():
    weights, uniform = [0.2, 0.3, 0.5], [1 / 3] * 3
    assert categorical_renyi(weights, uniform, order=2) == pytest.approx(0.1310282624064)
    assert dirichlet_kl([2, 3, 5], [1, 1, 1]) == pytest.approx(0.7680348441692, rel=1e-11)
    assert dirichlet_renyi([2, 3, 5], [1, 1, 1], order=2) == pytest.approx(0.9720495653597)


def test_posterior_comes_first():
    """Known fault 8."""
    assert gaussian_kl(0, 0.1, 0, 1) == pytest.approx(1.8076, abs=5e-5)
    assert gaussian_kl(0, 1, 0, 0.1) == pytest.approx(47.197, abs=5e-4)


def test_dirichlet_in_single_precision():
    """Known fault 15."""
    posterior, prior = torch.full((100,), 10_100.0), torch.full((100,), 10_000.0)
    assert dirichlet_kl(posterior, prior).item() == pytest.approx(0.00244, abs=5e-6)


@pytest.mark.parametrize("size", [1e-3, 1, 1e6, 1e12, 1e16])
def test_dirichlet_is_not_below_mpmath(size):
    a, b = size * np.array([1.01, 2, 3]), size * np.array([1, 2, 3.0])
    with mpmath.workdps(60):
        x, y = ([mpmath.mpf(v) for v in values] for values in (a, b))
        exact = mpmath.loggamma(sum(x)) - mpmath.loggamma(sum(y))
        for u, v in zip(x, y, strict=True):
            exact += mpmath.loggamma(v) - mpmath.loggamma(u)
            exact += (u - v) * (mpmath.digamma(u) - mpmath.digamma(sum(x)))
    assert float(exact) - 1e-14 <= dirichlet_kl(a, b) <= float(exact) * (1 + 1e-6)


@pytest.mark.parametrize("order", [1, 1.5, 2, 3])
def test_against_quadrature(order):
    gaussian = gaussian_kl if order == 1 else partial(gaussian_renyi, order=order)
    dirichlet = dirichlet_kl if order == 1 else partial(dirichlet_renyi, order=order)
    for std in (0.4, 1.3):
        expected = by_quadrature(stats.norm(0.5, std), stats.norm(-0.2, 1.2), order, (-30, 30))
        assert gaussian(0.5, std, -0.2, 1.2) == pytest.approx(expected, rel=1e-7)
    expected = by_quadrature(stats.beta(4, 2.5), stats.beta(1.5, 2), order, (0, 1))
    assert dirichlet([4, 2.5], [1.5, 2]) == pytest.approx(expected, rel=1e-7)


def test_renyi_rises_from_kl_to_the_largest_log_ratio():
    rng = np.random.default_rng(0)
    posterior, prior = rng.dirichlet(np.full(6, 0.3), 200), rng.dirichlet(np.ones(6), 200)
    orders = (1 + 1e-10, 1.1, 2, 10, 1e4, np.inf)
    values = np.array([categorical_renyi(posterior, prior, order=order) for order in orders])
    assert (np.diff(values, axis=0) >= -1e-12).all()
    assert values[0] == pytest.approx(categorical_kl(posterior, prior), abs=1e-8)
    assert values[2] == pytest.approx(np.log((posterior**2 / prior).sum(1)))
    assert values[-1] == pytest.approx(np.log(posterior / prior).max(1))


def test_supports():
    assert categorical_renyi([0.5, 0.5], [1, 0], order=2) == np.inf
    assert categorical_renyi([1, 0, 0], [0.5, 0.5, 0], order=2) == pytest.approx(np.log(2))
    assert gaussian_kl([0, 1], 0, [0, 1], 0) == 0
    assert gaussian_kl(0, 0, 0, 1) == gaussian_kl(0, 1, 0, 0) == gaussian_kl(1, 0, 0, 0) == np.inf
    assert gaussian_kl(0, 1e300, 0, 1e-300) == gaussian_renyi(0, 1e300, 0, 1, order=2) == np.inf
    assert gaussian_renyi(0, np.sqrt(2.01), 0, 1, order=2) == np.inf
    assert dirichlet_renyi([0.4, 0.4], [1, 1], order=2) == np.inf  # log-gamma is finite here
    assert dirichlet_kl([3, 4], [3, 4]) == 0


def test_coordinates_add_up():
    assert gaussian_kl(np.ones((2, 50)), 1, 0, 1).tolist() == [25, 25]


@pytest.mark.parametrize(
    "divergence",
    [
        lambda x: categorical_renyi(x / x.sum(), [0.2, 0.3, 0.5], order=2.5),
        lambda x: gaussian_kl(x, x / 2, 0.1, 0.7),
        lambda x: gaussian_renyi(x, x / 4, 0.1, 0.7, order=2),
        lambda x: dirichlet_kl(x, [1, 2, 0.5]),
        lambda x: dirichlet_renyi(x, [1, 0.7, 0.5], order=1.5),
    ],
)
def test_torch_agrees_and_differentiates(divergence):
    x = torch.tensor([0.9, 1.4, 2.0], dtype=torch.float64, requires_grad=True)
    assert divergence(x).item() == pytest.approx(divergence(x.detach().numpy()))
    assert torch.autograd.gradcheck(divergence, x)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gaussian_kl(0, -1, 0, 1), "std must.*not its logarithm"),
        (lambda: gaussian_kl(np.inf, 1, 0, 1), "mean must be finite"),
        (lambda: categorical_renyi([1], [1], order=1), "Order 1 is the KL"),
        (lambda: categorical_renyi([0.5, 0.5], [0.5, 0.5], order=[2, 3]), "one number"),
        (lambda: dirichlet_kl([1, 0], [1, 1]), "posterior must"),
        (lambda: dirichlet_kl([1, 2], [1]), "last axis"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
