"""A figure of some rows' predictions, with an interval that takes the model as given."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, stdtrit

from lonscope.dataset import Dataset
from lonscope.fitness.metrics import Metric
from lonscope.selection import influence
from lonscope.selection.constants import BLOCKS


class Statistic(NamedTuple):
    value: float
    #: Each independent unit's share in its error, or each block's of units.
    shares: np.ndarray

    @classmethod
    def of(cls, measure: Callable[[np.ndarray], float], units: np.ndarray) -> "Statistic":
        """Estimate it, with a jackknife. ``measure`` computes it on the rows at some positions."""
        if not math.isfinite(value := measure(np.arange(len(units)))):
            return cls(math.nan, np.empty(0))
        codes = np.unique(units, return_inverse=True)[1]
        blocks = (np.random.default_rng(0).permutation(codes.max() + 1) % BLOCKS)[codes]
        return cls(value, np.bincount(blocks, influence.jackknife(measure, value, blocks)))

    @classmethod
    def of_metric(
        cls,
        metric: Metric,
        dataset: Dataset,
        rows: np.ndarray,
        graded: np.ndarray,
        units: np.ndarray,
    ) -> "Statistic":
        """A metric of some rows, with its error.

        ``graded`` are the predictions for these rows, and ``units`` those rows' own.
        """

        def measure(at: np.ndarray) -> float:
            has_value = len(at) and metric.has_value(dataset, rows[at])
            return metric.measure(dataset, rows[at], graded[at]) if has_value else math.nan

        if metric.formula not in influence.SMOOTH_METRICS:
            return cls.of(measure, units)
        if not math.isfinite(value := measure(np.arange(len(rows)))):
            return cls(math.nan, np.empty(0))
        weights = None if dataset.weights is None else dataset.weights[rows]
        shares = influence.shares(metric.formula, dataset.y[rows], graded, weights)
        return cls(value, np.bincount(np.unique(units, return_inverse=True)[1], shares))

    def less(self, other: "Statistic") -> "Statistic":
        """The paired difference from another on the same rows."""
        is_known = len(self.shares) == len(other.shares)
        return Statistic(
            self.value - other.value, self.shares - other.shares if is_known else np.empty(0)
        )

    def interval(
        self, error_rate: float, least: float = -math.inf, most: float = math.inf
    ) -> dict[str, float]:
        """``value``, ``low`` and ``high``, by Student's t. A proportion's is on the logit scale.

        Rows that show no spread at all, as a few without an error do, give no interval.
        """
        value, count, reach = self.value, len(self.shares), np.full(2, math.nan)
        if count > 1 and (squares := self.shares @ self.shares) > 1e-24 * value**2:
            error = math.sqrt(squares * count / (count - 1))
            reach = stdtrit(count - 1, error_rate / 2) * error * np.array([1, -1])
        ends = value + reach
        if (least, most) == (0, 1) and 0 < value < 1:
            ends = expit(logit(value) + reach / value / (1 - value))
        low, high = ends.clip(least, most).tolist()
        return {"value": value, "low": low, "high": high}


def bounds_of(metric: Metric) -> tuple[float, float]:
    """The least and the most that it can be."""
    if metric.name.startswith("neg_"):
        return -math.inf, 0
    is_share = metric.name.startswith(("roc_auc", "f1", "concordance")) or "accuracy" in metric.name
    return 0 if is_share else -math.inf, 1
