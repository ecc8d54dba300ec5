"""Columns that are marked with a number, mostly 1, or left blank."""

import numpy as np

from lonscope.tables.cells.columns import Column
from lonscope.tables.names import UNNAMED

#: A survey marks each option with its own number, and Access a tick with -1.
_MARKS = frozenset({-1, *range(1, 100)})


def is_checkbox(name: str, column: Column | np.ndarray) -> bool:
    if UNNAMED.fullmatch(name):
        return False
    if isinstance(column, np.ndarray):
        values = column
    elif isinstance(column, Column) and column.kind == "numeric":
        values = column.values.to_numpy(float, na_value=np.nan)
    else:
        return False
    low = np.fmin.reduce(values)
    return low in _MARKS and low == np.fmax.reduce(values) and bool(np.isnan(values).any())


def filled(column: Column | np.ndarray) -> Column | np.ndarray:
    """The column with 0 in its blank cells."""
    if isinstance(column, Column):
        return Column(column.values.fillna(0), column.kind, column.mark)
    return np.nan_to_num(column)
