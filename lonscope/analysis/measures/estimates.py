"""A landscape's measures from walks, with intervals by the jackknife."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
from scipy.special import stdtrit

from lonscope.analysis.measures import correlations, local
from lonscope.analysis.measures.values import (
    FLAT,
    HAS_FAILURES,
    IS_CAPPED,
    OF_FITS,
    Empty,
    Estimate,
    Measures,
)
from lonscope.analysis.measures.walks import Square
from lonscope.fitness.objective import FAILED
from lonscope.model import bit_matrix, to_bits, to_columns
from lonscope.samplers.space import Space
from lonscope.settings import Settings

_GROUPS = 20
_WALKS_A_FEATURE = 5
_TOO_FEW = Empty("Too few walks show it. More may.")


@dataclass(frozen=True)
class _Walks:
    """What each walk found; a column each."""

    levels: np.ndarray
    distances: np.ndarray
    #: The free bits of the start, as 1 and -1.
    signs: np.ndarray
    pairs: np.ndarray
    squares: np.ndarray

    def take(self, chosen: np.ndarray) -> "_Walks":
        return _Walks(*(values[..., chosen] for values in vars(self).values()))


def measure(
    space: Space,
    squares: Sequence[Square],
    levels: np.ndarray,
    best: Sequence[int],
    error_rate: float = Settings.error_rate,
) -> Measures:
    """Estimate the landscape's measures from sampled squares of neighbours.

    ``levels`` has a row for each corner of the squares, and ``best`` are the global optima.
    """
    starts, centre = [square[-1] for square in squares], int(levels.max())
    held = bit_matrix((to_bits(start, space.n_features) for start in starts), space.n_features)
    held = np.delete(held, to_columns(space.keep, space.n_features), axis=1).T
    # A start stands for all the pairs and squares of which it is the largest subset.
    sizes = held.sum(axis=0)
    walks = _Walks(
        levels=levels,
        distances=np.array([min((start ^ each).bit_count() for each in best) for start in starts]),
        signs=2.0 * held - 1,
        pairs=sum(local.pair_terms(levels[[side, 3]], centre) for side in (1, 2)) * sizes,
        squares=local.square_terms(levels) * sizes * (sizes - 1),
    )
    groups = np.arange(len(starts)) % _GROUPS
    parts = [_of_walks(walks.take(groups != group), space) for group in range(_GROUPS)]
    return {
        name: _jackknife(name, whole, [part[name] for part in parts], len(starts), error_rate)
        for name, whole in _of_walks(walks, space).items()
    }


def _of_walks(walks: _Walks, space: Space) -> Measures:
    return (
        correlations.of_distances(walks.levels[3], walks.distances)
        | local.of_pairs(walks.pairs.sum(axis=1))
        | local.of_squares(walks.squares.sum(axis=1))
        | _fits(walks, space)
    )


def _fits(walks: _Walks, space: Space) -> Measures:
    levels, (width, count) = walks.levels[3], walks.signs.shape
    if walks.levels.min() == FAILED or not np.ptp(levels):
        return dict.fromkeys(OF_FITS, HAS_FAILURES if walks.levels.min() == FAILED else FLAT)
    if count < _WALKS_A_FEATURE * width or not np.ptp(walks.signs, axis=1).all():
        return dict.fromkeys(OF_FITS, _TOO_FEW)
    values = (levels - levels.max()).astype(float)
    design = np.vstack([walks.signs, np.ones(count)]).T
    fit = np.linalg.lstsq(design, values, rcond=None)[0]
    residuals = values - design @ fit
    rough, variance = residuals @ residuals / (count - width - 1), values.var(ddof=1)
    measures: Measures = {"roughness_to_slope": math.sqrt(rough) / np.abs(2 * fit[:-1]).mean()}
    if space.is_capped:
        return dict.fromkeys(OF_FITS, IS_CAPPED) | measures
    # A coefficient's square, from the products of different walks alone, is free of their noise.
    sums = np.triu((walks.signs * residuals) @ walks.signs.T, 1)
    second = (sums**2).sum() - math.comb(width, 2) * (residuals @ residuals)
    return measures | {
        "walsh_1": 1 - rough / variance,
        "walsh_2": second / (count * (count - 1)) / variance,
    }


def _jackknife(
    name: str, whole: object, parts: list[object], walks: int, error_rate: float
) -> Estimate | Empty:
    if isinstance(whole, Empty) or any(isinstance(part, Empty) for part in parts):
        return whole if isinstance(whole, Empty) else _TOO_FEW
    each = _GROUPS * cast(float, whole) - (_GROUPS - 1) * np.array(parts)
    t = stdtrit(_GROUPS - 1, 1 - error_rate / 2)
    # What no walk met may still hold for a share of them: the rule of three, at any error rate.
    reach = max(t * each.std(ddof=1) / math.sqrt(_GROUPS), -math.log(error_rate) / walks)
    least, most = -1 if "correlation" in name else 0, math.inf if "slope" in name else 1
    return Estimate(*np.clip(each.mean() + np.array([0, -reach, reach]), least, most).tolist())
