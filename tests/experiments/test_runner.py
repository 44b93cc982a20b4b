import json
import os
from functools import partial

import pandas as pd
import pytest
from distributed import LocalCluster

from experiments import runner

TASKS = [{"n": n} for n in range(4)]


def test_interrupted_run_resumes_and_writes_nothing_early(tmp_path):
    calls = []

    def work(n, stop=None):
        if n == stop:
            raise KeyboardInterrupt
        calls.append(n)
        return [{"bound": n + 0.12345601, "risk": 0.12345601}]

    argv = ["--jobs", "1", "--out", str(tmp_path)]
    with pytest.raises(KeyboardInterrupt):
        runner.run("demo", partial(work, stop=2), TASKS, argv)
    assert not list(tmp_path.glob("demo.*"))
    runner.run("demo", work, TASKS, argv, seeds=0)
    assert calls == [0, 1, 2, 3]
    table = pd.read_csv(tmp_path / "demo.csv")
    assert table.iloc[0].tolist() == [0, 0.123457, 0.123456]  # the bound is rounded up
    record = json.loads((tmp_path / "demo.json").read_text())
    assert {"command", "seeds", "hardware", "versions", "core_minutes"} <= set(record)


def test_nan_is_an_error(tmp_path):
    with pytest.raises(ValueError, match="gave a NaN"):
        runner.run(
            "demo", lambda n: [{"x": float("nan")}], TASKS, ["--jobs=1", f"--out={tmp_path}"]
        )


def test_dask(tmp_path):
    options = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as cluster:
        argv = ["--dask", cluster.scheduler_address, "--out", str(tmp_path)]
        table = runner.run("demo", lambda n: [{"pid": os.getpid()}], TASKS, argv)
        assert set(table["pid"]) == {worker.pid for worker in cluster.workers.values()}
    assert table["n"].tolist() == [0, 1, 2, 3]
