"""Gradient-boosted regression trees on binned cells (Friedman 2002; Ke and others 2017)."""

from typing import NamedTuple

import numpy as np

from lonscope.fitness.compiling import inner, kernel
from lonscope.selection.constants import BINS, LEARNING_RATE, LEAVES, ROWS_A_LEAF


def binned(cells: np.ndarray) -> np.ndarray:
    """Each cell's bin: one for each value, or else for each quantile. Gaps have the last."""
    known = np.sort(cells[~np.isnan(cells)])
    edges = known[np.diff(known, prepend=-np.inf) > 0]
    if len(edges) > BINS:
        edges = np.unique(known[np.arange(BINS + 1) * (len(known) - 1) // BINS])
    bins = np.isnan(cells).astype(np.uint8)
    for edge in edges[:BINS]:  # This is quicker than a search.
        bins += ~(cells <= edge)
    return bins


class Tree(NamedTuple):
    #: By node: its column, the highest bin that goes left, and its left child, before the right.
    #: A leaf has the column −1.
    splits: np.ndarray
    values: np.ndarray

    @classmethod
    def grown(cls, bins: np.ndarray, rows: np.ndarray, residuals: np.ndarray) -> "Tree":
        """Grow a tree on these rows of ``bins``, splitting the best leaf first."""
        splits, values = np.full((2 * LEAVES - 1, 3), -1), np.zeros(2 * LEAVES - 1)
        sums = np.empty((len(values), bins.shape[1], BINS + 2, 2))
        _grow(bins, rows.copy(), residuals, ROWS_A_LEAF, sums, splits, values)
        return cls(splits, LEARNING_RATE * values)

    def predict(
        self, bins: np.ndarray, rows: np.ndarray, column: int = -1, donors: np.ndarray | None = None
    ) -> np.ndarray:
        """Predict these rows. To shuffle a ``column``, each takes its bin there from its donor."""
        leaves = np.empty(len(rows), np.int64)
        _descend(bins, rows, column, rows if donors is None else donors, self.splits, leaves)
        return self.values[leaves]


@kernel
def _grow(
    bins: np.ndarray,
    rows: np.ndarray,
    residuals: np.ndarray,
    least: int,
    sums: np.ndarray,
    splits: np.ndarray,
    values: np.ndarray,
) -> None:
    """Node j has ``rows[ends[j, 0]:ends[j, 1]]``, and in ``sums`` each bin's residuals and rows."""
    ends, gains = np.zeros((len(values), 2), np.int64), np.zeros(len(values))
    ends[0, 1], best = len(rows), np.zeros((len(values), 2), np.int64)
    _count(bins, rows, residuals, sums[0])
    gains[0], values[0] = _best_split(sums[0], least, best[0])
    for left in range(1, len(values), 2):
        node = 0
        for other in range(left):
            node = other if gains[other] > gains[node] else node
        if gains[node] <= 0:
            return
        column, edge, middle = best[node, 0], best[node, 1], ends[node, 0]
        splits[node, 0], splits[node, 1], splits[node, 2], gains[node] = column, edge, left, 0
        for place in range(ends[node, 0], ends[node, 1]):
            row = rows[place]
            rows[place], rows[middle] = rows[middle], row
            if bins[row, column] <= edge:
                middle += 1
        ends[left, 0], ends[left, 1] = ends[node, 0], middle
        ends[left + 1, 0], ends[left + 1, 1] = middle, ends[node, 1]
        # Only the smaller child is counted, as the other has the rest.
        small = left + (middle - ends[node, 0] > ends[node, 1] - middle)
        _count(bins, rows[ends[small, 0] : ends[small, 1]], residuals, sums[small])
        whole, part, rest = (
            sums[node].ravel(),
            sums[small].ravel(),
            sums[2 * left + 1 - small].ravel(),
        )
        for place in range(len(whole)):
            rest[place] = whole[place] - part[place]
        for child in range(left, left + 2):
            gains[child], values[child] = _best_split(sums[child], least, best[child])


@inner
def _count(bins: np.ndarray, rows: np.ndarray, residuals: np.ndarray, sums: np.ndarray) -> None:
    sums.fill(0)
    for row in rows:
        own, residual = bins[row], residuals[row]
        for column in range(len(own)):
            sums[column, own[column], 0] += residual
            sums[column, own[column], 1] += 1


@inner
def _best_split(sums: np.ndarray, least: int, best: np.ndarray) -> tuple[float, float]:
    """Return the fall in squared error, with the column and edge in ``best``; and the node's mean.

    Each side must have the ``least`` rows.
    """
    total = count = gain = 0.0
    for edge in range(sums.shape[1]):
        total, count = total + sums[0, edge, 0], count + sums[0, edge, 1]
    mean = total / count
    for column in range(len(sums) if count >= 2 * least else 0):
        left = rows = 0.0
        for edge in range(sums.shape[1]):
            left, rows = left + sums[column, edge, 0], rows + sums[column, edge, 1]
            square, spread = (left - mean * rows) ** 2 * count, rows * (count - rows)
            if square > gain * spread and least <= rows <= count - least:
                gain, best[0], best[1] = square / spread, column, edge
    return gain, mean


@kernel
def _descend(
    bins: np.ndarray,
    rows: np.ndarray,
    lent: int,
    donors: np.ndarray,
    splits: np.ndarray,
    leaves: np.ndarray,
) -> None:
    for place in range(len(rows)):
        node = 0
        while splits[node, 0] >= 0:
            column = splits[node, 0]
            row = donors[place] if column == lent else rows[place]
            node = splits[node, 2] + (bins[row, column] > splits[node, 1])
        leaves[place] = node
