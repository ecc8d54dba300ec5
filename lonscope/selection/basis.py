"""The columns that stand for one feature: its line, its gap or its levels, and its cosines."""

from typing import NamedTuple

import numpy as np

from lonscope.dataset import LEAST_SHARED
from lonscope.fitness.compiling import kernel
from lonscope.selection.constants import COSINES, KNOTS, OUTER, ROWS_A_COSINE, SMOOTH

#: In standard deviations: a new cell that lies further out would overflow.
FARTHEST = 1e9
#: The code of a missing category, and that of the pool of all without a column of their own.
GAP, POOL = -1, -2


class Columns(NamedTuple):
    """Each part is columns by rows, centred on the training rows, and may have no column."""

    line: np.ndarray
    #: One column for each category; for a number, the one that marks its gaps.
    levels: np.ndarray
    #: Of rising frequency. The k-th is divided by k, so that the prior favours smooth curves.
    cosines: np.ndarray

    @property
    def plain(self) -> np.ndarray:
        """What a linear model has of the feature."""
        return self.line if len(self.line) else self.levels

    @property
    def smooth(self) -> np.ndarray:
        """What the feature brings to a pair."""
        return (self.cosines if len(self.cosines) else self.plain)[:SMOOTH]


class Categories(NamedTuple):
    #: The codes that get a column, the commonest first.
    codes: np.ndarray
    shares: np.ndarray

    @property
    def widths(self) -> tuple[int, int]:
        """How many columns its line has, and how many its levels."""
        return 0, len(self.codes)

    def columns(self, cells: np.ndarray) -> Columns:
        is_level = np.nan_to_num(cells, nan=GAP) == self.codes[:, None]
        is_level[self.codes == POOL] = ~is_level.any(axis=0)
        levels = is_level - self.shares[:, None]
        return Columns(levels[:0], levels, levels[:0])


class Numbers(NamedTuple):
    centre: float
    spread: float
    #: The share of the cells that are missing.
    gaps: float
    #: Values of the feature, and the phase of the cosines at each: from 0 to pi.
    knots: np.ndarray
    phases: np.ndarray
    cosine_means: np.ndarray

    @property
    def widths(self) -> tuple[int, int]:
        return int(self.spread > 0), int(0 < self.gaps < 1)

    def columns(self, cells: np.ndarray) -> Columns:
        """Beyond the knots, a curve goes on along its secant over the ``OUTER`` ones at that end.

        Cosines end flat, so it would else take its line's slope, which serves both ends at once.
        """
        columns, knots = Columns(*_encoded(cells, *self)), self.knots
        if len(columns.cosines) and ((cells < knots[0]) | (cells > knots[-1])).any():
            outer = min(OUTER, len(knots) - 1)
            at = knots[[0, outer, -1 - outer, -1]]
            slopes = np.diff(_encoded(at, *self)[2])[:, ::2] / np.diff(at)[::2]
            beyond = np.nan_to_num(cells - cells.clip(at[0], at[-1]))
            beyond = beyond.clip(-FARTHEST * self.spread, FARTHEST * self.spread)
            columns.cosines[:] += slopes @ [beyond.clip(max=0), beyond.clip(min=0)]
        return columns


Basis = Categories | Numbers


def basis_of(cells: np.ndarray, categorical: bool, pools: bool = True) -> Basis:
    """What the training rows say of one feature. A cell is a number, a category's code, or NaN.

    If it ``pools``, the rare categories share one level with all unknown ones. If they are rare
    even together, each keeps its own, so that their few rows speak for no new category.
    """
    if not categorical:
        return Numbers(*_measured(np.sort(cells), KNOTS, COSINES, ROWS_A_COSINE))
    codes, counts = np.unique(np.nan_to_num(cells, nan=GAP), return_counts=True)
    is_rare = counts < LEAST_SHARED
    if pools and (pooled := counts[is_rare].sum()) >= LEAST_SHARED:
        codes, counts = np.append(codes[~is_rare], POOL), np.append(counts[~is_rare], pooled)
    order = np.argsort(-counts, kind="stable")[: len(codes) * (len(codes) > 1)]
    return Categories(codes[order], (counts[order] / len(cells)).astype(np.float32))


def outline(cells: np.ndarray, features: np.ndarray, out: np.ndarray, widths: np.ndarray) -> None:
    """Fill in ``Encoding.outlines`` at these features, whose ``cells`` are numbers by rows."""
    _outline(cells, np.sort(cells), features, KNOTS, ROWS_A_COSINE, out, widths)


