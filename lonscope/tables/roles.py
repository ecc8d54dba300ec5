"""Which column is the target, the group or the time, and which may be features."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from lonscope.errors import InputError, suggest
from lonscope.tables import names
from lonscope.tables.cells.missing import mask_missing
from lonscope.tables.table import Table


@dataclass(frozen=True, eq=False)
class Roles:
    #: Every column's name, made distinct.
    names: list[str]
    #: The cells, as written, of the columns that are used; arrays passed beside the table too.
    columns: dict[str, pd.Series]
    target: str
    group: str | None
    time: str | None
    features: list[str]
    kept: set[str]


def assign_roles(
    table: Table,
    y: Any,
    target: str | None,
    group: Any,
    time: Any,
    drop: list[str],
    keep: list[str],
    warnings: list[str],
) -> Roles:
    written = _named_columns(table, warnings)
    target = _target_name(table, written, target, y)
    group, time = _add(written, group, "group", table), _add(written, time, "time", table)
    dropped = {names.find(name, written, "--drop") for name in drop}
    kept = {names.find(name, written, "--keep") for name in keep}
    taken = dict.fromkeys(dropped, "--drop") | {group: "--group", time: "--time"}
    _check_free(target, "--target", taken)
    for name in sorted(kept):
        _check_free(name, "--keep", taken | {target: "--target"})
    features = [name for name in written if name not in taken and name != target]
    used = {*features, target, group, time}
    columns = {name: cells for name, cells in written.items() if name in used}
    return Roles(list(written), columns, target, group, time, features, kept)


def _check_free(name: str, role: str, taken: dict[Any, str]) -> None:
    if name in taken:
        raise InputError(f"Column {name!r} is given to both {role} and {taken[name]}. Choose one.")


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
    headless = not table.own_types and any(name[:1].isdigit() for name in written)
    role = "--target, or no header row that names the columns" if headless else "--target"
    target = names.find(target, written, role)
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
