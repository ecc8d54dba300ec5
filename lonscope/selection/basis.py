"""The columns that stand for one feature: its line, its gap or its levels, and its cosines."""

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

    @classmethod
    def of(cls, cells: np.ndarray, pools: bool) -> "Categories":
        """From the training rows' cells, which are codes or NaN.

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
        """By feature: how many columns ``Columns.smooth`` has."""
        lines, levels, cosines = self.widths.T
        return np.select([cosines > 0, lines > 0], [cosines, lines], levels).clip(max=SMOOTH)

    def measure(self, features: np.ndarray, cells: np.ndarray) -> None:
        """Set the bases of these numbers, from their ``cells`` by rows, which it sorts."""
        cells.sort()
        limits = COSINES, ROWS_A_COSINE, _CENTRED_ON
        _measure(cells, features, *limits, self.moments, self._curves, self._sizes)

    def encoded(
        self, features: np.ndarray, cells: np.ndarray, lines: int, count: int
    ) -> np.ndarray:
        """By feature, column and row: one or no ``lines``, and then so many cosines.

        A column that a feature lacks is zero. But with no ``lines``, a number that has no cosines
        gives its line as the first.
        """
        out = np.zeros((len(features), lines + count, cells.shape[1]), np.float32)
        _encode(cells, features, self.moments, self._curves, self._sizes, lines, OUTER, out)
        return out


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
    """``ordered`` has each feature's sorted cells, whose gaps come last."""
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
        _cosines(spaced, taken, curves[feature], knots, count, 0.0, knots, cosines)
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
    moments: np.ndarray,
    curves: np.ndarray,
    sizes: np.ndarray,
    lines: int,
    outer: int,
    out: np.ndarray,
) -> None:
    for index, feature in enumerate(features):
        own, columns, rows = cells[index], out[index], cells.shape[1]
        centre, spread = moments[feature, 0], moments[feature, 1]
        count = min(sizes[feature, 2], len(columns) - lines)
        if spread > 0 and (lines or not count):
            factor = 1 / spread
            for row in range(rows):
                value = (own[row] - centre) * factor
                value = value if value == value else 0.0
                columns[0, row] = min(max(value, -FARTHEST), FARTHEST)
        knots, reach = sizes[feature, 0], FARTHEST * spread
        _cosines(own, rows, curves[feature], knots, count, reach, outer, columns[lines:])


@inner
def _cosines(
    cells: np.ndarray,
    rows: int,
    curve: np.ndarray,
    size: int,
    count: int,
    reach: float,
    outer: int,
    out: np.ndarray,
) -> None:
    """So many of ``cos(k × phase) / k`` less its mean, by Chebyshev's recurrence; 0 in a gap.

    Beyond the ``size`` knots, a curve goes on along its secant over the ``outer`` ones at that end,
    as far as the ``reach``. Cosines end flat, so it would else take its line's slope, which serves
    both ends at once.
    """
    if not count:
        return
    knots, phases, means, last = curve[0], curve[1], curve[2], size - 1
    edges, slopes = np.full(32, np.inf), np.empty(32)
    for j in range(last):
        edges[j], slopes[j] = knots[j], (phases[j + 1] - phases[j]) / (knots[j + 1] - knots[j])
    work, lows = np.empty((3, _CACHED)), np.empty(_CACHED, np.uint64)
    least, most, doubled, outside, gaps = knots[0], knots[last], work[2], 0, 0
    for start in range(0, rows, _CACHED):
        own, taken = cells[start:], min(_CACHED, rows - start)
        for row in range(taken):
            doubled[row], lows[row] = min(max(own[row], least), most), 0
            outside += (own[row] < least) | (own[row] > most)
            gaps += own[row] != own[row]
        # Five halvings find the knot below each cell. Row by row, each would wait for the last.
        for step in range(5):
            half = np.uint64(16 >> step)
            for row in range(taken):
                lows[row] += half * np.uint64(edges[lows[row] + half] <= doubled[row])
        for row in range(taken):
            low = lows[row]
            doubled[row] = np.pi / 2 - phases[low] - (doubled[row] - edges[low]) * slopes[low]
        for row in range(taken):
            angle, series = doubled[row], 0.0
            for factor in _SINE:
                series = series * (angle * angle) + factor
            work[0, row], work[1, row], doubled[row] = series * angle, 1.0, 2 * series * angle
        for k in range(count):
            scale, mean, column = 1 / (k + 1), means[k], out[k, start:]
            cosine, before = work[k % 2], work[1 - k % 2]
            for row in range(taken):
                column[row] = cosine[row] * scale - mean
                before[row] = doubled[row] * cosine[row] - before[row]
    for k in range(count if gaps else 0):
        for row in range(rows):
            out[k, row] = out[k, row] if cells[row] == cells[row] else 0.0
    for k in range(count if outside else 0):
        for end, far in ((0, min(outer, last)), (last, last - min(outer, last))):
            rise = np.cos((k + 1) * phases[end]) - np.cos((k + 1) * phases[far])
            slope = rise / (k + 1) / (knots[end] - knots[far])
            for row in range(rows):
                if cells[row] > most if end else cells[row] < least:
                    out[k, row] += slope * min(max(cells[row] - knots[end], -reach), reach)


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
