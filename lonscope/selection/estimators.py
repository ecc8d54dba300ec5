"""The additive model as scikit-learn estimators, for scorers, for SHAP and to take away."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from lonscope.matrices import Matrix
from lonscope.selection.baseline import Baseline
from lonscope.selection.basis import Bases
from lonscope.selection.families import Cox, Family, Gaussian, Logistic, Poisson
from lonscope.selection.growth import grow
from lonscope.selection.model import Training, fit_terms, penalised
from lonscope.selection.sparse import encoding_of
from lonscope.selection.terms import Term


class Additive(BaseEstimator):
    """Takes columns of ``Dataset.cells``; ``categorical`` says which of them hold codes.

    It fits the ``terms`` that a selection grew, at their ``noise``, and without any grows its own.
    With a ``penalty`` it is the linear model that has it. ``counts`` makes a regressor Poisson's.
    """

    def __init__(
        self,
        categorical: Sequence[bool] = (),
        penalty: float | None = None,
        counts: bool = False,
        terms: Sequence[Sequence[Any]] | None = None,
        noise: float = 1.0,
    ) -> None:
        self.categorical = categorical
        self.penalty = penalty
        self.counts = counts
        self.terms = terms
        self.noise = noise

    def _fit(self, X: Any, family: Family) -> Self:
        cells = _matrix(X)
        features, categorical = range(cells.shape[1]), self.categorical or [False] * cells.shape[1]
        encoding = encoding_of(cells, features, np.arange(cells.shape[0]))
        encoding.measure(categorical, pools=not self.penalty)
        training = Training(encoding, family)
        if self.penalty:
            self.fit_ = fit_terms(training, penalised(training, features, self.penalty), 1.0)
        elif self.terms is None:
            self.fit_ = grow(training).fit(frozenset(features))
        else:
            self.fit_ = fit_terms(training, [Term(*term) for term in self.terms], self.noise)
        self.bases_ = {feature: encoding.bases[feature] for feature in features}
        self.family_ = family.without_rows()
        return self

    def _predictions(self, X: Any) -> np.ndarray:
        rows, features = np.arange((cells := _matrix(X)).shape[0]), range(cells.shape[1])
        encoding = encoding_of(cells, features, rows, Bases.of(self.bases_.values()))
        return self.family_.predictions(self.fit_.predictor(encoding))


def _matrix(X: Any) -> Matrix:
    return sparse.csc_array(X, dtype=float) if sparse.issparse(X) else np.asfortranarray(X, float)


class AdditiveRegressor(RegressorMixin, Additive):
    def fit(self, X: Any, y: Any, sample_weight: np.ndarray | None = None) -> Self:
        kind = Poisson if self.counts else Gaussian
        return self._fit(X, kind(np.asarray(y, float), sample_weight))

    def predict(self, X: Any) -> np.ndarray:
        return self._predictions(X)


class AdditiveClassifier(ClassifierMixin, Additive):
    def fit(self, X: Any, y: Any, sample_weight: np.ndarray | None = None) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        return self._fit(X, Logistic(codes, sample_weight, len(self.classes_)))

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._predictions(X)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self._predictions(X).argmax(axis=1)]


class AdditiveCox(Additive):
    #: Release 2 kept none.
    baseline_: Baseline | None = None

    def fit(self, X: Any, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        """``y`` has records of an event and a time, as in scikit-survival."""
        events, times = (y[field] for field in y.dtype.names or ())
        risks = self._fit(X, Cox(times, sample_weight, events)).predict(X)
        self.baseline_ = Baseline.of(times, events, risks, sample_weight)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The logarithm of each row's hazard, beside that of an average row."""
        return self._predictions(X)
