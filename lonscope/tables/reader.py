"""The steps from a source to a Dataset."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lonscope.dataset import Dataset
from lonscope.errors import InputError, suggest
from lonscope.tables import dates, names, numbers, rows, sources
from lonscope.tables.cautions import cautions
from lonscope.tables.columns import Column, interpret
from lonscope.tables.missing import mask_missing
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
    skipped = _row_numbers(skip_rows)
    table = sources.load(source, target if y is None else None, sheet, skipped)
    warnings = list(table.warnings)
    written = _named_columns(table, warnings)

    target = _target_name(table, written, target, y)
    group = _add(written, group, "group", table)
    time = _add(written, time, "time", table)
    roles = {target: "--target", group: "--group", time: "--time"}
    dropped = _find_all(drop, written, "--drop")
    kept = _find_all(keep, written, "--keep")
    _check_roles(roles, target, dropped, kept)
    verbatim = _find_all(categorical, written, "--categorical")
    written = {
        name: cells for name, cells in written.items() if name in roles or name not in dropped
    }
    untouched = as_is and table.own_types
    if untouched:
        verbatim |= {name for name, cells in written.items() if _holds_text(cells)}

    cells = _sample_cells(written, target, verbatim, _texts(missing_values), warnings)
    labelled = verbatim | ({group} if group else set())
    columns = interpret(cells, table, labelled, decimal, warnings)
    if not table.own_types:
        rows.check_totals(columns, target)
    task, y, classes = read_target(columns[target], task, warnings)

    candidates = {name: column for name, column in columns.items() if name not in roles}
    if as_is or table.declared:
        kept |= {
            name for name, column in candidates.items() if as_is or column.kind == "categorical"
        }
    features = screen(candidates, kept | (set() if untouched else verbatim), date_order, warnings)
    dataset = Dataset(
        frame=_frame(features, written if table.own_types else {}, untouched),
        y=y,
        target=target,
        task=task,
        categorical=tuple(column.kind == "categorical" for column in features.values()),
        classes=classes,
        groups=read_groups(columns[group]) if group else None,
        times=read_times(columns[time], date_order) if time else None,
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


def _find_all(given: Names, written: dict[str, pd.Series], role: str) -> set[str]:
    return {names.find(name, written, role) for name in _texts(given)}


def _named_columns(table: Table, warnings: list[str]) -> dict[str, pd.Series]:
    """The columns under distinct names, without those that trailing separators leave."""
    present = [
        (name, cells)
        for name, cells in table.frame.items()
        if name or mask_missing(cells, (), verbatim=True).count()
    ]
    distinct = names.distinct([name for name, _ in present], warnings)
    return {name: cells.rename(name) for name, (_, cells) in zip(distinct, present, strict=True)}


def _target_name(table: Table, written: dict[str, pd.Series], target: str | None, y: Any) -> str:
    if y is not None:
        name = target or getattr(y, "name", None)
        return _add_array(written, y, "y" if name is None else str(name), table)
    if (target := table.target if target is None else target) is None:
        raise InputError(f"Name the column to predict with --target. {suggest('', written)}")
    target = names.find(target, written, "--target")
    if list(table.frame.columns).count(target) > 1:
        raise InputError(f"Several columns are named {target!r}. Rename all but the target.")
    return target


def _add(written: dict[str, pd.Series], given: Any, role: str, table: Table) -> str | None:
    """The name of the column that ``given`` names, or that it becomes."""
    if given is None:
        return None
    if pd.api.types.is_list_like(given):
        return _add_array(written, given, role, table)
    return names.find(given, written, f"--{role}")


def _add_array(written: dict[str, pd.Series], values: Any, name: str, table: Table) -> str:
    """Add values that were passed beside the table, row for row, and return their name."""
    try:
        (_, cells), *others = pd.DataFrame(values).items()
    except (ValueError, TypeError):
        cells, others = pd.Series(), []
    if others or len(cells) != len(table.frame):
        raise InputError(
            f"The table has {len(table.frame):,} rows, so {name} must be one column with as many "
            f"values, not {len(others) + 1} with {len(cells):,}."
        )
    while name in written:
        name += "_"
    written[name] = cells.set_axis(table.frame.index).rename(name)
    return name


def _check_roles(
    roles: dict[str | None, str], target: str, dropped: set[str], kept: set[str]
) -> None:
    clashes = [(name, roles.get(name, "--drop"), "--keep") for name in kept & {*roles, *dropped}]
    if target in dropped or roles[target] != "--target":
        clashes.append((target, "--target", "--drop" if target in dropped else roles[target]))
    for name, first, second in sorted(clashes):
        raise InputError(f"Column {name!r} is given to both {first} and {second}. Choose one.")


def _holds_text(cells: pd.Series) -> bool:
    return pd.api.types.infer_dtype(cells) == "string"


def _sample_cells(
    written: dict[str, pd.Series],
    target: str,
    verbatim: set[str],
    missing_values: list[str],
    warnings: list[str],
) -> dict[str, pd.Series]:
    """The cells of the rows that are samples, with NaN where one is missing."""
    columns = {n: mask_missing(c, missing_values, n in verbatim) for n, c in written.items()}
    used = rows.samples(columns, written[target], target, warnings)
    if not used.any():
        raise InputError(f"The table has no rows with a value for the target {target!r}.")
    return columns if used.all() else {name: cells[used] for name, cells in columns.items()}


def _frame(features: dict[str, Column], own: dict[str, pd.Series], untouched: bool) -> pd.DataFrame:
    """The features side by side, with a frame's labels back in the type that they came in."""
    columns = {}
    for name, column in features.items():
        cells = column.values
        if name in own and column.kind == "categorical" and _holds_text(own[name]):
            cells = own[name][cells.index] if untouched else cells.astype(own[name].dtype)
        columns[name] = cells.reset_index(drop=True)
    return pd.DataFrame(columns)
