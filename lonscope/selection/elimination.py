"""The second path: halve the features by the importance that a reference model gives them.

It serves where hundreds of features each carry a little, or act in ways that only the user's model
sees. It is repeated in each fold, as the priced path is, so the two are scored alike.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lonscope.selection.constants import FEW, MISSES
from lonscope.selection.criterion import Criterion
from lonscope.selection.model import Model
from lonscope.selection.path import Choice
from lonscope.selection.scoring import Scores
from lonscope.selection.table import EMPTY, Subset
from lonscope.selection.targets import Models


class Step(NamedTuple):
    #: What all rows keep at one size, and what each fold's training rows do.
    subset: Subset
    folds: tuple[Subset, ...]


#: From a step to each feature's importance: by all rows, and then by each fold's. NaN if it fails.
Ranking = Callable[[Step], list[np.ndarray]]


def by_ridge(models: Sequence[Models]) -> Ranking:
    """A feature's importance is the variance of its part in a ridge on lines and levels.

    With several targets it is the sum of its shares in the ridges of each.
    """
    ridges = [list(map(_ridge, each.each)) for each in models]

    def importances(subset: Subset, ridges: list[Callable[[Subset], np.ndarray]]) -> np.ndarray:
        found = [ridge(subset) for ridge in ridges]
        return np.sum([each / (each.sum() or 1) for each in found], axis=0)

    return lambda step: list(map(importances, (step.subset, *step.folds), ridges))


def _ridge(model: Model) -> Callable[[Subset], np.ndarray]:
    owners, ridge = model.ridge
    squares = ridge.columns.power_sums()[0]

    def importances(subset: Subset) -> np.ndarray:
        places = np.flatnonzero(np.isin(owners, list(subset)))
        parts = (ridge.weights(places) ** 2).sum(axis=0) * squares[places]
        return np.bincount(owners[places], parts, model.sketch.features)

    return importances


def by_model(scores: Scores) -> Ranking:
    """The importances are those of the user's own model."""
    table = scores.table

    def importances(step: Step) -> list[np.ndarray]:
        subsets = [table.number(each) for each in (step.subset, *step.folds)]
        return [each[table.columns] for each in scores.fits.importances(subsets, scores.budget)]

    return importances


def steps(
    scores: Scores, ranking: Ranking, allowed: Subset, keep: Subset, tolerance: float
) -> Iterator[Step]:
    """Yield ever smaller subsets, from all that are ``allowed`` down.

    Each has half the features of the one before, and from ``FEW`` on four fifths. The path ends
    once few are left and ``MISSES`` steps in a row fell short of the best by the tolerance.
    """
    step, found = Step(allowed, (allowed,) * len(scores.objective.folds)), list[float]()
    while not math.isnan(score := scores.score(step.folds)):
        yield step
        found.append(score)
        size = len(step.subset)
        size = size // 2 if size > FEW else size - max(size // 5, 1)
        is_spent = len(step.subset) <= FEW / 4 and max(found[-MISSES:]) < max(found) - tolerance
        if is_spent or size < max(len(keep), 1):
            return
        importances = ranking(step)
        if np.isnan(importances).any():
            return
        subset, *folds = (
            _best(each, worth, keep, size)
            for each, worth in zip((step.subset, *step.folds), importances, strict=True)
        )
        step = Step(subset, tuple(folds))


def winner(scores: Scores, path: Sequence[Step], priced: Choice, criterion: Criterion) -> Choice:
    """Return the smallest choice, from either path, within the tolerance of the best.

    Elimination's must also beat chance, at the error rate over the number of its steps.
    """
    steps = [Step(priced.subset, priced.folds), *path]
    best = scores.each(steps[np.nanargmax([scores.score(step.folds) for step in steps])].folds)
    good = (step for step in steps if criterion.admits(scores.each(step.folds) - best))
    subset, folds = step = min(good, key=lambda step: len(step.subset))
    if step is steps[0] or not scores.lead(folds, tests=len(path)) > 0:
        return priced
    small = priced.subset - priced.added
    return replace(
        priced, subset=subset, folds=folds, best_scoring=subset, added=EMPTY, small=small
    )


def _best(subset: Subset, importances: np.ndarray, keep: Subset, size: int) -> Subset:
    ranked = sorted(sorted(subset - keep), key=lambda feature: -importances[feature])
    return keep.union(ranked[: size - len(keep)])
