"""Which features are worth a fit. Partial correlations only order what the model then tests."""

import itertools

import numpy as np
import pandas as pd
from scipy import linalg, special

from lonscope.analysis.verdicts.evidence import members
from lonscope.dataset import Dataset
from lonscope.model import to_columns

_MOST_CELLS, _FEWEST_ROWS = 1_000_000, 2000
_MOST_CATEGORIES = 12
_LONGEST_GUESS = 40
_TWIN_CORRELATION = 0.95


class Leads:
    """A sample of the rows, in which each feature and the target are a few unit vectors."""

    def __init__(self, dataset: Dataset, seed: int) -> None:
        self._n_features = len(dataset.features)
        rows = np.random.default_rng([seed, 4]).permutation(len(dataset.y))
        rows = rows[: max(_FEWEST_ROWS, _MOST_CELLS // self._n_features)]
        encoded = [
            _encode(values[rows], categorical)
            for values, categorical in zip(dataset.matrix.T, dataset.categorical, strict=True)
        ]
        self._vectors = np.concatenate(encoded)
        self._owners = np.repeat(np.arange(self._n_features), [len(part) for part in encoded])
        self._target = _encode(dataset.y[rows].astype(float), bool(dataset.classes))
        self._first = [self._vectors[row] for row in np.unique(self._owners, return_index=True)[1]]
        self._twins: dict[int, bool] = {}

    def rank(self, given: int, like: int | None = None) -> tuple[list[int], int]:
        """The features outside ``given``, by what they add to it about the target or ``like``.

        Also gives how many of them, from the first on, add more than luck would.
        """
        target = self._target if like is None else self._vectors_of(like)
        basis = linalg.orth(self._vectors_of(given).T, rcond=1e-6) if given else target.T[:, :0]
        target = target - target @ basis @ basis.T
        target /= np.maximum(np.linalg.norm(target, axis=1, keepdims=True), 1e-6)
        unexplained = 1 - np.square(self._vectors @ basis).sum(axis=1)
        shared = np.square(self._vectors @ target.T).sum(axis=1) / np.maximum(unexplained, 1e-8)
        squares = np.bincount(self._owners, shared) * (len(basis) - basis.shape[1])
        freedom = np.bincount(self._owners) * len(target)
        # Wilson and Hilferty's z value of a chi-square, which does not underflow as its tail does.
        z = (np.cbrt(squares / freedom) - 1 + 2 / (9 * freedom)) * np.sqrt(4.5 * freedom)
        z[to_columns(given | (like or 0), self._n_features)] = -np.inf
        order = np.argsort(-z, kind="stable")[: np.count_nonzero(z > -np.inf)]
        strong = np.count_nonzero(z > -special.ndtri(0.05 / self._n_features))
        return [1 << self._n_features - 1 - column for column in order.tolist()], int(strong)

    def guess(self, start: int, most: int) -> int:
        """``start`` and the strongest lead after it, again and again, up to ``most`` features."""
        while start.bit_count() < min(most, _LONGEST_GUESS):
            features, strong = self.rank(start)
            if not strong:
                break
            start |= features[0]
        return start

    def twins(self, subset: int) -> list[tuple[int, int]]:
        """The pairs of a subset's features that are nearly the same column."""
        pairs = list(itertools.combinations(members(subset), 2))
        for pair in pairs:
            if sum(pair) not in self._twins:
                first, second = (self._first[-feature.bit_length()] for feature in pair)
                self._twins[sum(pair)] = abs(first @ second) > _TWIN_CORRELATION
        return [pair for pair in pairs if self._twins[sum(pair)]]

    def _vectors_of(self, subset: int) -> np.ndarray:
        columns = [self._n_features - feature.bit_length() for feature in members(subset)]
        return self._vectors[np.isin(self._owners, columns)]


def _encode(values: np.ndarray, categorical: bool) -> np.ndarray:
    """Indicators of the commonest categories, or a number and its distance from the middle."""
    column = pd.Series(values)
    if categorical:
        codes = column.fillna(-1)
        counts = codes.value_counts()
        common = counts.index[: np.clip(len(counts) - 1, 1, _MOST_CATEGORIES)].to_numpy()
        vectors = (codes.to_numpy() == common[:, None]).astype(float)
    else:
        column = column.fillna(column.median() if column.count() else 0.0)
        vectors = np.array([column, (column.rank(pct=True) - 0.5).abs()])
    vectors -= vectors.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)
