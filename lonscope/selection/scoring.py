"""Step 4: the one function that scores subsets, with the user's model, metric and folds."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean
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
    """By target: the mean of the folds' scores, and each block's share in its error."""

    means: np.ndarray
    shares: np.ndarray


class Scores:
    """Scores each subset once. No fit starts after ``budget``: that raises ``OutOfTime``.

    With several targets a figure is their mean, unless it is asked for one ``target``.
    """

    def __init__(
        self, objective: ValidatedObjective, table: Table, workers: Workers, error_rate: float
    ) -> None:
        self.objective, self.table, self.error_rate = objective, table, error_rate
        self.fits, self.budget = FoldScores(objective, workers), Budget()
        self.targets = range(len(objective.parts))
        #: How many chances noise has to pass for a feature that serves a target.
        self.tests = table.width * len(self.targets)
        self._scored: dict[Subset, _Scored] = {}
        self._around: tuple[tuple[Subset, int], dict[Subset, Subset]] = (EMPTY, 0), {}

    def __contains__(self, subset: Subset) -> bool:
        return subset in self._scored

    @property
    def scored(self) -> list[Subset]:
        """The subsets that were scored on every fold, or that failed."""
        return list(self._scored)

    def flipped(self, subset: Subset, part: Subset) -> Subset | None:
        """The subset with the features of ``part`` flipped, if that was scored; else None."""
        if self._around[0] != (now := (subset, len(self._scored))):
            self._around = now, {other ^ subset: other for other in self._scored}
        return self._around[1].get(part)

    def rows(self, target: int | None = None) -> int:
        """How many rows are tested."""
        objective = self.objective if target is None else self.objective.parts[target].objective
        tested = np.concatenate([test for _, test in objective.folds])
        return int(np.count_nonzero(np.bincount(tested)))

    def score(self, chosen: Chosen) -> float:
        """The mean of the folds' scores."""
        return float(self.each(chosen).mean())

    def each(self, chosen: Chosen) -> np.ndarray:
        """The score for each target."""
        return self._of(chosen).means

    def known(self, subset: Subset) -> float:
        """The score, if there was time for it."""
        return self.score(subset) if subset in self else math.nan

    def score_regardless(self, subset: Subset) -> float:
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

    def estimate(self, chosen: Chosen, target: int | None = None) -> Estimate:
        """Return the score with its interval, which ends at the metric's perfect score.

        Test rows without an error show no spread. Yet n of them can miss a kind of row whose share
        is 1 − (α/2)^(1/n), so the interval reaches down by at least that share of the gain.
        """
        scored, at = self._of(chosen), self._taken(target)
        found = self._estimate(scored.means, scored.shares, self.error_rate, target)
        metrics = [part.objective.metric for part in self.objective.parts[at]]
        perfect = fmean(math.inf if m.scorer else not m.name.startswith("neg_") for m in metrics)
        unseen = 1 - (self.error_rate / 2) ** (1 / self.rows(target))
        self.score_regardless(EMPTY)
        gain = found.value - float(self.each(EMPTY)[at].mean())
        return found._replace(
            low=min(found.low, found.value - unseen * gain),
            high=min(found.high, max(perfect, found.value)),
        )

    def difference(
        self,
        first: Chosen,
        second: Chosen,
        tests: int = 1,
        beside: "Scores | None" = None,
        target: int | None = None,
    ) -> Estimate:
        """Return the first's score less the second's, with a paired interval.

        With d the difference of the two's shares in each of B blocks, the standard error is
        √(B / (B − 1) Σd²), and the interval is Student's with B − 1 degrees of freedom. For one of
        so many ``tests``, the error rate is divided by their number (Bonferroni). The second may
        be scored ``beside`` these scores, by another model on the same folds.
        """
        a, b = self._of(first), (beside or self)._of(second)
        return self._estimate(
            a.means - b.means, a.shares - b.shares, self.error_rate / tests, target
        )

    def differences(self, first: Chosen, second: Chosen, tests: int = 1) -> list[Estimate]:
        """``difference`` for each target, with the error rate divided among them."""
        tests *= len(self.targets)
        return [self.difference(first, second, tests, target=each) for each in self.targets]

    def lead(self, chosen: Chosen, tests: int = 1) -> float:
        """The lower limit of a score's lead over chance, for the target where that is highest."""
        return float(np.max([each.low for each in self.differences(chosen, EMPTY, tests)]))

    def by_fold(self, first: Subset, second: Subset) -> list[Estimate]:
        """``difference`` within each fold, with the error rate divided among them."""
        gaps, sizes = self._results(first) - self._results(second), self.fits.sizes
        return [
            self._estimate(
                gap[:, 0], gap[:, 1:], self.error_rate / len(sizes), None, own.any(axis=0)
            )
            for gap, own in zip(gaps, sizes, strict=True)
        ]

    def _taken(self, target: int | None) -> slice:
        return slice(None) if target is None else slice(target, target + 1)

    def _results(self, chosen: Chosen) -> np.ndarray:
        """By fold and target: the score, and then the blocks' shares."""
        cells = self.fits.get(self._cells(chosen), self.budget)
        return np.reshape(cells, (len(cells), len(self.targets), -1))

    def _cells(self, chosen: Chosen) -> list[tuple[int, int]]:
        if isinstance(chosen, frozenset):
            number = self.table.number(chosen)
            return [(number, fold) for fold in range(len(self.fits.sizes))]
        return [(self.table.number(subset), fold) for fold, subset in enumerate(chosen)]

    def _of(self, chosen: Chosen) -> _Scored:
        if isinstance(chosen, frozenset) and chosen in self._scored:
            return self._scored[chosen]
        cells = self._results(chosen)
        means = cells[..., 0].mean(axis=0)
        # How far a fold lies from the mean is error too, and all of it where a fold is one group.
        shares = cells[..., 1:] + self.fits.sizes * (cells[..., 0] - means)[..., None]
        scored = _Scored(means, shares.mean(axis=0))
        if isinstance(chosen, frozenset):
            self._scored[chosen] = scored
        return scored

    def _estimate(
        self,
        values: np.ndarray,
        shares: np.ndarray,
        error_rate: float,
        target: int | None,
        blocks: np.ndarray | None = None,
    ) -> Estimate:
        """A value with its interval, from each target's error shares in the tested ``blocks``.

        Blocks in time whose shares have the autocorrelation ρ count (1 − ρ) / (1 + ρ) each.
        """
        at = self._taken(target)
        blocks = self.fits.sizes[:, at].any(axis=(0, 1)) if blocks is None else blocks
        value, shares = values[at].mean(), shares[at].mean(axis=0)[blocks]
        count, squares = len(shares), float(shares @ shares)
        worth = float(count)
        if self.fits.is_serial and squares > 0:
            rho = max(float(shares[1:] @ shares[:-1]) / squares, 0)
            worth = max(count * (1 - rho) / (1 + rho), min(count, 2))
        error = math.sqrt(squares * count / (worth - 1)) if count > 1 else math.nan
        reach = -float(stdtrit(worth - 1, error_rate / 2)) * error
        return Estimate(float(value), float(value - reach), float(value + reach), error)
