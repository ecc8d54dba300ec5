"""Which column is the target, which say something else of a row, and which may be features."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from lonscope.errors import InputError, suggest
from lonscope.notices import Notice
from lonscope.spelling import option
from lonscope.tables import headless, names
from lonscope.tables.cells.missing import mask_missing
from lonscope.tables.table import MAX_TARGETS, Table
from lonscope.tables.written import Places, cells_at


@dataclass(frozen=True, eq=False)
class Roles:
    table: Table
    places: Places
    targets: tuple[str, ...]
    #: The column of each of the roles group, time, weight and event that has one.
    beside: dict[str, str]
    #: With their positions in the table.
    features: dict[str, int]
    kept: set[str]

    @property
    def spare(self) -> list[str]:
        """The table's columns that have no role: the features, and those that are dropped."""
        taken = {*self.targets, *self.beside.values()}
        return [name for name in self.in_table if name not in taken]

    @property
    def used(self) -> list[str]:
        others = {*self.targets, *self.beside.values()}
        return [name for name in self.places if name in self.features or name in others]

    @property
    def in_table(self) -> tuple[str, ...]:
        return tuple(name for name, place in self.places.items() if isinstance(place, int))

    def cells(self, name: str) -> pd.Series:
        """A column as it is written."""
        return cells_at(self.table, self.places, name)


def named_targets(y: Any, target: Any) -> tuple[list[str], Any]:
    """The names of the targets, and ``y`` unless it is just such names."""
    if isinstance(y, str):
        return [y], None
    if target is None:
        return [], y
    return list(dict.fromkeys(target)) if pd.api.types.is_list_like(target) else [target], y


def assign_roles(
    table: Table,
    y: Any,
    targets: list[str],
    beside: dict[str, Any],
    drop: list[str],
    keep: list[str],
    warnings: list[Notice],
) -> Roles:
    """Give each column its role.

    ``beside`` has a name, an array or None for each but the target.
    """
    places = named_columns(table, warnings)
    targets = (
        _passed(table, places, targets, y) if y is not None else _named(table, places, targets)
    )
    beside = {r: _add(places, given, r, table) for r, given in beside.items() if given is not None}
    dropped = {names.find(name, places, option("drop")) for name in drop}
    kept = {names.find(name, places, option("keep")) for name in keep}
    taken = dict.fromkeys(dropped, "drop") | {name: role for role, name in beside.items()}
    if "weight" in beside and "event" in beside:
        _check_free(beside["weight"], "weight", {beside["event"]: "event"})
    for target in targets:
        _check_free(target, "target", taken)
    taken |= dict.fromkeys(targets, "target")
    for name in sorted(kept):
        _check_free(name, "keep", taken)
    features = {
        name: place
        for name, place in places.items()
        if isinstance(place, int) and name not in taken
    }
    return Roles(table, places, tuple(targets), beside, features, kept)


def _check_free(name: str, role: str, taken: dict[str, str]) -> None:
    if name in taken:
        both = f"{option(role)} and {option(taken[name])}"
        raise InputError(f"Column {name!r} is given to both {both}. Choose one.")


def named_columns(table: Table, warnings: list[Notice]) -> Places:
    """The columns under distinct names, without those that trailing separators leave."""
    present = {
        position: name
        for position, name in enumerate(table.names)
        if name or mask_missing(table.column(position), (), verbatim=True).count()
    }
    return dict(zip(names.distinct(list(present.values()), warnings), present, strict=True))


def _passed(table: Table, places: Places, targets: list[str], y: Any) -> list[str]:
    """The names of the columns that ``y`` becomes, or that it lists."""
    is_short = isinstance(y, list | tuple) and 0 < len(y) < len(table.rows)
    if is_short and all(isinstance(name, str) and name in places for name in y):
        return _named(table, places, list(y))
    frame = _as_frame(y)
    if frame.shape[1] < 2 or len(frame) != len(table.rows):
        name = next(iter(targets), None) or getattr(y, "name", None)
        return [_add_array(places, y, "y" if name in (None, "") else str(name), table)]
    _check_count(frame.shape[1])
    if len(targets) != frame.shape[1]:
        targets = [name if isinstance(name, str) else f"y{name}" for name in frame.columns]
    return [_add_array(places, frame.iloc[:, j], name, table) for j, name in enumerate(targets)]


def _named(table: Table, places: Places, targets: list[str]) -> list[str]:
    if not (targets := targets or list(filter(None, [table.target]))):
        choices = suggest("", places) + headless.hint(table)
        raise InputError(f"Name the column to predict with {option('target')}. {choices}")
    known = set(map(names.fold, places))
    if len(targets) == 1 and names.fold(targets[0]) not in known:
        parts = [part.strip() for part in str(targets[0]).split(",")]
        targets = parts if known.issuperset(map(names.fold, parts)) else targets
    try:
        found = list(dict.fromkeys(names.find(each, places, option("target")) for each in targets))
    except InputError as error:
        raise InputError(f"{error}{headless.hint(table)}") from None
    _check_count(len(found))
    for target in found:
        if table.names.count(target) > 1:
            raise InputError(f"Several columns are named {target!r}. Rename all but the target.")
    return found


def _check_count(targets: int) -> None:
    if targets > MAX_TARGETS:
        raise InputError(
            f"There are {targets:,} targets, and the limit is {MAX_TARGETS}. Pass fewer. If they "
            "mark the classes of one target, pass one column of labels."
        )


def _add(places: Places, given: Any, role: str, table: Table) -> str:
    """The name of the column that ``given`` names, or that it becomes."""
    if pd.api.types.is_list_like(given):
        return _add_array(places, given, role, table)
    return names.find(given, places, option(role))


def _add_array(places: Places, values: Any, name: str, table: Table) -> str:
    """Add values that were passed beside the table, row for row, and return their name."""
    frame = _as_frame(values)
    if frame.shape != (len(table.rows), 1):
        raise InputError(
            f"The table has {len(table.rows):,} rows, so {name} must be one column with as many "
            f"values, not {frame.shape[1]} with {len(frame):,}."
        )
    while name in places:
        name += "_"
    places[name] = frame.iloc[:, 0].set_axis(table.rows)
    return name


def _as_frame(values: Any) -> pd.DataFrame:
    try:
        return pd.DataFrame(values.to_pandas() if hasattr(values, "to_pandas") else values)
    except (ValueError, TypeError):
        return pd.DataFrame({0: []})
