"""What features cost: one by one, and in panels that are paid for once."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lonscope.errors import InputError
from lonscope.spelling import option
from lonscope.tables.cells import numbers
from lonscope.tables.cells.labels import loosely
from lonscope.tables.cells.text import TEXT, contains
from lonscope.tables.lists import Rows, read_rows
from lonscope.tables.messages import first_cell
from lonscope.tables.names import find, fold, spell

#: By name, each panel's ``features`` and ``cost``.
Panels = dict[str, dict[str, Any]]


def read_costs(
    path: str | os.PathLike[str], features: Sequence[str], others: Sequence[str] = ()
) -> dict[str, float]:
    """Costs by feature, from ``feature,cost`` rows with or without a header.

    Rows of the table's ``others`` columns are passed over.
    """
    name = Path(path).name
    rows, separator = read_rows(path, "cost")
    known = set(map(fold, features))
    named = (n for n, row in rows.items() if known & set(map(fold, row)))
    first = next((n for n in named if not _is_header(rows[n], "cost")), None)
    if first is None:
        raise InputError(
            f"{name} names none of the features. Give it rows such as: {features[0]},2.5"
        )
    above = [row for number, row in rows.items() if number < first and len(row) > 1]
    header = [fold(cell) for cell in above[-1]] if above else []
    feature = next(p for p, cell in enumerate(rows[first]) if fold(cell) in known)
    cost = header.index("cost") if "cost" in header else int(feature == 0)
    width = max(len(header), 2)
    # A row above the first known feature is a title or header, unless it has a cost.
    rows = {n: row for n, row in rows.items() if n >= first or _has_number(row, cost)}
    for number, row in rows.items():
        if not max(feature, cost) < len(row) <= width:
            raise InputError(f"Row {number} of {name} must hold one feature and its cost.")
    cells = pd.Series({number: row[cost] for number, row in rows.items()})
    idle = _idle({fold(row[feature]) for row in rows.values()}, known, others)
    costs: dict[str, float] = {}
    for (number, row), value in zip(rows.items(), _amounts(cells, name, separator), strict=True):
        if fold(row[feature]) in idle:
            continue
        found = find(row[feature], features, f"row {number} of {name}")
        if costs.setdefault(found, value) != value:
            raise InputError(f"Row {number} of {name} gives {found!r} a second cost. Keep one.")
    return costs


def read_panels(
    source: str | os.PathLike[str] | pd.DataFrame,
    features: Sequence[str],
    others: Sequence[str] = (),
) -> Panels:
    """Panels from ``feature,panel,cost`` rows.

    A feature with a cost and no panel is one by itself.
    """
    if isinstance(source, pd.DataFrame):
        cells = [source.columns, *np.where(source.isna(), "", source.astype(object))]
        rows = {number: list(map(spell, row)) for number, row in enumerate(cells)}
        name, separator = "panels=", ","
    else:
        name, (rows, separator) = Path(source).name, read_rows(source, "panel")
    table = _panel_table(rows, features, name)
    # The row of a column that is no feature may be the one that has its panel's cost.
    costs = table.cost.mask(table.cost == "").groupby(table.panel.map(fold)).transform("first")
    table["cost"] = table.cost.mask((table.cost == "") & (table.panel != ""), costs).fillna("")
    named = table.feature.map(fold)
    table = table[~named.isin(_idle(set(named), set(map(fold, features)), others))]
    given = table.cost[table.cost != ""]
    amounts = dict(zip(given.index, _amounts(given, name, separator), strict=True))
    panels: Panels = {}
    spelling: dict[str, str] = {}
    homes: dict[str, str] = {}
    for number, cell, label, _ in table.itertuples():
        feature = find(cell, features, f"row {number} of {name}")
        label = spelling.setdefault(loosely(label or feature), label or feature)
        panel = panels.setdefault(label, {"features": [], "cost": None})
        if homes.setdefault(feature, label) != label:
            raise InputError(
                f"Row {number} of {name} puts {feature!r} in {label!r}, but it is in "
                f"{homes[feature]!r} already. A feature belongs to one panel: keep one row."
            )
        if number in amounts:
            if panel["cost"] not in (None, amounts[number]):
                raise InputError(
                    f"Row {number} of {name} gives the panel {label!r} a second cost. Give the "
                    "whole panel's cost, on one of its rows or on all; a feature's own cost, on "
                    f"top of that, goes to {option('costs')}."
                )
            panel["cost"] = amounts[number]
    for label, panel in panels.items():
        if panel["cost"] is None:
            raise InputError(
                f"{name} gives no cost for {label!r}. Write feature,panel,cost rows, with the "
                "panel on each of them, and 0 for what is free."
            )
        panel["features"] = [feature for feature in features if homes.get(feature) == label]
    return panels


def has_panels(path: str | os.PathLike[str]) -> bool:
    return _panel_header(read_rows(path, "cost")[0]) is not None


def _panel_header(rows: Rows) -> int | None:
    return next((n for n, row in rows.items() if len(row) > 2 and _is_header(row, "panel")), None)


def _panel_table(rows: Rows, features: Sequence[str], name: str) -> pd.DataFrame:
    """The cells of ``feature``, ``panel`` and ``cost``, by row."""
    known, roles = set(map(fold, features)), ["feature", "panel", "cost"]
    if (top := _panel_header(rows)) is None:
        # What stands above the first cost or known feature is a title or a header.
        starts = (n for n, row in rows.items() if fold(row[0]) in known or _has_number(row, 2))
        header, top = roles, next(starts, max(rows, default=0) + 1) - 1
    else:
        header = list(map(fold, rows[top]))
    rest = (position for position, cell in enumerate(header) if cell not in roles)
    columns = [header.index(role) if role in header else next(rest, 0) for role in roles]
    rows = {number: row for number, row in rows.items() if number > top and any(row)}
    for number, row in rows.items():
        if len(row) > len(header):
            raise InputError(f"Row {number} of {name} must hold a feature, its panel and a cost.")
    cells = [[[*row, *[""] * len(header)][column] for column in columns] for row in rows.values()]
    table = pd.DataFrame(cells, index=list(rows), columns=roles, dtype=TEXT)
    if known.isdisjoint(table.feature.map(fold)):
        raise InputError(
            f"{name} names none of the features. Give it rows such as: {features[0]},blood test,25"
        )
    return table


def _idle(named: set[str], known: set[str], others: Sequence[str]) -> set[str]:
    """The names to pass over. One of no column is a slip, unless every feature is named too."""
    return (named if known <= named else set(map(fold, others))) - known


def _is_header(row: list[str], heading: str) -> bool:
    """Whether the row is the header. A feature may have the heading's name, but then has a cost."""
    return heading in map(fold, row) and not any(_has_number(row, p) for p in range(len(row)))


def _has_number(row: list[str], position: int) -> bool:
    found = numbers.readings(pd.Series(row[position : position + 1], dtype=TEXT), numbers.MARKS)
    return any(values.count() for values in found.values())


def _amounts(cells: pd.Series, name: str, separator: str) -> list[float]:
    if cells.empty:
        return []
    read = numbers.readings(cells, numbers.MARKS)
    values = next(iter(read.values()))
    if len(bad := cells[~(np.isfinite(values) & (values >= 0))]):
        raise InputError(
            f"{name} has a cost that is not a number of 0 or more ({first_cell(bad)}). Fix it."
        )
    if len(read) == 2 and (separator == ";" or contains(cells, ",").any()):
        raise InputError(
            f"{name} has a cost that may have decimals or thousands "
            f"({first_cell(cells[read['.'] != read[',']])}). Write it as 1234 or as 1.2340."
        )
    return values.astype(float).tolist()
