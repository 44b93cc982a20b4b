"""Unbounded losses, martingales, all sample sizes at once, information, and variance."""

from functools import partial

import mpmath
import numpy as np
import pytest
import torch

from pbutils import bounds
from pbutils.bounds import Tail

INPUTS = np.array([[0.1, 0, 0.07], [2, 5, 2700], [100, 1000, 60000], [0.05, 0.05, 0.025]])
NORMAL = Tail.sub_gaussian(1)

# Each takes (risk, kl, m, delta), with its gaps at the three columns of INPUTS.
GAPS = {
    "fixed": (
        partial(bounds.cgf_fixed, tail=NORMAL, lam=0.5),
        [0.3499146454711, 0.2659914645471, 0.3401229626485],
    ),
    "chernoff": (
        partial(bounds.chernoff, tail=NORMAL),
        [0.4604541770805, 0.1783451011524, 0.3008704582427],
    ),
    "own psi": (
        partial(bounds.chernoff, tail=Tail(lambda t: t**2 / 2)),
        [0.4604541770805, 0.1783451011524, 0.3008704582427],
    ),
    "range": (
        lambda q, k, m, d: bounds.chernoff(q, k, m, d, tail=Tail.sub_gaussian(0.25), cutoff=2 * m),
        [0.2376346948585, 0.09109510067258, 0.1504544262802],
    ),
    "gamma": (
        partial(bounds.chernoff, tail=Tail.sub_gamma(1, 3)),
        [0.7784812508667, 0.2260555638100, 0.4366550072075],
    ),
    "exponential": (
        partial(bounds.chernoff, tail=Tail.sub_exponential(1, 3)),
        [0.4846937404529, 0.1783451011524, 0.3008704582427],
    ),
    "unlimited": (
        partial(bounds.chernoff_unlimited, tail=NORMAL),
        [0.4169090345234, 0.1617216838552, 0.3011638166881],
    ),
    "linear": (
        partial(bounds.chernoff_unlimited, tail=NORMAL, linear=True),
        [0.4644949329809, 0.1678557543741, 0.3151338828878],
    ),
    "geometric": (
        partial(bounds.chernoff_geometric, tail=NORMAL),
        [0.4543159392835, 0.1937733918412, 0.4948270717185],
    ),
    "moment": (
        partial(bounds.second_moment, sample_square=2, true_square=2),
        [1.018940170477, 0.3893361167884, 0.4617131635766],
    ),
    "martingale, fixed": (
        lambda q, k, m, d: q + bounds.martingale_fixed(3 * m, k, d, lam=0.1) / m,
        [0.6188879454114, 0.1368887945411, 30043.82026635 / 60000],
    ),
    "martingale": (
        lambda q, k, m, d: q + bounds.martingale(3 * m, k, m, d) / m,
        [0.6681637527842, 0.2549227945083, 18135.78341794 / 60000],
    ),
    "subsample": (bounds.subsample, [0.5376107591201, 0.1988630208624, 0.3065939834218]),
    "subsample, chernoff": (
        bounds.subsample_chernoff,
        [0.5962643286545, 0.2212920419871, 0.3069133787802],
    ),
    "anytime, union": (
        lambda q, k, m, d: bounds.seeger(q, k, m, bounds.anytime_delta(m, d), exact_xi=True),
        [0.2547414832185, 0.02567014677059, 0.1025890248300],
    ),
    "anytime": (bounds.anytime_seeger, [0.1577509504818, 0.01195049341111, 0.1020742932152]),
}
each = pytest.mark.parametrize(("bound", "gaps"), GAPS.values(), ids=GAPS)


@each
def test_check_values(bound, gaps):
    assert bound(*INPUTS) - INPUTS[0] == pytest.approx(gaps, rel=1e-10)


@each
def test_monotone(bound, gaps):
    rng = np.random.default_rng(0)
    q, k, m = 0.5 * rng.random(200), 10 ** rng.uniform(-2, 3, 200), rng.integers(10, 10**5, 200)
    base = bound(q, k, m, 0.05)
    for worse in (
        (q + 0.1, k, m, 0.05),
        (q, 2 * k, m, 0.05),
        (q, np.inf, m, 0.05),
        (q, k, m, 0.01),
    ):
        assert (bound(*worse) >= base - 1e-12).all()


@each
def test_gradient(bound, gaps):
    x = torch.tensor([0.1, 5], dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda x: bound(x[0], x[1], 1000, 0.05), x)


@pytest.mark.parametrize(
    ("name", "last_kl"), [("chernoff", 100), ("geometric", 100), ("moment", 14), ("martingale", 33)]
)
def test_infinite_outside_the_event(name, last_kl):
    inside, outside = GAPS[name][0](0.1, np.array([last_kl, last_kl + 0.5]), 100, 0.05)
    assert np.isfinite(inside) and outside == np.inf


