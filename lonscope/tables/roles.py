"""Which column is the target, which say something else of a row, and which may be features."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from lonscope.errors import InputError, suggest
from lonscope.notices import Notice
from lonscope.spelling import option
from lonscope.tables import headless, names
from lonscope.tables.cells.missing import mask_missing
from lonscope.tables.messages import listed
from lonscope.tables.table import Table

#: By distinct name: a column's position in the table, or the cells that were passed beside it.
Places = dict[str, int | pd.Series]


@dataclass(frozen=True, eq=False)
class Roles:
    table: Table
    places: Places
    target: str
    #: The column of each of the roles group, time, weight and event that has one.
    beside: dict[str, str]
    #: With their positions in the table.
    features: dict[str, int]
    kept: set[str]

    @property
    def spare(self) -> list[str]:
        """The table's columns that have no role: the features, and those that are dropped."""
        taken = {self.target, *self.beside.values()}
        return [name for name in self.in_table if name not in taken]

    @property
    def used(self) -> list[str]:
        others = {self.target, *self.beside.values()}
        return [name for name in self.places if name in self.features or name in others]

    @property
    def in_table(self) -> tuple[str, ...]:
        return tuple(name for name, place in self.places.items() if isinstance(place, int))

    def cells(self, name: str) -> pd.Series:
        """A column as it is written."""
        place = self.places[name]
        return (self.table.frame.iloc[:, place] if isinstance(place, int) else place).rename(name)


def one_target(target: Any) -> str | None:
    if not pd.api.types.is_list_like(target):
        return target
    given = list(dict.fromkeys(target))
    if len(given) > 1:
        raise _several_targets(given)
    return next(iter(given), None)


def assign_roles(
    table: Table,
    y: Any,
    target: str | None,
    beside: dict[str, Any],
    drop: list[str],
    keep: list[str],
    warnings: list[Notice],
) -> Roles:
    """``beside`` has a name, an array or None for each role but the target's."""
    places = named_columns(table, warnings)
    target = _target_name(table, places, target, y)
    beside = {r: _add(places, given, r, table) for r, given in beside.items() if given is not None}
    dropped = {names.find(name, places, option("drop")) for name in drop}
    kept = {names.find(name, places, option("keep")) for name in keep}
    taken = dict.fromkeys(dropped, "drop") | {name: role for role, name in beside.items()}
    if "weight" in beside and "event" in beside:
        _check_free(beside["weight"], "weight", {beside["event"]: "event"})
    _check_free(target, "target", taken)
    for name in sorted(kept):
        _check_free(name, "keep", taken | {target: "target"})
    features = {
        name: place
        for name, place in places.items()
        if isinstance(place, int) and name not in taken and name != target
    }
    return Roles(table, places, target, beside, features, kept)


def _check_free(name: str, role: str, taken: dict[str, str]) -> None:
    if name in taken:
        both = f"{option(role)} and {option(taken[name])}"
        raise InputError(f"Column {name!r} is given to both {both}. Choose one.")


def named_columns(table: Table, warnings: list[Notice]) -> Places:
    """The columns under distinct names, without those that trailing separators leave."""
    present = {
        position: name
        for position, name in enumerate(table.frame.columns.tolist())
        if name or mask_missing(table.frame.iloc[:, position], (), verbatim=True).count()
    }
    return dict(zip(names.distinct(list(present.values()), warnings), present, strict=True))


def _target_name(table: Table, places: Places, target: str | None, y: Any) -> str:
    if y is not None:
        is_short = isinstance(y, list | tuple) and 1 < len(y) < len(table.frame)
        if is_short and all(isinstance(name, str) and name in places for name in y):
            raise _several_targets(y)
        name = target or getattr(y, "name", None)
        return _add_array(places, y, "y" if name in (None, "") else str(name), table, True)
    if (target := table.target if target is None else target) is None:
        choices = suggest("", places) + headless.hint(table)
        raise InputError(f"Name the column to predict with {option('target')}. {choices}")
    if len(parts := str(target).split(",")) > 1:
        known = set(map(names.fold, places))
        if names.fold(target) not in known and known.issuperset(map(names.fold, parts)):
            raise _several_targets([part.strip() for part in parts])
    try:
        target = names.find(target, places, option("target"))
    except InputError as error:
        raise InputError(f"{error}{headless.hint(table)}") from None
    if table.frame.columns.tolist().count(target) > 1:
        raise InputError(f"Several columns are named {target!r}. Rename all but the target.")
    return target


def _several_targets(given: Any) -> InputError:
    return InputError(
        f"Several targets were given ({listed([repr(name) for name in given])}), but lonscope "
        "takes one target at a time, which must be one column. Run it once for each, and "
        f"drop the others. For a time and its event, pass the time as "
        f"{option('target')}, and {option('event', 'COL')}."
    )


def _add(places: Places, given: Any, role: str, table: Table) -> str:
    """The name of the column that ``given`` names, or that it becomes."""
    if pd.api.types.is_list_like(given):
        return _add_array(places, given, role, table)
    return names.find(given, places, option(role))


def _add_array(places: Places, values: Any, name: str, table: Table, target: bool = False) -> str:
    """Add values that were passed beside the table, row for row, and return their name."""
    try:
        frame = pd.DataFrame(values.to_pandas() if hasattr(values, "to_pandas") else values)
    except (ValueError, TypeError):
        frame = pd.DataFrame({name: []})
    if target and frame.shape[1] > 1 and len(frame) == len(table.frame):
        raise _several_targets(frame.columns.tolist())
    if frame.shape != (len(table.frame), 1):
        raise InputError(
            f"The table has {len(table.frame):,} rows, so {name} must be one column with as many "
            f"values, not {frame.shape[1]} with {len(frame):,}."
        )
    while name in places:
        name += "_"
    places[name] = frame.iloc[:, 0].set_axis(table.frame.index)
    return name
