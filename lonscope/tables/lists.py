"""The two small files beside a table: the costs of features, and subsets to score."""

import csv
import io
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from lonscope.errors import InputError
from lonscope.runtime import files, progress
from lonscope.tables.cells import numbers
from lonscope.tables.messages import counted, first_cell, listed
from lonscope.tables.names import find, fold, tidy
from lonscope.tables.sources.delimited import find_separator

Rows = dict[int, list[str]]


def read_costs(path: str | os.PathLike[str], features: Sequence[str]) -> dict[str, float]:
    """Costs by feature, from ``feature,cost`` rows with or without a header."""
    name = Path(path).name
    rows, separator = _read_rows(path, "cost")
    known = set(map(fold, features))
    first = next((n for n, row in rows.items() if known & set(map(fold, row))), None)
    if first is None:
        raise InputError(
            f"{name} names none of the features. Give it rows such as: {features[0]},2.5"
        )
    above = [row for number, row in rows.items() if number < first and len(row) > 1]
    header = [fold(cell) for cell in above[-1]] if above else []
    feature = next(p for p, cell in enumerate(rows[first]) if fold(cell) in known)
    cost = header.index("cost") if "cost" in header else int(feature == 0)
    width = max(len(header), 2)
    # A row above the first known feature is a title or header, unless it has a cost.
    rows = {n: row for n, row in rows.items() if n >= first or _has_number(row, cost)}
    for number, row in rows.items():
        if not max(feature, cost) < len(row) <= width:
            raise InputError(f"Row {number} of {name} must hold one feature and its cost.")
    cells = pd.Series({number: row[cost] for number, row in rows.items()})
    # Other names are dropped columns or a total if every feature has a cost, and else typing slips.
    complete = known <= {fold(row[feature]) for row in rows.values()}
    costs: dict[str, float] = {}
    for (number, row), value in zip(rows.items(), _amounts(cells, name, separator), strict=True):
        if complete and fold(row[feature]) not in known:
            continue
        found = find(row[feature], features, f"row {number} of {name}")
        if costs.setdefault(found, value) != value:
            raise InputError(f"Row {number} of {name} gives {found!r} a second cost. Keep one.")
    if free := [repr(feature) for feature in features if feature not in costs]:
        progress.say(f"Warning: {name} gives no cost for {listed(free)}.")
    return costs


def _has_number(row: list[str], position: int) -> bool:
    found = numbers.readings(pd.Series(row[position : position + 1], dtype="str"), numbers.MARKS)
    return any(values.count() for values in found.values())


def _amounts(cells: pd.Series, name: str, separator: str) -> list[float]:
    read = numbers.readings(cells, numbers.MARKS)
    values = next(iter(read.values()))
    if len(bad := cells[~(np.isfinite(values) & (values >= 0))]):
        raise InputError(
            f"{name} has a cost that is not a number of 0 or more ({first_cell(bad)}). Fix it."
        )
    if len(read) == 2 and (separator == ";" or cells.str.contains(",").any()):
        raise InputError(
            f"{name} has a cost that may have decimals or thousands "
            f"({first_cell(cells[read['.'] != read[',']])}). Write it as 1234 or as 1.2340."
        )
    return values.astype(float).tolist()


def read_subsets(path: str | os.PathLike[str], n_features: int) -> list[int]:
    """Subsets from bit strings: one a line, or the ``bits`` column of a table."""
    name = Path(path).name
    rows, _ = _read_rows(path, "bits")
    header = next((n for n, row in rows.items() if "bits" in map(fold, row)), 0)
    position = [fold(cell) for cell in rows[header]].index("bits") if header else 0
    subsets = []
    for number, row in rows.items():
        if number <= header:
            continue
        cells = row[position : position + 1] if header else " ".join(row).split()
        # An apostrophe in front keeps a spreadsheet from dropping the zeros.
        bits = ("" if all(len(cell) == 1 for cell in cells) else " ").join(cells).removeprefix("'")
        if not bits or bits.strip("01"):
            raise InputError(
                f"Line {number} of {name} is not a bit string: {bits[:60]!r}. "
                f"Write {n_features} characters 0 or 1, the leftmost for the first feature."
            )
        if len(bits) != n_features:
            cause = ", and that no spreadsheet dropped leading zeros" * (len(bits) < n_features)
            raise InputError(
                f"Line {number} of {name} has {counted(len(bits), 'bit')}, but the table has "
                f"{n_features} features. Check them with `lonscope inspect` (--as-is keeps every "
                f"column){cause}."
            )
        subsets.append(int(bits, 2))
    if not subsets:
        raise InputError(f"{name} holds no subsets. Write one bit string a line.")
    return subsets


def _read_rows(path: str | os.PathLike[str], heading: str) -> tuple[Rows, str]:
    """The rows that hold something, by line, without empty cells at their ends; the separator."""
    name = Path(path).name
    raw = files.read_bytes(path)
    if raw.startswith(files.ZIP_SIGNATURE):
        raise InputError(f"{name} is a workbook or a zip file. Save it as CSV.")
    text = files.decode(raw, name)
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
