"""Scores from leaving out each row alone. No folds are drawn, so no decision hangs on the seed."""

import numpy as np

from lonscope.analysis.verdicts.scorecard import Difference, Scorecard
from lonscope.fitness.additive.strongest import MOST_FEATURES
from lonscope.fitness.priced.likelihood import Likelihood
from lonscope.runtime.budget import Budget

#: A score's error comes from taking away each of so many blocks of rows (a jackknife).
_BLOCKS = 20


class LeftOutCard(Scorecard):
    """For a model that the likelihood stands for. Its "folds" are the jackknife's pseudo-values."""

    def __init__(self, folded: Scorecard, likelihood: Likelihood) -> None:
        self.folded, self.likelihood = folded, likelihood
        super().__init__(folded.objective, folded.workers)
        self._measure = self.objective.on(likelihood.dataset, ()).measure
        order = np.argsort(likelihood.dataset.y, kind="stable")
        count = min(_BLOCKS, len(order))
        self._rests = [np.delete(order, slice(block, None, count)) for block in range(count)]

    @property  # type: ignore[override]
    def budget(self) -> Budget:
        return self.folded.budget

    @budget.setter
    def budget(self, budget: Budget) -> None:
        self.folded.budget = budget

    def difference(self, first: int, second: int) -> Difference:
        if self._is_screened(first) or self._is_screened(second):
            return self.folded.difference(first, second)
        return super().difference(first, second)

    def _is_screened(self, subset: int) -> bool:
        """Whether its model chooses among the features, which no row may then have helped with."""
        return subset.bit_count() > MOST_FEATURES

    def _fill(self, subsets: list[int]) -> None:
        for subset in subsets:
            self._folds[subset] = self._compute(subset)

    def _compute(self, subset: int) -> np.ndarray:
        if self._is_screened(subset):
            return self.folded.folds(subset)
        self.budget.check()
        predictions, measure = self._predictions(subset), self._measure
        whole = measure(np.arange(len(predictions)), predictions)
        rests = np.array([measure(rows, predictions[rows]) for rows in self._rests])
        return whole + (len(rests) - 1) * (rests.mean() - rests)

    def _predictions(self, subset: int) -> np.ndarray:
        """Rows that the model cannot tell apart share one prediction.

        Left out alone, each would be pushed away from its own class, and all ties would break the
        wrong way.
        """
        predictions = self.likelihood.predictions(subset)
        if self.likelihood.dataset.task == "regression":
            return predictions
        design = self.likelihood.fit(subset).solution.design
        # Rows are alike if a mix of their columns is, which no two others are by chance.
        mix = sum(column * np.sqrt(2.0 + j) for j, column in enumerate(design))
        _, alike, counts = np.unique(mix, return_inverse=True, return_counts=True)
        columns = predictions.reshape(len(alike), -1).T
        shared = np.array([np.bincount(alike, column) / counts for column in columns]).T
        return shared[alike].reshape(predictions.shape)
