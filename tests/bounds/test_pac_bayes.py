"""The bounds of the form (risk, kl, m, delta)."""

from functools import partial

import mpmath
import numpy as np
import pandas as pd
import pytest
import torch

from pbutils import bounds
from tests.helpers import exact_kl

FAMILY = {
    "seeger": bounds.seeger,
    "mcallester": bounds.mcallester,
    "catoni": partial(bounds.catoni, c=1),
    "rivasplata": bounds.rivasplata,
    "thiemann": bounds.thiemann,
    "thiemann at 1": partial(bounds.thiemann, lam=1),
    "mixed rate": bounds.mixed_rate,
    "fast rate": bounds.fast_rate,
    "fast rate at c = 1": partial(bounds.fast_rate, c=1),
    "fast rate at c = 0.9": partial(bounds.fast_rate, c=0.9),
    "fast rate at gamma = 2": partial(bounds.fast_rate, gamma=2),
    "fast rate at both": partial(bounds.fast_rate, gamma=2, c=0.9),
}
each_bound = pytest.mark.parametrize("bound", FAMILY.values(), ids=FAMILY)


def random_inputs():
    rng = np.random.default_rng(0)
    risk = np.r_[0, 1, rng.random(1998) ** 3]
    return (
        risk,
        10 ** rng.uniform(-2, 4, 2000),
        10 ** rng.uniform(0, 7, 2000),
        rng.uniform(1e-4, 0.5, 2000),
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mcallester", [0.1779190512442, 0.01351097929887]),
        ("catoni", [0.1619446975780, 0.0002691857726586]),
        ("seeger", [0.1531096281952, 0.0003650264848447]),
    ],
)
def test_check_values(name, expected):
    got = FAMILY[name]([0.1, 0], [5, 0.5], [1000, 30000], [0.05, 0.01])
    assert got == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mcallester", [0.2946368851449, 0.07645967389593, 0.2202613803600]),
        ("seeger", [0.2540998846624, 0.01162407574391, 0.1720662814873]),
        ("fast rate", [0.2540998846624, 0.01162407574391, 0.1720662814873]),
        ("thiemann at 1", [0.3515340682356, 0.02338432692909, 0.2303139297108]),
        ("thiemann", [0.3203147780732, 0.02338432692909, 0.2065961607984]),
        ("rivasplata", [0.3203147780732, 0.02338432692909, 0.2065961607984]),
        ("fast rate at both", [0.2714982257288, 0.03139696605209, 0.1789701533062]),
        ("fast rate at c = 1", [0.2780189393841, 0.01169216346454, 0.1820694864735]),
        ("mixed rate", [0.2988662088655, 0.01169216346454, 0.1946678136734]),
    ],
)
def test_check_values_with_the_exact_constant(name, expected):
    inputs = [0.1, 0, 0.07], [2, 5, 2700], [100, 1000, 60000], [0.05, 0.05, 0.025]
    assert FAMILY[name](*inputs, exact_xi=True) == pytest.approx(expected, rel=1e-11)


def test_xi_is_its_defining_sum_rounded_up():
    with mpmath.workdps(40):
        for m in (1, 2, 10, 100, 1000):
            q = [mpmath.mpf(k) / m for k in range(m + 1)]
            exact = sum(mpmath.binomial(m, k) * x**k * (1 - x) ** (m - k) for k, x in enumerate(q))
            assert 0 <= bounds.xi(m) / exact - 1 < 1e-12
    assert bounds.xi(60000) == pytest.approx(307.6651049432)
    assert bounds.xi(10**10) < bounds.xi(10**10 + 1) < bounds.xi(10**10) + 2


def test_known_fault_6_the_inverse_is_never_below_the_root():
    value = bounds.seeger(0.1, 5, 1000)
    assert value == pytest.approx(0.1531096281952, abs=1e-13)
    with mpmath.workdps(40):
        assert exact_kl(0.1, value) >= (5 + mpmath.log(2 * mpmath.sqrt(1000) / 0.05)) / 1000


def test_known_fault_7_risks_0_and_1():
    assert bounds.seeger(0, 0, 1000) == pytest.approx(0.0071173, abs=1e-7)
    assert bounds.seeger(1, 0, 1000) == bounds.seeger(1 - 1e-12, 0, 1000) == 1


def test_closed_forms_round_up():
    with mpmath.workdps(40):
        for inputs in np.transpose(random_inputs())[:200].tolist():
            r, kl, m, delta = map(mpmath.mpf, inputs)
            b = (kl + mpmath.log(2 * mpmath.sqrt(m) / delta)) / m
            exact = {
                "mcallester": r + mpmath.sqrt(b / 2),
                "mixed rate": r + b + mpmath.sqrt(2 * r * b),
                "rivasplata": r + b + mpmath.sqrt(2 * r * b + b * b),
                "thiemann at 1": 2 * r + 2 * b,
                "catoni": mpmath.expm1(-r - (kl - mpmath.log(delta)) / m) / mpmath.expm1(-1),
            }
            for name, value in exact.items():
                assert 0 <= FAMILY[name](*inputs) / value - 1 < 1e-14, name


