"""Which optima are the high ones, and how often they hold each feature."""

import math

import numpy as np
import pandas as pd

from lonscope.errors import InputError
from lonscope.model import LON

#: The default beta does not halve a LON to fewer optima than this.
_ENOUGH_OPTIMA = 30
_MOST_THRESHOLDS = 40


def presence(lon: LON, beta: float = -math.inf) -> pd.Series:
    """The share of a network's high optima that include each feature.

    Parameters
    ----------
    lon
        A network, as ``Study.lon`` gives it.
    beta
        Only the optima that are at least this fit count; in a minimised network, those at most this
        high. By default all do.

    Examples
    --------
    >>> import lonscope
    >>> lon = lonscope.run(objective=lambda bits: bits[0] ^ bits[1], features="ab").lon()
    >>> lonscope.analysis.presence(lon).to_dict()
    {'a': 0.5, 'b': 0.5}
    """
    if not lon.features:
        raise InputError("This LON has no features: its node ids are not bit strings.")
    optima = lon.optima if beta == -math.inf else lon.optima[lon.is_high(beta)]
    if optima.empty:
        raise InputError(f"No optimum of this LON is as fit as beta = {beta:g}. Relax beta.")
    shares = lon.held(optima.bits).mean(axis=0)
    return pd.Series(shares, index=pd.Index(lon.features, name="feature"), name="presence")


def default_beta(lon: LON, halve: bool) -> float:
    """Leave out a clearly separate low group and then, if ``halve``, the worse half of the rest."""
    ranked = lon.ranked()
    count = _count_above_gap(ranked.fitness.to_numpy())
    if halve:
        count = min(count, max(_ENOUGH_OPTIMA, math.ceil(count / 2)))
    last_level = ranked.fitness[ranked.level == ranked.level.iloc[count - 1]]
    return float(last_level.max() if lon.minimise else last_level.min())


def _count_above_gap(fitness: np.ndarray) -> int:
    """How many of these values, best first, come before a gap that splits them in two groups."""
    gaps = np.abs(np.diff(fitness))
    if not gaps.any():
        return len(fitness)
    last = int(gaps.argmax())
    spread_above, spread = abs(fitness[0] - fitness[last]), abs(fitness[0] - fitness[-1])
    # The usual gap keeps the steps of a coarse metric from counting as a split.
    is_clear = gaps[last] > max(spread_above, spread / 3, 5 * np.median(gaps[gaps > 0]))
    return last + 1 if is_clear and last >= 2 else len(fitness)


def distribution(lon: LON, beta: float) -> pd.DataFrame:
    """The number, mean and range of the optima on each side of beta."""
    group = lon.is_high(beta).map({False: "below beta", True: "high"}).rename("group")
    fitness = lon.optima.fitness.groupby(group)
    return fitness.agg(optima="size", mean="mean", low="min", high="max").reset_index()


def presence_curves(lon: LON, beta: float) -> pd.DataFrame:
    """Presence at beta and at thresholds that are spread over the fitness values that occur."""
    values = np.unique(lon.optima.fitness)
    picks = np.linspace(0, len(values) - 1, _MOST_THRESHOLDS).round().astype(int)
    matrix = lon.held(lon.optima.bits)
    curves = []
    for threshold in np.union1d(values[picks], beta):
        high = matrix[lon.is_high(threshold).to_numpy()]
        columns = {"optima": len(high), "feature": lon.features, "presence": high.mean(axis=0)}
        curves.append(pd.DataFrame({"beta": threshold, **columns}))
    return pd.concat(curves, ignore_index=True)
