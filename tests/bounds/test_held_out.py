import mpmath
import numpy as np
import pytest
import torch

from pbutils import bounds

ERRORS, SIZES, DELTAS = np.array([0, 10, 150]), np.array([100, 100, 10000]), [0.05, 0.05, 0.01]


def test_clopper_pearson_check_values():
    expected = [0.02951304960704, 0.1637176232758, 0.01807662554370]
    assert bounds.clopper_pearson(ERRORS, SIZES, DELTAS) == pytest.approx(expected, rel=1e-11)
    assert bounds.clopper_pearson(7, 7) == 1
    assert bounds.clopper_pearson(torch.tensor(10), 100).item() == pytest.approx(expected[1])


@pytest.mark.parametrize("m", [10, 1000, 10**7, 10**9])
@pytest.mark.parametrize("errors", [0, 1, 5])
@pytest.mark.parametrize("delta", [0.05, 1e-3, 1e-12])
def test_clopper_pearson_is_just_above_the_exact_quantile(errors, m, delta):
    def tail(p):
        return sum(mpmath.binomial(m, k) * p**k * (1 - p) ** (m - k) for k in range(errors + 1))

    with mpmath.workdps(40):
        p = mpmath.mpf(bounds.clopper_pearson(errors, m, delta))
        assert tail(p) <= delta <= tail(p - 1e-12)


@pytest.mark.parametrize(
    ("errors", "m", "message"),
    [
        (0.1, 100, "not their rate"),
        (100, 10, "swapped"),
        (-1, 10, "errors must"),
        (1, 2.5, "m must"),
    ],
)
def test_clopper_pearson_refuses(errors, m, message):
    with pytest.raises(ValueError, match=message):
        bounds.clopper_pearson(errors, m)