def test_known_orderings():
    value = {name: bound(*random_inputs()) for name, bound in FAMILY.items()}
    for chain in (
        ["seeger", "fast rate at c = 1", "mixed rate", "rivasplata", "thiemann at 1"],
        ["seeger", "fast rate at gamma = 2", "fast rate at both"],
        ["seeger", "fast rate at c = 0.9", "fast rate at both"],
        ["seeger", "mcallester"],
    ):
        assert (np.diff(np.log([value[name] for name in chain]), axis=0) > -1e-12).all(), chain


@pytest.mark.parametrize(
    ("bound", "name", "grid"),
    [
        (bounds.thiemann, "lam", np.linspace(0.01, 1.99, 4000)),
        (partial(bounds.fast_rate, c=0.9), "gamma", 1 + np.geomspace(0.01, 100, 4000)),
        (partial(bounds.fast_rate, gamma=2), "c", np.linspace(0.01, 1, 4000)),
    ],
)
def test_an_omitted_parameter_is_the_best_one(bound, name, grid):
    assert 0 <= bound(0.1, 5, 200, **{name: grid}).min() - bound(0.1, 5, 200) < 1e-6


@each_bound
def test_monotone(bound):
    risk, kl, m, delta = random_inputs()
    base = bound(risk, kl, m, delta)
    assert (base >= risk).all()
    for worse in (
        (np.minimum(risk + 0.01, 1), kl, m, delta),
        (risk, kl + 1, m, delta),
        (risk, kl, m, delta / 2),
    ):
        assert (bound(*worse) >= base * (1 - 1e-14)).all()
    assert (bound(risk, kl, 2 * m, delta) <= base * (1 + 1e-14)).all()


@each_bound
def test_answers_in_kind_and_in_double_precision(bound):
    expected = bound(0.125, 5, 1000)
    assert type(expected) is float
    for given in ([0.125], np.float32([0.125]), pd.Series([0.125])):
        assert bound(given, 5, 1000).dtype == np.float64
        assert bound(given, 5, 1000) == pytest.approx([expected], rel=1e-14)
    for inputs in ((torch.tensor(0.125), 5, 1000), ([0.125], 5, torch.tensor(1000))):
        assert bound(*inputs).dtype == torch.float64
        assert bound(*inputs).item() == pytest.approx(expected, rel=1e-14)
    assert bound([[0.1], [0.2]], [1, 2, 3], 100).shape == (2, 3)


@each_bound
def test_gradients(bound):
    risk = torch.tensor([0.01, 0.3], dtype=torch.float64, requires_grad=True)
    kl = torch.tensor([3.0, 40.0], dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda r, k: bound(r, k, 500), (risk, kl))
    ends = torch.tensor([[0.0, 1.0], [0.0, 0.0]], requires_grad=True)
    bound(*ends, 500).sum().backward()
    assert ends.grad.isfinite().all() and (ends.grad[:, 0] > 0).all()


@each_bound
def test_infinite_kl_is_vacuous_not_nan(bound):
    assert (bound([0, 0.5, 1], np.inf, 100) >= 1).all()


@each_bound
@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"risk": 12}, r"risk must lie in \[0, 1\], got 12.0. .*percentage"),
        ({"risk": [0.1, -0.2]}, "risk must .* at index 1"),
        ({"risk": torch.tensor(np.nan)}, "risk is NaN"),
        ({"kl": -1e-9}, "kl must be at least 0.*order of posterior and prior"),
        ({"kl": np.nan}, "kl is NaN"),
        ({"m": 0.5}, "m must .* number of examples"),
        ({"m": np.inf}, "m must be finite"),
        ({"delta": 95}, "delta must .* pass 0.05"),
        ({"delta": 0}, "delta must"),
        ({"delta": 1}, "delta must"),
        ({"risk": [0.1, 0.2], "kl": [1, 2, 3]}, r"risk has shape \(2,\), kl has shape \(3,\)"),
    ],
)
def test_bad_input_is_named(bound, bad, message):
    with pytest.raises(ValueError, match=message):
        bound(**{"risk": 0.1, "kl": 5, "m": 1000} | bad)


def test_bad_parameters_and_types():
    for call in (
        partial(bounds.catoni, c=0),
        partial(bounds.thiemann, lam=2),
        partial(bounds.fast_rate, gamma=1),
        partial(bounds.fast_rate, c=1.5),
    ):
        with pytest.raises(ValueError, match=f"{next(iter(call.keywords))} must"):
            call(0.1, 5, 1000)
    with pytest.raises(TypeError, match=r"catoni.*'c'"):
        bounds.catoni(0.1, 5, 1000)
    for bad in ("0.1", None, 0.1j):
        with pytest.raises(TypeError, match="risk must be a real number"):
            bounds.seeger(bad, 5, 1000)
