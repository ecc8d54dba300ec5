"""A quick look at all features, by which a climb in a wide table tests only a few."""

from collections.abc import Sequence

import numpy as np

from lonscope.fitness.additive.algebra import ROUNDING
from lonscope.fitness.additive.basis import COARSE, outlines
from lonscope.fitness.additive.evidence import products
from lonscope.fitness.additive.solver import Solution
from lonscope.fitness.priced.screen import sides_of
from lonscope.runtime.remembering import lazy

#: The shortlist has so many features for their lines, for their curves, and for their pairs.
_PLACES = (100, 25, 25)
#: From so many features on, a shortlist saves time.
WIDE = 2 * sum(_PLACES)


class Glance:
    def __init__(self, cells: np.ndarray, categorical: Sequence[bool]) -> None:
        """``cells`` is features by rows."""
        columns = outlines(cells, categorical)
        #: Features by rows: each one's first column, and its first coarse one.
        self.lines, self.coarse, self._waves = columns[0], columns[1], columns[1:]
        #: The features with more categories than their first column can speak for.
        self._always = np.array(categorical) & columns[3].any(axis=1)

    def shortlist(self, solution: Solution, inside: list[int]) -> np.ndarray:
        """The positions of the features that seem to add the most to a fit of those ``inside``."""
        (residuals, curvatures), straight = solution.slopes, np.zeros(len(self.lines))
        for side, curvature in zip(sides_of(solution), curvatures, strict=True):
            shared, slopes = side.of(self.lines)
            whole = self._squares[0] @ curvature * (1 + ROUNDING)
            straight += slopes**2 / (abs(whole - np.einsum("ij,ij->i", shared, shared)) + 1e-3)
        bent = np.arange(1, COARSE + 1) ** 2 @ ((self._waves @ residuals.T) ** 2).sum(axis=2)
        paired = products(self.coarse, self.coarse[inside], *solution.slopes, self._squares[1])
        is_taken = self._always.copy()
        for shown, count in zip((straight, bent, paired.max(1, initial=0)), _PLACES, strict=True):
            is_taken[np.argpartition(-shown, count)[:count]] = True
        return np.flatnonzero(is_taken)

    @lazy
    def _squares(self) -> tuple[np.ndarray, np.ndarray]:
        return self.lines**2, self.coarse**2
