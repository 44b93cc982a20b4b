"""Read a user's table, and point out what would spoil its certificate."""

import os
import re
import warnings
from collections.abc import Iterator
from numbers import Integral
from pathlib import Path

import numpy as np
import pandas as pd

from pbutils.data import _cells, _records
from pbutils.data._layout import arrange, same_name


class DataWarning(UserWarning):
    """A table was read whole, but something in it may void or flatter a certificate."""


def read_table(
    path: str | os.PathLike[str],
    label: str | int = -1,
    *,
    header: bool | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> tuple[pd.DataFrame, pd.Series]:
    """Return the features and the labels of a CSV, TSV, UCI, LIBSVM or xlsx file, gzipped or not.

    The form is found from the contents. Blank lines and a title above the header are skipped, and
    the title is kept in ``X.attrs``. Every other line becomes a row, or raises a ValueError that
    names it. An empty cell, ``?``, ``NA``, ``N/A``, ``NaN`` and ``null`` are missing values.
    The limit is 1 GB after unpacking, and 200 million cells for LIBSVM.

    Parameters
    ----------
    label
        The label's column: its name in any letter case, or its position from 0. By default it is
        the last. A LIBSVM file has its own place for it.
    header, sep, decimal, encoding, sheet
        Needed only where the file is ambiguous, in which case the error asks for them. Text that is
        neither UTF-8 nor UTF-16 is read as Windows-1252.

    Warns
    -----
    DataWarning
        For many repeated rows, a column that gives the label away, labels that differ only in case
        or punctuation, an empty column, and numbers with a unit that were read as text.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", got {decimal!r}.')
    if isinstance(label, bool) or not isinstance(label, str | Integral):
        raise TypeError(f"label must be a column's name or its position, got {label!r}.")
    path = Path(path).expanduser()
    try:
        data = _records.contents(path)
        if data.startswith(b"PK\x03\x04"):
            X, y = _typed(arrange(_sheet(data, sheet, label), label, header), label, decimal, None)
        elif _records.is_libsvm(text := _records.decode(data, encoding)) and sep is None:
            X, y = _records.libsvm(text)
        else:
            records, sep = _records.delimited(text, sep)
            X, y = _typed(arrange(records, label, header), label, decimal, sep)
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None
    for concern in _concerns(X, y):
        warnings.warn(f"{path.name}: {concern}", DataWarning, stacklevel=2)
    return X, y


def _sheet(data: bytes, sheet: str | None, label: str | int) -> list[_records.Record]:
    sheets = _records.sheets(data)
    names = [name for name in sheets if sheet in (None, name)]
    if len(names) > 1 and isinstance(label, str):
        names = [
            k for k in names if any(same_name(x, label) for _, row in sheets[k][:50] for x in row)
        ]
    if sheets and len(names) != 1:
        raise ValueError(f"pass sheet= to choose one of the sheets {list(sheets)}.")
    return sheets[names[0]] if sheets else []


def _typed(
    cells: pd.DataFrame, label: str | int, decimal: str | None, sep: str | None
) -> tuple[pd.DataFrame, pd.Series]:
    name = _label_column(list(cells.columns), label)
    if (missing := cells[name].isin(_cells.MISSING)).any():
        raise ValueError(
            f"line {missing.idxmax()} has no label in the column {name!r} ({missing.sum()} in all). "
            "Fill it in, or remove the line."
        )
    numeric = [k for k, column in cells.items() if k != name and _cells.is_numeric(column)]
    numeric += [name] if all(map(_cells.is_number, cells[name].unique())) else []
    mark = decimal or _cells.decimal_mark(cells[numeric], sep)
    columns = {
        k: _cells.to_numbers(column, mark) if k in numeric else _cells.to_text(column)
        for k, column in cells.items()
    }
    y = columns.pop(name).reset_index(drop=True)
    X = pd.DataFrame(columns).reset_index(drop=True)
    X.attrs = dict(cells.attrs)
    return X, y


def _label_column(names: list[str], label: str | int) -> str:
    if isinstance(label, str):
        found = [label] if label in names else [name for name in names if same_name(name, label)]
    else:
        found = [names[label]] if -len(names) <= label < len(names) else []
    if len(found) != 1:
        listed = ", ".join(names[:30]) + (", ..." if len(names) > 30 else "")
        raise ValueError(
            f"label={label!r} fits {len(found)} of the {len(names)} columns: {listed}. "
            "Pass one exact name, or a position such as label=-1."
        )
    return found[0]


def _concerns(X: pd.DataFrame, y: pd.Series) -> Iterator[str]:
    repeats = pd.util.hash_pandas_object(pd.concat([X, y], axis=1), index=False).duplicated().sum()
    if repeats > 0.1 * len(X):
        yield (
            f"{repeats:,} of {len(X):,} rows repeat an earlier row. If they are copies and not "
            "independent cases, a certificate is void. Remove copies before you fit."
        )
    for name, column in X.items():
        distinct = column.nunique(dropna=False)
        few = 1 < y.nunique() <= distinct <= min(2 * y.nunique(), len(y) / 4)
        if few and y.groupby(column, dropna=False).nunique().max() == 1:
            yield f"the column {name!r} determines the label. Will it be known for new cases?"
        if column.isna().all():
            yield f"the column {name!r} is empty. In a workbook, are its formulas computed?"
        elif column.dtype.kind not in "iuf" and _cells.looks_like_quantities(column):
            yield f"the column {name!r} was read as text, because of cells like {column.dropna().iloc[0]!r}."
        elif column.dtype.kind == "i" and len(column) > 20 and (np.diff(column) == 1).all():
            yield f"the column {name!r} numbers the rows, and can give away a sorted label. Drop it."
    spellings: dict[str, str] = {}
    for value in map(str, y.unique()):
        # Signs stay, since they alone tell -1 from 1, and <=50K from >50K.
        plain = (
            re.sub(r"(?<=[^\W\d])[-_ .]+(?=\w)", "", value.casefold())
            .rstrip(".,;:!'\" ")
            .lstrip("'\"")
        )
        if spellings.setdefault(plain, value) != value:
            yield f"the labels {spellings[plain]!r} and {value!r} differ only in case or punctuation."
