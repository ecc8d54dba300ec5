"""Paired tests between subsets, on the losses of the same held-out rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from lonscope.analysis.verdicts.trial import Trial

#: How often some noise column may pass for needed, and how often pure noise may beat chance.
_FALSE_NEED, _FALSE_SIGNAL = 0.02, 0.005
_REPLAYS, _PARTS = 10, 5


def members(subset: int) -> list[int]:
    """Each feature of a subset as a subset of one, in column order."""
    found = []
    while subset:
        found.append(1 << subset.bit_length() - 1)
        subset ^= found[-1]
    return found


@dataclass(frozen=True)
class Bars:
    """What a paired difference in loss must pass: three z values and a share."""

    #: For a feature to be needed in a subset.
    need: float
    #: For a subset to be worse than the best.
    worse: float
    #: For the best subset to beat chance.
    chance: float
    #: A substitute may lose this share of what a feature adds, however many rows show the loss.
    shortfall: float

    @classmethod
    def of(cls, trial: Trial, n_features: int) -> "Bars":
        # The search picks the luckiest of all columns, so the levels are shared among them. Between
        # nested linear models, a coefficient with the z value Z gives a paired z of about
        # (Z² - 2) / 2Z on held-out rows; against chance, recalibration gives 1 back.
        need, chance = (
            -special.ndtri(level / 2 / n_features) for level in (_FALSE_NEED, _FALSE_SIGNAL)
        )
        bars = [(need**2 - 2) / (2 * need), 1.1, (chance**2 - 1) / (2 * chance)]
        if not trial.linear:
            # Other models' predictions jump with any change of features, which is noise of its own.
            bars = [bars[0] + 0.9, 2.0, bars[2] + 0.5]
        bars[1] = min(bars[:2])
        freedom = max(1, np.count_nonzero(trial.counts.sum(axis=0)) - 1)
        need, worse, chance = special.stdtrit(freedom, special.ndtr(bars)).tolist()
        return cls(need, worse, chance, 0.1 if trial.linear else 0.15)

    def scaled(self, factor: float) -> "Bars":
        return Bars(self.need * factor, self.worse * factor, self.chance * factor, self.shortfall)


class Evidence:
    """The tests, on all that a trial scored or on some of its splits and blocks.

    What the trial could not afford to score is never taken as proof that a feature can go.
    """

    def __init__(
        self,
        trial: Trial,
        bars: Bars,
        splits: slice = slice(None),
        blocks: np.ndarray | None = None,
    ) -> None:
        self.trial, self.bars, self._splits = trial, bars, splits
        counts = trial.counts[splits].mean(axis=0)
        self._blocks = np.flatnonzero(counts if blocks is None else counts * blocks)
        self._rows = counts[self._blocks].sum() or 1.0
        self._shares = counts[self._blocks] / self._rows
        self._parts: dict[int, tuple[float, np.ndarray]] = {}
        self._z: dict[tuple[int, int], float] = {}

    def replays(self, seed: int) -> Iterator["Evidence"]:
        """The same tests on single splits, each without a random fifth of the blocks."""
        splits, blocks = self.trial.counts.shape
        random, bars = np.random.default_rng([seed, 3]), self.bars.scaled(math.sqrt(1 - 1 / _PARTS))
        for replay in range(_REPLAYS):
            if replay % _PARTS == 0:
                parts = random.permutation(blocks) % _PARTS
            split = replay % splits
            yield Evidence(self.trial, bars, slice(split, split + 1), parts != replay % _PARTS)

    def loss(self, subset: int) -> float:
        """The mean loss of a row: infinite if the model failed, NaN if it was not scored."""
        if subset not in self._parts:
            if (outcome := self.trial.get(subset)) is None:
                return math.nan
            parts = outcome.losses[self._splits].mean(axis=0)[self._blocks] / self._rows
            loss = float(parts.sum())
            self._parts[subset] = (math.inf if math.isnan(loss) else loss, parts)
        return self._parts[subset][0]

    def z(self, better: int, worse: int) -> float:
        """By how many standard errors the first subset has the lower loss."""
        if (better, worse) not in self._z:
            gap = self.loss(worse) - self.loss(better)
            if not math.isfinite(gap):
                return gap
            self._z[better, worse] = self.contrast({worse: 1, better: -1})
        return self._z[better, worse]

    def contrast(self, weights: dict[int, int]) -> float:
        """The z value of a weighted sum of the losses of subsets that have been scored."""
        total = sum(weight * self.loss(subset) for subset, weight in weights.items())
        parts = sum(weight * self._parts[subset][1] for subset, weight in weights.items())
        deviations = parts - total * self._shares
        return total / max(math.sqrt(deviations @ deviations), 1e-300)

    def negligible(self, subset: int) -> float:
        """A difference from this subset's loss that matters to nobody, however certain it is."""
        loss, chance = self.loss(subset), self.loss(0)
        return max(0.0025 * min(loss, chance - loss), 1e-4 * chance) if chance < math.inf else 0.0

    def beats(self, better: int, worse: int, bar: float) -> bool:
        """Whether the first subset is shown to be better, by more than a trifle."""
        gap = self.loss(worse) - self.loss(better)
        return self.z(better, worse) > bar and gap > self.negligible(better)

    def needs(self, subset: int, part: int, share: float = 1.0) -> bool:
        """Whether ``subset`` cannot do without ``part``, at this share of the usual bar."""
        bar = share * self.bars.need
        return self._holds(subset, subset ^ part, bar) and self.informs(subset, part, bar)

    def informs(self, subset: int, part: int, bar: float) -> bool:
        """Whether ``part`` does more for ``subset`` than the same columns do when shuffled."""
        if not self.trial.likes_noise or part == subset:
            return True
        shuffled = self.trial.bench.shuffled(subset, part)
        # Where noise hurts, the test against nothing is strict enough. Where it helps, all noise
        # columns are level with the shuffled one, and the luckiest is well ahead.
        if self.loss(shuffled) >= self.loss(subset ^ part):
            return True
        return self._holds(subset, shuffled, 1.4 * bar)

    def doubles(self, subset: int, pair: tuple[int, int]) -> bool:
        """Whether either of two features in a subset brings nearly all that both do."""
        loss = self.loss(subset)
        alone = max(self.loss(subset ^ feature) for feature in pair) - loss
        return alone <= self.bars.shortfall * (self.loss(subset ^ sum(pair)) - loss)

    def matches(self, subset: int, best: int, slack: float = 1.0) -> bool:
        """Whether ``subset`` is as good as ``best``."""
        gap = self.loss(subset) - self.loss(best)
        if not gap < math.inf:
            return False
        # The best owes some of its lead to luck, and more with each feature that sets it apart.
        apart = min(max((best & ~subset).bit_count(), 1), 3)
        if not self.beats(best, subset, slack * self.bars.worse * math.sqrt(apart)):
            return True
        if not subset & ~best:
            return False
        added = [self.loss(best ^ feature) - self.loss(best) for feature in members(best & ~subset)]
        return gap <= slack * self.bars.shortfall * min(added, default=0)

    def _holds(self, better: int, worse: int, bar: float) -> bool:
        return math.isnan(self.loss(worse) - self.loss(better)) or self.beats(better, worse, bar)
