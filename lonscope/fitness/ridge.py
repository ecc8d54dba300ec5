"""Cross-validated ridge regression from sums of products, at a cost that ignores the rows."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.linear_model import Ridge

from lonscope.fitness import formulas
from lonscope.fitness.compiling import kernel
from lonscope.fitness.linear import LinearObjective
from lonscope.fitness.linear.algebra import factorise, solve
from lonscope.fitness.linear.encoding import Encoding, columns_of, design, fold_rows

#: The most cells to encode at a time, and the most to keep as sums of products (400 MB).
_CHUNK_CELLS, _KEPT_CELLS = 2**22, 50_000_000


class RidgeObjective(LinearObjective):
    """Equals scikit-learn's ``Ridge``."""

    name = "ridge"
    task = "regression"
    parameter = "alpha"
    iterative_solver = "lsqr"

    def estimator(self) -> Any:
        return Ridge(alpha=self.strength)

    @cached_property
    def products(self) -> np.ndarray | None:
        """By fold, training or test rows, and two encoded columns (the target last): their product.

        None if the metric needs each row's error, or if they would take too much memory.
        """
        width = len(self.encoding.owners)
        if self.metric.code is None or 2 * len(self.folds) * (width + 1) ** 2 > _KEPT_CELLS:
            return None
        products = np.empty((len(self.folds), 2, width + 1, width + 1))
        for fold, part in np.ndindex(len(self.folds), 2):
            products[fold, part] = self._products(fold, part, np.arange(width))
        return products

    @cached_property
    def targets(self) -> np.ndarray:
        """By fold: the target's training mean, its squares about the test mean, the test rows.

        The means and squares are weighted; a fold's test weights are scaled to average 1.
        """
        y, weights, targets = self.dataset.y, self.dataset.weights, []
        for train, test in self.folds:
            if weights is None:
                targets.append((y[train].mean(), y[test].var() * len(test), len(test)))
                continue
            spread = np.cov(y[test], aweights=weights[test], ddof=0) if np.ptp(y[test]) else 0.0
            mean = np.average(y[train], weights=weights[train])
            targets.append((mean, spread * len(test), len(test)))
        return np.array(targets)

    @cached_property
    def means(self) -> np.ndarray:
        """By fold and encoded column: its weighted training mean. Its plain mean is 0."""
        columns, weights = np.arange(len(self.encoding.owners)), self.dataset.weights
        means = np.zeros((len(self.folds), len(columns)))
        for fold, (train, _) in enumerate(self.folds):
            if weights is not None:
                for chunk, encoded in self._chunks(fold, 0, columns):
                    means[fold] += encoded[:-1] @ weights[chunk]
                means[fold] /= weights[train].sum()
        return means

    def fold_scores(self, subset: int) -> np.ndarray:
        if self.products is None:
            return super().fold_scores(subset)
        return self._scores(self.pack(subset))[0, :-1]

    def score(self, subset: int) -> float:
        if self.products is None:
            return super().score(subset)
        return self._scores(self.pack(subset)).item(-1)

    def score_range(self, start: int, stop: int) -> np.ndarray:
        if self.products is None:
            return super().score_range(start, stop)
        return self._scores(self.pack_all(np.arange(start, stop)))[:, -1].copy()

    def predictions(self, subset: int) -> list[np.ndarray]:
        encoding, columns = self.encoding, self.columns(subset)
        return [
            weights[0] @ design(encoding, fold, fold_rows(encoding, fold)[1], columns)
            for fold, weights in enumerate(self.weights(subset))
        ]

    def weights(self, subset: int) -> list[np.ndarray]:
        columns = self.columns(subset)
        positions, fits = np.arange(len(columns)), []
        for fold in range(len(self.folds)):
            weights = _solve(self._products(fold, 0, columns), positions, self.strength)
            intercept = self.targets[fold, 0] - weights @ self.means[fold, columns]
            fits.append(np.append(weights, intercept)[None])
        return fits

    def _scores(self, packed: np.ndarray) -> np.ndarray:
        assert self.products is not None and self.metric.code is not None
        return _scores(
            self.encoding, self.products, self.targets, self.strength, self.metric.code, packed
        )

    def _products(self, fold: int, part: int, columns: np.ndarray) -> np.ndarray:
        products, weights = np.zeros((len(columns) + 1,) * 2), self.dataset.weights
        for chunk, encoded in self._chunks(fold, part, columns):
            encoded[-1] = self.dataset.y[chunk] - self.targets[fold, 0]
            if weights is not None:
                encoded[:-1] -= self.means[fold, columns, None]
                encoded *= np.sqrt(weights[chunk])
            products += encoded @ encoded.T
        if part and weights is not None:
            products /= weights[self.folds[fold][1]].mean()
        return products

    def _chunks(
        self, fold: int, part: int, columns: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """A fold's training or test rows, some at a time, each time with their design."""
        rows = fold_rows(self.encoding, fold)[part]
        for start in range(0, len(rows), step := _CHUNK_CELLS // (len(columns) + 1)):
            chunk = rows[start : start + step]
            yield chunk, design(self.encoding, fold, chunk, columns)


@kernel
def _solve(products: np.ndarray, columns: np.ndarray, alpha: float) -> np.ndarray:
    """The weights of these columns. They are centred, so the intercept is the target's mean."""
    matrix, weights = np.empty((len(columns), len(columns))), np.empty(len(columns))
    for j, column in enumerate(columns):
        for k in range(j + 1):
            matrix[j, k] = products[column, columns[k]]
        matrix[j, j] += alpha
        weights[j] = products[column, -1]
    factorise(matrix)
    solve(matrix, weights)
    return weights


@kernel
def _scores(
    encoding: Encoding,
    products: np.ndarray,
    targets: np.ndarray,
    alpha: float,
    code: int,
    packed: np.ndarray,
) -> np.ndarray:
    """For each packed subset, the score of each fold and then their mean."""
    folds = len(products)
    scores = np.zeros((len(packed), folds + 1))
    for index in range(len(packed)):
        columns = columns_of(encoding, packed[index])
        for fold in range(folds):
            weights, test = _solve(products[fold, 0], columns, alpha), products[fold, 1]
            error = test[-1, -1]
            for j, column in enumerate(columns):
                overlap = weights[j] * test[column, column] / 2 - test[column, -1]
                for k in range(j):
                    overlap += weights[k] * test[column, columns[k]]
                error += 2 * weights[j] * overlap
            score = formulas.of_squares(code, max(error, 0.0), targets[fold, 1], targets[fold, 2])
            scores[index, fold] = score
            scores[index, folds] += score
        scores[index, folds] /= folds
    return scores
