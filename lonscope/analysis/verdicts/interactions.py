"""Pairs of features that help each other or overlap, from double flips.

With ``f`` the score and ``S`` a subset without ``a`` and ``b``, their interaction is
``f(S+a+b) - f(S+a) - f(S+b) + f(S)``: synergy above zero, overlap below.
"""

import itertools
import math
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from lonscope.analysis.verdicts.evidence import members
from lonscope.analysis.verdicts.inquiry import Inquiry
from lonscope.fitness.objective import Objective
from lonscope.model import LON
from lonscope.runtime.budget import Budget, probe
from lonscope.runtime.parallel import Workers
from lonscope.samplers.space import Space

_MOST_PAIRS = 200
_BAR = 3.0
#: Any score bends a little with independent features. An interaction is at least this share of
#: the most that the lesser of the two adds.
_LEAST_SHARE = 0.4
_MOST_OPTIMA, _FEWEST_SCORES, _MOST_SCORES = 10, 500, 20_000

Pair = tuple[int, int]


def on_table(inquiry: Inquiry, features: Sequence[str]) -> pd.DataFrame:
    """The significant interactions of the features in good subsets, on fresh folds."""
    evidence, strengths = inquiry.evidence, {}
    corners = {pair: _corners(subset, pair) for pair, subset in _pairs(inquiry).items()}
    evidence.trial.fetch(itertools.chain(*corners.values()))
    for pair, signs in corners.items():
        if not all(subset in evidence.trial.outcomes for subset in signs):
            continue
        neither, first, second, both = map(evidence.loss, signs)
        gain = first + second - neither - both
        lesser = min(max(neither - first, second - both), max(neither - second, first - both))
        large = abs(gain) > max(_LEAST_SHARE * lesser, 4 * evidence.negligible(inquiry.recommended))
        if large and math.isfinite(gain) and abs(evidence.contrast(signs)) > _BAR:
            strength = sum(sign * evidence.trial.outcomes[s].score for s, sign in signs.items())
            if strength * gain > 0:
                strengths[pair] = strength
    return _table(strengths, features)


def on_function(
    lon: LON, objective: Objective, space: Space, workers: Workers, searched: int, limit: float
) -> pd.DataFrame:
    """Each pair's mean interaction at the best optima, for as many as the budget covers."""
    deadline, budget = time.monotonic() + limit, np.clip(searched, _FEWEST_SCORES, _MOST_SCORES)
    best = int(lon.ranked().bits.iloc[0], 2)
    cost = probe(objective.score, [best, best])
    workers = Budget.start(limit).workers_for(cost * budget, workers, objective.releases_gil)
    scores: dict[int, float] = {}
    found = defaultdict(list)
    for optimum in (int(bits, 2) for bits in lon.ranked().bits[:_MOST_OPTIMA]):
        free = sorted(space.free, key=lambda feature: (not feature & optimum, -feature))
        # In this order, any beginning holds all pairs among the first features.
        pairs = ((max(a, b), min(a, b)) for count, b in enumerate(free) for a in free[:count])
        allowed = (p for p in pairs if all(map(space.allows, _corners(optimum, p))))
        while len(scores) < budget and time.monotonic() < deadline:
            size = 256 if limit == math.inf else 4 * workers.cores()
            if not (batch := {p: _corners(optimum, p) for p in itertools.islice(allowed, size)}):
                break
            new = list(set(itertools.chain(*batch.values())) - scores.keys())
            parts = [new[start :: workers.cores()] for start in range(workers.cores())]
            for part in workers.stream(_score, objective, parts, threads=objective.releases_gil):
                scores.update(part)
            for pair, signs in batch.items():
                found[pair].append(sum(sign * scores[subset] for subset, sign in signs.items()))
    means = {pair: sum(values) / len(values) for pair, values in found.items()}
    least = objective.fitness(1)
    return _table({p: v for p, v in means.items() if least < abs(v) < math.inf}, lon.features)


def _pairs(inquiry: Inquiry) -> dict[Pair, int]:
    """The pairs to test, the likeliest first, each with the good subset to test it around."""
    subsets = (inquiry.recommended, *inquiry.standing.subsets)
    around: dict[Pair, int] = {}

    def offer(subset: int, pairs: Iterable[Pair]) -> None:
        for pair in pairs:
            around.setdefault((max(pair), min(pair)), subset)

    seen = 0
    for subset in subsets:
        for feature in members(subset & ~seen):
            others, strong = inquiry.leads.rank(subset ^ feature, like=feature)
            offer(subset, ((feature, other) for other in others[: min(strong, 5)]))
        seen |= subset
    for subset in subsets:
        offer(subset, itertools.combinations(members(subset), 2))
    return around


def _corners(subset: int, pair: Pair) -> dict[int, int]:
    """``subset`` with neither, the first, the second and both of a pair, and each one's sign."""
    first, second = pair
    rest = subset & ~first & ~second
    return {rest: 1, rest | first: -1, rest | second: -1, rest | first | second: 1}


def _score(objective: Objective, subsets: list[int]) -> dict[int, float]:
    return {subset: objective.score(subset) for subset in subsets}


def _table(strengths: dict[Pair, float], features: Sequence[str]) -> pd.DataFrame:
    strongest = sorted(strengths.items(), key=lambda item: -abs(item[1]))[:_MOST_PAIRS]
    rows = [
        (*(features[-f.bit_length()] for f in pair), "synergy" if v > 0 else "overlap", abs(v))
        for pair, v in strongest
    ]
    return pd.DataFrame(rows, columns=["first", "second", "kind", "strength"])
