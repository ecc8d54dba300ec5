"""Warnings about features that stay in the search."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from lonscope import matrices
from lonscope.dataset import Dataset
from lonscope.notices import Notice
from lonscope.tables.cells.numbers import is_whole
from lonscope.tables.messages import few
from lonscope.tables.names import UNNAMED
from lonscope.tables.screening import IDENTIFIER_NAME
from lonscope.wording import reading

_MANY_CATEGORIES = 50
#: With fewer rows, a column may separate the classes by chance.
_ENOUGH_ROWS = 20
#: The most rows of a first look at whether a column gives the target away.
_SAMPLE = 1000
#: 1 January 2000 and 2040, as spreadsheets count days.
_SERIALS = (36_526, 51_136)


def cautions(dataset: Dataset) -> list[Notice]:
    matrix, names = dataset.cells, dataset.features
    low, high, gaps = matrices.ranges(matrix)
    constant = (low == high) & (gaps == 0) | np.isnan(low)
    is_odd, parts = (
        (gaps > 0) | np.array(dataset.categorical),
        [part for _, part in dataset.by_target()],
    )
    revealing = {
        column
        for part in parts
        for column in np.flatnonzero(~constant & (is_odd | _may_reveal(part))).tolist()
        if _reveals(column, part)
    }
    serial = (_SERIALS[0] <= low) & (low < high) & (high < _SERIALS[1])

    def named(columns: Iterable[int]) -> list[str]:
        return [repr(names[column]) for column in columns]

    found = {
        reading.kept_revealing: named(sorted(revealing)),
        reading.class_in_one_group: [label for part in parts for label in _in_one_group(part)],
        reading.kept_constant: named(np.flatnonzero(constant)),
        reading.kept_identifiers: named(c for c in range(len(names)) if _names_rows(c, dataset)),
        reading.kept_serial_dates: named(
            c for c in np.flatnonzero(serial).tolist() if is_whole(matrices.column(matrix, c))
        ),
        reading.kept_unnamed: [repr(name) for name in names if UNNAMED.fullmatch(name)],
        reading.kept_copies: _copies(dataset),
        reading.missing_cells: [f"{gaps[c]:,} in {names[c]!r}" for c in np.flatnonzero(gaps)],
    }
    return [kind(few(items)) for kind, items in found.items() if items]


def _copies(dataset: Dataset) -> list[str]:
    originals: dict[bytes, str] = {}
    copies = []
    for position, (rows, cells) in enumerate(matrices.filled(dataset.cells)):
        if dataset.categorical[position]:
            # Categories are copies when they split the rows alike, whatever their labels.
            cells = pd.factorize(matrices.column(dataset.cells, position))[0]
        name = dataset.features[position]
        key = matrices.digest(rows[:0] if dataset.categorical[position] else rows, cells)
        original = originals.setdefault(key, name)
        if original != name:
            copies.append(f"{name!r} equals {original!r}")
    return copies


def _in_one_group(dataset: Dataset) -> list[str]:
    if dataset.groups is None:
        return []
    groups = (np.unique(dataset.groups[dataset.y == code]) for code in range(len(dataset.classes)))
    return [repr(str(c)) for c, held in zip(dataset.classes, groups, strict=True) if len(held) == 1]


def _names_rows(column: int, dataset: Dataset) -> bool:
    if IDENTIFIER_NAME.search(dataset.features[column]):
        return True
    if not dataset.categorical[column]:
        return False
    return len(pd.unique(matrices.column(dataset.cells, column))) > _MANY_CATEGORIES


def _may_reveal(dataset: Dataset) -> np.ndarray:
    """Which columns of numbers without gaps a sample of the rows cannot clear, all at once."""
    step = len(dataset.y) // _SAMPLE + 1
    samples, y = matrices.blocks(dataset.cells[::step]), dataset.y[::step]
    return np.concatenate([_are_suspect(each, y, bool(dataset.classes)) for each in samples])


def _are_suspect(sample: np.ndarray, y: np.ndarray, has_classes: bool) -> np.ndarray:
    if has_classes:
        first, last = sample[y == y.min()], sample[y == y.max()]
        apart = (first.max(axis=0) < last.min(axis=0)) | (last.max(axis=0) < first.min(axis=0))
        return apart | (y.min() == y.max())
    ranks, of_target = (
        pd.DataFrame(each, copy=False).rank().to_numpy() - (len(y) + 1) / 2 for each in (sample, y)
    )
    squares = np.einsum("rc,rc->c", ranks, ranks) * np.square(of_target).sum()
    return abs(of_target[:, 0] @ ranks) > 0.98 * np.sqrt(squares)


def _reveals(column: int, dataset: Dataset) -> bool:
    """Whether the target can be read off the column. A sample spares most columns the full test."""
    values, categorical = matrices.column(dataset.cells, column), dataset.categorical[column]
    y, known = dataset.y, ~np.isnan(values)
    if len(y) < _ENOUGH_ROWS:
        return False
    if not known.all() and _determines(known.astype(float), y):
        return True
    if categorical:
        test, values = _determines, np.nan_to_num(values, nan=-1)
    elif known.mean() < 0.9:
        return False
    else:
        test, values, y = _separates if dataset.classes else _tracks, values[known], y[known]
    step = len(y) // _SAMPLE + 1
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
