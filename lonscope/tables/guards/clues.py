"""What a table says of its rows beside their features: whose they are, and of which time."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from lonscope.tables.cells import dates
from lonscope.tables.cells.columns import Column
from lonscope.tables.cells.missing import mask_missing
from lonscope.tables.guards import identifiers
from lonscope.tables.roles import Roles
from lonscope.tables.screening import DATE_NAME, reason_to_drop


class Clues(NamedTuple):
    #: The rows' numbers.
    rows: pd.Index
    #: The codes of each identifier, and the cells of each column of dates.
    units: dict[str, np.ndarray]
    dated: dict[str, pd.Series]


def clues_of(
    roles: Roles,
    columns: Mapping[str, Column],
    used: np.ndarray,
    missing: list[str],
    named: Collection[str],
) -> Clues:
    """From the ``columns`` that were read, and from those that the user dropped.

    To drop a patient's number does not make the patient's rows independent. But a column that the
    user ``named`` as a feature is nothing else.
    """
    clues = Clues(roles.table.frame.index[used], {}, {})
    for name in (name for name in roles.spare if name not in named):
        is_id, is_date = identifiers.NAME.search(name), DATE_NAME.search(name)
        if name in columns:
            cells, has_dates = columns[name].values, columns[name].kind == "date"
        elif is_id or is_date or name not in roles.features:
            cells = mask_missing(roles.cells(name), missing, verbatim=False)[used]
            has_dates = dates.holds_dates(cells)
        else:
            continue
        if is_date and not has_dates:
            cells = pd.to_numeric(cells, errors="coerce")
            has_dates = reason_to_drop(name, Column(cells, "numeric")) == "date"
        if has_dates:
            clues.dated[name] = cells
        elif is_id and not is_date and (units := identifiers.units_of(cells)) is not None:
            clues.units[name] = units
    return clues
