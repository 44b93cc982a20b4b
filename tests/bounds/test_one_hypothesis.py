"""The test-set, classical and disintegrated bounds, and the price of choosing a prior."""

import numpy as np
import pytest
import torch

from pbutils import bounds

# Each takes (risk, divergence, m, delta). The two values are for the inputs of test_check_values.
CASES = {
    "finite class": (
        lambda q, k, m, d: bounds.finite_class(q, 100, m, d),
        (0.1616477998778, 0.01238974062950),
    ),
    "vc": (lambda q, k, m, d: bounds.vc(q, 3, m, d), (0.3408281223953, 0.05395011694785)),
    "rademacher": (
        lambda q, k, m, d: bounds.rademacher(q, 0.05, m, d),
        (0.2387022756020, 0.1087608696163),
    ),
    "stability": (
        lambda q, k, m, d: bounds.stability(q, 1 / m, m, d),
        (0.2955113780102, 0.04387101474797),
    ),
    "robustness": (
        lambda q, k, m, d: bounds.robustness(q, 0.01, m, d, cells=16),
        (0.2286848227977, 0.03287321947529),
    ),
    "seeger": (bounds.disintegrated_seeger, (0.1531096281952, 0.0003650264848447)),
    "catoni": (
        lambda *x: bounds.disintegrated_catoni(*x, c=1),
        (0.1619446975780, 0.0002691857726586),
    ),
    "blanchard": (
        lambda *x: bounds.blanchard_fleuret(*x, k=2),
        (0.1517583204612, 0.0002151029445321),
    ),
    "renyi": (
        lambda *x: bounds.disintegrated_renyi(*x, order=3),
        (0.1670551660821, 0.0006529006651177),
    ),
    "complexity": (bounds.complexity_measure, (0.1631496521403, 0.0005646491337763)),
}
each_case = pytest.mark.parametrize(("bound", "expected"), CASES.values(), ids=CASES)


@each_case
def test_check_values(bound, expected):
    assert bound(0.1, 5, 1000, 0.05) == pytest.approx(expected[0], rel=1e-11)
    assert bound(0, 0.5, 30000, 0.01) == pytest.approx(expected[1], rel=1e-11)


@each_case
def test_monotone(bound, expected):
    rng = np.random.default_rng(0)
    q, k, m = 0.9 * rng.random(500), 10 ** rng.uniform(-2, 3, 500), 10 ** rng.uniform(1, 6, 500)
    base = bound(q, k, m, 0.05)
    assert (base >= q).all()
    for worse in ((q + 0.1, k, m, 0.05), (q, 2 * k, m, 0.05), (q, k, m / 2, 0.05), (q, k, m, 0.01)):
        assert (bound(*worse) >= base - 1e-14).all()


@each_case
def test_gradient(bound, expected):
    x = torch.tensor([0.1, 5], dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda x: bound(x[0], x[1], 1000, 0.05), x)


def test_held_out_and_occam():
    k, m, delta = np.array([0, 10, 150]), np.array([100, 100, 10_000]), [0.05, 0.05, 0.01]
    kl_form = bounds.kl_test_set(k / m, m, delta)
    assert kl_form == pytest.approx([0.02951304960704, 0.1888293378484, 0.01899162789442])
    occam = bounds.occam(k / m, 20 * np.log(2), m, delta)
    assert occam == pytest.approx([0.1551420386639, 0.3508933645418, 0.02361873191873])
    assert bounds.hoeffding(0.1, 1000) == pytest.approx(0.1 + np.sqrt(np.log(20) / 2000))


def test_orderings():
    k = np.arange(201)
    q = k / 200
    assert (bounds.clopper_pearson(k, 200) <= bounds.kl_test_set(q, 200) + 1e-12).all()
    assert (bounds.kl_test_set(q, 200) <= bounds.hoeffding(q, 200)).all()
    assert (bounds.occam(q, np.log(50), 200) <= bounds.finite_class(q, 50, 200)).all()
    assert (bounds.occam(q, 3, 200) <= bounds.seeger(q, 3, 200)).all()
    assert (bounds.disintegrated_seeger(q, 3, 200) <= bounds.complexity_measure(q, 3, 200)).all()


def test_estimated_rademacher_pays_for_sample_and_signs():
    root = np.sqrt(np.log(20) / 2000)
    assert bounds.rademacher(0, 0.05, 1000, draws=1) == pytest.approx(0.1 + 5 * root)
    assert bounds.rademacher(0, -0.05, 1000, draws=10**12) == pytest.approx(3 * root)


def test_vc_beyond_m_stays_vacuous():
    assert (bounds.vc(0, [100, 1000, 1e9], 100) > 1).all()


def test_very_negative_log_ratio_gives_the_empirical_risk():
    assert bounds.disintegrated_seeger(0.2, -100, 50) == 0.2
    assert bounds.disintegrated_catoni(0.2, -100, 50, c=1) >= 0.2
    assert bounds.disintegrated_seeger(0.2, np.inf, 50) == 1


def test_best_of_twenty_priors():
    """Known fault 10."""
    _, delta = bounds.prior_from_grid(1, np.geomspace(0.01, 10, 20))
    assert bounds.seeger(0.1, 5, 1000, delta) == pytest.approx(0.16010, abs=5e-6)


def test_rows_spent_on_the_prior():
    """Known fault 11. The learners' own counts are tested with them."""
    assert bounds.seeger(0.1, 5, 500) == pytest.approx(0.17737, abs=5e-6)


@pytest.mark.parametrize(
    ("value", "point"), [(0, 0.01), (1e-300, 0.01), (0.04, 0.1), (50, 1), (np.inf, 1)]
)
def test_learnt_variance_stays_on_its_grid(value, point):
    """Known fault 9."""
    learnt = torch.tensor(value, dtype=torch.float64, requires_grad=True)
    assert bounds.prior_from_grid(learnt, [1, 0.1, 0.01, 0.1], 0.06) == (point, 0.02)


@pytest.mark.parametrize(("value", "grid"), [(np.nan, [1]), (-1, [1]), (1, []), (1, [0, 1])])
def test_bad_grid(value, grid):
    with pytest.raises(ValueError, match=r"value|grid"):
        bounds.prior_from_grid(value, grid)
