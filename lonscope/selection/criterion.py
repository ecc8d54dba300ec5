"""What makes a subset good: it loses no more than the tolerance, for each target."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lonscope.selection.constants import TOLERATED
from lonscope.selection.scoring import Scores
from lonscope.selection.table import EMPTY, Subset


class Criterion(NamedTuple):
    """By target: the best score, what it gains over chance, and how much a subset may lose."""

    best: np.ndarray
    gain: np.ndarray
    #: Infinite for a target that has no say.
    tolerance: np.ndarray

    @classmethod
    def of(cls, scores: Scores, subsets: Sequence[Subset], given: float | None) -> "Criterion":
        """Take the best score from these subsets. ``given`` is the user's tolerance, if any.

        Beside a target for which some subset is shown to beat chance, one for which none is has no
        say. It would else let luck decide which subsets are good.
        """
        best = np.fmax.reduce([scores.each(subset) for subset in subsets])
        scores.score_regardless(EMPTY)
        chance = scores.each(EMPTY)
        gain = np.maximum(np.where(np.isnan(chance), abs(best), best - chance), 0)
        tolerance = TOLERATED * gain if given is None else np.full(len(gain), given)
        leads = [[lead.low for lead in scores.differences(subset, EMPTY)] for subset in subsets]
        is_shown = np.greater(leads, 0).any(axis=0)
        return cls(best, gain, np.where(is_shown | ~is_shown.any(), tolerance, np.inf))

    @property
    def targets(self) -> list[int]:
        """The targets that count in whether a subset is good."""
        return np.flatnonzero(~np.isinf(self.tolerance)).tolist()

    @property
    def mean_tolerance(self) -> float:
        """What the mean of the targets' scores is held to."""
        return float(self.tolerance[self.targets].mean())

    def least(self, found: np.ndarray) -> np.ndarray:
        """By target: what a smaller or cheaper subset must score, if another scores ``found``."""
        return np.minimum(self.best - self.tolerance, found)

    def margins(self, differences: np.ndarray) -> np.ndarray:
        """By target: how far a difference in score is within the tolerance, over the gain."""
        return (differences + self.tolerance) / np.where(self.gain > 0, self.gain, 1)

    def admits(self, differences: np.ndarray) -> bool:
        """Whether no target loses more than its tolerance. A fit that failed is not admitted."""
        return bool((differences >= -self.tolerance).all())
