"""The scikit-learn pipeline that the compiled models equal."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from lonscope import matrices

#: The code of a missing category, which comes last.
GAP = np.finfo(float).max


def prepared(model: Any, categorical: Sequence[bool], scale: bool) -> Pipeline:
    """``model`` behind imputation, scaling and one-hot encoding, for columns of ``Dataset.cells``.

    The steps are ``prepare`` and ``model``.
    """
    return Pipeline([("prepare", Encoder(categorical, scale)), ("model", model)])


class Encoder(TransformerMixin, BaseEstimator):
    """The numbers with medians in their gaps, and then the categories one-hot.

    It equals a ``ColumnTransformer`` of ``SimpleImputer`` and ``OneHotEncoder``, which adds about a
    quarter to the time of a LightGBM fit.
    """

    #: Whether it was fitted on a sparse matrix. Then it gives one, and scales without centring.
    is_sparse_ = False

    def __init__(self, categorical: Sequence[bool], scale: bool) -> None:
        self.categorical = categorical
        self.scale = scale

    def fit(self, X: Any, y: Any = None) -> Self:
        self.is_sparse_ = sparse.issparse(X)
        numbers, codes = self._split(X)
        self.medians_ = np.zeros(numbers.shape[1])
        stored = np.diff(numbers.indptr) if self.is_sparse_ else np.full(numbers.shape[1], len(X))
        # A column that is mostly zeros has that for its median.
        for column in np.flatnonzero(2 * stored >= numbers.shape[0]).tolist():
            cells = matrices.column(numbers, column)
            known = cells[~np.isnan(cells)]
            self.medians_[column] = np.median(known) if len(known) else 0.0
        self.categories_ = [np.unique(column) for column in codes.T]
        self.scaler_ = None
        if self.scale and numbers.shape[1]:
            self.scaler_ = StandardScaler(with_mean=not self.is_sparse_).fit(self._filled(numbers))
            self.scaler_.mean_ *= not self.is_sparse_
        return self

    def transform(self, X: Any) -> Any:
        numbers, codes = self._split(X)
        numbers, columns = self._filled(numbers), zip(codes.T, self.categories_, strict=True)
        levels = [column[:, None] == seen for column, seen in columns]
        if self.is_sparse_:
            if self.scaler_ is not None:
                numbers.data /= self.scaler_.scale_.repeat(np.diff(numbers.indptr))
            return sparse.csr_matrix(sparse.hstack([numbers, *map(sparse.csc_array, levels)]))
        if self.scaler_ is not None:
            numbers = (numbers - self.scaler_.mean_) / self.scaler_.scale_
        return np.hstack([numbers, *levels])

    def owners(self) -> np.ndarray:
        """For each column that ``transform`` gives, the column of X that it comes from."""
        is_category = np.array(self.categorical, dtype=bool)
        widths = [len(seen) for seen in self.categories_]
        return np.append(np.flatnonzero(~is_category), np.flatnonzero(is_category).repeat(widths))

    def _split(self, X: Any) -> tuple[Any, np.ndarray]:
        """The numbers, and the codes of the categories, in which a gap is the last."""
        cells = sparse.csc_array(X, dtype=float) if self.is_sparse_ else matrices.dense(X)
        is_category = np.array(self.categorical, dtype=bool)
        codes = np.nan_to_num(matrices.dense(cells[:, is_category]), nan=GAP)
        return cells[:, ~is_category], codes

    def _filled(self, numbers: Any) -> Any:
        if not self.is_sparse_:
            return np.where(np.isnan(numbers), self.medians_, numbers)
        medians = self.medians_.repeat(np.diff(numbers.indptr))
        values = np.where(np.isnan(numbers.data), medians, numbers.data)
        return sparse.csc_array((values, numbers.indices, numbers.indptr), numbers.shape)
