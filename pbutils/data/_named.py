"""Find a data set by name: in a package, in the user's folder, or on OpenML."""

import gzip
import os
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.datasets import fetch_openml

from pbutils.data._bundled import BUNDLED, Data, images


class Source(NamedTuple):
    rows: int
    features: int
    classes: int
    address: str
    openml: str | None = None  # None where we know of no copy with the same rows
    version: int = 1


_UCI = "https://archive.ics.uci.edu/dataset/"
_LIBSVM = "https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/binary.html"
_FASHION = "https://github.com/zalandoresearch/fashion-mnist"
SOURCES = {
    "adult": Source(48_842, 14, 2, _UCI + "2", "adult", version=2),
    "codrna": Source(331_152, 8, 2, _LIBSVM),
    "credit": Source(690, 15, 2, _UCI + "27", "credit-approval"),
    "fashion-mnist": Source(70_000, 784, 10, _FASHION, "Fashion-MNIST"),
    "glass": Source(214, 9, 6, _UCI + "42", "glass"),
    "haberman": Source(306, 3, 2, _UCI + "43", "haberman"),
    "heart": Source(303, 13, 2, _UCI + "45", "heart-c"),
    "heart-statlog": Source(270, 13, 2, _UCI + "145", "heart-statlog"),
    "ionosphere": Source(351, 34, 2, _UCI + "52", "ionosphere"),
    "letter": Source(20_000, 16, 26, _UCI + "59", "letter"),
    "mnist": Source(70_000, 784, 10, "http://yann.lecun.com/exdb/mnist/", "mnist_784"),
    "mushroom": Source(8_124, 22, 2, _UCI + "73", "mushroom"),
    "pendigits": Source(10_992, 16, 10, _UCI + "81", "pendigits"),
    "phishing": Source(11_055, 30, 2, _UCI + "327", "PhishingWebsites"),
    "shuttle": Source(58_000, 9, 7, _UCI + "148", "shuttle"),
    "sonar": Source(208, 60, 2, _UCI + "151", "sonar"),
    "svmguide1": Source(7_089, 4, 2, _LIBSVM),
    "usvotes": Source(435, 16, 2, _UCI + "105", "vote"),
}
_IMAGES = ("mnist", "fashion-mnist")
_IDX = ("{}-images-idx3-ubyte.gz", "{}-labels-idx1-ubyte.gz")


def load(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """Return a data set's features and labels, unscaled, with its text and missing values.

    ``diabetes``, ``digits``, ``mnist-5k``, ``moons``, ``tictactoe`` and ``wdbc`` need no network.
    The others are read from the folder that ``PBUTILS_DATA`` names, and else downloaded from
    OpenML into scikit-learn's cache. The book's appendix on data lists and credits them.

    Some sets are sorted by class, so shuffle before you split. An image is a row of 784 grey
    levels from 0 to 255.

    Examples
    --------
    >>> X, y = load("tictactoe")
    >>> X.shape, int((y == "positive").sum())
    ((958, 9), 626)
    """
    if name in BUNDLED:
        X, y = BUNDLED[name]()
    elif name in SOURCES:
        X, y = _find(name)
    else:
        known = ", ".join(sorted([*BUNDLED, *SOURCES]))
        raise ValueError(f"There is no data set named {name!r}. Choose from {known}.")
    return X, y.rename("label")


def _find(name: str) -> Data:
    source, folder = SOURCES[name], os.environ.get("PBUTILS_DATA")
    if folder and not Path(folder).expanduser().is_dir():
        raise FileNotFoundError(f"PBUTILS_DATA names {folder}, which is not a folder.")
    path = Path(folder or "").expanduser() / (name if name in _IMAGES else f"{name}.csv.gz")
    if folder and path.exists():
        try:
            X, y = _read_images(path) if name in _IMAGES else _read_csv(path)
        except (OSError, EOFError, ValueError, zlib.error) as error:
            raise ValueError(f"{path} cannot be read: {error}. {_advice(name)}") from error
        origin = str(path)
    else:
        (X, y), origin = _download(name), "OpenML's copy"
    if (*X.shape, y.nunique()) != source[:3] or y.isna().any():
        raise ValueError(
            f"{origin} is not the {name} data: it has {len(X):,} rows, {X.shape[1]} features, "
            f"{y.nunique()} classes and {y.isna().sum()} missing labels. {_advice(name)}"
        )
    return X, y


def _read_csv(path: Path) -> Data:
    table = pd.read_csv(path, keep_default_na=False, na_values=[""], low_memory=False)
    if table.columns[-1] != "label":
        raise ValueError(f"its last column is {table.columns[-1]!r}, not 'label'")
    return table.iloc[:, :-1], table["label"]


def _read_images(folder: Path) -> Data:
    def joined(pattern: str, header: int) -> np.ndarray:
        files = [(folder / pattern.format(part)).read_bytes() for part in ("train", "t10k")]
        return np.concatenate([np.frombuffer(gzip.decompress(x)[header:], np.uint8) for x in files])

    X, y = images(joined(_IDX[0], 16), joined(_IDX[1], 8))
    if len(X) != len(y):
        raise ValueError(f"it has {len(X):,} images and {len(y):,} labels")
    return X, y


def _download(name: str) -> Data:
    source = SOURCES[name]
    if not source.openml:
        raise FileNotFoundError(f"{name} has no automatic download. {_advice(name)}")
    try:
        X, y = fetch_openml(
            source.openml, version=source.version, return_X_y=True, as_frame=True, n_retries=1
        )
    except (OSError, ValueError) as error:
        raise FileNotFoundError(
            f"{name} could not be downloaded from OpenML ({error}). {_advice(name)}"
        ) from error
    return images(X.to_numpy(), y.astype(int).to_numpy()) if name in _IMAGES else (X, y)


def _advice(name: str) -> str:
    source = SOURCES[name]
    if name in _IMAGES:
        files = ", ".join(pattern.format(part) for part in ("train", "t10k") for pattern in _IDX)
        form = f"put {files} into {name}/"
    else:
        form = (
            f"save its {source.rows:,} rows, with a header, {source.features} features and a last "
            f"column named label, as {name}.csv.gz"
        )
    return f"Fetch it from {source.address}, and {form} in the folder that PBUTILS_DATA names."
