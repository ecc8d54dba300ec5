"""Telling whether each column holds numbers, labels or dates, and reading it as such."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api import types

from lonscope.errors import InputError
from lonscope.notices import Notice
from lonscope.runtime.counting import counted
from lonscope.spelling import option
from lonscope.tables.cells import dates, numbers
from lonscope.tables.cells.labels import to_labels, with_booleans
from lonscope.tables.cells.marks import Marks
from lonscope.tables.cells.text import as_text, contains, is_text, matches
from lonscope.tables.messages import first_cell
from lonscope.tables.table import Table
from lonscope.wording import reading

#: Up to this many values, a mix such as 1, 2, 3, "more" is taken for labels.
_FEW = 10


@dataclass(frozen=True, eq=False)
class Column:
    #: Dates stay as they were written, because most are dropped unread.
    values: pd.Series
    kind: Literal["numeric", "categorical", "date"]
    #: Of numbers that came as text: the decimal mark, or "" if they do not show it.
    mark: str | None = None


def interpret(
    cells: pd.Series, table: Table, verbatim: bool, marks: Marks, warnings: list[Notice]
) -> Column:
    """Read a column, which is categorical if it is ``verbatim``."""
    read, own_mark = marks.readings(str(cells.name), number_text(cells, table, verbatim)), None
    if read:
        own_mark = next(iter(read)) if len(read) == 1 else ""
        mark = marks.agreed if len(read) == 2 else None
        cells = _numbers_if_any(cells, read, mark, verbatim, table, warnings)
    elif not verbatim and dates.holds_dates(cells):
        return Column(cells, "date")
    if not types.is_string_dtype(cells.dtype):
        return replace(_typed(cells, verbatim, table), mark=own_mark)
    labels = to_labels(cells, verbatim, warnings)
    usual = labels.cat.categories.dtype if is_text(cells) else object
    return Column(labels.astype(usual) if table.own_types else with_booleans(labels), "categorical")


def number_text(cells: pd.Series, table: Table, verbatim: bool) -> pd.Series | None:
    """The cells, if they are text that may be numbers."""
    if not types.is_string_dtype(cells.dtype):
        return None
    return None if (table.own_types if verbatim else dates.holds_dates(cells)) else cells


def _numbers_if_any(
    cells: pd.Series,
    read: dict[str, pd.Series],
    mark: str | None,
    verbatim: bool,
    table: Table,
    warnings: list[Notice],
) -> pd.Series:
    """The column's numbers, or the cells as they are if they are labels."""
    values = read.get(mark or ".", next(iter(read.values()))).rename(cells.name)
    if values.count() < cells.count():
        if not verbatim:
            _check_labels(cells, values, cells.name in table.numeric, warnings)
        return cells
    if verbatim:
        # Codes such as 1.1 and 1.10, or 007 and 7, are two labels but one number.
        return values if len(read) == 1 and values.nunique() == cells.nunique() else cells
    check_mark(cells, read, mark)
    if "" in read and len(padded := _zero_padded(cells)):
        warnings.append(reading.leading_zeros(str(cells.name), first_cell(padded)))
    return values


def check_mark(cells: pd.Series, read: Mapping[str, pd.Series], mark: str | None) -> None:
    """Refuse numbers that can be read in two ways, unless ``mark`` or habit decides."""
    if len(read) == 2 and not mark:
        unclear = cells[read["."].notna() & (read["."] != read[","])]
        if mark is None or contains(unclear, ",").any():
            raise InputError(
                f"Column {cells.name!r} may have decimals or thousands ({first_cell(unclear)}). "
                f"Pass {option('decimal', '.')} or {option('decimal', ',')} to say which mark "
                "starts the decimals."
            )


def _zero_padded(cells: pd.Series) -> pd.Series:
    first = cells.iloc[:1000]
    return first[matches(first, r"0\d.*")]


def _check_labels(
    cells: pd.Series, values: pd.Series, declared: bool, warnings: list[Notice]
) -> None:
    """Refuse to take for labels what is mostly numbers, or is declared to be."""
    bad = cells[cells.notna() & values.isna()]
    first = bad.iloc[:100]
    if max(read.count() for read in numbers.readings(first, numbers.MARKS).values()) == len(first):
        raise not_numbers(bad)  # They are numbers, but with another decimal mark or unit.
    many, share = values.nunique() > _FEW, values.count() / cells.count()
    mostly = share >= 0.5 or values.nunique() > as_text(bad).nunique()
    # SAS and Stata write their reasons for a gap as .a to .z.
    declared |= share > 0 and bool(matches(first, r"\.[A-Za-z_]").all())
    if declared or share >= 0.9 or (many and mostly):
        raise not_numbers(bad)
    if share >= 0.5:
        warnings.append(
            reading.numbers_and_text(str(cells.name), (first_cell(bad), str(bad.iloc[0])))
        )


def not_numbers(bad: pd.Series, may_be_labels: bool = True) -> InputError:
    """The error for these cells of a column of numbers."""
    text, row = str(bad.iloc[0]), bad.index[0]
    fixes = [
        f"{option('missing_values', text[:60])} if that means missing",
        f"{option('skip_rows', row)} if the row holds units or a note",
        *[f"{option('categorical', bad.name)} if the column holds labels"] * may_be_labels,
    ]
    for mark, read in numbers.readings(pd.Series([text]), numbers.MARKS).items():
        if mark and read.count():
            fixes[:2] = [f"{option('decimal', mark)} if that is the decimal mark"]
    verb = "is not a number" if len(bad) == 1 else "are not numbers"
    return InputError(
        f"Column {bad.name!r} has {counted(len(bad), 'cell')} that {verb} ({first_cell(bad)}). "
        f"Fix that, or pass {', or '.join(fixes)}."
    )


def _fits_integers(values: np.ndarray) -> bool:
    return bool((abs(values) < 2**53).all()) and numbers.is_whole(values)


def in_days(cells: pd.Series) -> pd.Series:
    """Durations as numbers, and any other cells as they are."""
    if cells.dtype.kind != "m":
        return cells
    days = (cells / dates.DAY).to_numpy(float, na_value=np.nan)
    return pd.Series(days, cells.index, name=cells.name)


def _typed(cells: pd.Series, categorical: bool, table: Table) -> Column:
    cells = in_days(cells)
    if types.is_complex_dtype(cells):
        raise InputError(
            f"Column {cells.name!r} holds complex numbers. Split it into its two parts, "
            f"or pass {option('drop', cells.name)}."
        )
    if not table.own_types and cells.dtype == float and _fits_integers(cells.to_numpy()):
        cells = cells.astype(np.int64)  # A workbook holds the class 1 as 1.0.
    if categorical or types.is_bool_dtype(cells) or not types.is_numeric_dtype(cells):
        return Column(cells if table.own_types else cells.astype("category"), "categorical")
    check_finite(cells)
    return Column(cells, "numeric")


def check_finite(cells: pd.Series) -> None:
    if (infinite := np.isinf(cells.to_numpy(float, na_value=np.nan))).any():
        raise InputError(
            f"Column {cells.name!r} has {counted(infinite.sum(), 'infinite value')} "
            f"({first_cell(cells[infinite])}). Fix that, or pass "
            f"{option('missing_values', 'inf')}."
        )
