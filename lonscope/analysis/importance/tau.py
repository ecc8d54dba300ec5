"""Kendall's tau-b between rankings of the features."""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd

from lonscope.analysis.importance.attributions import RANKINGS, Explanations
from lonscope.model import LON

RESAMPLES = 200
_COLUMNS = ["first_scope", "first", "second_scope", "second", "tau", "low", "high"]


def tau_table(
    importance: pd.DataFrame, resampled: dict[str, np.ndarray], error_rate: float
) -> pd.DataFrame:
    """Tau for each pair of rankings that order something.

    ``resampled`` holds the bootstrap rankings of the scope ``high``, which give its intervals.
    """
    rankings = {
        (scope, name): values
        for scope, rows in importance.groupby("scope", sort=False)
        for name in RANKINGS
        if _orders(values := rows[name].to_numpy(float))
    }
    table = []
    for first, second in combinations(rankings, 2):
        interval = (np.nan, np.nan)
        if resampled and first[0] == second[0] == "high":
            interval = _interval(resampled[first[1]], resampled[second[1]], error_rate)
        table.append((*first, *second, _tau(rankings[first], rankings[second]), *interval))
    return pd.DataFrame(table, columns=_COLUMNS)


def resample_runs(
    paths: tuple[tuple[str, ...], ...],
    lon: LON,
    high: pd.Series,
    explanations: Explanations,
    seed: int,
) -> dict[str, np.ndarray]:
    """For each ranking, resamples by features: its sums over runs drawn with replacement.

    An optimum is shared equally among the runs that found it, so that drawing each run once
    gives the study's own ranking.
    """
    finders = Counter(bits for path in paths for bits in set(path))
    position = {bits: row for row, bits in enumerate(high)}
    found = [sorted({position[bits] for bits in path if bits in position}) for path in paths]
    shares = 1 / np.array([finders[bits] for bits in high])
    chances = np.full(len(paths), 1 / len(paths))
    draws = np.random.default_rng(seed).multinomial(len(paths), chances, RESAMPLES)
    resampled = {}
    for name in RANKINGS:
        known, matrix = explanations.matrix(name, high, lon)
        row_of = np.cumsum(known) - 1
        with_values = [[row for row in rows if known[row]] for rows in found]
        sums = [shares[rows] @ matrix[row_of[rows]] for rows in with_values]
        resampled[name] = draws @ np.array(sums)
    return resampled


def _interval(first: np.ndarray, second: np.ndarray, error_rate: float) -> tuple[float, float]:
    taus = [_tau(*pair) for pair in zip(first, second, strict=True) if all(map(_orders, pair))]
    low, high = (
        np.quantile(taus, [error_rate / 2, 1 - error_rate / 2]) if taus else (np.nan, np.nan)
    )
    return float(low), float(high)


def _orders(values: np.ndarray) -> bool:
    return bool(np.isfinite(values).all() and values.any() and np.ptp(_rounded(values)))


def _rounded(values: np.ndarray) -> np.ndarray:
    """Sums that are equal but for their last bits must tie."""
    return np.round(values / values.max(), 12)


def _tau(first: np.ndarray, second: np.ndarray) -> float:
    from scipy.stats import kendalltau

    return float(kendalltau(_rounded(first), _rounded(second)).statistic)
