"""How much each feature could still add to a subset, from its score tests."""

import math
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import chdtrc, chndtr

from lonscope.analysis.verdicts.scorecard import NEGLIGIBLE
from lonscope.fitness.priced.likelihood import Likelihood
from lonscope.fitness.priced.luck import RISK


class Bounds:
    """Arrays are in the likelihood's order of features."""

    def __init__(self, likelihood: Likelihood, subset: int, gain: float, by_rank: bool) -> None:
        """``by_rank`` says that the metric looks only at the order or the choice of classes."""
        self.likelihood, self.subset = likelihood, subset
        self.tests = likelihood.tests(subset)
        inflation = self._inflation()
        whole = self.tests.plain + self.tests.smooth + self.tests.paired
        self.squares = np.array([self.tests.plain[0], whole[0]]) / inflation
        self.freedom = np.maximum([self.tests.plain[1], whole[1]], 1e-3)
        # A chi-square's mean rises by twice the nats. Such a metric's gain grows no faster than
        # the root of the likelihood's, so that a twentieth of it is a tenth of the nats.
        nats = NEGLIGIBLE * max(gain, 0) / likelihood.fit(subset).solution.variance
        self.negligible = 2 * min(nats, 1e6) * np.array([[1], [1 + by_rank]]) / inflation
        self._luck = RISK / len(inflation)
        self._inflations = inflation

    @cached_property
    def is_negligible(self) -> np.ndarray:
        """Whether the line alone, and then with curve and pairs, is shown to add too little."""
        return _is_small(self.squares, self.freedom, self.negligible)

    def are_negligible(self, positions: list[int]) -> bool:
        """The same of these features together. What they share counts more than once."""
        squares, freedom = (each[:, positions].sum(axis=1) for each in (self.squares, self.freedom))
        return bool(_is_small(squares, freedom, self.negligible[:, positions].min(axis=1)))

    @cached_property
    def has_effect(self) -> np.ndarray:
        """Whether the line or the categories add more than luck would give any feature."""
        return chdtrc(self.freedom[0], self.squares[0]) < self._luck

    @cached_property
    def has_shape(self) -> np.ndarray:
        """The same for a curve, or for a pair with any feature."""
        squares, freedom = self.tests.curved
        is_curved = chdtrc(np.maximum(freedom, 1), squares / self._inflations) < self._luck / 2
        outputs = self.likelihood.family.contrasts
        pairs = self.tests.pairs.max(axis=1, initial=0) / self._inflations
        # Each pair is tried as nine products.
        is_paired = chdtrc(outputs, pairs) * 9 * self.subset.bit_count() < self._luck / 2
        is_paired &= pairs > 0
        for duo in self.likelihood.duos(self.subset):
            square = max(duo.product, duo.difference) / self._inflations[list(duo.positions)].max()
            is_paired[list(duo.positions)] |= chdtrc(outputs, square) * len(pairs) < self._luck / 2
        return is_curved | is_paired

    def is_large(self, position: int) -> bool:
        """Whether its best shape seems to add more than half of what is negligible."""
        shapes = self.tests.curved[0, position] - self.tests.curved[1, position]
        duos = [max(duo[1:]) for duo in self.likelihood.duos(self.subset) if position in duo[0]]
        largest = max(shapes, *self.tests.pairs[position], *duos, 0) / self._inflations[position]
        return bool(largest > self.negligible[0, position] / 2)

    def growth(self, position: int) -> float:
        """How many times as many rows would show such an effect to be small, or real."""
        squares, freedom = self.squares[:, position], self.freedom[:, position]
        for times in (1.5, 2, 3, 5, 10, 20, 50):
            expected = freedom + times * np.maximum(squares - freedom, 0)
            is_small = chndtr(expected, freedom, times * self.negligible[:, position]) < RISK
            if is_small.all() or (chdtrc(freedom, expected) < self._luck).any():
                return times
        return math.inf

    def _inflation(self) -> np.ndarray:
        """How much more a feature's test varies than if rows were independent and evenly noisy."""
        residuals, curvatures = self.likelihood.fit(self.subset).solution.slopes
        columns, units = self.likelihood.glance.lines, self.likelihood.units
        seen = 0.0
        for slopes in residuals:
            totals = sparse.csr_array((slopes, (units, np.arange(len(units))))) @ columns.T
            seen += (totals**2).sum(axis=0)
        return np.maximum(seen / (columns**2 @ curvatures.sum(axis=0) + 1e-9), 1)


def _is_small(squares: np.ndarray, freedom: np.ndarray, negligible: np.ndarray) -> np.ndarray:
    return ((chndtr(squares, freedom, negligible) < RISK) | (squares < 1e-6)).all(axis=0)
