"""Cross-validated ridge regression from sums of products, at a cost that ignores the rows."""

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
    lean_solver = "lsqr"

    @property
    def penalty(self) -> float:  # type: ignore[override]
        return self.strength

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
        """By fold: the target's training mean, its squares about the test mean, the test rows."""
        y = self.dataset.y
        return np.array([(y[a].mean(), y[b].var() * len(b), len(b)) for a, b in self.folds])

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
            fits.append(np.append(weights, self.targets[fold, 0])[None])
        return fits

    def _scores(self, packed: np.ndarray) -> np.ndarray:
        assert self.products is not None and self.metric.code is not None
        return _scores(
            self.encoding, self.products, self.targets, self.strength, self.metric.code, packed
        )

    def _products(self, fold: int, part: int, columns: np.ndarray) -> np.ndarray:
        rows, width = fold_rows(self.encoding, fold)[part], len(columns) + 1
        products = np.zeros((width, width))
        for start in range(0, len(rows), step := _CHUNK_CELLS // width):
            chunk = rows[start : start + step]
            encoded = design(self.encoding, fold, chunk, columns)
            encoded[-1] = self.dataset.y[chunk] - self.targets[fold, 0]
            products += encoded @ encoded.T
        return products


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
