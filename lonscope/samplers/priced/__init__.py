"""The search of a priced landscape: from its best optima outwards, until nothing new turns up."""

import itertools
import operator
import zlib
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path

import numpy as np

from lonscope import samplers
from lonscope.fitness.priced import PricedLandscape
from lonscope.fitness.priced.contrast import contrast
from lonscope.model import Ban, Batch
from lonscope.runtime.budget import Budget
from lonscope.runtime.parallel import Workers
from lonscope.samplers.priced.climbs import Climber
from lonscope.samplers.priced.step import Step
from lonscope.samplers.space import Space
from lonscope.settings import Settings

#: The search ends after so many starts in a row have led to nothing new.
_QUIET_STARTS = 4
#: It ends too after so many times ``patience`` escapes without a clearly better optimum.
_OPEN_ENDED = 2
#: The dearer a fit, the smaller the share of ``patience`` that a search has, down to this.
_LEAST_EFFORT = 0.1

#: The optima and bans of the steps that an earlier command stored, by index.
Stored = dict[int, tuple[Sequence[str], Sequence[Ban]]]


class PricedSearch:
    """Each step follows from the steps before, so a stored one need not be redone.

    An optimum is *promising* if it loses at most the share ``slack`` of the best one's gain, or
    the rows cannot tell the two apart. Only those are expanded.
    """

    def __init__(
        self,
        landscape: PricedLandscape,
        space: Space,
        settings: Settings,
        slack: float,
        stored: Stored,
    ) -> None:
        self.landscape, self.space, self.settings, self.slack = landscape, space, settings, slack
        self.stored = stored
        self.on_step: Callable[[], object] = lambda: None
        #: Every optimum so far, in the order of finding, and the best of them.
        self.optima: dict[int, int] = {}
        self.best = space.keep
        #: By optimum and banned feature: where the climb ended.
        self.bans: dict[int, dict[int, int]] = {}
        #: A subset that counts as promising, whatever it loses.
        self.assured: int | None = None
        self._idle = 0
        self._indices = itertools.count()
        self._promising: dict[tuple[int, int], bool] = {}

    def ranked(self) -> list[int]:
        """The optima, best first; among equals the one that was found first."""
        return sorted(self.optima, key=lambda optimum: -self.optima[optimum])

    def is_promising(self, subset: int) -> bool:
        if (self.best, subset) not in self._promising:
            likelihood = self.landscape.likelihood
            is_near = likelihood.gain(subset) >= (1 - self.slack) * likelihood.gain(self.best)
            verdict = is_near or not contrast(likelihood, self.best, subset).is_clear
            self._promising[self.best, subset] = verdict
        return self._promising[self.best, subset] or subset == self.assured

    def explore(self, first: int, budget: Budget) -> Iterator[Batch]:
        """The steps that are not stored. Only the climb from ``first`` may overrun the budget."""
        self.best, quiet = first, 0
        cheapness = self.landscape.likelihood.cheapness(first)
        effort = max(cheapness, min(cheapness**0.5, 1 / _QUIET_STARTS), _LEAST_EFFORT)
        patience = effort * self.settings.patience
        for run, start in enumerate(itertools.islice(self._starts(first), self.settings.runs)):
            before = self._progress()
            yield from self._step(next(self._indices), start, budget if run else Budget())
            if self._progress() != before:
                self._idle = 0
            if (yield from self._spread(patience, budget)):
                return
            quiet = quiet + 1 if self._progress() == before else 0
            if quiet >= effort * _QUIET_STARTS:
                return

    def _spread(self, patience: float, budget: Budget) -> Generator[Batch, None, bool]:
        """Expand the promising optima, best first, until ``patience`` escapes bring nothing new.

        Returns whether many more brought no better optimum, though features kept turning up: then
        the rows leave so much open that no search would come to an end.
        """
        spent = 0
        while self._idle < patience:
            waiting = next((each for each in self._good() if each not in self.bans), None)
            if waiting is None:
                return False
            if spent >= _OPEN_ENDED * patience:
                return True
            before, found = self._progress(), len(self.optima)
            expand = partial(Step.expand, optimum=waiting, is_promising=self.is_promising)
            yield from self._step(next(self._indices), expand, budget)
            self.bans.setdefault(waiting, {})
            escapes = waiting.bit_count() + len(self.optima) - found
            self._idle = self._idle + escapes if self._progress() == before else 0
            is_better = contrast(self.landscape.likelihood, self.best, before[0]).is_clear
            spent = 0 if is_better else spent + escapes
        return False

    def _good(self) -> Iterator[int]:
        return filter(self.is_promising, self.ranked())

    def _progress(self) -> tuple[int, int]:
        """The best optimum, and all the features of the promising ones."""
        return self.best, reduce(operator.or_, self._good(), 0)

    def enumerate(self, budget: Budget, store: Path | None) -> Iterator[Batch]:
        """The exact network, and then the bans of its promising optima."""
        settings = replace(self.settings, time_limit=budget.limit)
        for batch in samplers.sample(self.landscape, settings, Workers(1), store=store):
            self._add(batch.optima.bits, ())
            yield batch
        self.optima = dict(sorted(self.optima.items(), key=lambda item: self._order(item[0])))
        self.best = self.ranked()[0]
        for optimum in list(self._good())[: self.settings.patience]:
            yield from self.ban(optimum, budget)

    def ban(self, optimum: int, budget: Budget) -> Iterator[Batch]:
        """An optimum's bans alone. Such a step stands outside the sequence, at an index below 0."""
        index = -1 - zlib.crc32(hex(optimum).encode())
        yield from self._step(index, lambda step: list(step.ban(optimum)), budget)
        self.bans.setdefault(optimum, {})

    def _order(self, subset: int) -> list[int]:
        return self.landscape.likelihood.positions(subset)

    def _starts(self, first: int) -> Iterator[Callable[[Step], None]]:
        """The pilot's subset, the least one, and then each feature that no promising optimum has.

        Those that predict most by themselves come first. Nothing is drawn at random.
        """
        yield partial(Step.start, subset=first)
        yield partial(Step.start, subset=self.space.keep)
        likelihood = self.landscape.likelihood
        for position in np.argsort(-likelihood.prospects(self.space.keep)[0], kind="stable"):
            held = self.space.keep | likelihood.flips[position]
            is_seen = likelihood.flips[position] & self._progress()[1]
            if not is_seen and self.space.allows(held):
                yield partial(Step.start, subset=held, held=held)

    def _step(self, index: int, work: Callable[[Step], object], budget: Budget) -> Iterator[Batch]:
        self.on_step()
        if index in self.stored:
            self._add(*self.stored[index])
            return
        step = Step(Climber(self.landscape, self.space, budget), self.optima.keys(), self.best)
        work(step)
        batch = step.batch(index)
        self._add(batch.reached, batch.bans)
        yield batch

    def _add(self, optima: Sequence[str], bans: Sequence[Ban]) -> None:
        for optimum in (int(bits, 2) for bits in optima):
            self.optima[optimum] = self.landscape.level_of(optimum)
        self.best = max(self.optima, key=self.optima.__getitem__)
        for ban in bans:
            member = 1 << self.space.n_features - 1 - ban.feature
            self.bans.setdefault(int(ban.optimum, 2), {})[member] = int(ban.bits, 2)
