"""Boosted trees on what a subset's model leaves over. They show what the sketch is blind to."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from lonscope.runtime import threads
from lonscope.runtime.budget import Budget
from lonscope.selection.constants import BOOSTED_FITS, BOOSTED_ROWS, NEGLIGIBLE, SCREENED, TREES
from lonscope.selection.model import Model
from lonscope.selection.table import EMPTY, Subset
from lonscope.selection.trees import Tree, binned


class Boost(NamedTuple):
    #: The features outside the subset on which a clear gain of the trees rests.
    overlooked: Subset = EMPTY
    #: Whether their gain is clear and not negligible.
    is_promising: bool = False


def boost(models: Sequence[Model], subset: Subset, error_rate: float, budget: Budget) -> Boost:
    """Return what trees add for any target, at the error rate that the targets share."""
    found = [_boost(model, subset, error_rate / len(models), budget) for model in models]
    overlooked, are_promising = zip(*found, strict=True)
    return Boost(EMPTY.union(*overlooked), any(are_promising))


def likeliest(models: Sequence[Model], subset: Subset) -> Subset:
    """What trees are shown: the subset, and the ``SCREENED`` best additions for each target."""
    ranked = (np.argsort(-model.sketch.flips(subset).round(3), kind="stable") for model in models)
    return subset.union(*(each[:SCREENED].tolist() for each in ranked))


def _boost(model: Model, subset: Subset, error_rate: float, budget: Budget) -> Boost:
    """Return what trees add to the subset's fit.

    Trees learn the residuals of the subset's fit from the ``SCREENED`` likeliest features, and
    predict rows that they did not learn from. If their agreement with those rows' residuals is
    beyond chance, each outside feature is shuffled. It is overlooked if that lowers the agreement
    beyond the luck of all features, and by half of what is negligible: predictions are shrunk.
    """
    encoding, family, units = model.training
    if len(encoding.rows) < BOOSTED_ROWS[0]:
        return Boost()
    units = np.arange(len(encoding.rows)) if units is None else units
    folds = (np.random.default_rng(0).permutation(units.max() + 1) % BOOSTED_FITS)[units]
    shown = sorted(likeliest([model], subset))
    bins = np.empty((len(units), len(shown)), np.uint8)
    for column, own in enumerate(threads.in_order(lambda j: binned(encoding.cells(j)), shown)):
        bins[:, column] = own
    residuals, whole = (
        family.derivatives(predictor).gradients / np.sqrt(family.weights)
        for predictor in (model.predictor(model.fit(subset)), family.constant())
    )
    least, found = NEGLIGIBLE / 2 * (whole**2 - residuals**2).mean(), set()
    outputs = np.argsort(-residuals.var(axis=1), kind="stable")[:BOOSTED_FITS]
    is_promising = False
    for output in outputs if np.ptp(folds) and shown else ():
        booster = _Booster(bins, residuals[output], folds, budget)
        agreement = booster.agreement()
        if not _is_clear(agreement, units, error_rate / 2 / len(outputs)):
            continue
        is_promising |= bool(agreement.mean() > 2 * least)
        for column in np.flatnonzero(booster.worth() > least).tolist():
            if shown[column] not in subset:
                budget.check()
                lost = agreement - booster.agreement(shuffled=column)
                if lost.mean() > least and _is_clear(lost, units, error_rate / len(shown)):
                    found.add(shown[column])
    return Boost(frozenset(found), is_promising)


class _Fold(NamedTuple):
    #: The tested rows, the same shuffled, and the trees that learnt from the others.
    rows: np.ndarray
    donors: np.ndarray
    trees: list[Tree]
    worth: np.ndarray


class _Booster:
    """Boosted trees, cross-fitted on the residuals. With many rows, each tree sees a part."""

    def __init__(
        self, bins: np.ndarray, residuals: np.ndarray, folds: np.ndarray, budget: Budget
    ) -> None:
        self.bins, self.residuals, self.predicted = bins, residuals, np.empty(len(bins))
        tested = folds == np.unique(folds)[:, None]
        self.fits = list(threads.in_order(partial(self._fit, budget=budget), tested))

    def worth(self) -> np.ndarray:
        """By column, the most that shuffling it could cost: the gain of the trees that split it."""
        return np.sum([fit.worth for fit in self.fits], axis=0) / len(self.bins)

    def agreement(self, shuffled: int = -1) -> np.ndarray:
        """Each row's residual times its prediction, with one column shuffled if asked."""
        predicted = self.predicted.copy()
        for rows, donors, trees, _ in self.fits if shuffled >= 0 else ():
            for tree in (tree for tree in trees if shuffled in tree.splits[:, 0]):
                predicted[rows] += tree.predict(self.bins, rows, shuffled, donors)
                predicted[rows] -= tree.predict(self.bins, rows)
        return (predicted - predicted.mean()) * self.residuals

    def _fit(self, is_tested: np.ndarray, budget: Budget) -> _Fold:
        budget.check()
        random, tested = np.random.default_rng(0), np.flatnonzero(is_tested)
        learnt = random.permutation(np.flatnonzero(~is_tested))
        parts = np.array_split(learnt, min(math.ceil(len(learnt) / BOOSTED_ROWS[1]), TREES))
        left, every = self.residuals - self.residuals[learnt].mean(), np.arange(len(is_tested))
        trees, worth, own = [], np.zeros(self.bins.shape[1]), self.residuals * is_tested
        for rows in islice(cycle(map(np.sort, parts)), TREES):
            trees.append(tree := Tree.grown(self.bins, rows, left))
            left -= (predicted := tree.predict(self.bins, every))
            worth[np.setdiff1d(tree.splits[:, 0], -1)] += max(predicted @ own, 0)
        self.predicted[tested] = (self.residuals - left)[tested]
        return _Fold(tested, random.permutation(tested), trees, worth)


def _is_clear(gains: np.ndarray, units: np.ndarray, error_rate: float) -> bool:
    """A one-sided z-test of their sum, in which each unit is one draw."""
    sums = np.bincount(units, gains - gains.mean())
    return bool(gains.sum() > -ndtri(error_rate) * math.sqrt(sums @ sums) > 0)
