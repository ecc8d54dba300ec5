"""What it would cost to keep only the top features of the full model before searching."""

import math
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np
import pandas as pd

from lonscope.analysis.importance.effort import Effort
from lonscope.fitness.objective import FAILED, Objective
from lonscope.model import to_subset
from lonscope.runtime.parallel import Workers
from lonscope.samplers.climbing import climb
from lonscope.samplers.scores import Scores
from lonscope.settings import Settings

_MOST_CUTS = 12
_MOST_STARTS = 50


@dataclass(frozen=True)
class _Cut:
    """The subsets that are left by a filter: those within ``allowed`` that hold ``kept``."""

    allowed: int
    kept: int
    most_features: int
    #: Where climbs begin: the best optima, less the features that were filtered out.
    starts: tuple[int, ...]
    evaluations: int


def prefilter_table(
    rankings: dict[str, np.ndarray],
    known: pd.DataFrame,
    high: pd.Series,
    objective: Objective,
    settings: Settings,
    effort: Effort,
    workers: Workers,
) -> pd.DataFrame:
    """For each ranking and k, the best fitness found within the top k and the high optima left.

    ``known`` has the ``bits`` and ``fitness`` of the subsets that the search kept, best first.
    """
    n_features = len(objective.features)
    kept = to_subset(map(objective.features.index, settings.keep), n_features)
    tops = {
        (name, k): kept | to_subset(np.argsort(-values, kind="stable")[:k], n_features)
        for name, values in rankings.items()
        for k in _sizes(n_features)
    }
    subsets, optima = ([int(bits, 2) for bits in column] for column in (known.bits, high))
    filters = sorted(set(tops.values()) - {2**n_features - 1})
    cuts = [
        _Cut(
            allowed,
            kept,
            settings.max_features or n_features,
            tuple(subset & allowed for subset in subsets[:_MOST_STARTS]),
            max(1, effort.evaluations // len(filters)),
        )
        for allowed in filters
    ]
    found = dict(workers.stream(_search, (objective, effort), cuts, threads=objective.releases_gil))
    rows = []
    for (name, k), allowed in tops.items():
        inside = (f for s, f in zip(subsets, known.fitness, strict=True) if not s & ~allowed)
        searched = (fitness for within, fitness in found.items() if not within & ~allowed)
        best = max([next(inside, -math.inf), *searched])
        left = sum(not optimum & ~allowed for optimum in optima) / len(optima)
        rows.append((name, k, best if best > -math.inf else math.nan, left))
    return pd.DataFrame(rows, columns=["ranking", "k", "fitness", "optima_left"])


def _sizes(n_features: int) -> list[int]:
    """Every k for a narrow table; else steps that widen, as small filters differ the most."""
    if n_features <= _MOST_CUTS:
        return list(range(1, n_features + 1))
    return sorted({round(k) for k in np.linspace(1, n_features**0.5, _MOST_CUTS) ** 2})


class _Rationed(Scores):
    """Scores within a cut's cap and allowance. Any other subset counts as failed."""

    def __init__(self, objective: Objective, cut: _Cut, effort: Effort) -> None:
        super().__init__(objective)
        self._cut, self._effort = cut, effort

    def __missing__(self, subset: int) -> int:
        affordable = len(self) < self._cut.evaluations and not self._effort.budget.expired
        if affordable and subset.bit_count() <= self._cut.most_features:
            return super().__missing__(subset)
        return FAILED


def _search(shared: tuple[Objective, Effort], cut: _Cut) -> tuple[int, float]:
    """The best fitness within a cut: of all its subsets if they are few, else of some climbs."""
    objective, effort = shared
    free = cut.allowed & ~cut.kept
    flips = [1 << bit for bit in range(free.bit_length()) if free >> bit & 1]
    scores = _Rationed(objective, cut, effort)
    if 2 ** len(flips) <= cut.evaluations:
        ends = [cut.kept]
        for flip in flips:
            ends += [subset | flip for subset in ends]
    else:
        ends = [_sweep(start, scores, flips) for start in dict.fromkeys(cut.starts)]
    best = max(scores[subset] for subset in ends)
    return cut.allowed, objective.fitness(best) if best > FAILED else -math.inf


def _sweep(start: int, scores: Scores, flips: list[int]) -> int:
    """A climb that goes round and round the flips, on from the last one that it took."""
    ring = cycle(flips)
    return climb(start, scores, lambda _: islice(ring, len(flips)))
