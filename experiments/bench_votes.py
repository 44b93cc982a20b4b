"""Time ``SelfBoundingVote`` against a forest, and as rows grow: ``python -m experiments.bench_votes``."""

import multiprocessing
import resource
import time
import timeit

import numpy as np
import pandas as pd
import torch
from sklearn.ensemble import RandomForestClassifier

from experiments import tables
from pbutils.data import load
from pbutils.votes import SelfBoundingVote

SEED = 0


def on_wdbc() -> list[dict[str, object]]:
    X, y = load("wdbc")
    rows = []
    for learner in (RandomForestClassifier, SelfBoundingVote):
        model = learner(random_state=SEED)
        seconds = min(timeit.repeat(lambda: model.fit(X, y), number=1, repeat=7))  # noqa: B023
        rows.append(
            {"data": "wdbc", "rows": len(y), "learner": learner.__name__, "seconds": seconds}
        )
    return rows


def on_adult(copies: int) -> dict[str, object]:
    torch.set_num_threads(1)
    SelfBoundingVote(random_state=SEED).fit(*load("wdbc"))  # so that imports are not counted
    X, y = (pd.concat([part] * copies, ignore_index=True) for part in load("adult"))
    numbers = X.select_dtypes("number")
    # Noise makes the copies distinct, or the trees would stop growing with the rows.
    noise = np.random.default_rng(SEED).normal(0, 0.1, numbers.shape) * numbers.std().to_numpy()
    X[numbers.columns] = numbers + noise
    before, start = _peak_mb(), time.perf_counter()
    SelfBoundingVote(random_state=SEED).fit(X, y)
    cost = {"seconds": time.perf_counter() - start, "added_mb": _peak_mb() - before}
    return {"data": "adult", "rows": len(y), "learner": "SelfBoundingVote", **cost}


def _peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000  # Linux counts kB


def main() -> None:
    torch.set_num_threads(1)
    # A fresh process for each size, since a peak never falls.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        rows = on_wdbc() + pool.map(on_adult, [1, 10], chunksize=1)
    table = pd.DataFrame(rows).round({"seconds": 3, "added_mb": 0})
    tables.write("bench-votes", table, seed=SEED)
    print(table.to_string(index=False))


if __name__ == "__main__":
    main()
