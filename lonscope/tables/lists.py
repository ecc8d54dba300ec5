"""The small files beside a table: their rows, and subsets to score."""

import csv
import io
import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lonscope.errors import InputError
from lonscope.model import to_subset
from lonscope.runtime import files
from lonscope.runtime.counting import counted
from lonscope.runtime.text import decode
from lonscope.spelling import option
from lonscope.tables.names import find, fold, tidy
from lonscope.tables.sources.delimited import find_separator

Rows = dict[int, list[str]]

#: What is left of a bit string that a spreadsheet or a slip has damaged.
_NUMBERS = re.compile(r"[\d ]*|[\d.,]+E\+?\d+", re.IGNORECASE)
_BETWEEN_NAMES = (r" \| ", r"[|,;]", r" \+ ", " ")


def read_subsets(path: str | os.PathLike[str], features: Sequence[str]) -> list[int]:
    """Subsets as bit strings or names: one a line, or a table's column ``bits`` or ``features``."""
    name, known = Path(path).name, set(map(fold, features))
    rows, _ = read_rows(path, "bits")
    header, column = _subset_column(rows, known)
    subsets = []
    for number, row in rows.items():
        if number <= header:
            continue
        cells, line = row[column], f"{number} of {name}"
        parts = " ".join(cells).split()
        # An apostrophe in front keeps a spreadsheet from dropping the zeros.
        bits = ("" if all(len(part) == 1 for part in parts) else " ").join(parts).removeprefix("'")
        names = [each for cell in cells for each in _names(cell, known)]
        is_bits = bool(bits) and not bits.strip("01")
        if is_bits and len(bits) == len(features):
            subsets.append(int(bits, 2))
        elif _NUMBERS.fullmatch(bits) and not (names and known.issuperset(map(fold, names))):
            raise _not_bits(bits, is_bits, line, len(features))
        else:
            columns = (features.index(find(each, features, f"line {line}")) for each in names)
            subsets.append(to_subset(columns, len(features)))
    if not subsets:
        raise InputError(f"{name} holds no subsets. Write one a line, as names or as a bit string.")
    return subsets


def _subset_column(rows: Rows, known: set[str]) -> tuple[int, slice]:
    """The line of the header and the cells of a row that hold its subset; 0 and all without one."""
    for heading in ("bits", "features"):
        for number, row in rows.items():
            cells = list(map(fold, row))
            if heading in cells and not known.issuperset(cells):
                return number, slice(cells.index(heading), cells.index(heading) + 1)
    return 0, slice(None)


def _names(cell: str, known: set[str]) -> list[str]:
    """The names in one cell: itself, a JSON list, or several with separators between them."""
    # Our own files put an apostrophe before what a spreadsheet would run.
    for text in (cell, cell.removeprefix("'")):
        if fold(text) in known:
            return [text]
    with suppress(ValueError):
        if isinstance(names := json.loads(cell), list):
            return list(map(str, names))
    splits = [list(filter(None, map(str.strip, re.split(mark, text)))) for mark in _BETWEEN_NAMES]
    return next((names for names in splits if known.issuperset(map(fold, names))), splits[1])


def _not_bits(bits: str, is_bits: bool, line: str, count: int) -> InputError:
    if not is_bits:
        return InputError(
            f"Line {line} is not a bit string: {bits[:60]!r}. Write {count} characters 0 or 1, "
            "the leftmost for the first feature, or the features' names."
        )
    cause = ", and that no spreadsheet dropped leading zeros" * (len(bits) < count)
    return InputError(
        f"Line {line} has {counted(len(bits), 'bit')}, but the table has {count} features. Check "
        f"them with `lonscope inspect` ({option('as_is', True)} keeps every column){cause}."
    )


def read_rows(path: str | os.PathLike[str], heading: str) -> tuple[Rows, str]:
    """The rows that hold something, by line, without empty cells at their ends; the separator."""
    name = Path(path).name
    raw = files.read_bytes(path)
    if raw.startswith(files.ZIP_SIGNATURE):
        raise InputError(f"{name} is a workbook or a zip file. Save it as CSV.")
    text = decode(raw, name)
    separator = find_separator(text, heading)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows = {}
    try:
        for cells in reader:
            row = [tidy(cell) for cell in cells]
            while row and not row[-1]:
                row.pop()
            if row and not (len(row) == 1 and row[0].startswith(("#", "```", "sep="))):
                rows[reader.line_num] = row
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} of {name} cannot be read: {error}.") from None
    return rows, separator
