"""The baseline hazard, which turns a Cox model's risk scores into chances of surviving."""

from typing import NamedTuple

import numpy as np

#: Times are rounded up to so many digits, so that a model does not hold its rows' own.
_DIGITS = 4


class Baseline(NamedTuple):
    #: The times at which it rises, and from each on the cumulative hazard of a risk score of 0.
    times: np.ndarray
    hazards: np.ndarray
    #: How long any row was followed.
    last: float

    @classmethod
    def of(
        cls, times: np.ndarray, events: np.ndarray, risks: np.ndarray, weights: np.ndarray | None
    ) -> "Baseline":
        """Breslow's estimate (1972): at each time, its events over Σ exp(risk) of those at risk."""
        weights = np.ones(len(times)) if weights is None else weights
        moments, ranks = np.unique(times, return_inverse=True)
        at_risk = np.bincount(ranks, weights * np.exp(risks))[::-1].cumsum()[::-1]
        rounded, steps = np.unique(_rounded_up(moments), return_inverse=True)
        rises = np.bincount(steps, np.bincount(ranks, weights * events) / at_risk)
        return cls(rounded[rises > 0], rises.cumsum()[rises > 0], float(rounded[-1]))

    def at(self, times: np.ndarray) -> np.ndarray:
        """The cumulative hazard H. A row's chance of surviving is exp(−H exp(risk score))."""
        return np.append(0, self.hazards)[self.times.searchsorted(times, "right")]


def _rounded_up(times: np.ndarray) -> np.ndarray:
    decimals = _DIGITS - 1 - np.floor(np.log10(np.where(times > 0, times, 1)))
    factors, divisors = 10 ** decimals.clip(0), 10 ** (-decimals).clip(0)
    return np.ceil((times * factors / divisors).round(8)) * divisors / factors
