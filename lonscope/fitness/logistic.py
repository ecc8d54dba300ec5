"""Cross-validated L2 logistic regression, binary and multinomial, as a compiled objective."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from sklearn.linear_model import LogisticRegression

from lonscope.fitness import measures, newton
from lonscope.fitness.algebra import combine
from lonscope.fitness.encoding import Encoding, columns_of, design, fold_rows
from lonscope.fitness.linear import LinearObjective
from lonscope.fitness.objective import Scorer

#: Logits are rounded to this grid, so that exact ties are not decided by rounding error.
_GRID = 2.0**-40


class Problem(NamedTuple):
    """What the kernels need beside the encoding."""

    y: np.ndarray
    #: By fold and class: its rank among the classes that the fold trains on, else -1.
    ranks: np.ndarray
    penalty: float


class LogisticObjective(LinearObjective):
    """Equals scikit-learn's ``LogisticRegression`` run to convergence."""

    name = "logistic"
    parameter = "C"

    def estimator(self) -> Any:
        return LogisticRegression(C=self.strength, solver="newton-cholesky", tol=1e-10)

    @cached_property
    def problem(self) -> Problem:
        y, classes = self.dataset.y.astype(np.int64), len(self.dataset.classes)
        seen = np.array([np.bincount(y[train], minlength=classes) > 0 for train, _ in self.folds])
        return Problem(y, np.where(seen, seen.cumsum(axis=1) - 1, -1), 1 / self.strength)

    def blank(self) -> np.ndarray:
        """Zero weights: folds by outputs by all encoded columns and the intercept."""
        shape = len(self.folds), len(self.dataset.classes) - 1, len(self.encoding.owners) + 1
        return np.zeros(shape)

    def scores(self, packed: np.ndarray, guide: np.ndarray, solved: np.ndarray) -> np.ndarray:
        """Subsets by the folds' scores and their mean; see ``_scores``."""
        return _scores(self.encoding, self.problem, self.metric.code, packed, guide, solved)

    def fold_scores(self, subset: int) -> np.ndarray:
        if not self.compiled:
            return super().fold_scores(subset)
        return self.scores(self.pack(subset), self.blank(), self.blank())[0, :-1]

    def scorer(self) -> Scorer:
        return _WarmScorer(self) if self.compiled else super().scorer()

    def score_range(self, start: int, stop: int) -> np.ndarray:
        if not self.compiled:
            return super().score_range(start, stop)
        # In Gray-code order each subset is one flip from the last, whose weights guide its fit.
        steps = np.arange(stop - start)
        order = np.argsort(steps ^ (steps >> 1)).argsort()
        fitness = np.empty(len(order))
        fitness[order] = self.scores(self.pack_all(start + order), self.blank(), self.blank())[
            :, -1
        ]
        return fitness

    def predictions(self, subset: int) -> list[np.ndarray]:
        logits, _ = self._converge(self.columns(subset))
        ends = np.cumsum([len(test) for _, test in self.folds])
        return np.split(_probabilities(logits), ends[:-1])

    def weights(self, columns: np.ndarray) -> list[np.ndarray]:
        _, solved = self._converge(columns)
        return [
            _by_class(weights[:, [*columns, -1]], ranks)
            for weights, ranks in zip(solved, self.problem.ranks, strict=True)
        ]

    def _converge(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        solved = self.blank()
        logits, _ = _fit_folds(self.encoding, self.problem, columns, self.blank(), solved, False)
        return logits, solved


def _by_class(weights: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Outputs as scikit-learn has them: one for two classes, else one a class, summing to zero."""
    if len(ranks) == 2:
        return weights
    seen = np.vstack([np.zeros_like(weights[0]), weights[: ranks.max()]])
    return np.where(ranks[:, None] < 0, 0.0, (seen - seen.mean(axis=0))[ranks])


class _WarmScorer(Scorer):
    """Starts each fit from the weights of the subset that the search stands on."""

    def __init__(self, objective: LogisticObjective) -> None:
        super().__init__(self._score)
        self._objective = objective
        self._guide, self._solved = objective.blank(), objective.blank()
        self._last: int | None = None
        self._centre: int | None = None
        self._moved = False

    def move_to(self, subset: int) -> None:
        self._moved |= subset != self._centre
        self._centre = subset

    def _score(self, subset: int) -> float:
        if self._moved and self._centre is not None and self._centre != subset:
            if self._centre != self._last:
                self._fit(self._centre)
            self._guide, self._solved, self._moved = self._solved, self._guide, False
        return self._fit(subset)

    def _fit(self, subset: int) -> float:
        self._last, objective = subset, self._objective
        return objective.scores(objective.pack(subset), self._guide, self._solved).item(-1)


@njit(cache=True, nogil=True, error_model="numpy")
def _scores(
    encoding: Encoding,
    problem: Problem,
    code: int,
    packed: np.ndarray,
    guide: np.ndarray,
    solved: np.ndarray,
) -> np.ndarray:
    folds, early = len(guide), code <= measures.KAPPA
    scores, blank = np.zeros((len(packed), folds + 1)), np.zeros(guide.shape)
    for index in range(len(packed)):
        columns = columns_of(encoding, packed[index])
        logits, proven = _fit_folds(
            encoding, problem, columns, guide if early else blank, solved, early
        )
        if early and not proven:
            logits, _ = _fit_folds(encoding, problem, columns, blank, solved, early)
        if index + 1 < len(packed):
            guide, solved = solved, guide
        if not (early or (code == measures.ROC_AUC and logits.shape[1] == 2)):
            logits = _probabilities(logits)
        start = 0
        for fold in range(folds):
            test = fold_rows(encoding, fold)[1]
            truth = np.empty(len(test), np.int64)
            for row in range(len(test)):
                truth[row] = problem.y[test[row]]
            score = measures.of_probabilities(code, truth, logits[start : start + len(test)])
            scores[index, fold] = score
            scores[index, folds] += score
            start += len(test)
        scores[index, folds] /= folds
    return scores


@njit(cache=True, nogil=True, error_model="numpy")
def _fit_folds(
    encoding: Encoding,
    problem: Problem,
    columns: np.ndarray,
    guide: np.ndarray,
    solved: np.ndarray,
    early: bool,
) -> tuple[np.ndarray, bool]:
    folds, classes = problem.ranks.shape
    width, proven, start = len(columns) + 1, True, 0
    tested = 0
    for fold in range(folds):
        tested += len(fold_rows(encoding, fold)[1])
    logits = np.empty((tested, classes))
    solved[:] = 0.0
    for fold in range(folds):
        train_rows, test_rows = fold_rows(encoding, fold)
        ranks, outputs = problem.ranks[fold], 0
        for rank in ranks:
            outputs = max(outputs, rank)
        targets, weights = np.empty((outputs, len(train_rows))), np.empty(outputs * width)
        for output in range(outputs):
            for row in range(len(train_rows)):
                targets[output, row] = ranks[problem.y[train_rows[row]]] == output + 1
            for position in range(width):
                column = columns[position] if position < len(columns) else -1
                weight = guide[fold, output, column]
                if fold:
                    weight += solved[fold - 1, output, column] - guide[fold - 1, output, column]
                weights[output * width + position] = weight
        test = design(encoding, fold, test_rows, columns)
        if outputs:
            train = design(encoding, fold, train_rows, columns)
            proven &= newton.fit(train, targets, test, problem.penalty, weights, early)
        for output in range(outputs):
            for position in range(width):
                column = columns[position] if position < len(columns) else -1
                solved[fold, output, column] = weights[output * width + position]
        held = np.empty((outputs, len(test_rows)))
        combine(weights, test, held)
        for label in range(classes):
            rank = ranks[label]
            for row in range(len(test_rows)):
                logit = held[rank - 1, row] if rank > 0 else 0.0 if rank == 0 else -np.inf
                logits[start + row, label] = np.rint(logit / _GRID) * _GRID
        start += len(test_rows)
    return logits, proven


@njit(cache=True, nogil=True, error_model="numpy")
def _probabilities(logits: np.ndarray) -> np.ndarray:
    rows, classes = logits.shape
    probabilities = np.empty((rows, classes))
    for row in range(rows):
        top, total = -np.inf, 0.0
        for label in range(classes):
            top = max(top, logits[row, label])
        for label in range(classes):
            probabilities[row, label] = np.exp(logits[row, label] - top)
            total += probabilities[row, label]
        for label in range(classes):
            probabilities[row, label] /= total
    return probabilities
