"""Step 4: the one function that scores subsets, with the user's model, metric and folds."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from lonscope.fitness.validated import ValidatedObjective
from lonscope.runtime.budget import Budget, OutOfTime
from lonscope.runtime.parallel import Workers
from lonscope.selection.fold_scores import FoldScores
from lonscope.selection.table import EMPTY, Subset, Table

#: A subset that is scored on every fold, or one subset for each fold.
Chosen = Subset | Sequence[Subset]


class Estimate(NamedTuple):
    """A value with its interval, and the standard error behind that. NaN if a fit failed."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    error: float = math.nan


@dataclass(frozen=True)
class _Scored:
    folds: np.ndarray
    #: Each block's share in the error of the folds' mean.
    shares: np.ndarray


class Scores:
    """Scores each subset once. No fit starts after ``budget``: that raises ``OutOfTime``."""

    def __init__(
        self, objective: ValidatedObjective, table: Table, workers: Workers, error_rate: float
    ) -> None:
        self.objective, self.table, self.error_rate = objective, table, error_rate
        self.fits, self.budget = FoldScores(objective, workers), Budget()
        self._scored: dict[Subset, _Scored] = {}

    def __contains__(self, subset: Subset) -> bool:
        return subset in self._scored

    @property
    def scored(self) -> list[Subset]:
        """The subsets that were scored on every fold, or that failed."""
        return list(self._scored)

    @cached_property
    def rows(self) -> int:
        """How many rows are tested."""
        return len(np.unique(np.concatenate([test for _, test in self.objective.folds])))

    def score(self, chosen: Chosen) -> float:
        """The mean of the folds' scores."""
        return float(self._of(chosen).folds.mean())

    def known(self, subset: Subset) -> float:
        """The score, if there was time for it."""
        return self.score(subset) if subset in self else math.nan

    def insisted(self, subset: Subset) -> float:
        """The score, past the time limit if need be: there is no answer without it."""
        budget, self.budget = self.budget, Budget()
        score, self.budget = self.score(subset), budget
        return score

    def attempt(self, subsets: Iterable[Subset]) -> None:
        """Score as many of these as there is time for, side by side."""
        wanted = [subset for subset in dict.fromkeys(subsets) if subset not in self]
        with suppress(OutOfTime):
            self.fits.fill([cell for each in wanted for cell in self._cells(each)], self.budget)
        for subset in wanted:
            with suppress(OutOfTime):
                self._of(subset)

    def estimate(self, chosen: Chosen) -> Estimate:
        """Return the score with its interval, which ends at the metric's perfect score.

        Test rows without an error show no spread. Yet n of them can miss a kind of row whose share
        is 1 − (α/2)^(1/n), so the interval reaches down by at least that share of the gain.
        """
        scored, metric = self._of(chosen), self.objective.metric
        found = self._estimate(scored.folds.mean(), scored.shares, self.error_rate)
        perfect = math.inf if metric.scorer else float(not metric.name.startswith("neg_"))
        unseen = 1 - (self.error_rate / 2) ** (1 / self.rows)
        gain = found.value - self.insisted(EMPTY)
        return found._replace(
            low=min(found.low, found.value - unseen * gain),
            high=min(found.high, max(perfect, found.value)),
        )

    def difference(
        self, first: Chosen, second: Chosen, tests: int = 1, beside: "Scores | None" = None
    ) -> Estimate:
        """Return the first's score less the second's, with a paired interval.

        With d the difference of the two's shares in each of B blocks, the standard error is
        √(B / (B − 1) Σd²), and the interval is Student's with B − 1 degrees of freedom. For one of
        so many ``tests``, the error rate is divided by their number (Bonferroni). The second may
        be scored ``beside`` these scores, by another model on the same folds.
        """
        a, b = self._of(first), (beside or self)._of(second)
        gap = a.folds.mean() - b.folds.mean()
        return self._estimate(gap, a.shares - b.shares, self.error_rate / tests)

    def by_fold(self, first: Subset, second: Subset) -> list[Estimate]:
        """The same difference within each fold, at the error rate that they share."""
        cells = zip(
            *(self.fits.get(self._cells(s), self.budget) for s in (first, second)), strict=True
        )
        rate = self.error_rate / len(self.fits.sizes)
        return [
            self._estimate(a[0] - b[0], (a - b)[1:][sizes > 0], rate)
            for (a, b), sizes in zip(cells, self.fits.sizes, strict=True)
        ]

    def _cells(self, chosen: Chosen) -> list[tuple[int, int]]:
        if isinstance(chosen, frozenset):
            number = self.table.number(chosen)
            return [(number, fold) for fold in range(len(self.fits.sizes))]
        return [(self.table.number(subset), fold) for fold, subset in enumerate(chosen)]

    def _of(self, chosen: Chosen) -> _Scored:
        if isinstance(chosen, frozenset) and chosen in self._scored:
            return self._scored[chosen]
        cells = np.array(self.fits.get(self._cells(chosen), self.budget))
        folds = cells[:, 0]
        # How far a fold lies from the mean is error too, and all of it where a fold is one group.
        shares = cells[:, 1:] + self.fits.sizes * (folds - folds.mean())[:, None]
        scored = _Scored(folds, shares.mean(axis=0))
        if isinstance(chosen, frozenset):
            self._scored[chosen] = scored
        return scored

    def _estimate(self, value: float, shares: np.ndarray, error_rate: float) -> Estimate:
        """Blocks in time whose shares have the autocorrelation ρ count (1 − ρ) / (1 + ρ) each."""
        count, squares = len(shares), float(shares @ shares)
        worth = float(count)
        if self.fits.is_serial and squares > 0:
            rho = max(float(shares[1:] @ shares[:-1]) / squares, 0)
            worth = max(count * (1 - rho) / (1 + rho), min(count, 2))
        error = math.sqrt(squares * count / (worth - 1)) if count > 1 else math.nan
        reach = -float(stdtrit(worth - 1, error_rate / 2)) * error
        return Estimate(float(value), float(value - reach), float(value + reach), error)
