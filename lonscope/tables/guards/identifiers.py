"""Columns that say whose row it is, such as a patient's number."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
from pandas.api import types
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from lonscope.tables.cells.labels import to_labels
from lonscope.tables.cells.numbers import is_whole

_WHO = "patient|subject|participant|respondent|person|individual"
_WHOSE = f"{_WHO}|pat|pt|u?subj|user|customer|client|member|account|household|employee|student"
NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uid|uuid|guid|identifier|mrn)$|^id[\W_]"
    rf"|^(?:[pes]id|{_WHO}|(?:{_WHOSE})[\W_]?(?:id|no|nr|num|number|code|key))\.?$"
    r"|^(?:rownames?|unnamed: 0)$)|[a-z]I[dD]$"
)
#: Fewer values are a category's codes, and too few groups to deal into folds.
_LEAST_GROUPS = 10


def units_of(cells: pd.Series) -> np.ndarray | None:
    """A code for each row, if the cells behave like an identifier. Each gap has its own.

    They do if they are labels or whole numbers, of which there are many, and none is the rule.
    """
    if types.is_float_dtype(cells) and not is_whole(cells.to_numpy(float, na_value=np.nan)):
        return None
    if types.is_string_dtype(cells.dtype):
        cells = to_labels(cells, verbatim=False, warnings=[])
    units, values = pd.factorize(cells)
    if not _are_many(units[units >= 0]):
        return None
    return np.where(units < 0, len(values) + (units < 0).cumsum() - 1, units)


def joined(identifiers: Mapping[str, np.ndarray]) -> tuple[list[str], np.ndarray | None]:
    """Return the identifiers that repeat and make the groups, and each row's group.

    From the finest on, each joins the groups that it links, unless too few would be left. So
    patients within many clinics give the clinics, and a visit's number joins nothing.
    """
    names, groups = list[str](), None
    for name, units in sorted(identifiers.items(), key=lambda item: (-item[1].max(), item[0])):
        linked = units if groups is None else _linked(groups, units)
        if units.max() + 1 < len(units) and _are_many(linked):
            names, groups = [*names, name], linked
    return names, groups


def _are_many(units: np.ndarray) -> bool:
    sizes = np.bincount(units)
    return len(sizes) >= _LEAST_GROUPS and sizes.max() <= len(units) / 2


def _linked(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    size = first.max() + second.max() + 2
    links = sparse.coo_array((np.ones(len(first)), (first, first.max() + 1 + second)), (size, size))
    return connected_components(links, directed=False)[1][first].astype(np.int64)
