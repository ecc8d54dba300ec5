"""Leaving out the columns that cannot be features."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from lonscope.errors import InputError
from lonscope.notices import Notice
from lonscope.spelling import option
from lonscope.tables.cells import dates
from lonscope.tables.cells.columns import Column
from lonscope.tables.cells.numbers import is_whole
from lonscope.tables.messages import few
from lonscope.tables.names import UNNAMED
from lonscope.tables.table import MAX_CATEGORIES
from lonscope.wording import reading

#: In fewer rows than this, any column may be all different by chance.
_ENOUGH_ROWS = 10
IDENTIFIER_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uid|uuid|identifier|mrn)$|^id[\W_]|^(?:index|row|key|no|nr)\.?$|^#$)"
    r"|[a-z]I[dD]$"
)
DATE_NAME = re.compile(r"(?i:(?:^|[\W_])(?:date|datum)(?:$|[\W_]))|[a-z]Date$")


def left_out(reasons: Mapping[str, str | None]) -> list[Notice]:
    """The warnings, given each column's reason to be left out. One at least must have none."""
    dropped = defaultdict(list)
    for name, reason in reasons.items():
        if reason:
            dropped[reason].append(repr(name))
    notes = [
        reading.too_many_categories(few(names), MAX_CATEGORIES)
        if why == "crowded"
        else reading.left_out_ids(few(names))
        if why == "ids"
        else reading.left_out(few(names), why)
        for why, names in dropped.items()
    ]
    if all(reasons.values()):
        fix = " ".join(map(str, notes)) or f"Check {option('drop')}, and the file's separator."
        raise InputError(f"The table has no feature column left. {fix}")
    return notes


def usable(
    column: Column | np.ndarray, date_order: str | None, warnings: list[Notice]
) -> Column | np.ndarray:
    """A column that is kept whatever it holds, with dates as numbers."""
    if not isinstance(column, Column):
        return column
    cells = column.values
    if column.kind == "date":
        warnings.append(reading.dates_as_days(str(cells.name)))
        return Column(dates.to_days(cells, date_order), "numeric")
    if column.kind == "categorical" and (count := cells.nunique()) > MAX_CATEGORIES:
        raise InputError(
            f"Column {cells.name!r} has {count:,} categories, and the limit is "
            f"{MAX_CATEGORIES:,}. Merge the rare ones, or pass {option('drop', cells.name)}."
        )
    return column


def reason_to_drop(name: str, column: Column | np.ndarray) -> str | None:
    """A frame's column of plain numbers comes as an array, which may be sparse."""
    if isinstance(column, pd.arrays.SparseArray):
        # Once zeros are most of a column, more of them change no reason.
        zeros = np.zeros(min(len(column) - column.npoints, column.npoints + 2))
        column = np.append(column.sp_values, zeros) if len(zeros) > column.npoints else column
    if not isinstance(column, Column):
        return _numeric_reason(name, np.asarray(column, float))
    cells = column.values
    if not (filled := cells.count()):
        return "empty"
    if column.kind == "date":
        return "date"
    if column.kind == "numeric":
        return _numeric_reason(name, cells.to_numpy(float, na_value=np.nan))
    # Missing is a category of its own, so one label with gaps still tells rows apart.
    if (count := cells.nunique()) == 1 and filled == len(cells):
        return "constant"
    if UNNAMED.fullmatch(name) and count == len(cells):
        return "index"
    if filled >= _ENOUGH_ROWS and count > 0.9 * filled:
        return "identifier"
    return "crowded" if count > MAX_CATEGORIES else None


def _numeric_reason(name: str, values: np.ndarray) -> str | None:
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if math.isnan(low):
        return "empty"
    if low == high:
        return "constant"
    # Spreadsheets count days from 1900; other systems write 20240131.
    if (15e3 < low < high < 7e4 or 19e6 < low < high < 21e6) and DATE_NAME.search(name):
        return "date"
    if not is_whole(values):
        return None
    values = values[~np.isnan(values)]
    if UNNAMED.fullmatch(name) and pd.Index(values).is_unique:
        return "index"
    if len(values) < _ENOUGH_ROWS:
        return None
    named = IDENTIFIER_NAME.search(name) and len(pd.unique(values)) > 0.9 * len(values)
    counts_rows = low in (0, 1) and high - low == len(values) - 1 and (np.diff(values) == 1).all()
    return "identifier" if named or counts_rows else None