@pytest.mark.parametrize("tail", [Tail.sub_gamma(2, 3), Tail.sub_exponential(2, 3), NORMAL])
def test_numerical_inverse_is_tight_and_safe(tail):
    y = np.geomspace(1e-9, 1e3, 30)
    found, exact = Tail(tail.psi, tail.limit).inverse(y), tail.inverse(y)
    assert (found >= exact * (1 - 1e-14)).all() and found == pytest.approx(exact, rel=1e-9)


def test_poisson_tail_against_mpmath():
    expected = mpmath.findroot(lambda x: (1 + x) * mpmath.log(1 + x) - x - 0.3, 1)
    assert Tail(lambda t: np.expm1(t) - t).inverse(0.3) == pytest.approx(float(expected), rel=1e-9)


def test_negative_risks_are_allowed():
    assert bounds.chernoff(-7, 2, 100, tail=NORMAL) == pytest.approx(-7 + 0.4604541770805)


def test_information():
    inputs = [0.1, 0], [5, 0.5], [1000, 30000], [0.05, 0.01]
    assert bounds.mutual_information(*inputs) == pytest.approx([0.3637037396193, 0.02093646924309])
    sibson = bounds.sibson_information(*inputs, order=2)
    assert sibson == pytest.approx([0.1601013406313, 0.0005184643469823])


@pytest.mark.parametrize(
    ("counts", "kl", "delta", "expected"),
    [
        (
            [100, 850, 50],
            5,
            0.05,
            [0.5113099717236, 0.5348262168179, 0.5050686750049, 0.5169755791342, 0.5048706962458],
        ),
        (
            [100, 9800, 100],
            50,
            0.025,
            [0.5113733866569, 0.5224471093916, 0.5093927753479, 0.5111900218510, 0.5085667582786],
        ),
    ],
)
def test_variance_bounds(counts, kl, delta, expected):
    x = np.repeat([0, 0.5, 1], counts)
    rest, square = (kl, len(x), delta), np.mean((x - 0.5) ** 2)
    found = [
        bounds.bernstein(x.mean(), *rest, variance=x.var()),
        bounds.empirical_bernstein(x.mean(), *rest, sample_variance=x.var(ddof=1)),
        0.5 + bounds.unexpected_bernstein(x.mean() - 0.5, *rest, sample_square=square, ceiling=0.5),
        bounds.split_kl([np.mean(x > 0), np.mean(x == 1)], *rest, knots=[0, 0.5, 1]),
        bounds.coin_betting(x[:, None], [1], kl, delta),
    ]
    assert found == pytest.approx(expected, rel=1e-9)


def test_coin_betting_gives_each_hypothesis_its_own_risk():
    """For 0-1 losses it maximises the mean risk under a limit on the mean kl."""
    from pbutils import binary_kl, kl_inverse_upper

    losses = np.arange(200)[:, None] < [10, 90]
    budget = (3 + float(mpmath.log(4**200 / mpmath.binomial(400, 200) / 0.05))) / 200
    first = np.linspace(0.05, 0.3, 20_001)
    left = (budget - 0.7 * binary_kl(0.05, first)) / 0.3
    second = kl_inverse_upper(0.45, left[left >= 0])
    expected = np.max(0.7 * first[left >= 0] + 0.3 * second)
    assert bounds.coin_betting(losses, [0.7, 0.3], 3) == pytest.approx(expected, abs=1e-7)
    assert expected < bounds.anytime_seeger(0.17, 3, 200)
    assert (
        bounds.coin_betting(np.ones((5, 1)), [1], 0)
        == bounds.coin_betting(losses, [1, 0], np.inf)
        == 1
    )


def test_recursive():
    first = bounds.seeger(0.2, 10, 1000, 0.025)
    assert bounds.recursive(first, [0.85, 0.1, 0.02], 2, 500, 0.025) == pytest.approx(
        0.2156650061095
    )
    first = bounds.seeger(0.1, 600, 60000, 0.025)
    pieces = torch.tensor([0.96, 0.07, 0.01], dtype=torch.float64, requires_grad=True)
    assert bounds.recursive(first, pieces, 20, 30000, 0.025).item() == pytest.approx(
        0.1068236353498
    )
    assert torch.autograd.gradcheck(lambda x: bounds.recursive(first, x, 20, 30000), pieces)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Tail.sub_gaussian(0), "not an estimate"),
        (lambda: Tail(lambda t: -np.log(1 - t) - t).inverse(0.1), "pass limit"),
        (lambda: bounds.cgf_fixed(0, 0, 9, tail=Tail.sub_gamma(1, 2), lam=0.5), "below the tail's"),
        (lambda: bounds.chernoff(np.inf, 0, 9, tail=NORMAL), "risk must be finite"),
        (lambda: bounds.bernstein(0.1, 0, 9, variance=0.3), "variance must"),
        (lambda: bounds.split_kl([0.5, 0.1], 0, 9, knots=[0, 1]), "one more than"),
        (lambda: bounds.coin_betting(np.zeros((5, 2)), [1], 0), "a column for each of the 1"),
        (lambda: bounds.subsample(0, 0, 1), "number of pairs"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
