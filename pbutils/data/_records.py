"""From a file's bytes to its records of text, each with the line on which it starts."""

import codecs
import csv
import gzip
import io
import itertools
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_svmlight_file

MOST_BYTES = 10**9
MOST_CELLS = 2 * 10**8
Record = tuple[int, list[str]]

_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_LIBSVM = re.compile(rf"\s*{_NUMBER}(?:\s+\d+:{_NUMBER})*\s*")


def contents(path: Path) -> bytes:
    """Return the file's bytes, unpacked if they are gzipped."""
    _limit(path.stat().st_size)
    data = path.read_bytes()
    if data.startswith(b"\x1f\x8b"):
        try:
            size = 0  # counted first, so that a huge file is refused without filling the memory
            with gzip.open(io.BytesIO(data)) as stream:
                while chunk := stream.read(2**22):
                    _limit(size := size + len(chunk))
            data = gzip.decompress(data)
        except (OSError, EOFError, zlib.error) as error:
            raise ValueError(f"the gzip data is damaged or cut off ({error}).") from None
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError("this is an old or encrypted Excel file. Save it as xlsx or CSV.")
    return data


def _limit(size: int) -> None:
    if size > MOST_BYTES:
        raise ValueError(
            f"it holds more than {MOST_BYTES:,} bytes, which is the limit. Read it with pandas."
        )


def decode(data: bytes, encoding: str | None) -> str:
    if not encoding:
        encoding = next((name for bom, name in _BOMS.items() if data.startswith(bom)), None)
    if not encoding and 0 in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    for attempt in [encoding] if encoding else ["utf-8", "cp1252"]:
        try:
            text = data.decode(attempt)
            break
        except UnicodeDecodeError as error:
            line = data[: error.start].count(b"\n") + 1
    else:
        raise ValueError(f"line {line} is not valid {attempt} text. Pass encoding=.")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ValueError(f"line {line} has a NUL character. It is damaged, or not a text file.")
    return re.sub("\r+\n|\r", "\n", text.lstrip("\ufeff").rstrip("\x1a"))


def sheets(data: bytes) -> dict[str, list[Record]]:
    """Return the records of each sheet of a workbook that has any."""
    try:
        _limit(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()))
        options = {"header": None, "dtype": object, "na_filter": False, "engine": "openpyxl"}
        book = pd.read_excel(io.BytesIO(data), sheet_name=None, **options)
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise ValueError(f"this zip archive is not a readable xlsx workbook ({error}).") from None
    found = {
        name: [(i, [str(x).strip() for x in row]) for i, row in enumerate(sheet.to_numpy(), 1)]
        for name, sheet in book.items()
    }
    found = {name: [row for row in rows if any(row[1])] for name, rows in found.items()}
    return {name: rows for name, rows in found.items() if rows}


def delimited(text: str, sep: str | None) -> tuple[list[Record], str]:
    """Return the records that are not blank, and the separator."""
    if hint := re.match(r'"?sep=(.)"?[^\w\n]*(?=\n)', text):  # Excel's own first line
        sep, text = sep or hint[1], text[hint.end() :]
    if sep is None:
        # Of equals the first wins, since a comma may be a decimal mark and a space part of a name.
        sep = max("\t;|,", key=lambda candidate: _regularity(text, candidate))
        sep = sep if _regularity(text, sep) > 0.5 else " "
    elif len(sep) != 1:
        raise ValueError(f'sep must be one character, got {sep!r}. " " stands for any blanks.')
    return list(_split(text, sep, strict=True)), sep


def _split(text: str, sep: str, strict: bool) -> Iterator[Record]:
    if sep == " ":
        text = re.sub(r"(?m)^[ \t]+|[ \t]+$", "", text).replace("\t", " ")
    elif '" ' in text:  # padding after a closing quote
        text = re.sub(rf'(?m)" +(?={re.escape(sep)}|$)', '"', text)
    reader = csv.reader(io.StringIO(text), delimiter=sep, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise ValueError(
                f"line {line} has a quote that does not close properly ({error})."
            ) from None


def _regularity(text: str, sep: str) -> float:
    """The share of the first records that have the commonest width, if that is above 1."""
    first = itertools.islice(_split(text[: 2**20], sep, strict=False), 200)
    widths = Counter(len(cells) for _, cells in first)
    width, count = max(widths.items(), key=lambda item: item[::-1], default=(1, 0))
    return count / widths.total() if width > 1 else 0


def is_libsvm(text: str) -> bool:
    lines = [line.partition("#")[0] for line in text[: 2**16].split("\n")[:20]]
    return any(":" in line and _LIBSVM.fullmatch(line) for line in lines)


def libsvm(text: str) -> tuple[pd.DataFrame, pd.Series]:
    lines = [line.partition("#")[0] for line in text.split("\n")]
    rows = largest = 0
    for number, line in enumerate(lines, 1):
        if line.strip():
            indices = [int(index) for index in re.findall(r"(\d+):", line)]
            if not _LIBSVM.fullmatch(line) or indices != sorted(set(indices)):
                raise ValueError(
                    f"line {number} is not in LIBSVM's form, a label and then index:value pairs "
                    f"in rising order: {line[:60]!r}."
                )
            rows, largest = rows + 1, max([largest, *indices])
    if rows * largest > MOST_CELLS:
        raise ValueError(
            f"as a table it has {rows * largest:,} cells. The limit is {MOST_CELLS:,}."
        )
    X, y = load_svmlight_file(io.BytesIO("\n".join(lines).encode()))
    table = pd.DataFrame(X.toarray(), columns=[f"x{j + 1}" for j in range(X.shape[1])])
    return table, pd.Series(y.astype(int) if (y == np.floor(y)).all() else y, name="label")
