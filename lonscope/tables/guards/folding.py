"""The groups and the times that a table asks its folds to respect, though the user named none."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from lonscope.dataset import Dataset
from lonscope.errors import InputError
from lonscope.notices import Notice
from lonscope.spelling import option
from lonscope.tables.guards import identifiers, order
from lonscope.tables.messages import few
from lonscope.wording import reading


def with_groups_and_times(
    dataset: Dataset,
    units: Mapping[str, np.ndarray],
    dated: Mapping[str, pd.Series],
    date_order: str | None,
    warnings: list[Notice],
) -> Dataset:
    """Add the groups and times to the dataset.

    ``units`` are the identifiers' codes, and ``dated`` the columns of dates.

    Groups that last through all the time leave nothing to train on once both are respected. Then
    the one that the user named stands alone; if neither is named, the user has to choose.
    """
    found = dataset
    names, groups = identifiers.joined(units if dataset.groups is None else {})
    if names:
        found = replace(found, groups=groups)
    clock = order.followed(found, dated if dataset.times is None else {}, date_order)
    if clock:
        found = replace(found, times=clock[1])
    if found.groups is not None and found.times is not None and _last(found.groups, found.times):
        if names and clock:
            raise InputError(
                f"Rows repeat by {names[0]!r}, and {clock[2]!r} follows itself in the order "
                f"of {clock[0]!r}. Folds cannot respect both. Pass {option('time', clock[0])} to "
                f"predict later rows, or {option('group', names[0])} to predict those of a new one."
            )
        return dataset
    if names:
        warnings.append(reading.grouped_by(few(list(map(repr, names)))))
    if clock:
        warnings.append(reading.ordered_by(clock[0], clock[2]))
    return found


def _last(groups: np.ndarray, times: np.ndarray) -> bool:
    """Whether most rows of the earlier half belong to groups that return in the later."""
    is_early = times < np.median(times)
    return bool(np.isin(groups[is_early], groups[~is_early]).sum() > is_early.sum() / 2)
