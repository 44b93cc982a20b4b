import importlib
import pkgutil
import subprocess
import sys

import pytest

import pbutils

PUBLIC = [
    module.name
    for module in pkgutil.walk_packages(pbutils.__path__, "pbutils.")
    if "._" not in module.name
]


def test_import_is_light():
    code = "import sys, pbutils; print({'torch', 'sklearn', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("name", ["pbutils", *PUBLIC])
def test_public_names_are_listed_and_documented(name):
    module = importlib.import_module(name)
    assert all(getattr(module, public).__doc__ for public in module.__all__)
