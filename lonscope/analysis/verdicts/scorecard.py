"""Subsets' scores by the user's model and metric, and what counts as losing too much of them."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from lonscope.analysis.verdicts.scoring import Scoring, tried
from lonscope.fitness.additive.strongest import MOST_FEATURES
from lonscope.fitness.objective import TableObjective
from lonscope.fitness.priced.contrast import contrast
from lonscope.fitness.priced.likelihood import Likelihood
from lonscope.fitness.priced.luck import RISK, noise_price
from lonscope.runtime.budget import Budget, OutOfTime
from lonscope.runtime.parallel import Workers

#: The default tolerance, and what a feature may add and still be unneeded, as shares of the gain.
TOLERATED, NEGLIGIBLE = 1 / 100, 1 / 20


class Difference(NamedTuple):
    """One subset's score less another's, with its standard error over the folds."""

    mean: float
    error: float
    folds: int

    def bound(self, level: float) -> float:
        """What the true difference stays under with this confidence; NaN for a single fold."""
        return self.mean + stdtrit(self.folds - 1, level) * self.error

    def interval(self) -> tuple[float, float, float]:
        """The mean, and its 95% interval."""
        return self.mean, self.bound(RISK / 2), self.bound(1 - RISK / 2)

    def exceeds(self, tolerance: float) -> bool:
        """Whether it is beyond both the tolerance and chance."""
        return self.mean > tolerance and self.bound(RISK) > 0


class Scorecard:
    """Scores each subset once. No fit starts after ``budget``, which each stage sets."""

    def __init__(self, objective: TableObjective, workers: Workers) -> None:
        self.objective, self.workers, self.budget = objective, workers, Budget()
        self._scoring = Scoring(objective, workers)
        self.everything = 2 ** len(objective.features) - 1
        self._folds: dict[int, np.ndarray] = {}

    def __contains__(self, subset: int) -> bool:
        return subset in self._folds

    def folds(self, subset: int) -> np.ndarray:
        """The score on each fold; NaN if the model cannot be fitted."""
        if subset not in self._folds:
            self._fill([subset])
        return self._folds[subset]

    def score(self, subset: int) -> float:
        return float(self.folds(subset).mean())

    def insisted(self, subset: int) -> float:
        """The score, past the time limit if need be: there is no answer without it."""
        budget, self.budget = self.budget, Budget()
        score, self.budget = self.score(subset), budget
        return score

    def known(self, subset: int) -> float:
        """The score, if there was time for it."""
        return self.score(subset) if subset in self else math.nan

    def difference(self, first: int, second: int) -> Difference:
        gaps = self.folds(first) - self.folds(second)
        error = gaps.std(ddof=1) / math.sqrt(len(gaps)) if len(gaps) > 1 else math.nan
        return Difference(float(gaps.mean()), float(error), len(gaps))

    def attempt(self, subsets: Iterable[int]) -> None:
        """Score as many of these as there is time for, side by side."""
        with suppress(OutOfTime):
            self._fill([subset for subset in dict.fromkeys(subsets) if subset not in self])

    @property
    def scored(self) -> list[int]:
        """The subsets that a model was fitted on."""
        return [subset for subset in self._folds if subset]

    @property
    def failed(self) -> list[int]:
        return [subset for subset in self.scored if math.isnan(self.score(subset))]

    def on_fold(self, subset: int, fold: int) -> float:
        if subset in self:
            return float(self._folds[subset][fold])
        part = self.objective.on(self.objective.dataset, (self.objective.folds[fold],))
        return float(self._scoring.settled(subset, tried(part, subset, self.budget), 1)[0])

    def _fill(self, subsets: list[int]) -> None:
        for subset, scores in self._scoring.each(subsets, self.budget) if subsets else ():
            self._folds[subset] = scores


@dataclass(frozen=True)
class Standard:
    """The best score, and how much of it a subset may lose."""

    card: Scorecard
    likelihood: Likelihood
    #: The best subset by likelihood.
    top: int
    best: float
    chance: float
    #: The user's tolerance, if they gave one.
    given: float | None

    @property
    def gain(self) -> float:
        return max(abs(self.best) if math.isnan(self.chance) else self.best - self.chance, 0)

    @property
    def tolerance(self) -> float:
        return TOLERATED * self.gain if self.given is None else self.given

    @property
    def slack(self) -> float:
        """The share of the likelihood's gain that a subset within the tolerance may well lose."""
        share = self.tolerance / self.gain if self.gain > 0 else TOLERATED
        return min(share * NEGLIGIBLE / TOLERATED, 1)

    def accepts(self, subset: int, beside: int | None = None) -> bool:
        """Whether it is within the tolerance of the best, or of the subset ``beside``."""
        wanted = self.best if beside is None else self.card.score(beside)
        is_within = wanted - self.card.score(subset) <= self.tolerance + 1e-12
        return is_within and not self.is_lucky(subset, self.top if beside is None else beside)

    def is_short(self, subset: int) -> bool:
        """Whether all features beat it, beyond both the tolerance and chance."""
        return self.card.difference(self.card.everything, subset).exceeds(self.tolerance)

    def is_behind(self, subset: int) -> bool:
        """Whether all features beat it clearly, or narrowly in both the metric and the likelihood.

        They pay for their noise, and it is flattered by its choice, so luck seldom does even that.
        To beat chance takes both a clear lead and the likelihood's word.
        """
        whole, is_short = self.card.everything, self.is_short(subset)
        if whole.bit_count() > MOST_FEATURES or (is_short and subset):
            return is_short
        is_ahead = self.card.difference(whole, subset).mean > self.tolerance if subset else is_short
        least = 0 if subset else noise_price(1)
        return is_ahead and contrast(self.likelihood, whole, subset).nats > least

    def is_lucky(self, subset: int, beside: int) -> bool:
        """Whether the metric is too coarse to show a loss that the likelihood shows clearly."""
        likelihood = self.likelihood
        return (
            likelihood.gain(subset) < (1 - self.slack) * likelihood.gain(beside)
            and not self.card.difference(beside, subset).bound(1 - RISK) <= self.slack * self.gain
            and contrast(likelihood, beside, subset).is_clear
        )
