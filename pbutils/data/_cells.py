"""From cells of text to columns of numbers or categories. A table's index holds its lines."""

import re

import numpy as np
import pandas as pd

MISSING = frozenset(("", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", r"\N"))


def _pattern(point: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group} '’\xa0\u202f]\d{{3}})+)"
    return re.compile(
        rf"[-+−]?(?:{whole}(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][-+]?\d+)?|[-+]?[iI]nf"
    )


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_DECORATED = re.compile(r"[-+−(]?[$€£]? ?[-+]?\d[\d.,\s]*\s?(?:[%$€£)-]|[A-Za-z]{1,3})?")


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def is_numeric(values: pd.Series) -> bool:
    """Whether a column holds numbers, if perhaps with a stray word, and not categories."""
    counts = values[~values.isin(MISSING)].value_counts()
    numbers = counts[np.array([is_number(cell) for cell in counts.index], dtype=bool)]
    share = numbers.sum() / max(counts.sum(), 1)
    return bool(share >= 0.9 or (share > 0.5 and len(numbers) > 10))


def decimal_mark(cells: pd.DataFrame, sep: str | None) -> str:
    """Find the one decimal mark that fits all the numeric columns."""
    only: dict[str, tuple[int, str]] = {}  # a cell that allows just this mark
    either: dict[str, tuple[int, str]] = {}  # a cell such as 1,234
    for _, column in cells.items():
        for line, cell in column.drop_duplicates().items():
            if "," in cell or ("." in cell and "." not in only):
                fits = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)]
                if len(fits) == 1:
                    only.setdefault(fits[0], (line, cell))
                elif fits:
                    either.setdefault("," if "," in cell else ".", (line, cell))
    if len(only) == 2:
        (a, first), (b, second) = only.values()
        raise ValueError(
            f"line {a} has {first!r} but line {b} has {second!r}. Use one decimal mark."
        )
    if doubt := not only and (either.get(",") or (sep == ";" and either.get("."))):
        raise ValueError(
            f"{doubt[1]!r} on line {doubt[0]} may be a fraction or a number of thousands. "
            'Pass decimal="." or decimal=",".'
        )
    return next(iter(only), ".")


def to_numbers(column: pd.Series, mark: str) -> pd.Series:
    places, distinct = pd.factorize(column)
    values = np.full(len(distinct), np.nan)
    for i, cell in enumerate(distinct):
        if cell in MISSING:
            continue
        if not _NUMBER[mark].fullmatch(cell):
            raise ValueError(
                f"line {column.index[np.argmax(places == i)]} has {cell!r} in the numeric column "
                f"{column.name!r}. Correct it, or write ? if the value is missing."
            )
        values[i] = float(
            re.sub(rf"[^-+\deEiInf{mark}]", "", cell.replace("−", "-")).replace(",", ".")
        )
    whole = (abs(values) < 2**53).all() and (values == np.floor(values)).all()
    return pd.Series(
        (values.astype(int) if whole else values)[places], column.index, name=column.name
    )


def to_text(column: pd.Series) -> pd.Series:
    return column.mask(column.isin(MISSING)).infer_objects()


def looks_like_quantities(column: pd.Series) -> bool:
    """Whether a text column seems to hold numbers with a unit, such as 12% or $3."""
    distinct = column.dropna().unique()
    return len(distinct) > 5 and all(_DECORATED.fullmatch(cell) for cell in distinct[:1000])
