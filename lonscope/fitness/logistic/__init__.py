"""Cross-validated L2 logistic regression, binary and multinomial, as a compiled objective."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from lonscope.fitness import formulas
from lonscope.fitness.linear import LinearObjective
from lonscope.fitness.logistic.cross_validation import CONVERGE, Target, cross_validate
from lonscope.fitness.logistic.newton import MANY_OUTPUTS, MANY_WEIGHTS
from lonscope.fitness.objective import Scorer


class LogisticObjective(LinearObjective):
    """Equals scikit-learn's ``LogisticRegression`` run to convergence."""

    name = "logistic"
    task = "classification"
    parameter = "C"
    iterative_solver = "lbfgs"

    def estimator(self) -> Any:
        return LogisticRegression(
            C=self.strength, solver="newton-cholesky", tol=1e-10, max_iter=1000
        )

    @cached_property
    def target(self) -> Target:
        y, classes = self.dataset.y.astype(np.uint32), len(self.dataset.classes)
        seen = np.array([np.bincount(y[train], minlength=classes) > 0 for train, _ in self.folds])
        ranks = np.where(seen, seen.cumsum(axis=1) - 1, -1)
        weights = self.dataset.row_weights
        return Target(y, ranks, weights / weights.mean(), 1 / self.strength / weights.mean())

    def fold_scores(self, subset: int) -> np.ndarray:
        if self.metric.counts_classes:
            return _Fitter(self).run(self.pack(subset))[0, :-1]
        if self.metric.code == formulas.ROC_AUC and len(self.dataset.classes) == 2:
            # Logits keep the order of rows whose probabilities have all rounded to 1.
            folds = zip(self.folds, self._by_fold(self._converged(subset).logits), strict=True)
            return np.array([self.measure(test, np.nan_to_num(z)) for (_, test), z in folds])
        return super().fold_scores(subset)

    def scorer(self) -> Scorer:
        return _WarmScorer(self) if self.metric.counts_classes else super().scorer()

    def score_range(self, start: int, stop: int) -> np.ndarray:
        if not self.metric.counts_classes:
            return super().score_range(start, stop)
        # In Gray-code order each subset is one flip from the last, whose weights guide its fit.
        steps = np.arange(stop - start)
        order = steps ^ (steps >> 1)
        scores = _Fitter(self).run(self.pack_all(start + order))
        return scores[order.argsort(), -1]

    def predictions(self, subset: int) -> list[np.ndarray]:
        return self._by_fold(softmax(self._converged(subset).logits, axis=1))

    def weights(self, subset: int) -> list[np.ndarray]:
        solved = self._converged(subset).solved[:, :, [*self.columns(subset), -1]]
        return list(map(_by_class, solved, self.target.ranks))

    def _converged(self, subset: int) -> "_Fitter":
        fitter = _Fitter(self, converge=True)
        fitter.run(self.pack(subset))
        return fitter

    def _by_fold(self, rows: np.ndarray) -> list[np.ndarray]:
        return np.split(rows, np.cumsum([len(test) for _, test in self.folds[:-1]], dtype=int))


def _by_class(weights: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Outputs as scikit-learn has them: one for two classes, else one a class, summing to zero."""
    if len(ranks) == 2:
        return weights
    seen = np.vstack([np.zeros_like(weights[0]), weights[: ranks.max()]])
    return np.where(ranks[:, None] < 0, 0.0, (seen - seen.mean(axis=0))[ranks])


class _Fitter:
    """One thread's arrays for ``cross_validate``."""

    def __init__(self, objective: LogisticObjective, converge: bool = False) -> None:
        code = CONVERGE if converge or objective.metric.code is None else objective.metric.code
        folds, classes = objective.target.ranks.shape
        shape = folds, classes - 1, len(objective.encoding.owners) + 1
        is_large = shape[1] >= MANY_OUTPUTS and shape[1] * shape[2] >= MANY_WEIGHTS
        self._fixed = objective.encoding, objective.target, code, is_large or None
        self.guide, self.solved = np.zeros(shape), np.zeros(shape)
        self.logits = np.empty((sum(len(test) for _, test in objective.folds), classes))

    def run(self, packed: np.ndarray) -> np.ndarray:
        return cross_validate(*self._fixed, packed, self.guide, self.solved, self.logits)


class _WarmScorer(Scorer):
    """Starts each fit from the weights of the subset that the search stands on."""

    def __init__(self, objective: LogisticObjective) -> None:
        super().__init__(self._score)
        self._pack = objective.pack
        self._fitter = _Fitter(objective)
        #: The subset that was fitted last, and the one that is to become the guide.
        self._last: int | None = None
        self._centre: int | None = None

    def move_to(self, subset: int) -> None:
        self._centre = subset

    def _score(self, subset: int) -> float:
        fitter = self._fitter
        if self._centre not in (None, subset):
            if self._centre != self._last:
                fitter.run(self._pack(self._centre))
            fitter.guide, fitter.solved, self._centre = fitter.solved, fitter.guide, None
        self._last = subset
        return fitter.run(self._pack(subset)).item(-1)
