"""Columns that are marked with a number, mostly 1, or left blank."""

from collections.abc import Mapping

import numpy as np

from lonscope.notices import Notice
from lonscope.tables.cells.columns import Column
from lonscope.tables.messages import few
from lonscope.tables.names import UNNAMED
from lonscope.wording import reading

#: A survey marks each option with its own number, and Access a tick with -1.
_MARKS = frozenset({-1, *range(1, 100)})


def fill_blanks(
    columns: Mapping[str, Column | np.ndarray], warnings: list[Notice]
) -> dict[str, Column | np.ndarray]:
    """The checkboxes among the columns, with 0 in their blank cells.

    An array is a view of the table's copy, and is filled in place.
    """
    names = [
        n for n, column in columns.items() if _is_checkbox(column) and not UNNAMED.fullmatch(n)
    ]
    if names:
        warnings.append(reading.checkboxes(few(list(map(repr, names)))))
    return {name: _filled(columns[name]) for name in names}


def _is_checkbox(column: Column | np.ndarray) -> bool:
    if isinstance(column, np.ndarray):
        values = column
    elif column.kind == "numeric":
        values = column.values.to_numpy(float, na_value=np.nan)
    else:
        return False
    low = np.fmin.reduce(values)
    return low in _MARKS and low == np.fmax.reduce(values) and bool(np.isnan(values).any())


def _filled(column: Column | np.ndarray) -> Column | np.ndarray:
    if isinstance(column, Column):
        return Column(column.values.fillna(0), column.kind, column.mark)
    return np.nan_to_num(column, copy=False)
