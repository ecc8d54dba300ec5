"""The steps from a source to a Dataset."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lonscope.dataset import Dataset
from lonscope.errors import InputError
from lonscope.tables import names, rows, sources
from lonscope.tables.cautions import cautions
from lonscope.tables.cells import dates, numbers
from lonscope.tables.cells.columns import Column, interpret
from lonscope.tables.cells.missing import mask_missing
from lonscope.tables.roles import Roles, assign_roles
from lonscope.tables.screening import screen
from lonscope.tables.table import Table
from lonscope.tables.target import read_groups, read_target, read_times

Names = str | Iterable[Any] | None


def read(
    source: Any,
    y: Any = None,
    *,
    target: str | None = None,
    drop: Names = (),
    keep: Names = (),
    as_is: bool = False,
    categorical: Names = (),
    group: Any = None,
    time: Any = None,
    task: str | None = None,
    sheet: str | int | None = None,
    skip_rows: int | Iterable[int] | None = (),
    missing_values: Names = (),
    decimal: str | None = None,
    date_order: str | None = None,
) -> Dataset:
    """Read a path, ``"wdbc"``, a frame or an array. ``docs/tables.md`` has the rules.

    The target is ``y``, or the column ``target``; ``group`` and ``time`` are names or arrays.
    Columns that cannot be features are left out, except those in ``keep``, or all if ``as_is``.
    """
    _check_choice("task", task, ("classification", "regression"))
    _check_choice("decimal", decimal, tuple(numbers.MARKS))
    _check_choice("date-order", date_order, tuple(dates.ORDERS))
    if isinstance(y, str):
        target, y = y, None
    table = sources.load(source, target if y is None else None, sheet, _row_numbers(skip_rows))
    warnings = list(table.warnings)
    roles = assign_roles(table, y, target, group, time, _texts(drop), _texts(keep), warnings)
    named = {names.find(name, roles.names, "--categorical") for name in _texts(categorical)}
    verbatim = named | {name for name in roles.columns if as_is and _own_text(roles, name, table)}

    cells = _sample_cells(roles, verbatim, _texts(missing_values), warnings)
    labelled = verbatim | ({roles.group} if roles.group else set())
    columns = interpret(cells, table, labelled, decimal, warnings)
    if not table.own_types:
        rows.check_totals(columns, roles.target)
    task, y, classes = read_target(columns[roles.target], task, warnings)

    candidates = {name: columns[name] for name in roles.features}
    kept = roles.features if as_is else roles.kept | named | table.nominal
    features = screen(candidates, set(kept), date_order, warnings)
    dataset = Dataset(
        frame=_frame(features, roles, table),
        y=y,
        target=roles.target,
        task=task,
        categorical=tuple(column.kind == "categorical" for column in features.values()),
        classes=classes,
        groups=read_groups(columns[roles.group]) if roles.group else None,
        times=read_times(columns[roles.time], date_order) if roles.time else None,
    )
    return replace(dataset, warnings=(*warnings, *cautions(dataset)))


def describe(dataset: Dataset) -> dict[str, Any]:
    """How a table was read, in plain JSON values."""
    columns = {}
    for (name, cells), categorical in zip(dataset.frame.items(), dataset.categorical, strict=True):
        columns[name] = {
            "kind": "categorical" if categorical else "numeric",
            "missing": int(cells.isna().sum()),
            **({"categories": int(cells.nunique())} if categorical else {}),
        }
    counts = np.bincount(dataset.y).tolist() if dataset.classes else []
    return {
        **dataset.summary(),
        "columns": columns,
        "classes": dict(zip(map(str, dataset.classes), counts, strict=False)),
        "warnings": list(dataset.warnings),
    }


def _check_choice(name: str, value: str | None, choices: tuple[str, ...]) -> None:
    if value is not None and value not in choices:
        raise InputError(f"--{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")


def _texts(given: Any) -> list[str]:
    """One value or many, as a list of text."""
    if given is None:
        return []
    return [str(item) for item in given] if pd.api.types.is_list_like(given) else [str(given)]


def _row_numbers(skip_rows: Any) -> set[int]:
    texts = [part.strip() for text in _texts(skip_rows) for part in text.split(",")]
    for text in texts:
        if not text.isdecimal() or len(text) > 9:
            raise InputError(f"--skip-rows takes row numbers, such as 2, not {text!r}.")
    return set(map(int, texts))


def _own_text(roles: Roles, name: str, table: Table) -> bool:
    return table.own_types and pd.api.types.infer_dtype(roles.columns[name]) == "string"


def _sample_cells(
    roles: Roles, verbatim: set[str], missing_values: list[str], warnings: list[str]
) -> dict[str, pd.Series]:
    """The cells of the rows that are samples, with NaN where one is missing."""
    columns = {n: mask_missing(c, missing_values, n in verbatim) for n, c in roles.columns.items()}
    used = rows.samples(columns, roles.columns[roles.target], roles.target, warnings)
    if not used.any():
        raise InputError(
            f"The table has no rows with a value for the target {roles.target!r}. "
            "Check --target, and that the rows are below the header."
        )
    return columns if used.all() else {name: cells[used] for name, cells in columns.items()}


def _frame(features: dict[str, Column], roles: Roles, table: Table) -> pd.DataFrame:
    """The features side by side, with a frame's labels back in the type that they came in."""
    columns = {}
    for name, column in features.items():
        cells = column.values.reset_index(drop=True)
        restore = column.kind == "categorical" and _own_text(roles, name, table)
        columns[name] = cells.astype(roles.columns[name].dtype) if restore else cells
    return pd.DataFrame(columns)
