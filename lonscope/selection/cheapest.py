"""Where features have costs: the search for the cheapest subset that scores well enough."""

import heapq
import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lonscope.selection.constants import LOWEST_PRICE, SCAN, STEP
from lonscope.selection.landscape import Landscape
from lonscope.selection.scoring import Scores
from lonscope.selection.table import Subset


def by_rate(landscape: Landscape, subset: Subset) -> dict[float, Subset]:
    """Return the optimum at each rate, each ``STEP`` times the last, until nothing is paid for.

    At the first rate, the dearest feature or panel pays ``LOWEST_PRICE``.
    """
    costs, found = landscape.costs, {}
    rate = LOWEST_PRICE / max(cost for _, cost in costs.items)
    while True:
        rate = float(f"{rate:.3g}")
        subset = found[rate] = replace(landscape, rate=rate).climb(subset)
        if costs.total(subset) <= costs.total(landscape.keep):
            return found
        rate *= STEP


def cheapest(
    landscape: Landscape, scores: Scores, start: Subset, least: np.ndarray
) -> Iterator[Subset]:
    """Yield ever cheaper subsets that score at ``least`` so much for each target, like ``start``.

    Of the candidates that are cheaper than the last, the fittest before costs is scored next. They
    are the optima ``by_rate``, and the neighbours of each subset that was scored; of those that pay
    for the same things, only the first. The search ends after ``SCAN`` in a row fall short.
    """
    costs, order = landscape.costs, itertools.count()
    optima = dict.fromkeys(by_rate(landscape, start).values())
    # The optima by rate soon come near the end, which single steps would take long to reach.
    misses, cost_limit = 0, costs.total(start)
    for subset in optima:
        if costs.total(subset) < cost_limit:
            if not (scores.each(subset) >= least).all():
                break
            yield (start := subset)
            cost_limit = costs.total(subset)
    found = [(landscape.fitness(subset), subset) for subset in optima]
    waiting, seen, purchases = list[tuple[float, int, Subset]](), {start}, set[Subset]()
    found += _neighbours(landscape, start, cost_limit)
    while misses < SCAN:
        for fitness, subset in found:
            heapq.heappush(waiting, (-fitness, next(order), subset))
        if not waiting:
            return
        found, subset = [], heapq.heappop(waiting)[2]
        unpaid = paid_for(landscape, subset).barred
        if unpaid in purchases or costs.total(subset) >= cost_limit:
            continue
        filled = _filled(landscape, subset)
        is_new, misses = filled not in seen, misses + (filled not in seen)
        seen.add(filled)
        purchases.add(unpaid)
        if is_new and (scores.each(filled) >= least).all():
            yield filled
            misses, cost_limit = 0, costs.total(filled)
        found = _neighbours(landscape, filled, cost_limit) if is_new else []


def affordable(landscape: Landscape, start: Subset, cost_limit: float) -> Subset:
    """Return the fittest subset found within the ``cost_limit``, without scoring any."""
    optima = [
        each
        for each in by_rate(landscape, start).values()
        if landscape.costs.total(each) <= cost_limit
    ]
    subset = max(optima, key=landscape.fitness)
    while True:
        near = sorted(
            _neighbours(landscape, subset, np.nextafter(cost_limit, np.inf)), key=lambda n: -n[0]
        )
        filled = [_filled(landscape, other) for _, other in near[:1]]
        if (best := max([subset, *filled], key=landscape.fitness)) == subset:
            return subset
        subset = best


def paid_for(landscape: Landscape, subset: Subset) -> Landscape:
    """The landscape of the features that add nothing to this subset's cost."""
    is_dearer = landscape.costs.flips(subset) > 0
    return landscape.without(frozenset(np.flatnonzero(is_dearer).tolist()) - subset)


def _filled(landscape: Landscape, subset: Subset) -> Subset:
    """The subset after a climb over the features that add nothing to its cost."""
    bought = {feature for feature in subset if landscape.costs.own[feature]}
    return replace(paid_for(landscape, subset), keep=landscape.keep | bought).ascend(subset)


def _neighbours(
    landscape: Landscape, subset: Subset, cost_limit: float
) -> list[tuple[float, Subset]]:
    """The fittest neighbours under the ``cost_limit``, each with its fitness.

    A neighbour buys one feature or panel, sheds one, or does both.
    """
    costs, found = landscape.costs, []
    sheds = [features for features, _ in costs.items if features & subset]
    for shed in (frozenset[int](), *(each for each in sheds if not each & landscape.keep)):
        rest = subset - shed
        fitness, room = landscape.fitness(rest), cost_limit - costs.total(rest)
        if shed:
            found.append((fitness, rest))
        extra, gains = costs.flips(rest), landscape.flips(rest)
        gains[(extra <= 0) | (extra >= room)] = gains[list(rest | shed)] = -np.inf
        for feature in np.argsort(-gains, kind="stable")[: min(SCAN, np.isfinite(gains).sum())]:
            found.append((fitness + gains[feature], rest | {int(feature)}))
    return [(fitness, other) for fitness, other in found if costs.total(other) < cost_limit]
