"""Every bound on a problem with known truth, beside a wrong control that the same case catches."""

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import binom

from experiments.coverage_cases import CASES, DELTA
from pbutils import bounds, coverage

HELPERS = {"Tail", "c_bound", "prior_from_grid", "xi"}  # these make no claim in probability


def test_no_bound_is_left_out():
    assert {name.split(",")[0] for name in CASES} >= set(bounds.__all__) - HELPERS


@pytest.mark.parametrize("name", CASES)
def test_bound_holds_and_control_fails(name):
    case = CASES[name]
    assert case.problem(case.bound).failure_rate <= DELTA * (1 + 1e-9)
    assert case.problem(case.control).refutes(DELTA)


def test_exact_rate_matches_a_simulation():
    def bound(risk):
        return bounds.kl_test_set(risk, 60)

    exact = coverage.best_of(bound, m=60, hypotheses=10, true_risk=0.3).failure_rate
    run = coverage.simulate(lambda rng: (0.3, bound(rng.binomial(60, 0.3, 10).min() / 60)))
    assert 0.05 < exact < 0.5
    assert abs(run.failure_rate - exact) < 4 * np.sqrt(exact * (1 - exact) / run.trials)


def test_clopper_pearson_spends_all_of_delta():
    found = coverage.best_of(lambda risk: bounds.clopper_pearson(np.rint(100 * risk), 100), m=100)
    assert found.failure_rate == pytest.approx(0.05, rel=1e-6)
    assert not found.refutes(0.05)


def test_one_coin_by_hand():
    found = coverage.best_of(lambda risk: risk + 0.105, m=100, true_risk=0.5)
    assert found.failure_rate == pytest.approx(binom.cdf(39, 100, 0.5))


def test_single_draw_passes_the_log_ratio():
    seen = []
    coverage.single_draw(
        lambda *x: seen.append(x) or 1, [0, 1], m=10, inverse_temperature=1, trials=50
    )
    for risk, log_ratio in seen:
        assert log_ratio == pytest.approx(np.log(2 * softmax([0, -1])[int(risk)]))


def test_a_few_extra_failures_refute_nothing():
    assert not coverage.Coverage(0.06, 1000).refutes(0.05)
    assert coverage.Coverage(0.08, 1000).refutes(0.05)


def test_a_broken_bound_is_no_pass():
    with pytest.raises(ValueError, match="the bound is NaN"):
        coverage.simulate(lambda rng: (0.5, np.nan))
    with pytest.raises(ValueError, match="must not decrease"):
        coverage.best_of(lambda risk: 1 - risk, m=10)
