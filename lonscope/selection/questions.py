"""The best subset under a condition, from a sketch alone.

``report/graph/scripts/logic`` does the same in the browser, step for step.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lonscope.selection import stand_ins
from lonscope.selection.cheapest import by_rate
from lonscope.selection.constants import SCAN
from lonscope.selection.landscape import Landscape
from lonscope.selection.table import EMPTY, Subset

#: Costs that differ by a smaller share are the same but for rounding.
SAME_COST = 1e-9


class Condition(NamedTuple):
    include: Subset = EMPTY
    exclude: Subset = EMPTY
    max_features: float = math.inf
    max_cost: float = math.inf


@dataclass(frozen=True, eq=False)
class Surrogate:
    """A selection's landscape with a map from evidence to score.

    It answers questions without the rows.
    """

    landscape: Landscape
    recommended: Subset
    #: Where a climb starts: the recommended subset, unless that comes from elimination.
    start: Subset
    #: The price that noise can pay.
    noise_price: float
    #: Rising amounts of evidence, and the score that the subsets with so much were found to have.
    curve: tuple[list[float], list[float]]
    tolerance: float

    def estimate(self, subset: Subset) -> float:
        """A subset's estimated score, interpolated from its evidence."""
        return float(np.interp(self.landscape.sketch.evidence(subset), *self.curve))

    def bounded(self, condition: Condition) -> Landscape:
        """The landscape of the subsets that meet the condition."""
        landscape = self.landscape
        return replace(
            landscape,
            keep=landscape.keep - condition.exclude | condition.include,
            barred=landscape.barred - condition.include | condition.exclude,
            cap=int(min(landscape.cap + len(condition.include), condition.max_features)),
            cost_limit=condition.max_cost * (1 + SAME_COST),
        )

    def best(self, condition: Condition) -> Subset:
        """Return the best subset found that meets the condition.

        That is where a ban ends, as for a verdict: what the excluded features displaced pays only
        the price of noise. The study's price would not keep what elimination kept, so such a subset
        only gains and loses as asked, unless it is then too large or too dear.
        """
        priced = replace(self.bounded(condition), rate=0)
        amended = self.recommended - condition.exclude | condition.include
        is_eliminated, costs = self.start != self.recommended, priced.costs
        is_small = len(amended) <= condition.max_features
        if is_eliminated and is_small and costs.total(amended) <= priced.cost_limit:
            return amended
        ban = stand_ins.ban_landscape(priced, self.start, condition.exclude, self.noise_price)
        ban = replace(ban, costs=costs, cost_limit=math.inf)
        if costs.items:
            ban = replace(ban, price=np.minimum(ban.price, self.noise_price))
        start = self.start - condition.exclude | condition.include
        subset = max(map(ban.climb, [start, EMPTY][: 1 + (len(start) > ban.cap)]), key=ban.fitness)
        return self._cheapest(ban, priced, subset) if costs.items else subset

    def _cheapest(self, ban: Landscape, priced: Landscape, best_scoring: Subset) -> Subset:
        """The cheapest found within the tolerance of the best affordable one, by estimates.

        The optima by rate come near it, and climbs under ever lower cost limits go on from there.
        Of what is then paid for, it keeps what pays the study's price, if that is enough.
        """
        total, optima = ban.costs.total, list(by_rate(ban, best_scoring).values())
        subset = (
            best_scoring
            if total(best_scoring) <= priced.cost_limit
            else _within(ban, optima, priced.cost_limit)
        )
        least = self.estimate(subset) - self.tolerance
        subset = min([subset, *(s for s in optima if self.estimate(s) >= least)], key=total)
        while total(subset) * (1 - SAME_COST) > total(ban.keep):
            cheaper = _within(ban, optima, total(subset) * (1 - SAME_COST))
            if self.estimate(cheaper) < least:
                break
            subset = cheaper
        smaller = replace(priced, cost_limit=total(subset) * (1 + SAME_COST)).climb(subset)
        return smaller if self.estimate(smaller) >= least else subset


def _within(landscape: Landscape, optima: list[Subset], cost_limit: float) -> Subset:
    """The end of a climb within the cost limit, from the fittest of these optima that is."""
    affordable = [each for each in optima if landscape.costs.total(each) <= cost_limit]
    start = max(affordable, key=landscape.fitness, default=landscape.keep)
    return replace(landscape, cost_limit=cost_limit).climb(start)


def of_size(landscape: Landscape, starts: Iterable[Subset], size: int, count: int) -> list[Subset]:
    """Return the ``count`` fittest subsets of one size that swaps lead to, the best first.

    The search ends once the swaps of the best ones bring no better.
    """
    landscape = replace(landscape, cap=size)
    found = {each: landscape.fitness(each) for each in (_resized(landscape, s) for s in starts)}
    expanded: set[Subset] = set()
    while True:
        best = sorted(found, key=found.__getitem__, reverse=True)[:count]
        if (subset := next((each for each in best if each not in expanded), None)) is None:
            return best
        expanded.add(subset)
        gains, members = landscape.swaps(subset), sorted(subset)
        for place in np.argsort(-gains, axis=None, kind="stable")[:SCAN].tolist():
            if math.isfinite(gains.flat[place]):
                member, other = divmod(place, gains.shape[1])
                swapped = subset ^ {members[member], other}
                found[swapped] = landscape.fitness(swapped)


def _resized(landscape: Landscape, subset: Subset) -> Subset:
    """The subset with just as many features as the landscape allows, by the best flips."""
    subset = landscape.nearest(subset)
    while len(subset) < landscape.cap:
        gains = landscape.flips(subset)
        gains[list(subset)] = -np.inf
        subset |= {int(gains.argmax())}
    return subset
