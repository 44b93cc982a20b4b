"""Tell a table's title, header and rows apart."""

from collections import Counter

import numpy as np
import pandas as pd

from pbutils.data._cells import MISSING, is_number, is_numeric
from pbutils.data._records import Record


def same_name(cell: str, name: str) -> bool:
    return " ".join(cell.casefold().split()) == " ".join(name.casefold().split())


def arrange(records: list[Record], label: str | int, header: bool | None) -> pd.DataFrame:
    """Return the rows as text, indexed by line. ``attrs["title"]`` holds what stood above them."""
    if not records:
        raise ValueError("it is empty.")
    width = max(Counter(len(cells) for _, cells in records).items(), key=lambda x: x[::-1])[0]
    if width < 2:
        raise ValueError("it has only one column. If that is wrong, pass the separator as sep=.")
    used = max(sum(map(bool, cells)) for _, cells in records[:50])
    start = next(
        (i for i, (_, cells) in enumerate(records) if not _is_title(cells, used, width)), 0
    )
    title, rows = records[:start], records[start:]
    for line, cells in rows:
        # Only the header may lack the empty cell that a separator at the end of each row makes.
        short = len(cells) < width and (
            line != rows[0][0] or any(any(x[len(cells) :]) for _, x in rows)
        )
        if short or any(cells[width:]):
            raise ValueError(
                f"line {line} has {len(cells)} field(s) where most have {width}: {cells[:6]}. "
                "Look for a missing or an unquoted separator, or a note below the table."
            )
    padded = [cells if len(cells) == width else (cells + [""] * width)[:width] for _, cells in rows]
    table = pd.DataFrame(padded, [line for line, _ in rows], dtype=object)
    table = table.loc[:, (table != "").any()]  # a sheet's empty margins
    names = [f"x{j + 1}" for j in range(table.shape[1])]
    if _has_header(table, label) if header is None else header:
        names = [given or name for given, name in zip(table.iloc[0], names, strict=True)]
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise ValueError(f"the header on line {table.index[0]} names {twice[0]!r} twice.")
        table = table.iloc[1:]
        if (again := (table == names).all(axis=1)).any():
            raise ValueError(f"line {again.idxmax()} repeats the header. Remove it.")
    elif doubtful := [
        line for line, cells in title if len(cells) == width or sum(map(bool, cells)) > 1
    ]:
        raise ValueError(f"line {doubtful[0]} may be a title or a broken row. Remove or mend it.")
    if table.empty:
        raise ValueError("it has a header but no rows.")
    table.columns, table.attrs["title"] = names, [" ".join(filter(None, x)) for _, x in title]
    return table


def _is_title(cells: list[str], used: int, width: int) -> bool:
    """A title starts with a word, and fills few of the table's columns."""
    filled = [cell for cell in cells if cell]
    few = (
        len(filled) == 1
        or len(filled) <= min(used / 2, 3)
        or (len(cells) < width - 1 and len(filled) <= 3)
    )
    words = " ".join(filled).split()
    return few and not is_number(filled[0]) and sum(map(is_number, words)) <= len(words) / 2


def _has_header(table: pd.DataFrame, label: str | int) -> bool:
    first, body = table.iloc[0], table.iloc[1:5000]
    equal = body == first
    recurs = equal[~equal.all(axis=1)].any().to_numpy()  # a header may be repeated whole
    if isinstance(label, str) and any(same_name(cell, label) for cell in first):
        return True
    if len(first) > 2 and list(first) == [str(j) for j in range(len(first))]:
        return True  # pandas numbers the columns that have no name
    numeric = np.array([is_numeric(column) for _, column in body.items()])
    words = np.array([not (is_number(cell) or cell in MISSING) for cell in first])
    # In a column of a few categories, a word that never comes again is likely a name.
    few = (body.nunique() <= len(body) / 4).to_numpy()
    for_header = (words & numeric) | (words & few & ~recurs)
    for_row = (~words & (first != "").to_numpy()) | (words & ~numeric & recurs)
    if for_header.any() and not for_row.any():
        return True
    if for_row.any() and (
        not for_header.any()
        or (
            for_header.sum() <= for_row.sum() / 4
            and not for_header[-1]
            and not (words & numeric).any()
        )
    ):
        return False
    raise ValueError(
        f"line {table.index[0]} may be a header or a row: {list(first)[:6]}. "
        "Pass header=True or header=False."
    )
