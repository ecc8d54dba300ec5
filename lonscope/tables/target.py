"""The columns that are not features: the target with its task, the groups and the times."""

from typing import Any

import numpy as np
import pandas as pd

from lonscope.dataset import Task
from lonscope.errors import InputError
from lonscope.notices import Notice
from lonscope.runtime.counting import counted
from lonscope.spelling import option
from lonscope.tables.cells import dates, numbers
from lonscope.tables.cells.columns import Column, not_numbers
from lonscope.tables.cells.labels import to_labels
from lonscope.tables.cells.text import as_text
from lonscope.tables.messages import first_cell
from lonscope.tables.table import MAX_CLASSES
from lonscope.wording import reading

#: Whole numbers with more values than this are a quantity.
_MOST_NUMBERED_CLASSES = 20


def read_target(
    column: Column, task: str | None, is_quantity: bool, warnings: list[Notice]
) -> tuple[Task, np.ndarray, tuple[Any, ...]]:
    """The task, and the ``y`` and ``classes`` of a Dataset.

    With ``is_quantity`` and no ``task``, numbers are never taken for classes.
    """
    cells = column.values
    if column.kind == "date":
        raise InputError(
            f"The target {cells.name!r} holds dates. Turn them into numbers, such as days since "
            f"the start, or pass {option('categorical', cells.name)} if they are classes."
        )
    if (count := cells.nunique()) == 1:
        raise InputError(
            f"The target {cells.name!r} has only one class, {str(cells.iloc[0])!r}, so there is "
            f"nothing to predict. Check {option('target')} and {option('missing_values')}, or add "
            "other rows. If it is a checkbox, fill in its blank cells, since a row without a "
            "target is left out."
        )
    if task == "survival":
        return "survival", _durations(column), ()
    if task is None and is_quantity and column.kind == "numeric":
        task = "regression"
    if (task or _tell_task(column, count, warnings)) == "regression":
        return (
            "regression",
            _quantities(column, "Regression", f"{option('task')} and {option('log_target', True)}"),
            (),
        )
    if count > MAX_CLASSES:
        raise InputError(
            f"The target {cells.name!r} has {count:,} classes, and the limit is {MAX_CLASSES}. "
            f"Check {option('target')}, merge rare classes, or pass "
            f"{option('task', 'regression')} for numbers."
        )
    if cells.dtype == np.float16:
        cells = cells.astype(float)  # pandas cannot index by half-precision floats.
    labels = pd.Categorical(cells).remove_unused_categories()
    return "classification", labels.codes.astype(np.int64), tuple(labels.categories.tolist())


def _tell_task(column: Column, count: int, warnings: list[Notice]) -> Task:
    cells = column.values
    if column.kind == "categorical" or count == 2:
        return "classification"
    if not numbers.is_whole(cells.to_numpy(float)) or count > len(cells) / 2:
        return "regression"
    is_classes = count <= _MOST_NUMBERED_CLASSES
    if is_classes or count <= min(MAX_CLASSES, len(cells) / 10):
        warnings.append(reading.guessed_task(str(cells.name), count, is_classes))
    return "classification" if is_classes else "regression"


def as_numbers(column: Column) -> np.ndarray:
    """The cells as float64, with NaN for each that is not a number."""
    if column.kind == "numeric":
        return column.values.to_numpy(float, copy=True)
    return next(iter(numbers.readings(as_text(column.values), ".").values())).to_numpy(float)


def _quantities(column: Column, purpose: str, flags: str) -> np.ndarray:
    values = as_numbers(column)
    if len(bad := column.values[~np.isfinite(values)]):
        raise InputError(
            f"{purpose} needs numbers, but the target {bad.name!r} has labels "
            f"({first_cell(bad)}). Leave out {flags}, or check {option('target')}."
        )
    return values


def _durations(column: Column) -> np.ndarray:
    times = _quantities(column, "A time to an event", option("event"))
    if len(bad := column.values[times < 0]):
        raise InputError(
            f"The target {bad.name!r} has a negative time ({first_cell(bad)}). Fix it, or pass "
            f"{option('missing_values', bad.iloc[0])} if that means unknown."
        )
    return times


def read_groups(column: Column) -> np.ndarray:
    cells = column.values
    check_complete(cells, "group")
    if pd.api.types.is_string_dtype(cells):
        # Splitting one patient in two would leak, where joining two does no harm.
        cells = to_labels(as_text(cells), verbatim=False, warnings=[])
    return pd.Categorical(cells).remove_unused_categories().codes.astype(np.int64)


def read_times(column: Column, date_order: str | None) -> np.ndarray:
    """Each row's rank in time; equal times share one."""
    cells = column.values
    check_complete(cells, "time")
    if column.kind == "categorical" and not getattr(cells.dtype, "ordered", False):
        text = as_text(cells)
        cells = next(iter(numbers.readings(text, ".").values())).rename(cells.name)
        if not cells.count():
            cells = dates.to_days(text, date_order)
        elif cells.hasnans:
            raise not_numbers(text[cells.isna()])
    elif column.kind == "date":
        cells = dates.to_days(cells, date_order)
    return pd.factorize(cells, sort=True)[0].astype(np.int64)


def check_complete(cells: pd.Series, role: str) -> None:
    if len(rows := cells.index[cells.isna()]):
        raise InputError(
            f"Column {cells.name!r} gives no {role} for {counted(len(rows), 'row')} (the first is "
            f"row {rows[0]}). Fill that in, or pass {option('skip_rows', rows[0])}."
        )
