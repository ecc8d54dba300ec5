"""The scikit-learn pipeline that the compiled models equal."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

#: The code of a missing category, which comes last.
GAP = np.finfo(float).max


def prepared(model: Any, categorical: Sequence[bool], scale: bool) -> Pipeline:
    """``model`` behind imputation, scaling and one-hot encoding, for columns of ``Dataset.matrix``.

    The steps are ``prepare`` and ``model``.
    """
    return Pipeline([("prepare", Encoder(categorical, scale)), ("model", model)])


class Encoder(TransformerMixin, BaseEstimator):
    """The numbers with medians in their gaps, and then the categories one-hot.

    It equals a ``ColumnTransformer`` of ``SimpleImputer`` and ``OneHotEncoder``, which adds about a
    quarter to the time of a LightGBM fit.
    """

    def __init__(self, categorical: Sequence[bool], scale: bool) -> None:
        self.categorical = categorical
        self.scale = scale

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        numbers, codes = self._split(X)
        known = (column[~np.isnan(column)] for column in numbers.T)
        self.medians_ = np.array([np.median(cells) if len(cells) else 0.0 for cells in known])
        self.categories_ = [np.unique(column) for column in codes.T]
        is_scaled = self.scale and numbers.size
        self.scaler_ = StandardScaler().fit(self._filled(numbers)) if is_scaled else None
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        numbers, codes = self._split(X)
        numbers = self._filled(numbers)
        if self.scaler_ is not None:
            numbers = (numbers - self.scaler_.mean_) / self.scaler_.scale_
        columns = zip(codes.T, self.categories_, strict=True)
        return np.hstack([numbers, *(column[:, None] == seen for column, seen in columns)])

    def owners(self) -> np.ndarray:
        """For each column that ``transform`` gives, the column of X that it comes from."""
        is_category = np.array(self.categorical, dtype=bool)
        widths = [len(seen) for seen in self.categories_]
        return np.append(np.flatnonzero(~is_category), np.flatnonzero(is_category).repeat(widths))

    def _split(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The numbers, and the codes of the categories, in which a gap is the last."""
        cells, is_category = np.asarray(X, dtype=float), np.array(self.categorical, dtype=bool)
        return cells[:, ~is_category], np.nan_to_num(cells[:, is_category], nan=GAP)

    def _filled(self, numbers: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(numbers), self.medians_, numbers)
