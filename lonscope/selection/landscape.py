"""The priced landscape, and the climbs on it.

fitness(S) = evidence(S) − price × |S| − rate × cost(S)
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Protocol

import numpy as np

from lonscope.selection.costs import Costs
from lonscope.selection.table import EMPTY, Subset

#: Fitness is compared at so many decimals of a nat, so that rounding breaks no tie.
DECIMALS = 3


class Evidence(Protocol):
    """What a search asks of a sketch: a subset's evidence, and how flips and swaps change it."""

    features: int

    def evidence(self, subset: Subset, /) -> float: ...

    def flips(self, subset: Subset, /) -> np.ndarray: ...

    def swaps(self, subset: Subset, /) -> np.ndarray: ...


def noise_price(features: int, error_rate: float) -> float:
    """Return the evidence that the luckiest of so many noise features reaches at this rate.

    With z the normal quantile of ``error_rate / (2 × features)``, it is ½ (z² − 1 − log z²): the
    log Bayes factor of that z under the prior scale that suits it best. It is near log(features).
    """
    square = NormalDist().inv_cdf(error_rate / 2 / features) ** 2
    return float(square - 1 - np.log(square)) / 2


@dataclass(frozen=True, eq=False)
class Landscape:
    """The fitness of subsets at one price, and the moves between them.

    Its subsets hold all of ``keep``, nothing ``barred``, and at most ``cap`` features.
    """

    sketch: Evidence
    #: The nats that a feature pays: one for all, or one for each.
    price: float | np.ndarray
    costs: Costs
    cap: int
    rate: float = 0.0
    keep: Subset = EMPTY
    barred: Subset = EMPTY
    #: Features that may pay only together.
    synergies: tuple[Subset, ...] = ()
    #: No move leads to a subset that costs more. A climb must start within it.
    cost_limit: float = math.inf

    def allows(self, subset: Subset) -> bool:
        is_within = self.keep <= subset and not self.barred & subset and len(subset) <= self.cap
        return is_within and (
            self.cost_limit == math.inf or self.costs.total(subset) <= self.cost_limit
        )

    def fitness(self, subset: Subset) -> float:
        """A barred feature pays like any other, and gives no evidence."""
        paid = self._prices()[list(subset)].sum()
        paid += self.rate * self.costs.total(subset) if self.rate else 0
        return round(self.sketch.evidence(subset - self.barred) - float(paid), DECIMALS)

    def flips(self, subset: Subset) -> np.ndarray:
        """The change in fitness from flipping each feature; minus infinity where that is barred."""
        members, charges = sorted(subset), self._charges(subset)
        charges[members] *= -1
        gains = self.sketch.flips(subset) - charges
        if len(subset) >= self.cap:
            gains[np.setdiff1d(np.arange(len(gains)), members)] = -np.inf
        if self.cost_limit < math.inf:
            gains[self._are_too_dear(subset)] = -np.inf
        gains[list(self.keep | self.barred)] = -np.inf
        return gains.round(DECIMALS)

    def swaps(self, subset: Subset) -> np.ndarray:
        """The change in fitness from each swap, as the subset's features by all features."""
        members, charges = sorted(subset), self._charges(subset)
        gains = self.sketch.swaps(subset) + charges[members, None]
        if self.rate and self.costs.panels:
            charges = np.reshape([self._charges(subset - {j}) for j in members], gains.shape)
        gains -= charges
        for row, member in enumerate(members if self.cost_limit < math.inf else ()):
            gains[row, self._are_too_dear(subset - {member})] = -np.inf
        gains[:, [*members, *self.barred]] = -np.inf
        gains[[member in self.keep for member in members]] = -np.inf
        return gains.round(DECIMALS)

    def ascend(self, subset: Subset) -> Subset:
        """Return the local optimum that is reached by taking the best flip while one improves."""
        # Only rounding could lead back to a subset.
        seen = set()
        while subset not in seen and (gains := self.flips(subset)).max() > 0:
            seen.add(subset)
            subset ^= {int(gains.argmax())}
        return subset

    def climb(self, subset: Subset) -> Subset:
        """Return a local optimum that no jump improves, from the allowed subset nearest to this."""
        subset = self.ascend(self.nearest(subset))
        while (better := self.way_up(subset)) is not None:
            subset = better
        return subset

    def way_up(self, optimum: Subset) -> Subset | None:
        """A fitter optimum that one jump leads to, if there is any."""
        best = max(filter(self.allows, self._jumps(optimum)), key=self.fitness, default=optimum)
        return self.ascend(best) if self.fitness(best) > self.fitness(optimum) else None

    def nearest(self, subset: Subset) -> Subset:
        """The subset within the bounds. Past the cap, it sheds what it misses least."""
        subset = (subset | self.keep) - self.barred
        while len(subset) > self.cap:
            gains = self.flips(subset)
            subset -= {max(sorted(subset - self.keep), key=gains.__getitem__)}
        return subset

    def without(self, features: Subset) -> "Landscape":
        return replace(self, barred=self.barred | features)

    def _jumps(self, subset: Subset) -> Iterator[Subset]:
        """Moves of several features: the best swap, each synergy, and each panel bought or shed.

        A panel is bought with those of its features that would pay if it were free.
        """
        if subset and (gains := self.swaps(subset)).max() > 0:
            member, other = divmod(int(gains.argmax()), gains.shape[1])
            yield subset ^ {sorted(subset)[member], other}
        yield from (subset | synergy for synergy in self.synergies if not synergy & subset)
        for panel in self.costs.panels if self.rate else ():
            if panel.features & subset:
                yield subset - panel.features
            else:
                pays = self.sketch.flips(subset) > self._prices() + self.rate * self.costs.own
                yield subset.union(j for j in panel.features - self.barred if pays[j])

    def _are_too_dear(self, subset: Subset) -> np.ndarray:
        """By feature: whether adding it would take the subset past the cost limit."""
        amounts = self.costs.total(subset) + self.costs.flips(subset)
        amounts[list(subset)] = 0
        return amounts > self.cost_limit

    def _prices(self) -> np.ndarray:
        return np.full(self.sketch.features, self.price, float)

    def _charges(self, subset: Subset) -> np.ndarray:
        return (
            self._prices() + self.rate * self.costs.flips(subset) if self.rate else self._prices()
        )
