"""The columns that stand for one feature, each centred on the training rows.

A number has a *line*, and *cosines* of rising frequency. The k-th is divided by k, so that the
prior favours smooth curves. *Levels* are a column for each category; for a number, the one that
marks its gaps. A feature's *smooth* columns are the first of its cosines, or else its line, or else
the first of its levels.
"""

import math
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lonscope.dataset import LEAST_SHARED
from lonscope.fitness.compiling import inner, kernel
from lonscope.selection.constants import COSINES, KNOTS, OUTER, ROWS_A_COSINE, SMOOTH

#: In standard deviations: a new cell that lies further out would overflow.
FARTHEST = 1e9
#: The code of a missing category, and that of the pool of all without a column of their own.
GAP, POOL = -1, -2
#: The cosines are centred on at most so many evenly spaced ranks. An intercept takes up the rest.
_CENTRED_ON = 4096
#: So many rows are encoded at a time, for the processor's cache.
_CACHED = 512
#: Taylor's series of sin(x) / x in falling powers of x². Unlike a call of ``cos``, it vectorises.
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(9, -1, -1))


class Categories(NamedTuple):
    #: The codes that get a column, the commonest first.
    codes: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, cells: np.ndarray, pools: bool) -> "Categories":
        """Choose the levels from the training rows' cells, which are codes or NaN.

        If it ``pools``, the rare categories share one level with all unknown ones. If they are rare
        even together, each keeps its own, so that their few rows speak for no new category.
        """
        codes, counts = np.unique(np.nan_to_num(cells, nan=GAP), return_counts=True)
        is_rare = counts < LEAST_SHARED
        if pools and (pooled := counts[is_rare].sum()) >= LEAST_SHARED:
            codes, counts = np.append(codes[~is_rare], POOL), np.append(counts[~is_rare], pooled)
        order = np.argsort(-counts, kind="stable")[: len(codes) * (len(codes) > 1)]
        return cls(codes[order], (counts[order] / len(cells)).astype(np.float32))

    def levels(self, cells: np.ndarray, count: int | None = None) -> np.ndarray:
        """The first so many columns."""
        cells, codes = np.where(np.isnan(cells), GAP, cells), self.codes[:count]
        is_level = cells == codes[:, None]
        if POOL in codes:
            is_level[codes == POOL] = ~np.isin(cells, self.codes)
        return is_level - self.shares[:count, None]


class Numbers(NamedTuple):
    centre: float
    spread: float
    #: The share of the cells that are missing.
    gaps: float
    #: Values of the feature, and the phase of the cosines at each: from 0 to pi.
    knots: np.ndarray
    phases: np.ndarray
    cosine_means: np.ndarray


Basis = Categories | Numbers


class Bases:
    """What the training rows say of every feature. The numbers' bases stand in arrays."""

    def __init__(self, features: int) -> None:
        self.categories: dict[int, Categories] = {}
        #: By feature: the centre, the spread and the gaps of its ``Numbers``.
        self.moments = np.zeros((features, 3))
        #: By feature: its knots, its phases and its cosines' means; and how many there are of each.
        self._curves = np.zeros((features, 3, KNOTS))
        self._sizes = np.zeros((features, 3), np.int64)

    @classmethod
    def of(cls, each: Collection[Basis]) -> "Bases":
        bases = cls(len(each))
        for feature, basis in enumerate(each):
            if isinstance(basis, Categories):
                bases.categories[feature] = basis
                continue
            bases.moments[feature] = basis[:3]
            for place, values in enumerate(basis[3:]):
                bases._curves[feature, place, : len(values)] = values
                bases._sizes[feature, place] = len(values)
        return bases

    def __getitem__(self, feature: int) -> Basis:
        if feature in self.categories:
            return self.categories[feature]
        curves = zip(self._curves[feature], self._sizes[feature], strict=True)
        return Numbers(*self.moments[feature].tolist(), *(each[:n].copy() for each, n in curves))

    @cached_property
    def widths(self) -> np.ndarray:
        """By feature: how many columns its line, its levels and its cosines have."""
        _, spreads, gaps = self.moments.T
        widths = np.column_stack([spreads > 0, (gaps > 0) & (gaps < 1), self._sizes[:, 2]])
        for feature, basis in self.categories.items():
            widths[feature, 1] = len(basis.codes)
        return widths

    @cached_property
    def smooth_widths(self) -> np.ndarray:
        """By feature: how many smooth columns it has."""
        lines, levels, cosines = self.widths.T
        return np.select([cosines > 0, lines > 0], [cosines, lines], levels).clip(max=SMOOTH)

    def measure(self, features: np.ndarray, cells: np.ndarray) -> None:
        """Set the bases of these numbers, from their ``cells`` by rows, which it sorts."""
        cells.sort()
        limits = COSINES, ROWS_A_COSINE, _CENTRED_ON
        _measure(cells, features, *limits, self.moments, self._curves, self._sizes)

    def encode(self, cells: np.ndarray, plan: "ColumnPlan", out: np.ndarray) -> None:
        """Fill ``out``, which is columns by rows, from the ``cells`` of each feature in turn."""
        _encode(cells, *plan, self.moments, self._curves, self._sizes, OUTER, out)


