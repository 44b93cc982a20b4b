import mpmath
import numpy as np
import pytest
import torch
from scipy.stats import entropy

from pbutils import binary_kl, categorical_kl, kl_inverse_lower, kl_inverse_upper
from tests.helpers import exact_kl

INVERSES = [kl_inverse_upper, kl_inverse_lower]
CORNER_RISKS = [0, 5e-324, 1e-300, 1e-200, 1e-17, 0.5, 1 - 2**-53, 1]
CORNER_BUDGETS = [0, 5e-324, 1e-300, 1e-30, 1e-16, 1, 30, 745, 1e300, np.inf]


def hard_inputs():
    rng = np.random.default_rng(0)
    q = np.r_[rng.random(500), 10 ** rng.uniform(-20, 0, 500), 1 - 10 ** rng.uniform(-16, 0, 500)]
    budget = 10 ** rng.permutation(np.r_[rng.uniform(-38, 3, 750), rng.uniform(-5, 1, 750)])
    corners = np.array(np.meshgrid(CORNER_RISKS, CORNER_BUDGETS)).reshape(2, -1)
    return np.r_[q, corners[0]], np.r_[budget, corners[1]]


@pytest.mark.parametrize("kind", [np.asarray, torch.tensor])
def test_inverses_are_safe_and_within_1e_12_of_the_exact_root(kind):
    qs, budgets = hard_inputs()
    uppers, lowers = (np.asarray(f(kind(qs), kind(budgets))) for f in INVERSES)
    for q, budget, upper, lower in zip(qs, budgets, uppers, lowers, strict=True):
        assert 0 <= lower <= q <= upper <= 1
        # kl grows away from q, so the root lies between a point outside and a point inside.
        assert upper == 1 or exact_kl(q, upper) >= budget, (q, budget)
        assert lower == 0 or exact_kl(q, lower) >= budget, (q, budget)
        assert exact_kl(q, max(q, upper - 1e-12)) <= budget, (q, budget)
        assert exact_kl(q, min(q, lower + 1e-12)) <= budget, (q, budget)


def test_inverses_at_the_ends():
    assert kl_inverse_upper(0.3, 0) == kl_inverse_lower(0.3, 0) == 0.3
    assert (kl_inverse_upper(0.3, np.inf), kl_inverse_lower(0.3, np.inf)) == (1, 0)
    assert (kl_inverse_upper(1, 0.1), kl_inverse_lower(0, 0.1)) == (1, 0)
    assert kl_inverse_upper(0, 0.1) == pytest.approx(1 - np.exp(-0.1), abs=1e-15)


def test_inverse_keeps_the_shape_across_chunks():
    q, budget = np.linspace(0, 1, 150)[:, None], np.geomspace(1e-4, 1, 130)
    whole = kl_inverse_upper(q, budget)
    np.testing.assert_array_equal(whole, [kl_inverse_upper(x, budget) for x in q])
    np.testing.assert_array_equal(kl_inverse_upper(q.T, budget[:, None]), whole.T)
    assert kl_inverse_upper([], 0.1).shape == (0,)


@pytest.mark.parametrize(
    ("q", "budget", "by_q", "by_budget"),
    [
        (0.1, 0.05, 1.332252339765, 1.429430463542),
        (0.1, 2, 0.4008902207564, 0.08543021504147),
        (0.5, 1e-12, 0.9999999999987, 353553.3905927),
        (0.99, 0.01, 0.3490733541046, 0.1891338874956),
    ],
)
def test_implicit_gradient_check_values(q, budget, by_q, by_budget):
    inputs = torch.tensor([q, budget], dtype=torch.float64, requires_grad=True)
    kl_inverse_upper(*inputs).backward()
    assert inputs.grad.tolist() == pytest.approx([by_q, by_budget], rel=1e-9)


@pytest.mark.parametrize("function", [*INVERSES, binary_kl])
def test_gradients_match_finite_differences(function):
    a = torch.tensor([[0.02], [0.3], [0.9]], dtype=torch.float64, requires_grad=True)
    b = torch.tensor([0.001, 0.31, 0.7], dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(function, (a, b), eps=1e-7)


@pytest.mark.parametrize("inverse", INVERSES)
def test_gradients_are_finite_everywhere_and_leave_the_value_alone(inverse):
    arrays = hard_inputs()
    q, budget = (torch.tensor(x, requires_grad=True) for x in arrays)
    p = inverse(q, budget)
    p.sum().backward()
    np.testing.assert_array_equal(p.detach(), inverse(*arrays))
    assert q.grad.isfinite().all() and budget.grad.isfinite().all()


def test_binary_kl_against_mpmath():
    points = [*CORNER_RISKS, 0.1, 0.1 + 1e-6, 0.99]
    for q in points:
        for p in points:
            assert binary_kl(q, p) == pytest.approx(float(exact_kl(q, p)), rel=1e-9, abs=1e-30)
    assert binary_kl(0, 0.5) == pytest.approx(float(mpmath.log(2)))


def test_categorical_kl_against_scipy():
    rng = np.random.default_rng(1)
    posteriors, prior = rng.dirichlet(np.full(7, 0.3), 50), rng.dirichlet(np.ones(7))
    expected = [entropy(posterior, prior) for posterior in posteriors]
    np.testing.assert_allclose(categorical_kl(posteriors, prior), expected, rtol=1e-12)
    assert categorical_kl([0.2, 0.3, 0.5], [1 / 3] * 3) == pytest.approx(0.06895927460354)


def test_categorical_kl_and_the_support():
    assert categorical_kl([1, 0, 0], [0.5, 0.5, 0]) == pytest.approx(np.log(2))
    assert categorical_kl([0.5, 0.5], [1, 0]) == np.inf
    assert categorical_kl(torch.full((49,), 1 / 49), np.full(49, 1 / 49)) >= 0


def test_categorical_kl_gradient_survives_a_weight_that_underflows():
    logits = torch.tensor([0.0, 1.0, -2000.0], requires_grad=True)
    categorical_kl(logits.softmax(0), [1 / 3] * 3).backward()
    assert logits.grad.isfinite().all() and logits.grad[1] > 0


@pytest.mark.parametrize(
    ("posterior", "prior", "message"),
    [
        ([0.5, 0.4], [0.5, 0.5], "posterior must sum to 1"),
        ([0.5, 0.5], [3, 1], "not counts or logits"),
        ([0.5, 0.5], [1.0], "one weight for each hypothesis"),
        (1.0, 1.0, "one weight for each hypothesis"),
        ([0.5, np.nan], [0.5, 0.5], "posterior is NaN at index 1"),
    ],
)
def test_categorical_kl_refuses(posterior, prior, message):
    with pytest.raises(ValueError, match=message):
        categorical_kl(posterior, prior)
