"""The columns that stand for one feature: its line, its gap, and its waves or its categories."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lonscope.fitness.compiling import kernel

#: Eight cosines draw a step or four humps; each needs some rows to be told from noise.
_MOST_WAVES, _ROWS_A_WAVE = 8, 20
#: Rarer categories share one effect, as a fit's cost grows with the square of its columns.
_MOST_CATEGORIES = 64
#: The quantiles at which a curve can turn, and enough rows to place them.
_KNOTS, _SAMPLE = np.linspace(0, 1, 33), 20_000
#: A pair's surface is the product of so many of each feature's smoothest columns.
COARSE = 3


class Columns(NamedTuple):
    """Each part is columns by rows, centred on the training rows, and may have no column."""

    line: np.ndarray
    #: One column for each category; for a number, the one that marks its gaps.
    levels: np.ndarray
    #: Cosines of rising frequency. The k-th is divided by k, so that smooth curves come cheapest.
    waves: np.ndarray

    @property
    def coarse(self) -> np.ndarray:
        if len(self.waves):
            return self.waves[:COARSE]
        return self.line if len(self.line) else self.levels[:COARSE]


@dataclass(frozen=True, eq=False)
class Basis:
    """What the training rows say of one feature. A cell is a number, a category's code, or NaN."""

    #: The codes that get a column, the commonest first; -1 stands for a missing cell.
    categories: np.ndarray | None
    centre: float
    spread: float
    #: Values of the feature, and the phase of the waves at each: from 0 to pi.
    knots: np.ndarray
    phases: np.ndarray
    level_means: np.ndarray
    wave_means: np.ndarray

    @classmethod
    def of(cls, cells: np.ndarray, categorical: bool) -> "Basis":
        nothing = np.empty(0)
        if categorical:
            codes, counts = np.unique(np.nan_to_num(cells, nan=-1), return_counts=True)
            order = np.argsort(-counts, kind="stable")[: _MOST_CATEGORIES * (len(codes) > 1)]
            return cls(codes[order], 0, 0, nothing, nothing, counts[order] / len(cells), nothing)
        known = cells[~np.isnan(cells)]
        gaps = np.array([1 - len(known) / len(cells)] if 0 < len(known) < len(cells) else [])
        if not len(known) or known.min() == known.max():
            return cls(None, 0, 0, nothing, nothing, gaps, nothing)
        ordered = np.sort(known[:: len(known) // _SAMPLE + 1])
        knots = np.unique(ordered[np.rint(_KNOTS * (len(ordered) - 1)).astype(int)])
        count = min(_MOST_WAVES, len(knots) - 1, len(known) // _ROWS_A_WAVE) * (len(knots) > 2)
        phases = wave_means = nothing
        if count:
            # Ranks alone would flatten the tails, and values alone would let an outlier do so
            # to the middle.
            ranks = ordered.searchsorted(knots, "left") + ordered.searchsorted(knots, "right")
            phases = np.pi / 2 * (_unit(ranks) + _unit(knots))
            waves = _waves(np.cos(np.interp(known, knots, phases)), np.zeros(count))
            wave_means = waves.mean(axis=1)
        return cls(None, known.mean(), known.std(), knots, phases, gaps, wave_means)

    def columns(self, cells: np.ndarray) -> Columns:
        line = waves = np.empty((0, len(cells)))
        if self.categories is not None:
            is_level = np.nan_to_num(cells, nan=-1) == self.categories[:, None]
            return Columns(line, is_level - self.level_means[:, None], waves)
        is_gap = np.isnan(cells)
        if self.spread:
            line = np.where(is_gap, 0, (cells - self.centre) / self.spread)[None]
        if len(self.wave_means):
            waves = _waves(np.cos(np.interp(cells, self.knots, self.phases)), self.wave_means)
        return Columns(line, is_gap - self.level_means[:, None], waves)


def _unit(rising: np.ndarray) -> np.ndarray:
    return (rising - rising[0]) / (rising[-1] - rising[0])


@kernel
def _waves(cosines: np.ndarray, means: np.ndarray) -> np.ndarray:
    """``cos(k × phase) / k`` less its mean, by Chebyshev's recurrence; 0 in a gap."""
    waves = np.zeros((len(means), len(cosines)))
    for row, first in enumerate(cosines):
        before, cosine = 1.0, first
        for k in range(0 if np.isnan(first) else len(means)):
            waves[k, row] = cosine / (k + 1) - means[k]
            before, cosine = cosine, 2 * first * cosine - before
    return waves