@kernel
def _outline(
    cells: np.ndarray,
    ordered: np.ndarray,
    features: np.ndarray,
    quantiles: int,
    rows_each: int,
    out: np.ndarray,
    widths: np.ndarray,
) -> None:
    for index, feature in enumerate(features):
        basis = _measured(ordered[index], quantiles, len(out) - 1, rows_each)
        line, levels, cosines = _encoded(cells[index], *basis)
        widths[feature, 0], widths[feature, 1] = len(line), len(levels)
        widths[feature, 2] = len(cosines)
        smooth = cosines if len(cosines) else line if len(line) else levels
        for row in range(cells.shape[1]):
            out[0, feature, row] = line[0, row] if len(line) else 0.0
            for k in range(len(smooth)):
                out[1 + k, feature, row] = smooth[k, row]


@kernel
def _measured(ordered: np.ndarray, quantiles: int, most: int, rows_each: int) -> tuple:
    """The fields of ``Numbers``, from the sorted cells, whose gaps come last."""
    known, centre, squares = 0, 0.0, 0.0
    for cell in ordered:
        if not np.isnan(cell):
            known += 1
            step = cell - centre
            centre += step / known
            squares += step * (cell - centre)
    knots, phases = _knots(ordered[:known], quantiles)
    count = min(most, len(knots) - 1, known // rows_each) * (len(knots) > 2)
    means, cosines = np.zeros(count), np.empty((count, known), np.float32)
    _cosines(ordered[:known], knots, phases, means, cosines)
    for k in range(count):
        for cosine in cosines[k]:
            means[k] += cosine
        means[k] /= known
    return centre, np.sqrt(squares / max(known, 1)), 1 - known / len(ordered), knots, phases, means


@kernel
def _knots(ordered: np.ndarray, quantiles: int) -> tuple[np.ndarray, np.ndarray]:
    knots, ranks, phases = np.empty(quantiles), np.empty(quantiles), np.empty(quantiles)
    count = below = through = 0
    for quantile in range(quantiles if len(ordered) else 0):
        knot = ordered[int(np.rint(quantile / (quantiles - 1) * (len(ordered) - 1)))]
        if not count or knot > knots[count - 1]:
            while ordered[below] < knot:
                below += 1
            while through < len(ordered) and ordered[through] <= knot:
                through += 1
            knots[count], ranks[count] = knot, below + through
            count += 1
    # Ranks alone would flatten the tails, and values alone would let an outlier flatten the middle.
    for j in range(count):
        by_rank = (ranks[j] - ranks[0]) / (ranks[count - 1] - ranks[0])
        phases[j] = np.pi / 2 * (by_rank + (knots[j] - knots[0]) / (knots[count - 1] - knots[0]))
    return knots[:count], phases[:count]


@kernel
def _encoded(
    cells: np.ndarray,
    centre: float,
    spread: float,
    gaps: float,
    knots: np.ndarray,
    phases: np.ndarray,
    means: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    line = np.zeros((int(spread > 0), len(cells)), np.float32)
    levels = np.empty((int(0 < gaps < 1), len(cells)), np.float32)
    cosines = np.empty((len(means), len(cells)), np.float32)
    for row, cell in enumerate(cells):
        if len(line) and not np.isnan(cell):
            line[0, row] = min(max((cell - centre) / spread, -FARTHEST), FARTHEST)
        if len(levels):
            levels[0, row] = np.isnan(cell) - gaps
    _cosines(cells, knots, phases, means, cosines)
    return line, levels, cosines


@kernel
def _cosines(
    cells: np.ndarray, knots: np.ndarray, phases: np.ndarray, means: np.ndarray, out: np.ndarray
) -> None:
    """``cos(k × phase) / k`` less its mean, by Chebyshev's recurrence; 0 in a gap."""
    rows = len(cells) if len(means) else 0
    first, cosine, before = np.empty(rows), np.empty(rows), np.ones(rows)
    for row in range(rows):
        cell, low, span = min(max(cells[row], knots[0]), knots[-1]), 0, len(knots) - 1
        while span > 1:
            low += span // 2 * (knots[low + span // 2] <= cell)
            span -= span // 2
        share = (cell - knots[low]) / (knots[low + 1] - knots[low])
        first[row] = cosine[row] = np.cos(phases[low] + share * (phases[low + 1] - phases[low]))
    for k in range(len(means)):
        size, mean = 1 / (k + 1), means[k]
        for row in range(rows):
            out[k, row] = 0.0 if np.isnan(cells[row]) else cosine[row] * size - mean
            before[row], cosine[row] = cosine[row], 2 * first[row] * cosine[row] - before[row]


@kernel
def surface(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The products of two features' columns: first those of one of each, then of two of each, …"""
    out, count = np.empty((len(first) * len(second), first.shape[1]), np.float32), 0
    for shell in range(max(len(first), len(second))):
        for j in range(len(first)):
            for k in range(len(second)):
                if max(j, k) == shell:
                    for row in range(first.shape[1]):
                        out[count, row] = first[j, row] * second[k, row]
                    count += 1
    return out
