"""Step 2: choose the price by cross-validation, as glmnet chooses its penalty."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from lonscope.errors import InputError
from lonscope.selection.constants import LOWEST_PRICE, MISSES, NEGLIGIBLE, STEP
from lonscope.selection.criterion import Criterion
from lonscope.selection.landscape import Landscape
from lonscope.selection.scoring import Scores
from lonscope.selection.table import EMPTY, Subset
from lonscope.spelling import option


class Start(NamedTuple):
    """The landscape of some training rows, its reference's subset, and their part of all rows."""

    landscape: Landscape
    subset: Subset
    part: float = 1.0


@dataclass(frozen=True)
class Choice:
    price: float
    #: What all rows choose at that price, and what each fold's training rows do.
    subset: Subset
    folds: tuple[Subset, ...] = ()
    #: What all rows choose at the price with the best score.
    best_scoring: Subset = EMPTY
    #: The features that are left out because the test rows contradict their evidence.
    barred: Subset = EMPTY
    rate: float = 0.0
    #: The features that are in ``subset`` because the user's model gains from them.
    added: Subset = EMPTY
    #: By target, where features have costs: the score that the cheapest subset had to reach.
    least: tuple[float, ...] = ()
    #: If ``subset`` comes from elimination: the one that the price chose.
    small: Subset | None = None

    @property
    def sparse(self) -> Subset:
        """The subset of the priced path."""
        return self.subset if self.small is None else self.small


class Path:
    """The subsets at the prices ``anchor × STEP^step``: of all rows, and then of each fold."""

    def __init__(self, starts: Sequence[Start], anchor: float) -> None:
        self.starts, self.anchor = starts, anchor
        self._subsets: dict[int, list[Subset]] = {}

    def price(self, step: int) -> float:
        return float(f"{self.anchor * STEP**step:.3g}") if step else self.anchor

    def subsets(self, step: int) -> list[Subset]:
        """The fitter end of two climbs: from nothing, and from the step nearer to the anchor."""
        if step not in self._subsets:
            nearer = (
                self.subsets(step - int(np.sign(step))) if step else [s.subset for s in self.starts]
            )
            found = []
            for start, subset in zip(self.starts, nearer, strict=True):
                landscape = replace(start.landscape, price=self.price(step) * start.part)
                found.append(max(map(landscape.climb, (subset, EMPTY)), key=landscape.fitness))
            self._subsets[step] = found
        return self._subsets[step]

    def is_end(self, step: int) -> bool:
        """Whether no higher price could take a feature away."""
        return all(subset == self.starts[0].landscape.keep for subset in self.subsets(step))

    def choice(self, step: int, best_scoring: int) -> Choice:
        whole, *folds = self.subsets(step)
        barred = self.starts[0].landscape.barred
        return Choice(self.price(step), whole, tuple(folds), self.subsets(best_scoring)[0], barred)


def choose(path: Path, scores: Scores, rivals: Sequence[Subset], given: float | None) -> Choice:
    """Return the price whose subset is the smallest within the tolerance of the best price's.

    The best price is that at which each fold's own subset scores best on the fold's test rows.
    Below the anchor, which is the price that noise can pay, only the lower limit of its lead over
    the anchor counts. Of the prices that give the chosen subset, the middle one is taken. The path
    goes down, and then up, until ``MISSES`` prices in a row fall short.

    If the best is not shown to beat chance, the metric cannot choose. The price is then the first
    from log(p / error rate) on, which noise's evidence exceeds less often than that rate (Markov).

    What the ``rivals`` score above the best price's subset uses up the tolerance, or ``given``.
    """

    def whole(step: int) -> Subset:
        return path.subsets(step)[0]

    @cache
    def score(step: int) -> float:
        return float(np.nan_to_num(scores.score(path.subsets(step)[1:]), nan=-np.inf))

    @cache
    def shown(step: int) -> float:
        lead = scores.difference(path.subsets(step)[1:], path.subsets(0)[1:])
        return score(step) - (step < 0) * float(np.nan_to_num(lead.value - lead.low))

    def is_within(step: int) -> bool:
        best_scoring = whole(max(steps, key=shown))
        criterion = Criterion.of(scores, [best_scoring, *rivals], given)
        return bool((scores.each(whole(step)) >= criterion.least(scores.each(best_scoring))).all())

    def is_short(step: int) -> bool:
        """Whether this price loses more than the tolerance.

        A failed fit does not count, as a smaller subset may fit.
        """
        return step > 0 and score(step) > -np.inf and not is_within(step)

    steps = [0]
    while path.price(steps[0] - 1) >= LOWEST_PRICE and _is_rising([*map(score, reversed(steps))]):
        steps.insert(0, steps[0] - 1)
    while not path.is_end(steps[-1]) and not all(map(is_short, steps[-MISSES:])):
        steps.append(steps[-1] + 1)
    best, strict = max(steps, key=shown), math.log(scores.tests / scores.error_rate)
    certain = next(step for step in itertools.count() if path.price(step) >= strict)
    lead = scores.lead(path.subsets(best)[1:], tests=len(steps))
    if lead > 0 or (math.isnan(lead) and whole(certain) and any(map(is_within, steps))):
        subset = whole(max(filter(is_within, steps), default=best))
        same = [step for step in steps if whole(step) == subset and step >= min(best, 0)]
        return path.choice(same[(len(same) - 1) // 2], best)
    for step in itertools.count(certain):
        # Nothing is an answer only where the evidence says so, and not where all else failed.
        if not math.isnan(scores.score(whole(step))) if whole(step) else step == certain:
            return path.choice(step, step)
        if path.is_end(step):
            break
    names, objective = scores.table.names(whole(certain)), scores.objective
    metric = objective.describe()["metric"]
    raise InputError(
        f"The model {objective.name} cannot be scored by {metric} on the features "
        f"that have evidence, such as {names[0]!r}. {scores.fits.fault}\n"
        f"Check {option('model')}, {option('model_params')} and {option('metric')}."
    )


def _is_rising(scores: list[float]) -> bool:
    """Whether the best of these scores is among the last ``MISSES``."""
    return len(scores) <= MISSES or max(scores[-MISSES:]) >= max(scores[:-MISSES])


def harmful(
    scores: Scores, landscape: Landscape, subset: Subset, criterion: Criterion, is_shuffled: bool
) -> Subset:
    """Return the feature, if any, whose evidence the test rows clearly contradict.

    Without it the score must rise by more than both the tolerance and its standard error. Folds
    that are not shuffled may test other rows than they train on, such as a site that no training
    row is from. There it is enough that the score falls by no more than either, though the feature
    has more than the share ``NEGLIGIBLE`` of the subset's evidence.
    """
    rests = {feature: subset - {feature} for feature in sorted(subset - landscape.keep)}
    scores.attempt(rests.values())
    sketch, tolerance, found = landscape.sketch, criterion.mean_tolerance, []
    for feature, rest in rests.items():
        lead = scores.difference(rest, subset)
        is_large = -sketch.flips(subset)[feature] > NEGLIGIBLE * sketch.evidence(subset)
        is_idle = bool(rest) and is_large and -lead.value <= min(lead.error, tolerance)
        is_contradicted = lead.value > max(lead.error, tolerance) or (is_idle and not is_shuffled)
        if is_contradicted and criterion.admits(scores.each(rest) - scores.each(subset)):
            found.append(rest)
    return subset - max(found, key=scores.score, default=subset)
