"""Steps 1 to 3 of the method, for one table: its model, its price and its network."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np

from lonscope import samplers
from lonscope.fitness.objective import Folds, Objective
from lonscope.fitness.validated import ValidatedObjective
from lonscope.model import Batch
from lonscope.runtime import progress
from lonscope.runtime.budget import Budget, OutOfTime
from lonscope.runtime.parallel import Workers
from lonscope.samplers.space import Space
from lonscope.selection import booster, cheapest, elimination
from lonscope.selection.constants import FEW, STEP
from lonscope.selection.costs import Costs
from lonscope.selection.criterion import Criterion
from lonscope.selection.growth import grow
from lonscope.selection.landscape import Landscape, noise_price
from lonscope.selection.model import Model, Training, most_features
from lonscope.selection.network import Network
from lonscope.selection.objective import AdditiveObjective
from lonscope.selection.path import Choice, Start, choose, harmful
from lonscope.selection.path import Path as PricePath
from lonscope.selection.scoring import Scores
from lonscope.selection.table import EMPTY, Subset, Table
from lonscope.selection.targets import Models
from lonscope.settings import Settings


def outer_folds(objective: ValidatedObjective) -> Folds:
    """The user's folds; or, where each tests a single row, a few that are alike in the target."""
    if not objective.is_pooled:
        return objective.folds
    y, tested = objective.dataset.y, np.concatenate([test for _, test in objective.folds])
    rows, count = tested[np.argsort(y[tested], kind="stable")], min(Settings.cv, len(tested) // 2)
    tests = [np.sort(rows[start :: max(count, 1)]) for start in range(max(count, 1))]
    return tuple((np.setdiff1d(np.arange(len(y)), test), test) for test in tests)


class Selection:
    """Grows the models, chooses the price and maps the network, each when first asked for.

    Under a time limit each stage gets half of what is left, so that every stage gets some.
    """

    def __init__(
        self, objective: Objective, settings: Settings, budget: Budget, workers: Workers
    ) -> None:
        assert isinstance(objective, ValidatedObjective)
        self.objective, self.settings, self.budget = objective, settings, budget
        self.table = Table(objective.dataset)
        self.space = Space.of(objective.features, settings)
        self.costs = Costs.of(self.table, settings)
        #: The scores on the user's folds, and on those in which the selection is repeated.
        self.scores = self.outer = Scores(objective, self.table, workers, settings.error_rate)
        self.noise_price = float(f"{noise_price(self.scores.tests, settings.error_rate):.3g}")
        if objective.is_pooled:
            repeated = objective.on(objective.dataset, outer_folds(objective))
            self.outer = Scores(repeated, self.table, workers, settings.error_rate)
        #: Whether the sketch is of the user's own model: the additive or a built-in linear one.
        self.is_own = objective.abilities.has_likelihood
        #: Subsets that cost less than the recommended one, or more, and were scored on the way.
        self.cost_candidates: list[Subset] = []
        #: Whether the price was chosen, and whether the network was mapped, within the time limit.
        self.is_chosen = self.is_mapped = False
        #: The steps of elimination, if it was tried, and the choice that it competed with.
        self.eliminated: list[elimination.Step] = []
        self.priced: Choice | None = None
        #: A file that keeps an enumeration's scores.
        self.store: Path | None = None

    def stored_choice(self) -> dict[str, Any]:
        """What decides the landscape, beside the table and the settings, as plain values."""
        choice, names = self.choice, self.table.names
        subsets = {name: names(getattr(choice, name)) for name in ("subset", "barred", "added")}
        small = {} if choice.small is None else {"small": names(choice.small)}
        return {"price": choice.price, "rate": choice.rate, **subsets, **small}

    @cached_property
    def models(self) -> Models:
        """The models of all rows, one for each target."""
        return Models([_grown(part.objective, None) for part in self.objective.parts])

    @cached_property
    def fold_models(self) -> list[Models]:
        """The models of each fold's training rows."""
        parts, folds = self.outer.objective.parts, range(len(self.outer.objective.folds))
        return [Models([_grown(part.objective, fold) for part in parts]) for fold in folds]

    @cached_property
    @progress.stage("Choosing")
    def choice(self) -> Choice:
        """The price and its subset, as far as the time limit let the choice get.

        The last that there was time for. The first takes one climb, which no time limit ends.
        """
        price = self.noise_price if self.settings.price is None else self.settings.price
        start = Start(self._bounded(self.models), self.models.subset)
        (subset,) = PricePath([start], price).subsets(0)
        choice = Choice(price, subset, best_scoring=subset)
        with suppress(OutOfTime):
            # The folds' models are grown again by every command, so the fits' share comes after.
            self.budget.check()
            _ = self.fold_models
            self.scores.budget = self.outer.budget = self.budget.part(0.5)
            for choice in self._choices(price):  # noqa: B007
                pass
            self.is_chosen = True
        return choice

    @cached_property
    def criterion(self) -> Criterion:
        return self._criterion(self.choice)

    @cached_property
    def landscape(self) -> Landscape:
        return self.landscape_at(self.choice.price, self.choice.rate, self.choice.barred)

    @cached_property
    def network(self) -> Network:
        return Network(self.landscape, self.table, self.settings, self.noise_price)

    def landscape_at(self, price: float, rate: float, barred: Subset) -> Landscape:
        return replace(self._bounded(self.models).without(barred), price=price, rate=rate)

    @cached_property
    def recommended(self) -> Subset:
        """The network's best optimum if it scores within the tolerance, else the chosen subset.

        A subset that was chosen for its cost, by the user's model or by elimination stands.
        """
        chosen, self.scores.budget = self.choice.subset, self.budget.part(0.5)
        stands = self.costs.items or self.choice.added or self.choice.small is not None
        if stands or not self.network.optima:
            return chosen
        best, fitness = self.network.ranked()[0], self.landscape.fitness
        with suppress(OutOfTime):
            self.scores.score_regardless(chosen)
            each = self.scores.each
            if fitness(best) > fitness(chosen) and self.criterion.admits(each(best) - each(chosen)):
                return best
        return chosen

    def batches(self) -> Iterator[Batch]:
        """The network, step by step."""
        network, budget = self.network, self.budget.part(0.5)
        with suppress(OutOfTime):
            if samplers.named(self.settings.sampler).is_exact:
                yield from network.enumerate(budget, self.store)
            else:
                yield from network.explore(self.choice.sparse, budget)
            if self.recommended in network.optima and self.recommended not in network.bans:
                yield network.banned(self.recommended)
            self.is_mapped = True

    def _choices(self, anchor: float) -> Iterator[Choice]:
        """Choose the price, and again for as long as a chosen feature has to be barred."""
        barred, settings = EMPTY, self.settings
        is_shuffled = isinstance(settings.cv, int) and settings.split == "shuffled"
        while True:
            self.scores.budget.check()
            path = PricePath(self._starts(barred), anchor)
            if settings.price is None:
                choice = choose(path, self.outer, self._rivals, settings.tolerance)
            else:
                choice = path.choice(0, 0)
            yield choice
            criterion, landscape = self._criterion(choice), path.starts[0].landscape
            worst = harmful(self.scores, landscape, choice.subset, criterion, is_shuffled)
            if not worst:
                break
            barred |= worst
        is_free = not self.space.is_capped and not self.costs.items and settings.price is None
        eliminates = is_free and self.table.width > FEW
        # The user's own trees see more than the booster does.
        is_ranked = eliminates and self.objective.abilities.has_importances
        if not (self.is_own or self.space.is_capped or is_ranked):
            yield (choice := self._extended(choice))
        if self.costs.items:
            yield from self._cheaper(choice)
        if eliminates:
            yield from self._eliminations(choice)

    def _eliminations(self, priced: Choice) -> Iterator[Choice]:
        """The choice after each step of the second path, where that may win.

        A ridge's path is tried if all features beat the priced choice by the tolerance, or that is
        as large as a climb may be. Trees lose much to columns of noise, so theirs always is.
        """
        allowed, scores = self.table.everything - priced.barred, self.outer
        is_ranked = self.objective.abilities.has_importances
        criterion, is_full = self._criterion(priced), len(priced.best_scoring) >= self._cap
        is_behind = (scores.each(allowed) - scores.each(priced.folds) > criterion.tolerance).any()
        if not (is_ranked or is_full or is_behind):
            return
        ranking = (
            elimination.by_model(scores)
            if is_ranked
            else elimination.by_ridge([self.models, *self.fold_models])
        )
        self.priced, keep = priced, self.table.subset(self.space.keep)
        for step in elimination.steps(scores, ranking, allowed, keep, criterion.mean_tolerance):
            self.eliminated.append(step)
            yield elimination.winner(scores, self.eliminated, priced, criterion)

    def _extended(self, choice: Choice) -> Choice:
        """Add what the booster finds, in each fold too, if the user's model clearly gains."""
        rate, budget = self.settings.error_rate, self.scores.budget
        added = (
            booster.boost(self.models.each, choice.subset, rate, budget).overlooked - choice.barred
        )
        if not added:
            return choice
        pairs = zip(self.fold_models, choice.folds, strict=True)
        folds = tuple(
            s | booster.boost(m.each, s, rate, budget).overlooked - choice.barred for m, s in pairs
        )
        leads, larger = self.outer.differences(folds, choice.folds), choice.subset | added
        is_better = any(
            [lead.value - lead.error for lead in leads] > self._criterion(choice).tolerance
        )
        if not is_better or math.isnan(self.scores.score(larger)):
            return choice
        return replace(choice, subset=larger, folds=folds, best_scoring=larger, added=added)

    def _cheaper(self, choice: Choice) -> Iterator[Choice]:
        """Ever cheaper subsets within the tolerance of the best score; at last, the folds' too."""
        criterion, scores, given = self._criterion(choice), self.scores, self.settings.price
        least = criterion.least(scores.each(choice.subset))
        price = min(choice.price, self.noise_price) if given is None else given
        landscape = self.landscape_at(price, 0, choice.barred)
        landscape = replace(landscape, keep=landscape.keep | choice.added)
        choice = replace(choice, least=tuple(least.tolist()))
        subset, before = choice.subset, set(scores.scored)
        for subset in cheapest.cheapest(landscape, scores, choice.subset, least):
            yield replace(choice, subset=subset, folds=())
        # Of what is paid for, as few features as will do.
        while given is None and price * STEP < choice.price:
            higher = replace(cheapest.paid_for(landscape, subset), price=price * STEP)
            if not (scores.each(smaller := higher.ascend(subset)) >= least).all():
                break
            subset, price = smaller, price * STEP
        landscape, cost_limit = replace(landscape, price=price), self.costs.total(subset)
        optima = cheapest.by_rate(landscape, choice.best_scoring)
        rates = [r for r in optima if replace(landscape, rate=r).ascend(subset) == subset]
        rates += [
            rate for rate, optimum in optima.items() if self.costs.total(optimum) <= cost_limit
        ]
        folds = tuple(
            cheapest.affordable(replace(start.landscape, price=price * start.part), own, cost_limit)
            | own & choice.added
            for start, own in zip(self._starts(choice.barred)[1:], choice.folds, strict=True)
        )
        yield replace(choice, price=price, subset=subset, folds=folds, rate=rates[0])
        least = scores.each(subset) - criterion.tolerance
        beyond = list(cheapest.cheapest(landscape, scores, subset, least))
        self.cost_candidates = [choice.subset, *optima.values(), *beyond]
        self.cost_candidates += [each for each in scores.scored if each not in before]

    @property
    def _rivals(self) -> list[Subset]:
        return [] if self.space.is_capped else [self.table.everything]

    def _criterion(self, choice: Choice) -> Criterion:
        self.scores.score_regardless(choice.best_scoring)
        self.scores.attempt(self._rivals)
        rivals = [rival for rival in self._rivals if rival in self.scores]
        return Criterion.of(self.scores, [choice.best_scoring, *rivals], self.settings.tolerance)

    def _starts(self, barred: Subset) -> list[Start]:
        return [
            Start(self._bounded(each).without(barred), each.subset, each.rows / self.models.rows)
            for each in (self.models, *self.fold_models)
        ]

    @property
    def _cap(self) -> int:
        usual = min(self.space.keep.bit_count() + most_features(self.table.width), self.table.width)
        return self.space.max_features if self.space.is_capped else usual

    def _bounded(self, models: Models) -> Landscape:
        keep = self.table.subset(self.space.keep)
        return models.landscape(self.costs, self._cap, keep)


def _grown(objective: ValidatedObjective, fold: int | None) -> Model:
    """The model of one target, on a fold's training rows or else on all rows."""
    dataset, abilities = objective.dataset, objective.abilities
    if abilities.grows_terms:
        own = cast(AdditiveObjective, objective)
        return own.whole if fold is None else own.models[fold]
    rows = np.arange(len(dataset.y)) if fold is None else objective.folds[fold][0]
    counts = dataset.is_counts and abilities.learns_counts
    return grow(Training.of(Table(dataset), rows, counts, abilities.is_linear), abilities.is_linear)
