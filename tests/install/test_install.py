"""Install pbutils as a user would. These tests download packages: run `make test-install`."""

import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

FIGURE = """
import numpy as np, pbutils
from pbutils import bounds, live

@live.formula("A bound.", kl=live.Slider("KL", 0, 100, 5))
def figure(ax, kl):
    m = np.geomspace(10, 1e6, 50)
    ax.plot(m, bounds.seeger(0.1, kl, m))
    ax.set(xscale="log", xlim=(10, 1e6), ylim=(0, 1))

page = figure._repr_mimebundle_()[0]["text/html"]
assert "function evaluate" in page and ".pb-live {" in page and "<svg" in page
assert "site-packages" in pbutils.__file__
print(round(bounds.seeger(0.1, 5, 1000), 4))
"""


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """An environment that already holds the newest releases of what pbutils needs."""
    folder = tmp_path_factory.mktemp("user")
    venv.create(folder, with_pip=True)
    python = folder / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    run(python, "-m", "pip", "install", "--no-compile", "numpy", "scipy", "matplotlib", cwd=folder)
    return python


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installs_downgrades_nothing_and_draws(python, source, tmp_path):
    """Known fault 5. The git URL gives the last commit, the wheel the working tree."""
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=tmp_path)
        target = next(tmp_path.glob("pbutils-*.whl"))
    else:
        target = f"git+{ROOT.as_uri()}"
    pip = (python, "-m", "pip")
    run(*pip, "uninstall", "--yes", "pbutils", cwd=tmp_path)
    before = run(*pip, "freeze", cwd=tmp_path).splitlines()
    run(*pip, "install", "--no-compile", target, cwd=tmp_path)
    after = run(*pip, "freeze", cwd=tmp_path).splitlines()
    assert set(before) <= set(after)
    assert not any(line.startswith(("torch", "scikit-learn", "jupyter-book")) for line in after)
    assert run(python, "-c", FIGURE, cwd=tmp_path).strip() == "0.1531"
