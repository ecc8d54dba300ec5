"""The additive model as scikit-learn estimators, for scorers, for SHAP and to take away."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from lonscope.fitness.additive import fitting
from lonscope.fitness.additive.basis import Columns, basis_of
from lonscope.fitness.additive.families import Classes, Counts, Family, Hazards, Values
from lonscope.fitness.additive.strongest import strongest


class _Additive(BaseEstimator):
    """Takes columns of ``Dataset.matrix``; ``categorical`` says which of them hold codes.

    With a ``penalty`` it is the linear model that has it. ``counts`` makes a regressor Poisson's.
    """

    def __init__(
        self, categorical: Sequence[bool] = (), penalty: float | None = None, counts: bool = False
    ) -> None:
        self.categorical = categorical
        self.penalty = penalty
        self.counts = counts

    def _fit(self, X: Any, family: Family) -> Self:
        cells = _by_feature(X)
        categorical = self.categorical or [False] * len(cells)
        used = strongest(cells, categorical, family)
        self.bases_ = {each: basis_of(cells[each], categorical[each]) for each in used}
        fit = fitting.fit(self._columns(X), family, self.penalty)
        self.terms_, self.weights_ = fit.terms, fit.solution.weights
        self.family_ = family.without_rows()
        return self

    def _columns(self, X: Any) -> dict[int, Columns]:
        cells = _by_feature(X)
        return {each: basis.columns(cells[each]) for each, basis in self.bases_.items()}

    def _predictions(self, X: Any) -> np.ndarray:
        design = fitting.design(self.terms_, self._columns(X).__getitem__, len(X))
        return self.family_.predictions(self.weights_ @ design)


def _by_feature(X: Any) -> np.ndarray:
    return np.array(np.transpose(X), float, order="C")


class AdditiveRegressor(RegressorMixin, _Additive):
    def fit(self, X: Any, y: Any, sample_weight: np.ndarray | None = None) -> Self:
        kind = Counts if self.counts else Values
        return self._fit(X, kind(np.asarray(y, float), sample_weight))

    def predict(self, X: Any) -> np.ndarray:
        return self._predictions(X)


class AdditiveClassifier(ClassifierMixin, _Additive):
    def fit(self, X: Any, y: Any, sample_weight: np.ndarray | None = None) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        return self._fit(X, Classes(codes, sample_weight, len(self.classes_)))

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._predictions(X)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self._predictions(X).argmax(axis=1)]


class AdditiveCox(_Additive):
    def fit(self, X: Any, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        """``y`` has records of an event and a time, as in scikit-survival."""
        events, times = (y[field] for field in y.dtype.names or ())
        return self._fit(X, Hazards(times, sample_weight, events))

    def predict(self, X: Any) -> np.ndarray:
        """The logarithm of each row's hazard, beside that of an average row."""
        return self._predictions(X)
