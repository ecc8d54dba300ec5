"""Step 3: the local optima of the priced landscape, and the escapes between them."""

import itertools
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lonscope import samplers
from lonscope.fitness.objective import Objective
from lonscope.model import Ban, Batch
from lonscope.runtime.budget import Budget
from lonscope.runtime.parallel import Workers
from lonscope.samplers.batches import of_escapes
from lonscope.samplers.scores import digests
from lonscope.selection import stand_ins
from lonscope.selection.constants import MISSES, SCAN
from lonscope.selection.landscape import DECIMALS, Landscape
from lonscope.selection.table import EMPTY, Subset, Table
from lonscope.settings import Settings


class PricedObjective(Objective):
    """A landscape as the samplers and the measures take it."""

    decimals = DECIMALS
    is_deterministic = True

    def __init__(self, landscape: Landscape, table: Table) -> None:
        self.landscape, self.table, self.features = landscape, table, table.dataset.features

    def score(self, subset: int) -> float:
        return self.landscape.fitness(self.table.subset(subset))

    def describe(self) -> dict[str, Any]:
        return {"model": "sketch", "metric": "nats", "decimals": self.decimals}


class Network:
    """The search for the optima of a priced landscape, and the escapes between them.

    Nothing is drawn at random, so a batch with one index is the same in every process.
    """

    def __init__(
        self, landscape: Landscape, table: Table, settings: Settings, noise_price: float
    ) -> None:
        """``noise_price`` is the price that noise can pay."""
        self.landscape, self.table, self.settings, self.noise_price = (
            landscape,
            table,
            settings,
            noise_price,
        )
        self.objective = PricedObjective(landscape, table)
        #: Every optimum so far with its fitness, in the order of finding.
        self.optima: dict[Subset, float] = {}
        #: By optimum and feature: the best subset found without that feature.
        self.bans: dict[Subset, dict[int, Subset]] = {}
        self._indices = itertools.count()
        self._visits, self._escapes = Counter[Subset](), Counter[tuple[Subset, Subset]]()
        self._tried: set[Subset] = set()
        #: How many starts and escapes it has tried, and the number of the start that did best.
        self.starts = self.escapes = self.best_start = 0
        #: Whether ``runs`` ended it before it would have ended by itself.
        self.is_stopped = False

    def ranked(self) -> list[Subset]:
        """The optima, best first; among equals the one that was found first."""
        return sorted(self.optima, key=lambda optimum: -self.optima[optimum])

    def ban(self, subset: Subset, part: Subset) -> Subset:
        """Where a climb from the subset ends when these features are barred."""
        return stand_ins.ban_landscape(self.landscape, subset, part, self.noise_price).climb(
            subset - part
        )

    def explore(self, first: Subset, budget: Budget) -> Iterator[Batch]:
        """Climb from ``first``, from nothing, and from each feature that no optimum holds.

        After each start that brings a new best optimum, escape from the optima, best first, until
        ``patience`` escapes in a row bring no better. It ends after ``runs`` starts, or ``MISSES``
        in a row without a better optimum.
        """
        best = -np.inf
        for start in self._starts(first):
            if self.starts == self.settings.runs:
                self.is_stopped = True
                return
            self.starts += 1
            self._reach(self.landscape.ascend(start))
            yield self._batch(next(self._indices))
            budget.check()
            if max(self.optima.values()) > best:
                yield from self._spread(budget)
                best, self.best_start = max(self.optima.values()), self.starts
            if self.starts - self.best_start == MISSES:
                return

    def enumerate(self, budget: Budget, store: Path | None) -> Iterator[Batch]:
        """The exact network, from every subset."""
        settings = replace(self.settings, time_limit=budget.limit)
        found: dict[Subset, float] = {}
        for batch in samplers.sample(self.objective, settings, Workers(1), store=store):
            subsets = (self.table.subset(int(bits, 2)) for bits in batch.optima.bits)
            found |= zip(subsets, batch.optima.fitness, strict=True)
            yield batch
        self.optima = {subset: found[subset] for subset in sorted(found, key=sorted)}

    def banned(self, optimum: Subset) -> Batch:
        """An optimum's bans alone, in a batch outside the sequence, whose index is below 0."""
        self._ban_each(optimum)
        return self._batch(-1 - zlib.crc32(self.table.bits(optimum).encode()), optimum)

    def _starts(self, first: Subset) -> Iterator[Subset]:
        """A single feature stays in until the others have gathered around it."""
        landscape = self.landscape
        yield first
        yield landscape.keep
        gains = landscape.flips(landscape.keep)
        for feature in np.argsort(-gains, kind="stable")[: np.isfinite(gains).sum()].tolist():
            if not any(feature in optimum for optimum in self.optima):
                held = landscape.keep | {feature}
                yield replace(landscape, keep=held).ascend(held)

    def _spread(self, budget: Budget) -> Iterator[Batch]:
        idle = 0
        while idle < self.settings.patience:
            budget.check()
            optimum = next((each for each in self.ranked() if each not in self.bans), None)
            if optimum is None:
                return
            best = max(self.optima.values())
            for feature, ban in self._ban_each(optimum).items():
                swaps = stand_ins.swaps(self.landscape, optimum, feature)[:SCAN]
                for subset in dict.fromkeys([ban, *swaps]):
                    self._escape(optimum, self.landscape.ascend(subset))
                    idle += 1
            yield self._batch(next(self._indices), optimum)
            idle *= max(self.optima.values()) == best

    def _ban_each(self, optimum: Subset) -> dict[int, Subset]:
        self._visits[optimum] += 0
        features = sorted(optimum - self.landscape.keep)
        self.bans[optimum] = {j: self.ban(optimum, frozenset([j])) for j in features}
        self._tried.update(self.bans[optimum].values())
        return self.bans[optimum]

    def _escape(self, source: Subset, target: Subset) -> None:
        self._escapes[source, target] += 1
        self.escapes += 1
        if target != source:
            self._reach(target)

    def _reach(self, optimum: Subset) -> None:
        """A new optimum gets a way up at once, so that it ends a funnel only if it has none."""
        self._visits[optimum] += 1
        if optimum not in self.optima:
            self.optima[optimum] = self.landscape.fitness(optimum)
            if (better := self.landscape.way_up(optimum)) is not None:
                self._escape(optimum, better)

    def _batch(self, index: int, banned: Subset | None = None) -> Batch:
        """What was met since the last batch, with the bans of one optimum."""
        table, objective, number = self.table, self.objective, self.table.number
        visits = {number(optimum): count for optimum, count in self._visits.items()}
        escapes = Counter({(number(a), number(b)): n for (a, b), n in self._escapes.items()})
        batch = of_escapes(
            index, objective, lambda each: objective.level(objective.score(each)), visits, escapes
        )
        bans = tuple(
            Ban(
                table.bits(banned or EMPTY),
                table.columns[j],
                table.bits(ban),
                self.landscape.fitness(ban),
            )
            for j, ban in ({} if banned is None else self.bans[banned]).items()
        )
        scored = digests({*visits, *map(number, self._tried)}, table.width)
        self._visits, self._escapes, self._tried = Counter(), Counter(), set()
        return replace(batch, scored=scored, reached=tuple(batch.optima.bits), bans=bans)
