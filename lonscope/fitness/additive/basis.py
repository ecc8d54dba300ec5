"""The columns that stand for one feature: its line, its gap, and its waves or its categories.

They are single precision, which halves the time and memory of all that follows.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lonscope.fitness.compiling import kernel

#: Sixteen cosines draw a sharp step; each needs some rows to be told from noise.
_MOST_WAVES, _ROWS_A_WAVE = 16, 20
#: Rarer categories share one effect, as a fit's cost grows with the square of its columns.
_MOST_CATEGORIES = 64
#: A curve can turn at so many quantiles, and so many rows are enough to place them.
_KNOTS, _SAMPLE = 33, 20_000
#: A pair's surface is the product of at most so many of each feature's smoothest columns.
_SURFACE = 4
#: So many of them are enough to notice a curve or a pair.
COARSE = 3
#: In standard deviations: a new cell that lies further out would overflow.
_FARTHEST = 1e9


class Columns(NamedTuple):
    """Each part is columns by rows, centred on the training rows, and may have no column."""

    line: np.ndarray
    #: One column for each category; for a number, the one that marks its gaps.
    levels: np.ndarray
    #: Cosines of rising frequency. The k-th is divided by k, so that smooth curves come cheapest.
    waves: np.ndarray

    @property
    def plain(self) -> np.ndarray:
        return self.line if len(self.line) else self.levels

    @property
    def smoothest(self) -> np.ndarray:
        return (self.waves if len(self.waves) else self.plain)[:_SURFACE]

    @property
    def coarse(self) -> np.ndarray:
        return self.smoothest[:COARSE]

    @property
    def tested(self) -> "Columns":
        """Without the finest waves, which add more luck than power to a test."""
        return Columns(self.line, self.levels, self.waves[: _MOST_WAVES // 2])


class Categories(NamedTuple):
    #: The codes that get a column, the commonest first; -1 stands for a missing cell.
    codes: np.ndarray
    shares: np.ndarray

    def columns(self, cells: np.ndarray) -> Columns:
        is_level = np.nan_to_num(cells, nan=-1) == self.codes[:, None]
        levels = is_level - self.shares[:, None]
        return Columns(levels[:0], levels, levels[:0])


class Numbers(NamedTuple):
    centre: float
    spread: float
    #: The share of the cells that are missing.
    gaps: float
    #: Values of the feature, and the phase of the waves at each: from 0 to pi.
    knots: np.ndarray
    phases: np.ndarray
    wave_means: np.ndarray

    def columns(self, cells: np.ndarray) -> Columns:
        return Columns(*_encoded(cells, *self))


Basis = Categories | Numbers


def basis_of(cells: np.ndarray, categorical: bool) -> Basis:
    """What the training rows say of one feature. A cell is a number, a category's code, or NaN."""
    if not categorical:
        return Numbers(*_measured(cells, _sorted_sample(cells), _MOST_WAVES))
    codes, counts = np.unique(np.nan_to_num(cells, nan=-1), return_counts=True)
    order = np.argsort(-counts, kind="stable")[: _MOST_CATEGORIES * (len(codes) > 1)]
    return Categories(codes[order], (counts[order] / len(cells)).astype(np.float32))


def outlines(cells: np.ndarray, categorical: Sequence[bool]) -> np.ndarray:
    """For many features at once: each one's first column, and then its ``coarse`` ones.

    ``cells`` is features by rows, and the result is those ``1 + COARSE`` by features by rows.
    """
    out = np.zeros((1 + COARSE, *cells.shape), np.float32)
    _outline(cells, _sorted_sample(cells), np.flatnonzero(np.logical_not(categorical)), out)
    for each in np.flatnonzero(categorical):
        coarse = basis_of(cells[each], True).columns(cells[each]).coarse
        out[0, each], out[1 : 1 + len(coarse), each] = coarse[:1].sum(axis=0), coarse
    return out


def _sorted_sample(cells: np.ndarray) -> np.ndarray:
    return np.sort(cells[..., :: cells.shape[-1] // _SAMPLE + 1])


@kernel
def _outline(cells: np.ndarray, ordered: np.ndarray, numbers: np.ndarray, out: np.ndarray) -> None:
    for each in numbers:
        basis = _measured(cells[each], ordered[each], np.int64(COARSE))
        line, levels, waves = _encoded(cells[each], *basis)
        plain = line if len(line) else levels
        coarse = waves if len(waves) else plain
        for row in range(cells.shape[1]):
            out[0, each, row] = plain[0, row] if len(plain) else 0.0
            for k in range(len(coarse)):
                out[1 + k, each, row] = coarse[k, row]


@kernel
def _measured(cells: np.ndarray, ordered: np.ndarray, most: int) -> tuple:
    """The fields of ``Numbers``, from the cells and a sorted sample of them, its gaps last."""
    known, centre, squares = 0, 0.0, 0.0
    for cell in cells:
        if not np.isnan(cell):
            known += 1
            step = cell - centre
            centre += step / known
            squares += step * (cell - centre)
    size = len(ordered)
    while size and np.isnan(ordered[size - 1]):
        size -= 1
    knots, phases = _knots(ordered[:size])
    count = min(most, len(knots) - 1, known // _ROWS_A_WAVE) * (len(knots) > 2)
    means, waves = np.zeros(count), np.empty((count, size), np.float32)
    _waves(ordered[:size], knots, phases, means, waves)
    for k in range(count):
        for wave in waves[k]:
            means[k] += wave
        means[k] /= size
    return centre, np.sqrt(squares / max(known, 1)), 1 - known / len(cells), knots, phases, means


@kernel
def _knots(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    knots, ranks, phases = np.empty(_KNOTS), np.empty(_KNOTS), np.empty(_KNOTS)
    count = below = through = 0
    for quantile in range(_KNOTS if len(ordered) else 0):
        knot = ordered[int(np.rint(quantile / (_KNOTS - 1) * (len(ordered) - 1)))]
        if not count or knot > knots[count - 1]:
            while through < len(ordered) and ordered[through] <= knot:
                through += 1
                below = through if ordered[through - 1] < knot else below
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
    waves = np.empty((len(means), len(cells)), np.float32)
    for row, cell in enumerate(cells):
        if len(line) and not np.isnan(cell):
            line[0, row] = min(max((cell - centre) / spread, -_FARTHEST), _FARTHEST)
        if len(levels):
            levels[0, row] = np.isnan(cell) - gaps
    _waves(cells, knots, phases, means, waves)
    return line, levels, waves


@kernel
def _waves(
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
