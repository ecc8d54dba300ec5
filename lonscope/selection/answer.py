"""Steps 4 and 5, for a selection whose network is mapped: all that its answer is made from."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lonscope.dataset import Dataset
from lonscope.fitness import formulas
from lonscope.runtime import progress
from lonscope.runtime.budget import OutOfTime
from lonscope.selection import booster, diagnostics, verdicts
from lonscope.selection.bounds import Bounds
from lonscope.selection.challenger import Challenger, challenger
from lonscope.selection.constants import FEW, MISSES, SCAN
from lonscope.selection.costs import Panel
from lonscope.selection.credible import Credible, credible_sets
from lonscope.selection.engine import Selection
from lonscope.selection.listing import Listing
from lonscope.selection.related import Relations, relations
from lonscope.selection.scoring import Chosen, Estimate, Scores
from lonscope.selection.table import EMPTY, Subset
from lonscope.selection.verdicts import Decision, Reason

#: The whole table, the rows that were searched and the rows that were kept back.
Holdout = tuple[Dataset, np.ndarray, np.ndarray]


class Expected(NamedTuple):
    """Scores on so many ``rows`` that the selection had not seen."""

    score: Estimate = Estimate()
    all_features: Estimate = Estimate()
    chance: float = math.nan
    #: The score less that of all features, and less chance.
    difference: Estimate = Estimate()
    lead: Estimate = Estimate()
    rows: int = 0


class Answer:
    """Scores the candidates around the recommended subset, and decides every verdict."""

    @progress.stage("Testing the verdicts")
    def __init__(self, selection: Selection, holdout: Holdout | None = None) -> None:
        self.selection, self.holdout, self.table = selection, holdout, selection.table
        self.scores, self.criterion = selection.scores, selection.criterion
        self.subset = selection.recommended
        self.scores.budget = selection.budget.part(0.7)
        # Of the user's own model, which may be slow, only the best optima are scored.
        optima = selection.network.ranked()[: None if selection.is_own else SCAN // 2]
        criterion, others = self.criterion, [*optima, *selection.cost_candidates]
        core = selection.choice.small if len(self.subset) > FEW else None
        self.listing = Listing(selection.network, self.scores, self.subset, criterion, others, core)
        self.is_too_large, self.core = self.listing.is_too_large, self.listing.core
        self.scores.budget = selection.outer.budget = selection.budget
        #: The features that help in only part of the period.
        self.periods: dict[int, diagnostics.Periods] = {}
        #: By feature, in the order of the table's columns.
        self.decisions = self._decisions()
        self.panels = {panel: self._panel(panel) for panel in selection.costs.panels}
        self.optional = frozenset(
            j for j, each in self.decisions.items() if each.verdict == "optional"
        )
        self.scores.attempt([self.subset - self.optional])
        models, targets = selection.models.each, self.table.dataset.targets
        #: By target: the features that alone predict it almost perfectly.
        self.leaks = [
            diagnostics.leaks(m, each.task) for m, each in zip(models, targets, strict=True)
        ]
        homes = {j: subset for subset in reversed(self.listing.subsets) for j in subset}
        #: The features whose worth is only their gaps.
        self.gaps = frozenset(
            j
            for j, home in homes.items()
            if diagnostics.rests_on_gaps(models, home, j, selection.noise_price)
        )
        #: Of the mean over the targets, and of each.
        self.expected = self._expected(None)
        self.expected_by_target = list(map(self._expected, self.scores.targets))
        self.challenger = self._challenger()

    @property
    def is_complete(self) -> bool:
        """Whether the time limit cut nothing short that the verdicts rest on."""
        reasons = {
            decision.reason for decision in (*self.decisions.values(), *self.panels.values())
        }
        return self._is_searched and Reason.CUT_SHORT not in reasons

    @cached_property
    def credible(self) -> dict[int, Credible]:
        """The credible set of each recommended feature, and of any other with clear evidence."""
        return credible_sets(self.selection.models, self.core, self.scores.error_rate)

    @cached_property
    def relations(self) -> Relations:
        """Which features are related to the target, and through which recommended ones.

        Known to be relevant is what is essential, or has more evidence than noise can have.
        """
        models, noise_price = self.selection.models.each, self.selection.noise_price
        evidence = self.listing.evidence
        known = (j for j in self.core if evidence[j] > noise_price or self._is_needed(j))
        return relations(models, frozenset(known), self.scores.error_rate)

    def _is_needed(self, feature: int) -> bool:
        decision = verdicts.by_list(self.listing, frozenset([feature]), self.selection.noise_price)
        return decision is not None and decision.reason == Reason.NEEDED

    def difference(self, subset: Subset, target: int | None = None) -> Estimate:
        """A subset's score less the recommended one's; NaN if it was not scored."""
        if subset not in self.scores:
            return Estimate()
        return self.scores.difference(subset, self.subset, target=target)

    def worth(self, part: Subset, target: int | None = None) -> Estimate:
        """What the recommended subset loses without these features, or would gain by them."""
        held = part & self.subset
        if (other := self.scores.flipped(self.subset, held or part)) is None:
            return Estimate()
        larger, smaller = (self.subset, other) if held else (other, self.subset)
        return self.scores.difference(larger, smaller, target=target)

    def size_front(self) -> list[Subset]:
        """The subsets that score better than every smaller one."""
        landscape, best_scoring = self.selection.landscape, self.selection.choice.best_scoring
        sizes = np.geomspace(1, max(len(self.core), 1), 2 * SCAN).round().astype(int)
        smaller, subset = [], self.core
        for size in sorted({*sizes.tolist()} - {len(subset)}, reverse=True):
            if size >= len(landscape.keep) and not self.selection.budget.expired:
                subset = replace(landscape, price=0, rate=0, cap=size).climb(subset)
                smaller.append(subset)
        self.scores.attempt([*smaller, self.core])
        return self._front([*self.listing.subsets, *smaller, self.core, best_scoring], len)

    def cost_front(self) -> list[Subset]:
        """The subsets that score better than every cheaper one, the cheapest first."""
        return self._front(self.listing.candidates, self.selection.costs.total)

    def _front(self, subsets: Iterable[Subset], amount: Callable[[Subset], float]) -> list[Subset]:
        known, found = self.scores.known, list[Subset]()
        scored = [subset for subset in subsets if subset and not math.isnan(known(subset))]
        for subset in sorted(scored, key=lambda subset: (amount(subset), -known(subset))):
            if not found or known(subset) > known(found[-1]):
                found.append(subset)
        return found

    @property
    def _is_searched(self) -> bool:
        return self.selection.is_chosen and self.selection.is_mapped and self.listing.is_complete

    @cached_property
    def _boost(self) -> booster.Boost:
        models, scores = self.selection.models.each, self.scores
        return booster.boost(
            [models[t] for t in self.criterion.targets], self.core, scores.error_rate, scores.budget
        )

    def _challenger(self) -> Challenger | None:
        """Tried only for the default model, and where trees find much in what it leaves over."""
        selection, folds = self.selection, self.selection.choice.folds
        with suppress(OutOfTime):
            if selection.objective.abilities.grows_terms and folds and self._boost.is_promising:
                shown = [booster.likeliest(own.each, own.subset) for own in selection.fold_models]
                return challenger(selection.outer, folds, shown, self.criterion.mean_tolerance)
        return None

    @cached_property
    def _bounds(self) -> dict[int, Bounds]:
        """Upper limits on what left-out features add, for each target that beats chance."""
        found, rate = {}, self.scores.error_rate
        for target in self.criterion.targets:
            objective = self.selection.objective.parts[target].objective
            metric, model = objective.metric, self.selection.models.each[target]
            is_proper = metric.formula == formulas.LOG_LOSS or "brier" in metric.name
            by_rank = objective.dataset.task != "regression" and not is_proper
            found[target] = Bounds(model, self.subset, rate, by_rank, self.core)
        return found

    def _decisions(self) -> dict[int, Decision]:
        selection, subset = self.selection, self.subset
        features = sorted(range(self.table.width), key=self.table.columns.__getitem__)
        read = {
            j: verdicts.by_list(self.listing, frozenset([j]), selection.noise_price)
            for j in features
        }
        decisions = {j: decision or Decision(Reason.CUT_SHORT) for j, decision in read.items()}
        inside = [] if self.is_too_large else sorted(subset)
        self.scores.attempt(subset ^ {j} for j in (*inside, *self._likeliest(decisions)))
        with suppress(OutOfTime):
            # A longer search could only find stand-ins, and those are related to the target.
            unsettled = EMPTY if self._is_searched else self.relations.related
            decisions |= self._left_out([j for j in features if not (read[j] or j in unsettled)])
            self.periods = diagnostics.periods(self.scores, subset)
        for feature in self.periods:
            if (
                decisions[feature].reason == Reason.NEEDED
                or decisions[feature].verdict == "undecided"
            ):
                decisions[feature] = decisions[feature]._replace(reason=Reason.PERIODIC)
        return decisions

    def _likeliest(self, decisions: dict[int, Decision]) -> list[int]:
        """The features outside the subset whose addition is scored: stand-ins, then by evidence."""
        evidence, outside = self.listing.evidence, sorted(self.table.everything - self.subset)
        outside.sort(key=lambda j: (decisions[j].reason != Reason.SWAPPED, -evidence[j]))
        most = SCAN + SCAN // 2 if self.selection.is_own and not self.is_too_large else MISSES
        return [*sorted(self.selection.choice.barred), *outside[:most]]

    def _left_out(self, features: list[int]) -> dict[int, Decision]:
        if not features:
            return {}
        overlooked = self._boost.overlooked
        decisions = {
            j: verdicts.by_bound(self.listing, frozenset([j]), self._bounds) for j in features
        }
        for feature in set().union(*self.credible.values()).intersection(features):
            if decisions[feature].reason == Reason.NO_SIGNAL:
                decisions[feature] = decisions[feature]._replace(reason=Reason.UNBOUNDED)
        for feature in overlooked.intersection(features):
            decisions[feature] = decisions[feature]._replace(reason=Reason.BOOSTED)
        return decisions | dict(verdicts.together(self.listing, decisions))

    def _panel(self, panel: Panel) -> Decision:
        """A panel's verdict, by the rules for a feature.

        It is unneeded only if each of its features is too.
        """
        own = [self.decisions[feature] for feature in sorted(panel.features)]
        self.scores.attempt([self.subset - panel.features, self.subset | panel.features])
        if len(own) == 1:
            return own[0]
        if decision := verdicts.by_list(self.listing, panel.features, self.selection.noise_price):
            return decision
        if any(each.reason == Reason.CUT_SHORT for each in own):
            return Decision(Reason.CUT_SHORT)
        decision = verdicts.by_bound(self.listing, panel.features, self._bounds)
        doubts = [each.reason for each in own if each.verdict != "unneeded"]
        return (
            decision._replace(reason=doubts[0])
            if doubts and decision.verdict == "unneeded"
            else decision
        )

    @cached_property
    def unseen(self) -> Scores:
        """Scores on rows that chose nothing: the held-out ones, or else the folds' test rows."""
        if not self.holdout:
            return self.selection.outer
        split = self.selection.objective.held_out(*self.holdout)
        return Scores(split, self.table, self.scores.fits.workers, self.scores.error_rate)

    def _expected(self, target: int | None) -> Expected:
        """The expected score: the recommended subset's on held-out rows, or each fold's own."""
        scores, everything = self.unseen, self.table.everything
        selected: Chosen = self.subset if self.holdout else self.selection.choice.folds
        scores.score_regardless(EMPTY)
        found = Expected(chance=scores.estimate(EMPTY, target).value, rows=scores.rows(target))
        with suppress(OutOfTime):
            if self.holdout or selected:
                lead = scores.difference(selected, EMPTY, target=target)
                found = found._replace(score=scores.estimate(selected, target), lead=lead)
            found = found._replace(all_features=scores.estimate(everything, target))
            if self.holdout or selected:
                difference = scores.difference(selected, everything, target=target)
                found = found._replace(difference=difference)
        return found
