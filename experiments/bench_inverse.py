"""Time the kl inverse against scalar bisection: ``python -m experiments.bench_inverse``."""

import math
import timeit

import numpy as np
import pandas as pd

from experiments import tables
from pbutils import kl_inverse_upper

VALUES, SEED = 100_000, 0


def bisect(q: float, budget: float) -> float:
    low, high = q, 1.0
    while high - low > 1e-9:
        p = (low + high) / 2
        if q * math.log(q / p) + (1 - q) * math.log((1 - q) / (1 - p)) > budget:
            high = p
        else:
            low = p
    return high


def main() -> None:
    rng = np.random.default_rng(SEED)
    q, budget = rng.uniform(1e-6, 1, VALUES), 10 ** rng.uniform(-4, 0, VALUES)
    pairs = list(zip(q.tolist(), budget.tolist(), strict=True))
    np.testing.assert_allclose(kl_inverse_upper(q, budget), [bisect(*x) for x in pairs], atol=2e-9)
    slow = min(timeit.repeat(lambda: [bisect(*x) for x in pairs], number=1, repeat=5))
    fast = min(timeit.repeat(lambda: kl_inverse_upper(q, budget), number=1, repeat=5))
    row = {"values": VALUES, "bisection_ms": 1e3 * slow, "pbutils_ms": 1e3 * fast}
    table = pd.DataFrame([row | {"ratio": slow / fast}]).round(1)
    tables.write("bench-inverse", table, seed=SEED)
    print(table.to_string(index=False))


if __name__ == "__main__":
    main()
