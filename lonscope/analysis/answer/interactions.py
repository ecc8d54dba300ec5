"""Pairs of features that help each other or overlap, from double flips.

With ``f`` the score and ``S`` a subset without ``a`` and ``b``, their interaction is
``f(S+a+b) - f(S+a) - f(S+b) + f(S)``: synergy above zero, overlap below.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lonscope.findings import Findings
from lonscope.fitness.objective import Objective
from lonscope.model import LON
from lonscope.runtime.budget import Budget, OutOfTime, probe
from lonscope.runtime.parallel import Workers
from lonscope.samplers.scores import score_each
from lonscope.samplers.space import Space
from lonscope.wording import absences

if TYPE_CHECKING:
    from lonscope.selection.answer import Answer

_MOST_PAIRS, _MOST_SCORED = 200, 12
_MOST_OPTIMA, _FEWEST_SCORES, _MOST_SCORES = 10, 500, 20_000

Pair = tuple[int, int]


def on_table(answer: "Answer") -> Findings:
    """The pairs that the recommended model holds, and the features that stand in for each other."""
    table, strengths = answer.table, {}
    with suppress(OutOfTime):
        for features, sign in itertools.islice(_pairs(answer), _MOST_SCORED):
            first, second = sorted((table.number([each]) for each in features), reverse=True)
            corners = _corners(table.number(answer.subset), (first, second)).items()
            strength = sum(each * answer.scores.score(table.subset(s)) for s, each in corners)
            if strength * sign > answer.criterion.mean_tolerance:
                strengths[first, second] = strength
    return _findings(strengths, table.dataset.features)


def _pairs(answer: "Answer") -> Iterator[tuple[Iterable[int], int]]:
    """The pairs to test, each with its expected sign: 1 for synergy and −1 for overlap."""
    terms = (term for model in answer.selection.models.each for term in model.terms)
    for features in dict.fromkeys(term.features for term in terms if term.kind == "pair"):
        if answer.subset.issuperset(features):
            yield features, 1
    swaps = [answer.listing.swaps_of(frozenset([feature])) for feature in sorted(answer.subset)]
    for dropped, added in filter(None, itertools.chain(*itertools.zip_longest(*swaps))):
        if len(dropped | added) == 2:
            yield dropped | added, -1


def on_function(
    lon: LON, objective: Objective, space: Space, workers: Workers, searched: int, limit: Budget
) -> Findings:
    """Each pair's mean interaction at the best optima, for as many as the budget covers."""
    budget = np.clip(searched, _FEWEST_SCORES, _MOST_SCORES)
    best = int(lon.ranked().bits.iloc[0], 2)
    cost = probe(objective.score, [best, best])
    workers = limit.workers_for(cost * budget, workers, objective.releases_gil)
    scores: dict[int, float] = {}
    found = defaultdict(list)
    for optimum in (int(bits, 2) for bits in lon.ranked().bits[:_MOST_OPTIMA]):
        free = sorted(space.free, key=lambda feature: (not feature & optimum, -feature))
        # In this order, any beginning holds all pairs among the first features.
        pairs = ((max(a, b), min(a, b)) for count, b in enumerate(free) for a in free[:count])
        allowed = (p for p in pairs if all(map(space.allows, _corners(optimum, p))))
        while len(scores) < budget and not limit.expired:
            size = 256 if limit.limit is None else 4 * workers.cores()
            if not (batch := {p: _corners(optimum, p) for p in itertools.islice(allowed, size)}):
                break
            new = list(set(itertools.chain(*batch.values())) - scores.keys())
            parts = [new[start :: workers.cores()] for start in range(workers.cores())]
            threads = objective.releases_gil
            for part in workers.stream(score_each, objective, parts, threads=threads):
                scores.update(part)
            for pair, signs in batch.items():
                found[pair].append(sum(sign * scores[subset] for subset, sign in signs.items()))
    means = {pair: sum(values) / len(values) for pair, values in found.items()}
    least = objective.fitness(1)
    return _findings({p: v for p, v in means.items() if least < abs(v) < math.inf}, lon.features)


def _corners(subset: int, pair: Pair) -> dict[int, int]:
    """``subset`` with neither, the first, the second and both of a pair, and each one's sign."""
    first, second = pair
    rest = subset & ~first & ~second
    return {rest: 1, rest | first: -1, rest | second: -1, rest | first | second: 1}


def _findings(strengths: dict[Pair, float], features: Sequence[str]) -> Findings:
    if not strengths:
        return Findings(absent={"interactions": absences.no_pairs()})
    strongest = sorted(strengths.items(), key=lambda item: -abs(item[1]))[:_MOST_PAIRS]
    rows = [
        (*(features[-f.bit_length()] for f in pair), "synergy" if v > 0 else "overlap", abs(v))
        for pair, v in strongest
    ]
    return Findings(
        interactions=pd.DataFrame(rows, columns=["first", "second", "kind", "strength"])
    )
