"""Warnings about features that stay in the search."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from lonscope.dataset import Dataset
from lonscope.tables.cells.numbers import is_whole
from lonscope.tables.messages import listed
from lonscope.tables.names import UNNAMED
from lonscope.tables.screening import IDENTIFIER_NAME

_MANY_CATEGORIES = 50
#: With fewer rows, a column may separate the classes by chance.
_ENOUGH_ROWS = 20
#: 1 January 2000 and 2040, as spreadsheets count days.
_SERIALS = (36_526, 51_136)
_MESSAGES = {
    "reveals": "Kept {}, though alone enough to give the target away. "
    "Pass --drop COL for one that is not known before the target is.",
    "grouped": "All rows of the class {} lie in one group, so a model that is tested on that group "
    "has never seen the class. Merge or remove it, or add groups.",
    "constant": "Kept {}, though constant. Pass --drop COL to leave one out.",
    "names": "Kept {}, though identifier-like or with many categories. "
    "Pass --group COL if one names a patient or site, or --drop COL.",
    "serial": "Kept {} as numbers, though they may be dates as a spreadsheet counts them. "
    "If so, pass --time COL or --drop COL.",
    "unnamed": "Kept {}, though without a name in the header. Name it, or pass --drop COL.",
    "copies": "Kept duplicate columns, which can replace each other: {}. "
    "Pass --drop COL to leave one out.",
    "missing": "Missing cells are filled in within each fold, or form a category: {}.",
}


def cautions(dataset: Dataset) -> list[str]:
    found: dict[str, list[str]] = defaultdict(list)
    originals: dict[bytes, str] = {}
    for name, values, categorical in zip(
        dataset.features, dataset.matrix.T, dataset.categorical, strict=True
    ):
        for topic in _topics(name, values, categorical, dataset):
            found[topic].append(repr(name))
        if gaps := np.isnan(values).sum():
            found["missing"].append(f"{gaps:,} in {name!r}")
        # Categories are copies when they split the rows alike, whatever their labels.
        content = pd.factorize(values)[0] if categorical else np.nan_to_num(values, nan=np.inf)
        original = originals.setdefault(hashlib.sha1(content).digest(), name)
        if original != name:
            found["copies"].append(f"{name!r} equals {original!r}")
    found["grouped"] = _in_one_group(dataset)
    return [text.format(listed(found[topic])) for topic, text in _MESSAGES.items() if found[topic]]


def _in_one_group(dataset: Dataset) -> list[str]:
    if dataset.groups is None:
        return []
    groups = (np.unique(dataset.groups[dataset.y == code]) for code in range(len(dataset.classes)))
    return [repr(str(c)) for c, held in zip(dataset.classes, groups, strict=True) if len(held) == 1]


def _topics(name: str, values: np.ndarray, categorical: bool, dataset: Dataset) -> Iterator[str]:
    if (values == values[0]).all() or np.isnan(values).all():
        yield "constant"
    elif len(values) >= _ENOUGH_ROWS and _reveals(values, categorical, dataset):
        yield "reveals"
    if IDENTIFIER_NAME.search(name) or (categorical and len(pd.unique(values)) > _MANY_CATEGORIES):
        yield "names"
    if _SERIALS[0] <= np.fmin.reduce(values) < np.fmax.reduce(values) < _SERIALS[1] and is_whole(
        values
    ):
        yield "serial"
    if UNNAMED.fullmatch(name):
        yield "unnamed"


def _reveals(values: np.ndarray, categorical: bool, dataset: Dataset) -> bool:
    """Whether the target can be read off the column. A sample spares most columns the full test."""
    y, known = dataset.y, ~np.isnan(values)
    if not known.all() and _determines(known.astype(float), y):
        return True
    if categorical:
        test, values = _determines, np.nan_to_num(values, nan=-1)
    elif known.mean() < 0.9:
        return False
    else:
        test, values, y = _separates if dataset.classes else _tracks, values[known], y[known]
    step = len(y) // 1000 + 1
    return test(values[::step], y[::step], True) and test(values, y)


def _determines(values: np.ndarray, y: np.ndarray, sample: bool = False) -> bool:
    """Whether each category has one target value, and not merely because it has few rows."""
    order = np.argsort(values)
    same = np.diff(values[order]) == 0
    return not np.diff(y[order])[same].any() and (sample or same.mean() > 0.75)


def _separates(values: np.ndarray, y: np.ndarray, sample: bool = False) -> bool:
    """Whether the classes lie in ranges that do not overlap."""
    order = np.lexsort((y, values))
    changes = np.diff(y[order]) != 0
    classes = len(np.unique(y))
    apart = changes.sum() == classes - 1 and np.diff(values[order])[changes].all()
    return bool(apart and (sample or classes > 1))


def _tracks(values: np.ndarray, y: np.ndarray, sample: bool = False) -> bool:
    """Whether the column and the target are in all but the same order."""
    ranks = [pd.Series(each).rank().to_numpy() for each in (values, y)]
    with np.errstate(invalid="ignore", divide="ignore"):
        return bool(abs(np.corrcoef(*ranks)[0, 1]) > (0.99 if sample else 0.999))
