"""The additive model as scikit-learn estimators, for scorers and for SHAP."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from lonscope.fitness.additive import fitting
from lonscope.fitness.additive.basis import Basis, Columns
from lonscope.fitness.additive.training import Outcome


class _Additive(BaseEstimator):
    """Takes columns of ``Dataset.matrix``; ``categorical`` says which of them hold codes."""

    def __init__(self, categorical: Sequence[bool] = ()) -> None:
        self.categorical = categorical

    def _fit(self, X: Any, y: np.ndarray, classes: int) -> Self:
        cells = np.asarray(X, float).T
        self.bases_ = list(map(Basis.of, cells, self.categorical or [False] * len(cells)))
        self.outcome_ = Outcome.of(y, classes)
        fit = fitting.fit(self._columns(X), self.outcome_.targets(y), bool(classes))
        self.terms_, self.weights_ = fit.terms, fit.solution.weights
        return self

    def _columns(self, X: Any) -> list[Columns]:
        return list(map(Basis.columns, self.bases_, np.asarray(X, float).T))

    def _predictions(self, X: Any) -> np.ndarray:
        design = fitting.design(self.terms_, self._columns(X), len(X))
        return self.outcome_.predictions(self.weights_ @ design)


class AdditiveRegressor(RegressorMixin, _Additive):
    def fit(self, X: Any, y: Any) -> Self:
        return self._fit(X, np.asarray(y, float), 0)

    def predict(self, X: Any) -> np.ndarray:
        return self._predictions(X)


class AdditiveClassifier(ClassifierMixin, _Additive):
    def fit(self, X: Any, y: Any) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        return self._fit(X, codes, len(self.classes_))

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._predictions(X)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self._predictions(X).argmax(axis=1)]
