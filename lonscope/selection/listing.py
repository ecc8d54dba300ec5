"""The list of good subsets, from which the verdicts and all advice are read."""

import itertools
import math
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from lonscope.runtime.budget import OutOfTime
from lonscope.selection import stand_ins
from lonscope.selection.constants import MISSES, SCAN
from lonscope.selection.criterion import Criterion
from lonscope.selection.network import Network
from lonscope.selection.scoring import Scores
from lonscope.selection.table import Subset

#: A swap: the features that leave the recommended subset, and those that come in.
Swap = tuple[Subset, Subset]


class Listing:
    """Scores the candidates around a recommended subset, and lists those that replace part of it.

    The candidates are the subset without each feature and each panel, their bans and swaps, the
    combinations of good swaps, and any ``others``, such as the network's optima.
    """

    def __init__(
        self,
        network: Network,
        scores: Scores,
        recommended: Subset,
        criterion: Criterion,
        others: Iterable[Subset] = (),
        core: Subset | None = None,
        for_verdicts: bool = True,
    ) -> None:
        """A subset that is too large to search has a ``core``, which the sketch speaks of instead.

        The only candidates are then the subset less one of its strongest features. Unless it is
        ``for_verdicts``, a candidate that could not be listed is not scored.
        """
        self.landscape, self.scores = network.landscape, scores
        self.recommended, self.criterion = recommended, criterion
        self.is_too_large, self.core = core is not None, recommended if core is None else core
        #: By feature: the evidence that it adds to the rest of the core.
        self.evidence = self.landscape.sketch.flips(self.core).round(3)
        self.evidence[list(self.core)] *= -1
        #: The recommended features, those with the most evidence first.
        self.strongest = sorted(sorted(recommended), key=lambda feature: -self.evidence[feature])
        #: Every candidate that was scored, or whose fit failed.
        self.candidates = {recommended: None}
        #: The features and panels whose every candidate there was time for.
        self.tested: set[Subset] = set()
        #: Whether every combination of the listed swaps of single features is listed too.
        self.is_free = False
        #: Whether the time limit left every candidate its turn.
        self.is_complete = False
        scores.score_regardless(recommended)
        with suppress(OutOfTime):
            for part in self._parts()[: MISSES if self.is_too_large else None]:
                self._score([recommended - part] * for_verdicts)
                if not self.is_too_large:
                    ban = network.ban(recommended, part)
                    if for_verdicts or stand_ins.replaces(self.landscape, recommended, ban):
                        self._score([ban])
                    for feature in part if len(part) == 1 else ():
                        self._scan(stand_ins.swaps(self.landscape, recommended, feature))
                self.tested.add(part)
            self._score(() if self.is_too_large else others)
            self._combine()
            self.is_complete = True
        self._list()

    def is_good(self, subset: Subset) -> bool:
        """Whether it scores at most the tolerance below the recommended subset, for each target."""
        return self.criterion.admits(self._differences(subset))

    def margins(self, subset: Subset) -> np.ndarray:
        """By target: how much more the subset could lose and still be good, over the gain."""
        return self.criterion.margins(self._differences(subset))

    def swaps_of(self, part: Subset) -> list[Swap]:
        """Return the least swaps by which listed subsets drop a recommended part, or take another.

        Those that change least beside the part come first, and none holds an earlier one whole.
        """
        swaps = self._swaps
        if part & self.recommended:
            own, swaps = (
                0,
                [s for s in swaps if part & self.recommended <= s[0] and not part & s[1]],
            )
        else:
            own, swaps = 1, [swap for swap in swaps if part & swap[1]]
        least = min((len(swap[own] - part) for swap in swaps), default=0)
        found: list[Swap] = []
        for swap in sorted(swaps, key=lambda swap: len(swap[1 - own])):
            is_new = not any(earlier[1 - own] <= swap[1 - own] for earlier in found)
            if len(swap[own] - part) == least and is_new:
                found.append(swap)
        return found

    def rivals(self, part: Subset) -> list[Subset]:
        """The candidates without any of these features."""
        return [subset for subset in self.candidates if not subset & part]

    def _differences(self, subset: Subset) -> np.ndarray:
        return self.scores.each(subset) - self.scores.each(self.recommended)

    def _parts(self) -> list[Subset]:
        """The recommended features and their panels; those with the most evidence first."""
        landscape, subset = self.landscape, self.recommended
        panels = [panel.features for panel in landscape.costs.panels if panel.features & subset]
        parts = dict.fromkeys([*(frozenset([feature]) for feature in self.strongest), *panels])
        return [part for part in parts if not part & landscape.keep]

    def _score(self, subsets: Iterable[Subset]) -> None:
        self.scores.attempt(subsets := list(subsets))
        for subset in subsets:
            self.scores.score(subset)
            self.candidates[subset] = None

    def _scan(self, subsets: list[Subset]) -> None:
        misses = 0
        for subset in subsets[:SCAN]:
            self._score([subset])
            misses = 0 if self.is_good(subset) else misses + 1
            if misses == MISSES:
                return

    def _combine(self) -> None:
        """Try all swaps together, unless there are too many ways or one drops several features."""
        self._list()
        roles = [self.swaps_of(frozenset([feature])) for feature in sorted(self.recommended)]
        options = [[None, *swaps] for swaps in roles if swaps]
        is_single = all(len(dropped) == 1 for swaps in roles for dropped, _ in swaps)
        if not is_single or (len(options) > 1 and math.prod(map(len, options)) > 2 * SCAN):
            return
        for swaps in itertools.product(*options):
            subset = self.recommended
            for dropped, added in filter(None, swaps):
                subset = subset - dropped | added
            if not self.landscape.allows(subset):
                return
            self._score([subset])
            if not self._is_listed(subset):
                return
        self.is_free = True

    def _is_listed(self, subset: Subset) -> bool:
        return subset == self.recommended or (
            self.is_good(subset) and stand_ins.replaces(self.landscape, self.recommended, subset)
        )

    def _list(self) -> None:
        """Make the list, and its swaps, from the candidates so far."""
        first, *others = filter(self._is_listed, self.candidates)
        others.sort(key=lambda each: (len(each), -self.scores.score(each)))
        #: The list: the recommended subset, and then the others by size and score.
        self.subsets = [first, *others]
        self._swaps = [(first - other, other - first) for other in others]
