"""Moves on the priced landscape. The likelihood's prospects say which of them deserve a fit."""

import itertools
from collections.abc import Iterator

import numpy as np

from lonscope.fitness.priced import PricedLandscape
from lonscope.fitness.priced.luck import noise_price
from lonscope.runtime.budget import Budget
from lonscope.samplers import ENUMERATED_UP_TO
from lonscope.samplers.climbing import climb
from lonscope.samplers.scores import Scores
from lonscope.samplers.space import Space

#: A quick climb ends once so many of the likeliest flips have failed.
TRIES = 3
#: Up to so many cells the score tests are rough and a fit is cheap, so every neighbour gets one.
#: With many classes a cell counts for more, as a fit's cost grows up to their number squared.
_SMALL_TABLE = 20_000
#: The weights of a feature overstate what it adds by less than this factor.
_PLAINLY = 2
#: How many of the things that a subset pays for are traded where a fit is cheap.
_TRADES = 12


class Climber:
    def __init__(self, landscape: PricedLandscape, space: Space, budget: Budget) -> None:
        self.landscape, self.likelihood, self.space = landscape, landscape.likelihood, space
        self.budget = budget
        self.scores = Scores(landscape)
        self.scores.budget = budget
        dataset = self.likelihood.dataset
        outputs = max(len(dataset.classes) - 1, 1)
        self.is_small = dataset.matrix.size * outputs**2 <= _SMALL_TABLE
        #: Whether a table is so small that ``run`` would score its every subset.
        self.is_tiny = self.is_small and len(space.free) <= ENUMERATED_UP_TO
        self._luck = noise_price(len(self.likelihood.flips))

    def ascent(self, subset: int, fixed: int = 0) -> int:
        """Where a quick climb ends that leaves the ``fixed`` features in or out, as they are."""

        def likeliest(here: int) -> Iterator[int]:
            # Where much is left unexplained, noise earns many nats of the landscape by luck.
            flips = self._flips(here, least=min(self._luck, self.landscape.price) / 2 - 1)
            yield from self._prepared(
                here, itertools.islice((f for f in flips if not f & fixed), TRIES)
            )
            yield from self._panel_flips(here, fixed)

        return climb(subset, self.scores, likeliest)

    def optimum(self, subset: int) -> int:
        """Where a climb ends that fits every removal, and every addition that may pay."""

        def flips(here: int) -> Iterator[int]:
            yield from self._prepared(here, self._flips(here, every=self.is_small))
            yield from self._panel_flips(here, 0, every=True)

        return climb(self.ascent(subset), self.scores, flips)

    def leaps(self, subset: int) -> Iterator[int]:
        """The subset with two more features that seem to pay only together."""
        self.budget.check()
        for duo in self.likelihood.duos(subset):
            first, second = (self.likelihood.flips[position] for position in duo.positions)
            shown = duo.difference if self.likelihood.penalty else max(duo[1:])
            if shown / 2 > 2 * self._luck and self.space.allows(subset | first | second):
                yield subset | first | second

    def settled(self, subset: int, thorough: bool = True) -> int:
        """The end of a climb that no leap improves."""
        rise = self.optimum if thorough else self.ascent
        while True:
            subset = rise(subset)
            leapt = max(
                map(self.ascent, self.leaps(subset)), key=self.scores.__getitem__, default=subset
            )
            if self.scores[leapt] <= self.scores[subset]:
                return subset
            subset = leapt

    def trades(self, subset: int) -> Iterator[int]:
        """Where a climb ends without each of the dearest panels or features that are paid for."""
        bill = sorted(self.landscape.tariff.bill(subset), key=lambda item: -item[1])
        most = max(round(_TRADES * self.likelihood.cheapness(subset)), TRIES)
        for features in [each for each, _ in bill if not each & self.space.keep][:most]:
            yield self.ascent(subset & ~features, features)

    def traded(self, subset: int) -> int:
        """The end of a climb that no trade improves."""

        def flips(here: int) -> Iterator[int]:
            for traded in self.trades(here):
                is_better = self.scores[traded] > self.scores[here]
                is_cheap = self.likelihood.cheapness(traded) == 1
                yield here ^ (self.ascent(traded) if is_better or is_cheap else traded)

        return climb(self.ascent(subset), self.scores, flips)

    def stand_ins(self, subset: int, member: int) -> Iterator[int]:
        """The features that seem to give at least half of what a member gives, likeliest first."""
        self.budget.check()
        gains, _ = self.likelihood.prospects(subset ^ member)
        least = max(gains[self.likelihood.positions(member)[0]] / 2, 0)
        for position in np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > least)]:
            if not self.likelihood.flips[position] & subset:
                yield self.likelihood.flips[position]

    def swapped(self, subset: int) -> int:
        """A subset of the same size, in which no member loses to its likeliest stand-in."""

        def swaps(here: int) -> Iterator[int]:
            for member in self.likelihood.members(here & ~self.space.keep):
                yield from (
                    member | each for each in itertools.islice(self.stand_ins(here, member), 1)
                )

        return climb(subset, self.scores, swaps)

    def _prepared(self, subset: int, flips: Iterator[int]) -> Iterator[int]:
        """The flips. Once the first has failed, the rest are fitted a threadful at a time."""
        yield from itertools.islice(flips, 1)
        while some := list(itertools.islice(flips, self.likelihood.threads.cores())):
            self.likelihood.prepare([subset ^ flip for flip in some])
            yield from some

    def _panel_flips(self, subset: int, fixed: int, every: bool = False) -> Iterator[int]:
        """Whole panels, which no single flip sheds, and whose cost no single feature may earn."""
        landscape, likelihood = self.landscape, self.likelihood
        for panel in landscape.tariff.panels:
            held = subset & panel.features
            moved = held or panel.features & ~fixed
            if moved.bit_count() < 2 or held & (fixed | self.space.keep):
                continue
            nats, unit = likelihood.prospects(subset)
            worth = nats[likelihood.positions(moved)] * unit / landscape.unit * (-1 if held else 1)
            cost = landscape.rate * panel.cost
            if held:
                saved = cost + landscape.price * len(worth)
                if every or self.is_small or worth.sum() < _PLAINLY * saved:
                    yield held
            elif np.maximum(worth - landscape.price, 0).sum() > cost / 2:
                first = likelihood.members(moved)[worth.argmax()]
                if self.space.allows(subset | first):
                    yield subset ^ self.ascent(subset | first, ~moved | first)

    def _flips(self, subset: int, least: float = -np.inf, every: bool = False) -> Iterator[int]:
        """Likeliest first: removals, and additions of ``least`` nats that may earn half a price.

        With ``least``, nor are features removed that plainly earn their price many times over.
        """
        self.budget.check()
        nats, unit = self.likelihood.prospects(subset)
        inside = self.likelihood.positions(subset)
        prices = self.landscape.prices(subset) * self.landscape.unit / unit
        gains, is_tried = nats - prices, (nats > np.maximum(prices / 2 - 1, least)) | every
        price = prices[inside]
        most = np.inf if least == -np.inf or self.is_small else _PLAINLY * (price + self._luck)
        gains[inside], is_tried[inside] = nats[inside] + price, -nats[inside] < most
        tried = np.flatnonzero(is_tried)
        for position in tried[np.argsort(-gains[tried], kind="stable")]:
            if self.space.allows(subset ^ self.likelihood.flips[position]):
                yield self.likelihood.flips[position]
