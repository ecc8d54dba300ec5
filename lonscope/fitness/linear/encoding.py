"""Imputation, scaling and one-hot encoding for the linear models, with no copy of the table.

Each fold keeps three numbers for each encoded column, and a subset's columns are encoded when
it is fitted.
"""

from typing import NamedTuple

import numpy as np

from lonscope.dataset import Dataset
from lonscope.fitness.compiling import inlined, kernel
from lonscope.fitness.formulas import EPSILON
from lonscope.fitness.objective import Folds

#: The code that stands for a missing category, and the one that marks a numeric column.
_MISSING, _NUMERIC = -1.0, -2.0


class Encoding(NamedTuple):
    """All that the kernels know of a table and its folds."""

    #: Features by rows.
    values: np.ndarray
    #: Each encoded column's feature, and the category that it indicates.
    owners: np.ndarray
    codes: np.ndarray
    #: By fold and encoded column: what fills a gap, the training mean, and the multiplier.
    fills: np.ndarray
    centres: np.ndarray
    factors: np.ndarray
    #: Fold f trains on ``rows[cuts[2f]:cuts[2f + 1]]`` and tests on those up to ``cuts[2f + 2]``.
    rows: np.ndarray
    cuts: np.ndarray

    @classmethod
    def of(cls, dataset: Dataset, folds: Folds, scale: bool) -> "Encoding":
        values = np.ascontiguousarray(dataset.matrix.T)
        # Always read-only, since workers may get it so and each kind would be compiled apart.
        values.flags.writeable = False
        codes = [
            np.unique(np.nan_to_num(column, nan=_MISSING)) if categorical else [_NUMERIC]
            for column, categorical in zip(values, dataset.categorical, strict=True)
        ]
        owners = np.repeat(np.arange(len(values)), list(map(len, codes)))
        parts = [rows for fold in folds for rows in fold]
        fills, centres, factors = np.zeros((3, len(folds), len(owners)))
        rows, cuts = np.concatenate(parts).astype(np.uint32), np.cumsum([0, *map(len, parts)])
        encoding = cls(values, owners, np.concatenate(codes), fills, centres, factors, rows, cuts)
        gapped = np.isnan(values.sum(axis=1))[owners] & (encoding.codes == _NUMERIC)
        for column in np.flatnonzero(gapped):
            fills[:, column] = [_median(values[owners[column], train]) for train, _ in folds]
        _standardise(encoding, scale)
        return encoding


def _median(cells: np.ndarray) -> float:
    known = cells[~np.isnan(cells)]
    return float(np.median(known)) if len(known) else 0.0


@inlined
def _raw(cell: float, code: float, fill: float) -> float:
    if code == _NUMERIC:
        return fill if np.isnan(cell) else cell
    return 1.0 if (_MISSING if np.isnan(cell) else cell) == code else 0.0


@kernel
def _standardise(encoding: Encoding, scale: bool) -> None:
    """Set the centres and factors. A column that is constant in training is encoded as zeros."""
    for column in range(len(encoding.owners)):
        cells, code = encoding.values[encoding.owners[column]], encoding.codes[column]
        for fold in range(len(encoding.fills)):
            train = encoding.rows[encoding.cuts[2 * fold] : encoding.cuts[2 * fold + 1]]
            fill, mean, variance = encoding.fills[fold, column], 0.0, 0.0
            first = _raw(cells[train[0]], code, fill)
            for row in train:
                mean += _raw(cells[row], code, fill) - first
            mean = first + mean / len(train)
            for row in train:
                variance += (_raw(cells[row], code, fill) - mean) ** 2
            deviation = np.sqrt(variance / len(train))
            encoding.centres[fold, column] = mean
            # This is how StandardScaler tells a constant from rounding noise.
            if deviation > len(train) * abs(mean) * EPSILON:
                encoding.factors[fold, column] = 1 / deviation if scale and code == _NUMERIC else 1


@kernel
def columns_of(encoding: Encoding, packed: np.ndarray) -> np.ndarray:
    """The encoded columns of a subset, which is given as big-endian bytes."""
    columns, count = np.empty(len(encoding.owners), np.int64), 0
    padding = 8 * len(packed) - len(encoding.values)
    for column in range(len(columns)):
        bit = padding + encoding.owners[column]
        columns[count] = column
        count += packed[bit >> 3] >> (7 - (bit & 7)) & 1
    return columns[:count]


@kernel
def design(encoding: Encoding, fold: int, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """These columns (centred, and scaled if asked) by these rows, with a last column of ones."""
    encoded = np.empty((len(columns) + 1, len(rows)))
    for position, column in enumerate(columns):
        cells, code = encoding.values[encoding.owners[column]], encoding.codes[column]
        fill, centre = encoding.fills[fold, column], encoding.centres[fold, column]
        factor = encoding.factors[fold, column]
        for index in range(len(rows)):
            encoded[position, index] = (_raw(cells[rows[index]], code, fill) - centre) * factor
    for index in range(len(rows)):
        encoded[len(columns), index] = 1.0
    return encoded


@kernel
def fold_rows(encoding: Encoding, fold: int) -> tuple[np.ndarray, np.ndarray]:
    """A fold's training rows and its test rows."""
    rows, cuts = encoding.rows, encoding.cuts
    return rows[cuts[2 * fold] : cuts[2 * fold + 1]], rows[cuts[2 * fold + 1] : cuts[2 * fold + 2]]
