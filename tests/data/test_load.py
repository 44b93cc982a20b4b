import gzip
import os
from urllib.error import URLError

import numpy as np
import pandas as pd
import pytest

from pbutils.data import _named, load


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """An empty data folder, and no network."""

    def refuse(*args, **kwargs):
        raise URLError("no route")

    monkeypatch.setenv("PBUTILS_DATA", str(tmp_path))
    monkeypatch.setattr(_named, "fetch_openml", refuse)
    return tmp_path


def haberman(rows=306):
    return pd.DataFrame({"a": np.nan, "b": "NA", "c": range(rows), "label": np.arange(rows) % 2})


@pytest.mark.parametrize(
    ("name", "shape", "classes"),
    [
        ("wdbc", (569, 30), 2),
        ("tictactoe", (958, 9), 2),
        ("digits", (1797, 64), 10),
        ("moons", (2000, 2), 2),
        ("mnist-5k", (5000, 784), 10),
        ("diabetes", (442, 10), 214),
    ],
)
def test_bundled(offline, name, shape, classes):
    X, y = load(name)
    assert (X.shape, y.nunique(), y.name, len(y)) == (shape, classes, "label", shape[0])


def test_folder_keeps_text_and_missing_values(offline):
    haberman().to_csv(offline / "haberman.csv.gz", index=False)
    X, _ = load("haberman")
    assert X["a"].isna().all() and (X["b"] == "NA").all()


def test_download_is_checked(offline, monkeypatch):
    for rows in (306, 305):
        table = haberman(rows)
        answer = table.iloc[:, :-1], table["label"]
        monkeypatch.setattr(_named, "fetch_openml", lambda *a, answer=answer, **k: answer)
        if rows == 306:
            assert load("haberman")[0].shape == (306, 3)
        else:
            with pytest.raises(ValueError, match="OpenML's copy is not the haberman data"):
                load("haberman")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(haberman(300).to_csv(index=False).encode()), "has 300 rows"),
        (gzip.compress(haberman().to_csv(index=False).encode())[:-40], "cannot be read"),
        (gzip.compress(b"a,b\n1,2\n"), "last column is 'b'"),
        (b"not gzip", "cannot be read"),
        (b"", "cannot be read"),
    ],
    ids=["short", "cut off", "no label", "plain", "empty"],
)
def test_broken_file(offline, content, message):
    (offline / "haberman.csv.gz").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        load("haberman")


@pytest.mark.parametrize(
    ("name", "advice"),
    [("adult", r"dataset/2.*adult\.csv\.gz"), ("mnist", "t10k-labels"), ("codrna", "libsvm")],
)
def test_no_network_says_what_to_fetch(offline, name, advice):
    with pytest.raises(FileNotFoundError, match=f"{advice}.*PBUTILS_DATA"):
        load(name)


def test_wrong_name_or_folder(offline, monkeypatch):
    with pytest.raises(ValueError, match=r"Choose from.*wdbc"):
        load("iris")
    monkeypatch.setenv("PBUTILS_DATA", str(offline / "typo"))
    with pytest.raises(FileNotFoundError, match="not a folder"):
        load("adult")


@pytest.mark.skipif(not os.environ.get("PBUTILS_DATA"), reason="PBUTILS_DATA is not set")
def test_every_set_in_the_folder():
    for name, source in _named.SOURCES.items():
        assert load(name)[0].shape == source[:2]
