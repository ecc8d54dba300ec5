"""Which of some candidate subsets are minimal and as good as the best."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from operator import and_, or_

from lonscope.analysis.verdicts.evidence import Evidence, members
from lonscope.analysis.verdicts.leads import Leads
from lonscope.samplers.space import Space

#: The share of the bar for a feature that has already passed the whole bar in the best subset.
#: Without it, one that is close to the bar would come and go with each copy beside it.
_ESTABLISHED = 0.6


@dataclass(frozen=True)
class Standing:
    """The minimal good subsets, lowest loss first; only the kept features if none beats chance."""

    subsets: tuple[int, ...]
    beats_chance: bool

    @property
    def best(self) -> int:
        return self.subsets[0]

    @property
    def essential(self) -> int:
        return reduce(and_, self.subsets)

    @property
    def used(self) -> int:
        return reduce(or_, self.subsets)

    def verdicts(self, n_features: int) -> list[str]:
        essential, used = self.essential, self.used
        return [
            "essential" if feature & essential else "replaceable" if feature & used else "unneeded"
            for feature in members(2**n_features - 1)
        ]


class Referee:
    """Prunes and ranks subsets on one body of evidence."""

    def __init__(self, evidence: Evidence, space: Space, leads: Leads) -> None:
        self.evidence, self.space, self.leads = evidence, space, leads
        self._pruned: dict[tuple[int, int], int] = {}

    def standing(self, candidates: Iterable[int]) -> Standing:
        evidence, candidates = self.evidence, sorted(candidates)
        best = self._ranked([self.space.keep, *map(self.prune, candidates)])[0]
        if not evidence.beats(best, 0, evidence.bars.chance):
            return Standing((self.space.keep,), beats_chance=False)
        pruned = self._ranked([best, *(self.prune(subset, best) for subset in candidates)])
        good = [subset for subset in pruned if subset == best or evidence.matches(subset, best)]
        # A subset inside another lacks a feature that the larger one was shown to need.
        whole = [a for a in good if not any(a & b == a != b for b in good)]
        # Swapping copies as well must not hide a swap that is bad in itself.
        sound = [
            a
            for rank, a in enumerate(whole)
            if all(evidence.matches(a, b) for b in whole[:rank] if (b & ~a).bit_count() == 1)
        ]
        return Standing(tuple(sound), beats_chance=True)

    def prune(self, subset: int, established: int = 0) -> int:
        """Drop the feature that is missed least, for as long as one is not needed."""
        key, evidence = (subset, subset & established), self.evidence
        if key in self._pruned:
            return self._pruned[key]
        refusals = evidence.trial.refusals
        while True:
            features = members(subset & ~self.space.keep)
            evidence.trial.fetch([subset, *(subset ^ feature for feature in features)])
            smaller = [
                subset ^ feature
                for feature in features
                if not evidence.needs(subset, feature, _ESTABLISHED if feature & established else 1)
            ] or [
                subset ^ feature
                for pair in self.leads.twins(subset & ~self.space.keep)
                if evidence.doubles(subset, pair)
                for feature in pair
            ]
            if not smaller:
                break
            subset = min(smaller, key=evidence.loss)
        if evidence.trial.refusals == refusals:
            self._pruned[key] = subset
        return subset

    def thin(self, subset: int, order: list[int]) -> int:
        """Drop whole runs of ``order`` that are not missed, which takes far fewer fits."""
        runs = [[feature for feature in order if feature & subset & ~self.space.keep]]
        while runs:
            run = runs.pop()
            if len(run) < 2:
                if run and not self.evidence.needs(subset, run[0]):
                    subset ^= run[0]
            elif self.evidence.needs(subset, sum(run), share=0.5):
                runs += [run[len(run) // 2 :], run[: len(run) // 2]]
            else:
                subset ^= sum(run)
        return subset

    def _ranked(self, subsets: list[int]) -> list[int]:
        loss = self.evidence.loss
        scored = {s for s in subsets if self.space.allows(s) and not math.isnan(loss(s))}
        return sorted(scored, key=lambda subset: (loss(subset), subset.bit_count(), -subset))
