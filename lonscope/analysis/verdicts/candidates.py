"""From the good optima to the candidates for minimal subsets: prune, add, replace, recombine."""

import math
from collections import Counter
from collections.abc import Callable, Iterator

from lonscope.analysis.verdicts.evidence import members
from lonscope.analysis.verdicts.minimal import Referee, Standing

#: The search for more minimal subsets ends at this many.
MOST_SUBSETS = 128
#: Candidates this many times further from the best than a good subset may be are kept for replays.
_NEAR = 1.5
_MOST_SUBSTITUTES = 3


class Candidates:
    """A growing set of subsets, among which the referee finds the minimal good ones."""

    def __init__(self, referee: Referee, favourites: list[int]) -> None:
        """``favourites`` has every feature, by falling presence in the good optima."""
        self.referee, self.leads, self.favourites = referee, referee.leads, favourites
        self.evidence, self.space = referee.evidence, referee.space
        self.trial = referee.evidence.trial
        self.subsets: set[int] = set()
        #: For each feature, in how many subsets a substitute was sought.
        self.tries: Counter[int] = Counter()
        self._width = 8 if self.trial.cheap else 3
        self._tried: set[tuple[int, int]] = set()
        self._grown: set[int] = set()
        self._recombined: set[int] = set()
        self._paired: set[int] = set()
        self._swaps: set[tuple[int, int]] = set()

    def start_from(self, subset: int) -> None:
        """Add what is left of a subset when all that it does not need is gone."""
        best = self.referee.standing(self.subsets).best
        pruned = self.referee.prune(self.referee.thin(subset, self.favourites[::-1]))
        extra = pruned.bit_count() - best.bit_count()
        # Many lucky columns can prop each other up, and a pruning that was cut short leaves them
        # in. So a much larger subset must win by as much as that many needed features would.
        suspect = extra > 2 or (extra > 0 and self.trial.refusals)
        bar = self.evidence.bars.need * math.sqrt(max(extra, 1))
        if not suspect or self.evidence.beats(pruned, best, bar):
            self.subsets.add(pruned)

    def extend(self, cost: Callable[[int], float]) -> bool:
        """Search around the good subsets, and say whether that came to its natural end."""
        while not self.trial.refusals:
            standing = self.referee.standing(self.subsets)
            if standing.best not in self._grown:
                self.subsets.update(self._additions(standing.best))
            elif question := self._next_question(standing):
                self._tried.add(question)
                subset, feature = question
                self.subsets.update(self._substitutions(subset, feature, subset ^ feature))
                self.tries[feature] += not self.trial.refusals
            elif len(standing.subsets) >= MOST_SUBSETS:
                return False
            elif waiting := [s for s in standing.subsets if s not in self._recombined]:
                subset = standing.best if standing.best in waiting else min(waiting, key=cost)
                self.subsets.update(self._recombinations(subset, standing))
            else:
                return not self.trial.refusals
        return False

    def _additions(self, best: int) -> Iterator[int]:
        """``best`` with one more feature, or with one exchanged where there is no room."""
        self._grown.add(best)
        favourites = [feature for feature in self.favourites if not feature & best]
        features = [*self.leads.rank(best)[0][: self._width], *favourites[: self._width]]
        self.trial.fetch(best | feature for feature in features)
        for feature in features:
            larger = best | feature
            if self.evidence.beats(larger, best, self.evidence.bars.need / _NEAR):
                yield larger
                if not self.space.allows(larger):
                    yield from (larger ^ other for other in members(best & ~self.space.keep))

    def _next_question(self, standing: Standing) -> tuple[int, int] | None:
        """A feature to find substitutes for, and in which subset. Essential ones get more tries."""
        essential, most = standing.essential, 4 if self.trial.cheap else 2
        questions = [
            (subset, feature)
            for subset in standing.subsets
            for feature in members(subset & ~self.space.keep)
            if self.tries[feature] < (most if feature & essential else 1)
            and (subset, feature) not in self._tried
        ]
        return min(questions, key=lambda question: self.tries[question[1]], default=None)

    def _substitutions(self, subset: int, feature: int, rest: int) -> Iterator[int]:
        """``rest`` with one or a few features that make up for the loss of ``feature``."""
        evidence, depth = self.evidence, (rest & ~subset).bit_count() + 1
        others, strong = self.leads.rank(rest, like=feature)
        others = others[: max(strong, self._width // 2 if depth == 1 else 0)]
        width, partial = self._width if depth == 1 else self._width // 2 + 1, []
        for start in range(0, len(others), width):
            batch = [rest | other for other in others[start : start + width]]
            self.trial.fetch(batch)
            near = [swapped for swapped in batch if evidence.matches(swapped, subset, _NEAR)]
            yield from near
            partial += [
                swapped
                for swapped in batch
                if not evidence.matches(swapped, subset)
                and evidence.beats(swapped, rest, evidence.bars.worse / _NEAR)
            ]
            if not near or depth > 1:
                break
        if depth < _MOST_SUBSTITUTES:
            for swapped in sorted(partial, key=evidence.loss)[: 2 if depth == 1 else 1]:
                yield from self._substitutions(subset, feature, swapped)

    def _recombinations(self, subset: int, standing: Standing) -> Iterator[int]:
        """``subset`` after each small swap that leads from one good subset to another."""
        self._recombined.add(subset)
        for first in set(standing.subsets) - self._paired:
            self._paired.add(first)
            for second in standing.subsets:
                if 0 < (first ^ second).bit_count() <= 3:
                    self._swaps |= {(first & ~second, second & ~first)}
                    self._swaps |= {(second & ~first, first & ~second)}
        swapped = [
            subset ^ lost ^ gained
            for lost, gained in sorted(self._swaps)
            if subset & (lost | gained) == lost
        ]
        self.trial.fetch(swapped)
        return (other for other in swapped if self.evidence.matches(other, standing.best))
