"""The column that says how much each row counts."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from lonscope.errors import InputError
from lonscope.notices import Notice
from lonscope.spelling import option
from lonscope.tables.cells import numbers
from lonscope.tables.cells.columns import Column
from lonscope.tables.cells.text import as_text
from lonscope.tables.messages import first_cell
from lonscope.tables.table import Table
from lonscope.tables.target import as_numbers, check_complete
from lonscope.wording import reading


def are_zero(cells: pd.Series) -> np.ndarray:
    """Which weights are 0. No decimal mark changes that, so it is known before any cell is read."""
    if not types.is_numeric_dtype(cells):
        cells = next(iter(numbers.readings(as_text(cells), numbers.MARKS).values()))
    return (cells == 0).to_numpy(bool, na_value=False)


def read_weights(column: Column) -> np.ndarray:
    cells = column.values
    check_complete(cells, "weight")
    weights = cells.to_numpy(float) if types.is_numeric_dtype(cells) else as_numbers(column)
    if len(bad := cells[~(np.isfinite(weights) & (weights > 0))]):
        raise InputError(
            f"Column {cells.name!r} has a weight that is not a number of 0 or more "
            f"({first_cell(bad)}). Fix it, or check {option('weight')}."
        )
    return weights


def with_own(
    table: Table, weight: Any, drop: list[str], warnings: list[Notice]
) -> tuple[Any, list[str]]:
    """``weight`` and ``drop``, given the weights that a file may hold outside its columns."""
    if table.weight is None or table.weight in drop:
        return weight, drop
    if weight is None or (isinstance(weight, str) and weight == table.weight):
        warnings.append(reading.weights_of_file(table.weight))
        return table.weight, drop
    warnings.append(reading.weights_overruled())
    return weight, [*drop, table.weight]
