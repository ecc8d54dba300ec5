"""One fold's rows, and how far apart they are in each feature."""

from typing import NamedTuple

import numpy as np

#: How a feature differs: by its weighted square, by being unequal, or as Weka scales a number.
NUMBER, CATEGORY, RANGED = range(3)


class Points(NamedTuple):
    """What the k-NN kernels read. Its size is that of the table."""

    #: Features by training rows.
    train: np.ndarray
    #: Test rows by features, as are the ``lows`` and ``widths`` of ``RANGED`` features.
    test: np.ndarray
    lows: np.ndarray
    widths: np.ndarray
    kinds: np.ndarray
    weights: np.ndarray
    #: A training row's vote adds its amount to its output: 1 to its class, or its target to 0.
    outputs: np.ndarray
    amounts: np.ndarray
    n_outputs: int
    is_regression: bool
    k: int


class Rules(NamedTuple):
    """How neighbours are found and counted."""

    k: int
    scale: bool
    weka: bool
    #: 0 for regression.
    n_classes: int

    def points(
        self, train: np.ndarray, y: np.ndarray, test: np.ndarray, categorical: np.ndarray
    ) -> Points:
        """These rows of ``Dataset.matrix`` as points, with ``y`` the training target."""
        if self.weka:
            lows, widths = _ranges(train, test)
            weights = np.ones(len(categorical))
        else:
            train, test = _imputed(train, test, categorical)
            lows = widths = np.empty((0, 0))
            # Two rows that differ in a category differ in two of its one-hot columns.
            weights = np.where(categorical, 2.0, 1 / _variances(train) if self.scale else 1.0)
        return Points(
            train=np.array(train.T, order="C"),
            test=np.array(test, order="C"),
            lows=np.array(lows, order="C"),
            widths=np.array(widths, order="C"),
            kinds=np.where(categorical, CATEGORY, RANGED if self.weka else NUMBER),
            weights=weights,
            outputs=np.array(y if self.n_classes else np.zeros(len(y)), dtype=np.int64),
            amounts=np.array(np.ones(len(y)) if self.n_classes else y, dtype=float),
            n_outputs=self.n_classes or 2,
            is_regression=not self.n_classes,
            k=min(self.k, len(y)),
        )

    def predictions(self, votes: np.ndarray) -> np.ndarray:
        """Each class's share of the votes, or the neighbours' mean target."""
        if self.n_classes:
            return votes / votes.sum(axis=-1, keepdims=True)
        return votes[..., 0] / votes[..., 1]


def _ranges(train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weka widens a range by each test row before it classifies that row, and keeps it wide."""
    lows, highs = (
        extreme.accumulate(np.vstack([extreme.reduce(train), test]))[1:]
        for extreme in (np.fmin, np.fmax)
    )
    return lows, np.where(highs > lows, highs - lows, 1.0)


def _imputed(
    train: np.ndarray, test: np.ndarray, categorical: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A missing number becomes the training median, and a missing category one of its own."""
    fills = np.where(categorical, -1.0, 0.0)
    has_gaps = np.isnan(train).any(axis=0) | np.isnan(test).any(axis=0)
    numbers = has_gaps & ~categorical & ~np.isnan(train).all(axis=0)
    fills[numbers] = np.nanmedian(train[:, numbers], axis=0)
    return np.where(np.isnan(train), fills, train), np.where(np.isnan(test), fills, test)


def _variances(train: np.ndarray) -> np.ndarray:
    """1 for a constant column, whose computed variance may be rounding alone."""
    return np.where(np.ptp(train, axis=0) > 0, train.var(axis=0), 1.0)
