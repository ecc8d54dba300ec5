"""Warnings about features that stay in the search."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import compress

import numpy as np
import pandas as pd

from lonscope import matrices
from lonscope.dataset import Dataset
from lonscope.notices import Notice
from lonscope.runtime import passes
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
    low, high, gaps = dataset.storage.ranges
    constant = (low == high) & (gaps == 0) | np.isnan(low)
    is_odd, parts = (gaps > 0) | np.array(dataset.categorical), dataset.select([]).by_target()
    revealing = set[int]()
    for rows, part in parts:
        is_suspect = ~constant & (is_odd | _may_reveal(matrix, rows, part))
        revealing.update(_revealing(dataset, np.flatnonzero(is_suspect).tolist(), rows, part))
    serial = (_SERIALS[0] <= low) & (low < high) & (high < _SERIALS[1])

    def named(columns: Iterable[int]) -> list[str]:
        return [repr(names[column]) for column in columns]

    found = {
        reading.kept_revealing: named(sorted(revealing)),
        reading.class_in_one_group: [label for _, part in parts for label in _in_one_group(part)],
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
    cells, digests = dataset.cells, dataset.storage.digests

    def key_of(position: int) -> bytes:
        if not dataset.categorical[position]:
            return digests[position]
        # Categories are copies when they split the rows alike, whatever their labels.
        codes = pd.factorize(matrices.column(cells, position))[0]
        return matrices.digest(codes[:0], codes)

    keys = matrices.by_column("Comparing categories", key_of, cells)
    for name, key in zip(dataset.features, keys, strict=True):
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


def _may_reveal(matrix: matrices.Matrix, rows: np.ndarray, part: Dataset) -> np.ndarray:
    """Which numeric columns may give the target away, judged on a sample of the rows.

    ``part`` has one target, in these ``rows`` of the matrix.
    """
    step = len(rows) // _SAMPLE + 1
    are_suspect = partial(_are_suspect, y=part.y[::step], has_classes=bool(part.classes))
    return matrices.by_block("Looking for leaks", are_suspect, matrix, rows[::step])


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


def _revealing(dataset: Dataset, columns: list[int], rows: np.ndarray, part: Dataset) -> list[int]:
    """The columns, among these, from which the target of ``part`` can be read off."""

    def reveals(column: int) -> bool:
        values = matrices.column(dataset.cells, column)
        values = values if len(rows) == len(values) else values[rows]
        return _reveals(values, dataset.categorical[column], part)

    found = list(passes.over("Checking for leaks", reveals, columns, len(rows)))
    return list(compress(columns, found))


def _reveals(values: np.ndarray, categorical: bool, dataset: Dataset) -> bool:
    y, known = dataset.y, ~np.isnan(values)
    if len(y) < _ENOUGH_ROWS:
        return False
    if not known.all() and _holds(_determines, known.astype(float), y):
        return True
    if categorical:
        test, values = _determines, np.nan_to_num(values, nan=-1)
    elif known.mean() < 0.9:
        return False
    else:
        test, values, y = _separates if dataset.classes else _tracks, values[known], y[known]
    return _holds(test, values, y)


def _holds(test: Callable[..., bool], values: np.ndarray, y: np.ndarray) -> bool:
    """Whether the test holds: on a sample first, which spares most columns the full test."""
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
