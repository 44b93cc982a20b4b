"""The recipes of lesson 14, copied out and run from the wheel, on a table that no lesson uses."""

import os
import re
import subprocess
import sys

import nbformat
import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.datasets import make_classification

from pbutils.data import load
from tests.helpers import ROOT

LESSON = nbformat.read(ROOT / "book/practice/your-own-model.ipynb", as_version=4)
RECIPES = {
    x.source.split("\n")[0]: x.source for x in LESSON.cells if x.source.startswith("# Recipe")
}


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A folder with the installed wheel and a user's files. The dependencies are the book's."""
    folder, pip = tmp_path_factory.mktemp("desk"), (sys.executable, "-m", "pip", "--quiet")
    subprocess.run([*pip, "wheel", "--no-deps", ROOT], cwd=folder, check=True)
    wheel = next(folder.glob("*.whl"))
    subprocess.run([*pip, "install", "--no-deps", "--target", folder / "site", wheel], check=True)
    if os.environ.get("PBUTILS_DATA"):
        X, y = load("ionosphere")
    else:
        X, y = make_classification(400, 8, class_sep=2, random_state=0)
    X = pd.DataFrame(X).add_prefix("feature ")
    for name in ("tumours.csv", "digits.csv"):
        X.assign(outcome=y).to_csv(folder / name, index=False)
    layers = torch.nn.Linear(X.shape[1], 64), torch.nn.ReLU(), torch.nn.Linear(64, 2)
    torch.save(torch.nn.Sequential(*layers), folder / "pretrained.pt")
    wrong = (X > 0).to_numpy() != (np.asarray(y) == max(y))[:, None]
    np.savetxt(folder / "losses.csv", wrong, delimiter=",")
    return folder


@pytest.mark.parametrize("number", range(1, 6))
def test_recipe_runs_by_itself(desk, number):
    *lines, shown = RECIPES[f"# Recipe {number}"].split("\n")
    script = "\n".join([*lines, f"print({shown})", "import pbutils; print(pbutils.__file__)"])
    environment = os.environ | {"PYTHONPATH": str(desk / "site")}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=desk, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "test-set bound" in done.stdout and str(desk / "site") in done.stdout
    assert 0 < float(re.search(r"True risk at most ([\d.]+),", done.stdout)[1]) < 1