class ColumnPlan(NamedTuple):
    """Which columns to make of some numbers. One that a feature lacks is zero."""

    features: np.ndarray
    #: By feature, for its line and then for its cosines: where they start, how many, their factor.
    starts: np.ndarray
    counts: np.ndarray
    scales: np.ndarray

    def take(self, places: np.ndarray) -> "ColumnPlan":
        return ColumnPlan(*(each[places] for each in self))


@kernel
def _measure(
    ordered: np.ndarray,
    features: np.ndarray,
    most: int,
    rows_each: int,
    centred_on: int,
    moments: np.ndarray,
    curves: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Set each number's mean, spread, knots and cosine means.

    ``ordered`` has each feature's sorted cells, whose gaps come last.
    """
    spaced, cosines = np.empty(centred_on), np.empty((most, centred_on), np.float32)
    for index, feature in enumerate(features):
        cells, known = ordered[index], ordered.shape[1]
        while known and np.isnan(cells[known - 1]):
            known -= 1
        moments[feature, 2] = 1 - known / len(cells)
        if not known:
            continue
        # About the median, a constant has no spread at all, and no digits cancel.
        middle, total, squares = cells[known // 2], 0.0, 0.0
        for row in range(known):
            total += cells[row] - middle
            squares += (cells[row] - middle) ** 2
        moments[feature, 0] = middle + total / known
        moments[feature, 1] = np.sqrt(max(squares - total / known * total, 0) / known)
        knots = _knots(cells, known, curves[feature])
        count = min(most, knots - 1, known // rows_each) * (knots > 2)
        sizes[feature, 0], sizes[feature, 1], sizes[feature, 2] = knots, knots, count
        taken = min(known, centred_on)
        for row in range(taken):
            spaced[row] = cells[(2 * row + 1) * known // (2 * taken)]
        _cosines(spaced, taken, curves[feature], knots, count, 0.0, knots, 1.0, cosines)
        for k in range(count):
            total = 0.0
            for row in range(taken):
                total += cosines[k, row]
            curves[feature, 2, k] = total / taken


@inner
def _knots(ordered: np.ndarray, known: int, curve: np.ndarray) -> int:
    """Fill in the knots and the phases, and return their number."""
    knots, phases, quantiles = curve[0], curve[1], curve.shape[1]
    count = below = through = 0
    for quantile in range(quantiles):
        knot = ordered[int(np.rint(quantile / (quantiles - 1) * (known - 1)))]
        if not count or knot > knots[count - 1]:
            while ordered[below] < knot:
                below += 1
            through = below
            while through < known and ordered[through] <= knot:
                through += 1
            knots[count], phases[count] = knot, below + through
            count += 1
    # Ranks alone would flatten the tails, and values alone would let an outlier flatten the middle.
    least, reach = phases[0], phases[count - 1] - phases[0]
    for j in range(count):
        by_value = (knots[j] - knots[0]) / (knots[count - 1] - knots[0])
        phases[j] = np.pi / 2 * ((phases[j] - least) / reach + by_value) if count > 1 else 0.0
    return count


@kernel
def _encode(
    cells: np.ndarray,
    features: np.ndarray,
    starts: np.ndarray,
    counts: np.ndarray,
    scales: np.ndarray,
    moments: np.ndarray,
    curves: np.ndarray,
    sizes: np.ndarray,
    outer: int,
    out: np.ndarray,
) -> None:
    for j in range(len(features)):
        own, feature, rows = cells[j], features[j], cells.shape[1]
        centre, spread = moments[feature, 0], moments[feature, 1]
        count = min(sizes[feature, 2], counts[j, 1])
        for k in range(starts[j, 1] + count, starts[j, 1] + counts[j, 1]):
            for row in range(rows):
                out[k, row] = 0
        if counts[j, 0]:
            line, factor, scale = out[starts[j, 0]], 1 / spread if spread > 0 else 0.0, scales[j, 0]
            for row in range(rows):
                value = (own[row] - centre) * factor
                line[row] = min(max(value if value == value else 0.0, -FARTHEST), FARTHEST) * scale
        size, reach, curved = sizes[feature, 0], FARTHEST * spread, out[starts[j, 1] :]
        _cosines(own, rows, curves[feature], size, count, reach, outer, scales[j, 1], curved)


@inner
def _cosines(
    cells: np.ndarray,
    rows: int,
    curve: np.ndarray,
    size: int,
    count: int,
    reach: float,
    outer: int,
    scale: float,
    out: np.ndarray,
) -> None:
    """Fill ``out`` with ``cos(k × phase) / k`` less its mean, for k up to ``count``; 0 in a gap.

    Beyond the ``size`` knots, a curve goes on along its secant over the ``outer`` ones at that end,
    as far as the ``reach``. Cosines end flat, so it would else take its line's slope, which serves
    both ends at once.
    """
    if not count:
        return
    last, work, lows = size - 1, np.empty((4, _CACHED)), np.empty(_CACHED, np.uint64)
    knots, phases, means, doubled, slopes = curve[0], curve[1], curve[2], work[2], work[3]
    for j in range(last):
        slopes[j] = (phases[j + 1] - phases[j]) / (knots[j + 1] - knots[j])
    least, most, outside, gaps = knots[0], knots[last], 0, 0
    for start in range(0, rows, _CACHED):
        own, taken = cells[start:], min(_CACHED, rows - start)
        for row in range(taken):
            doubled[row], lows[row] = min(max(own[row], least), most), 0
            outside += (own[row] < least) | (own[row] > most)
            gaps += own[row] != own[row]
        # Counting the knots below each cell vectorises, and a search does not.
        for j in range(1, last, 4):
            a, b = knots[j], knots[min(j + 1, last)]
            c, d = knots[min(j + 2, last)], knots[min(j + 3, last)]
            for row in range(taken):
                cell = doubled[row]
                lows[row] += np.uint64((a < cell) + (b < cell) + (c < cell) + (d < cell))
        for row in range(taken):
            low = lows[row]
            doubled[row] = np.pi / 2 - phases[low] - (doubled[row] - knots[low]) * slopes[low]
        for row in range(taken):
            angle, series = doubled[row], 0.0
            for factor in _SINE:
                series = series * (angle * angle) + factor
            work[0, row], work[1, row], doubled[row] = series * angle, 1.0, 2 * series * angle
        for k in range(count):
            factor, mean, column = scale / (k + 1), scale * means[k], out[k, start:]
            cosine, before = work[k % 2], work[1 - k % 2]
            for row in range(taken):
                column[row] = cosine[row] * factor - mean
                before[row] = doubled[row] * cosine[row] - before[row]
    for k in range(count if gaps else 0):
        for row in range(rows):
            out[k, row] = out[k, row] if cells[row] == cells[row] else 0.0
    for row in range(rows if outside else 0):
        if cells[row] < least or cells[row] > most:
            end = last if cells[row] > most else 0
            far = abs(end - min(outer, last))
            beyond = min(max(cells[row] - knots[end], -reach), reach) / (knots[end] - knots[far])
            for k in range(1, count + 1):
                rise = math.cos(k * phases[end]) - math.cos(k * phases[far])
                out[k - 1, row] += scale * rise / k * beyond


@kernel
def surface(first: np.ndarray, second: np.ndarray, scale: float, out: np.ndarray) -> None:
    """Fill ``out`` with the products of two features' columns, and any rest of it with zeros.

    First come those of one column of each, then those of two of each, and so on.
    """
    count, factor = 0, np.float32(scale)
    for shell in range(max(len(first), len(second))):
        for j in range(len(first)):
            for k in range(len(second)):
                if max(j, k) == shell and count < len(out):
                    for row in range(out.shape[1]):
                        out[count, row] = first[j, row] * second[k, row] * factor
                    count += 1
    for rest in range(count, len(out)):
        for row in range(out.shape[1]):
            out[rest, row] = 0
