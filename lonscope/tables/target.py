"""The columns that are not features: the target with its task, the groups and the times."""

from typing import Any

import numpy as np
import pandas as pd

from lonscope.dataset import Task
from lonscope.errors import InputError
from lonscope.tables.cells import dates, numbers
from lonscope.tables.cells.columns import Column, not_numbers
from lonscope.tables.cells.labels import to_labels
from lonscope.tables.messages import counted, first_cell, flag
from lonscope.tables.table import MAX_CLASSES

#: Whole numbers with more values than this are a quantity.
_MOST_NUMBERED_CLASSES = 20


def read_target(
    column: Column, task: str | None, warnings: list[str]
) -> tuple[Task, np.ndarray, tuple[Any, ...]]:
    """The task, and the ``y`` and ``classes`` of a Dataset."""
    cells = column.values
    if column.kind == "date":
        raise InputError(
            f"The target {cells.name!r} holds dates. Turn them into numbers, such as days since "
            f"the start, or pass {flag('categorical', cells.name)} if they are classes."
        )
    if (count := cells.nunique()) == 1:
        raise InputError(
            f"The target {cells.name!r} has only one class, {str(cells.iloc[0])!r}, so there is "
            "nothing to predict. Check --target and --missing-values, or add other rows."
        )
    if (task or _tell_task(column, count, warnings)) == "regression":
        return "regression", _quantities(column), ()
    if count > MAX_CLASSES:
        raise InputError(
            f"The target {cells.name!r} has {count:,} classes, and the limit is {MAX_CLASSES}. "
            "Check --target, merge rare classes, or pass --task regression for numbers."
        )
    if cells.dtype == np.float16:
        cells = cells.astype(float)  # pandas cannot index by half-precision floats.
    labels = pd.Categorical(cells).remove_unused_categories()
    return "classification", labels.codes.astype(np.int64), tuple(labels.categories.tolist())


def _tell_task(column: Column, count: int, warnings: list[str]) -> Task:
    cells = column.values
    if column.kind == "categorical" or count == 2:
        return "classification"
    if not numbers.is_whole(cells.to_numpy(float)) or count > len(cells) / 2:
        return "regression"
    about = f"The target {cells.name!r} has {count} different whole numbers, which were read as"
    if count <= _MOST_NUMBERED_CLASSES:
        if count > 3:
            warnings.append(f"{about} classes. Pass --task regression if they are a quantity.")
        return "classification"
    if count <= min(MAX_CLASSES, len(cells) / 10):
        warnings.append(f"{about} a quantity. Pass --task classification if they are classes.")
    return "regression"


def _quantities(column: Column) -> np.ndarray:
    if column.kind == "numeric":
        return column.values.to_numpy(float)
    text = column.values.astype("str")
    values = next(iter(numbers.readings(text, ".").values()))
    if len(bad := text[~np.isfinite(values)]):
        raise InputError(
            f"--task regression needs numbers, but the target {text.name!r} has labels "
            f"({first_cell(bad)}). Leave out --task, or check --target."
        )
    return values.to_numpy(float)


def read_groups(column: Column) -> np.ndarray:
    cells = column.values
    _check_complete(cells, "group")
    if pd.api.types.is_string_dtype(cells):
        # Splitting one patient in two would leak, where joining two does no harm.
        cells = to_labels(cells.astype("str"), verbatim=False, warnings=[])
    return pd.Categorical(cells).remove_unused_categories().codes.astype(np.int64)


def read_times(column: Column, date_order: str | None) -> np.ndarray:
    """Each row's rank in time; equal times share one."""
    cells = column.values
    _check_complete(cells, "time")
    if column.kind == "categorical" and not getattr(cells.dtype, "ordered", False):
        text = cells.astype("str")
        cells = next(iter(numbers.readings(text, ".").values())).rename(cells.name)
        if not cells.count():
            cells = dates.to_days(text, date_order)
        elif cells.hasnans:
            raise not_numbers(text[cells.isna()])
    elif column.kind == "date":
        cells = dates.to_days(cells, date_order)
    return pd.factorize(cells, sort=True)[0].astype(np.int64)


def _check_complete(cells: pd.Series, role: str) -> None:
    if len(rows := cells.index[cells.isna()]):
        raise InputError(
            f"Column {cells.name!r} gives no {role} for {counted(len(rows), 'row')} (the first is "
            f"row {rows[0]}). Fill that in, or pass --skip-rows {rows[0]}."
        )
