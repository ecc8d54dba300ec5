"""Whether the target follows itself in the order of a column of dates."""

import re
from collections.abc import Mapping
from operator import itemgetter

import numpy as np
import pandas as pd
from pandas.api import types

from lonscope.dataset import Dataset, Target
from lonscope.tables.cells import dates

#: Such a date is a person's age, and not the time of a row.
_BIRTH = re.compile(r"birth|born|geburt|(?:^|[\W_])dob(?:$|[\W_])", re.IGNORECASE)
#: A row's time is known in this share of the rows, and has so many values.
_KNOWN, _LEAST_TIMES = 0.9, 10
#: The least autocorrelation that matters. It must also beat so many shuffles, of so many pairs.
_LEAST, _SHUFFLES, _PAIRS = 0.1, 999, 10_000


def followed(
    dataset: Dataset, dated: Mapping[str, pd.Series], date_order: str | None
) -> tuple[str, np.ndarray, str] | None:
    """Return the column in whose order a target follows itself most, its ranks, and that target.

    Rows without a date come first. Times to an event are passed over, since a late start cuts them
    short by design.
    """
    found = [
        (_autocorrelation(target, dataset.groups, days), name, days, target.target)
        for name, cells in sorted(dated.items())
        if not _BIRTH.search(name)
        for days in _readings(cells, date_order)
        for target in dataset.targets
        if target.events is None
    ]
    correlation, name, days, which = max(found, key=itemgetter(0), default=(0, "", np.empty(0), ""))
    if not correlation:
        return None
    if not all(np.array_equal(days, each[2], equal_nan=True) for each in found if each[1] == name):
        dates.to_days(dated[name], date_order)  # asks whether the day or the month comes first
    ranks = pd.factorize(np.nan_to_num(days, nan=-np.inf), sort=True)[0].astype(np.int64)
    return name, ranks, which


def _readings(cells: pd.Series, order: str | None) -> list[np.ndarray]:
    """The days under each order that the cells allow; NaN for a cell that is no date."""
    found = [cells] if types.is_numeric_dtype(cells) else dates.readings(cells, order)
    return [days.to_numpy(float, na_value=np.nan) for days in found]


def _autocorrelation(target: Target, groups: np.ndarray | None, days: np.ndarray) -> float:
    """1 less the distance between neighbours in time over that between any two; 0 if unclear.

    The distance is the square of that of the target's ranks, or 1 for different classes. Rows of
    one time are shuffled, as a file may sort them by the target. Neighbours in one group do not
    count, since the group's folds keep them together.
    """
    random, known = np.random.default_rng(0), np.flatnonzero(~np.isnan(days + target.y))
    if len(known) < _KNOWN * len(target.rows) or len(np.unique(days[known])) < _LEAST_TIMES:
        return 0
    rows = known[np.lexsort((random.random(len(known)), days[known]))]
    pairs = np.array([rows[:-1], rows[1:]])
    if groups is not None:
        pairs = pairs[:, groups[pairs[0]] != groups[pairs[1]]]
    values = target.y if target.classes else pd.Series(target.y).rank().to_numpy()
    earlier, later = values[pairs[:, :: pairs.shape[1] // _PAIRS + 1]]

    def distance(others: np.ndarray) -> float:
        return float((earlier != others if target.classes else (earlier - others) ** 2).sum())

    own, shuffled = distance(later), 0.0
    for _ in range(_SHUFFLES):
        if (each := distance(random.permutation(later))) <= own:
            return 0
        shuffled += each / _SHUFFLES
    return correlation if (correlation := 1 - own / shuffled) >= _LEAST else 0
