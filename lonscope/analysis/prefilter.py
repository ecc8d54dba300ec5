"""What it would cost to keep only the top features of the full model before searching."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lonscope.analysis.budget import Budget
from lonscope.fitness.objective import FAILED, Objective
from lonscope.model import to_subset
from lonscope.parallel import Workers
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
    budget: Budget,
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
            max(1, budget.evaluations // len(filters)),
        )
        for allowed in filters
    ]
    found = dict(workers.stream(_search, (objective, budget), cuts, threads=objective.compiled))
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


def _search(shared: tuple[Objective, Budget], cut: _Cut) -> tuple[int, float]:
    """The best fitness within a cut: of all its subsets if they are few, else of some climbs."""
    objective, budget = shared
    free = cut.allowed & ~cut.kept
    flips = [1 << bit for bit in range(free.bit_length()) if free >> bit & 1]
    scorer = objective.scorer()
    levels: dict[int, int] = {}

    def level(subset: int) -> float:
        affordable = len(levels) < cut.evaluations and not budget.expired
        if affordable and subset not in levels and subset.bit_count() <= cut.most_features:
            levels[subset] = objective.level(scorer.score(subset))
        return levels.get(subset, -math.inf)

    if 2 ** len(flips) <= cut.evaluations:
        everything = [cut.kept]
        for flip in flips:
            everything += [subset | flip for subset in everything]
        best = max(map(level, everything))
    else:
        best = -math.inf
        for start in dict.fromkeys(cut.starts):
            subset, before = start, None
            while subset != before:
                before = subset
                scorer.move_to(subset)
                for flip in flips:
                    subset = max(subset, subset ^ flip, key=level)
            best = max(best, level(subset))
    return cut.allowed, objective.fitness(best) if best > FAILED else -math.inf
