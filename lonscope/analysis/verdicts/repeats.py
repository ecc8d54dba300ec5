"""The selection repeated inside outer folds, which gives its unbiased score and its stability."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lonscope.analysis.verdicts.pilot import SWAPPED_UP_TO
from lonscope.analysis.verdicts.scorecard import Scorecard
from lonscope.fitness.folds import within
from lonscope.fitness.priced import PricedLandscape
from lonscope.fitness.priced.likelihood import Likelihood
from lonscope.fitness.priced.luck import noise_price
from lonscope.runtime.budget import OutOfTime
from lonscope.samplers.priced.climbs import Climber
from lonscope.samplers.space import Space

#: So many held-out rows settle a score to about the default tolerance.
_ENOUGH_ROWS = 20_000


class Repeat(NamedTuple):
    fold: int
    subset: int
    score: float


def repeats(
    landscape: PricedLandscape, space: Space, card: Scorecard, optimum: int
) -> list[Repeat]:
    """As many as the scorecard's budget allows, from the last fold backwards."""
    done: list[Repeat] = []
    with suppress(OutOfTime):
        for fold, likelihood in _trainings(landscape.likelihood, card):
            share = len(likelihood.dataset.y) / len(landscape.likelihood.dataset.y)
            floor = min(noise_price(space.n_features), landscape.price)
            price = max(landscape.price * share, floor)
            climber = Climber(
                PricedLandscape(likelihood, price, landscape.unit), space, card.budget
            )
            subset = climber.ascent(space.keep)
            enough = 0.9 * landscape.likelihood.gain(optimum) / landscape.likelihood.loss(0)
            is_short = climber.is_small or likelihood.gain(subset) < enough * likelihood.loss(0)
            if is_short or likelihood.folds:
                subset = climber.settled(subset, thorough=bool(likelihood.folds))
            if is_short and subset.bit_count() <= SWAPPED_UP_TO:
                subset = climber.ascent(climber.swapped(subset))
            if not math.isnan(score := card.on_fold(subset, fold)):
                done.append(Repeat(fold, subset, score))
    return done


def _trainings(whole: Likelihood, card: Scorecard) -> Iterator[tuple[int, Likelihood]]:
    """Each outer fold's likelihood, which has seen none of that fold's test rows."""
    dataset, folds, tested = whole.dataset, card.objective.folds, 0
    for fold, (train, test) in reversed(list(enumerate(folds))):
        inner = within(folds, train) if whole.folds else None
        if len(folds) <= 2 and inner == () and dataset.groups is None and len(train) > 3:
            order = (
                np.arange(len(train)) if dataset.times is None else dataset.times[train].argsort()
            )
            inner = ((order[: len(train) // 2], order[len(train) // 2 :]),)
        if inner != () and tested < min(len(dataset.y), _ENOUGH_ROWS):
            tested += len(test)
            yield fold, Likelihood(dataset.take(train), inner, whole.penalty, whole.counts)
