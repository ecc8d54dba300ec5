"""What a table says of its rows beside their features: whose they are, and of which time."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from lonscope.runtime import passes
from lonscope.tables.cells import dates
from lonscope.tables.cells.columns import Column
from lonscope.tables.cells.missing import mask_missing
from lonscope.tables.guards import identifiers
from lonscope.tables.roles import Roles
from lonscope.tables.screening import DATE_NAME, reason_to_drop


class Clue(NamedTuple):
    #: The codes of an identifier, or the cells of a column of dates.
    units: np.ndarray | None = None
    dated: pd.Series | None = None


class Clues(NamedTuple):
    #: The rows' numbers.
    rows: pd.Index
    units: dict[str, np.ndarray]
    dated: dict[str, pd.Series]


def clues_of(
    roles: Roles,
    read: Mapping[str, Clue],
    used: np.ndarray,
    missing: list[str],
    named: Collection[str],
    trust: Collection[str],
) -> Clues:
    """Find identifiers and dates among the columns that were ``read``, and those dropped.

    To drop a patient's number does not make the patient's rows independent. But a column that the
    user ``named`` as a feature is nothing else.
    """
    rows = roles.table.rows[used]

    def of_dropped(name: str) -> Clue:
        cells = mask_missing(roles.cells(name), missing, verbatim=False)[used]
        return clue_of(
            name, Column(cells, "date" if dates.holds_dates(cells) else "categorical"), rows, trust
        )

    dropped = [name for name in roles.spare if name not in read and name not in named]
    found = passes.over("Reading dropped columns", of_dropped, dropped, len(rows))
    clues = {**read, **dict(zip(dropped, found, strict=True))}
    return Clues(
        rows,
        {name: units for name, (units, _) in clues.items() if units is not None},
        {name: dated for name, (_, dated) in clues.items() if dated is not None},
    )


def clue_of(name: str, column: Column | np.ndarray, rows: pd.Index, trust: Collection[str]) -> Clue:
    if isinstance(column, Column) and column.kind == "date":
        return Clue(dated=column.values)
    is_date = DATE_NAME.search(name)
    if not is_date and ("ids" in trust or not identifiers.NAME.search(name)):
        return Clue()
    cells = column.values if isinstance(column, Column) else pd.Series(column, rows, name=name)
    if not is_date:
        return Clue(units=identifiers.units_of(cells))
    cells = pd.to_numeric(cells, errors="coerce")
    return Clue(dated=cells if reason_to_drop(name, Column(cells, "numeric")) == "date" else None)
