import numpy as np
import pytest
import torch
from scipy.special import rel_entr

from pbutils import bounds
from pbutils.bounds._lacasse import worst_case

# Each takes (e, d, kl, m, delta).
FAMILY = {
    "first order": lambda e, d, *rest: bounds.first_order(e + d / 2, *rest),
    "tandem": lambda e, d, *rest: bounds.tandem(e, *rest),
    "mcallester": lambda e, d, *rest: bounds.c_bound_mcallester(e + d / 2, d, *rest),
    "seeger": lambda e, d, *rest: bounds.c_bound_seeger(e + d / 2, d, *rest),
    "lacasse": bounds.c_bound_lacasse,
}


def random_votes(count):
    rng = np.random.default_rng(0)
    w = rng.beta(rng.uniform(0.05, 2, (count, 1)), rng.uniform(1, 6, (count, 1)), (count, 50))
    return (w**2).mean(1), (2 * w * (1 - w)).mean(1), (w >= 0.5).mean(1)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("first order", [0.4047974883790, 0.4931690403260]),
        ("tandem", [0.3572467937397, 0.2671469983849]),
        ("mcallester", [0.5843862684338, 0.2323450486959]),
        ("seeger", [0.5102261739317, 0.2166496539644]),
        ("lacasse", [0.3796690620035, 0.1353160905109]),
    ],
)
def test_check_values(name, expected):
    inputs = np.array([[0.05, 0.06], [0.2, 0.35], [2, 0.5], [1000, 30000], [0.05, 0.01]])
    assert FAMILY[name](*inputs) == pytest.approx(expected, rel=1e-11)


def test_committee_pays_kl_for_each_member():
    """Known fault 14."""
    assert bounds.binomial_vote(0.1, 5, 1000, draws=10) == pytest.approx(0.4600813105378, rel=1e-11)


def test_crossed_halves():
    second = {"second_risk": 0.2, "second_kl": 1, "second_m": 600}
    assert bounds.crossed_halves(0.1, 5, 400, weight=0.3, **second) == pytest.approx(
        0.2517059076259
    )
    assert bounds.crossed_halves(0.1, np.inf, 400, weight=0, **second) < 0.3


def test_c_bound_covers_the_vote_and_keeps_its_order():
    e, d, risk = random_votes(2000)
    r = e + d / 2
    c, useful = bounds.c_bound(r, d), r < 0.5
    assert (risk <= np.minimum(c, np.minimum(2 * r, 4 * e)) + 1e-12).all()
    assert (c[useful] <= 4 * e[useful] + 1e-12).all()
    assert ((c <= 2 * r) == (r <= d))[useful].all()
    assert (c[~useful] == 1).all()


@pytest.mark.parametrize("bound", FAMILY.values(), ids=FAMILY)
def test_monotone_and_above_the_empirical_risk(bound):
    e, d, risk = random_votes(300)
    base = bound(e, d, 2, 1000, 0.05)
    assert (base >= risk).all()
    for worse in ((3, 1000, 0.05), (2, 500, 0.05), (2, 1000, 0.01), (np.inf, 1000, 0.05)):
        assert (bound(e, d, *worse) >= base - 1e-12).all()
    assert bound(0.3, 0.45, 0, 10**6, 0.05) >= 1
    assert 0 < bound(0, 0, 0, 10**6, 0.05) < 0.01


def test_seeger_form_beats_mcallester_form():
    inputs = (*random_votes(300)[:2], 2, 1000, 0.05)
    assert (FAMILY["seeger"](*inputs) <= FAMILY["mcallester"](*inputs) + 1e-12).all()


@pytest.mark.parametrize("bound", FAMILY.values(), ids=FAMILY)
def test_gradient(bound):
    x = torch.tensor([0.05, 0.2, 2], dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda x: bound(*x, 1000, 0.05), x)
    for edge in ([0.0, 0, 0], [0.3, 0.45, 1], [0.25, 0.5, 0]):
        x = torch.tensor(edge, requires_grad=True)
        assert torch.autograd.grad(bound(*x, 1000, 0.05), x)[0].isfinite().all()


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ((0, 0, 0.01), 0.03940464176965),
        ((0.1, 0, 0.02), 0.5654121881013),
        ((0.0625, 0.375, 0.001), 0.1219230772712),
        ((0.2, 0.4, 0.0339799), 1),
    ],
)
def test_lacasse_edges(inputs, expected):
    assert worst_case(*inputs).value == pytest.approx(expected, rel=1e-11)


def test_lacasse_against_a_grid():
    grid_e, grid_d = np.meshgrid(np.linspace(1e-6, 0.499, 700), np.linspace(1e-6, 0.499, 700))
    c = 1 - (1 - 2 * grid_e - grid_d).clip(0) ** 2 / (1 - 2 * grid_d)
    for e, d, _ in zip(*random_votes(12), strict=True):
        kl = rel_entr(e, grid_e) + rel_entr(d, grid_d) + rel_entr(1 - e - d, 1 - grid_e - grid_d)
        assert 0 <= worst_case(e, d, 0.02).value - c[kl <= 0.02].max() < 0.01


@pytest.mark.parametrize("name", ["mcallester", "seeger", "lacasse"])
def test_impossible_disagreement_is_refused(name):
    with pytest.raises(ValueError, match="No vote has"):
        FAMILY[name](0, 0.3, 0, 1000, 0.05)
