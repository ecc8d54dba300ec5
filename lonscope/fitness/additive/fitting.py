"""Fitting the additive model: straight lines first, then each term that the residuals ask for."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from lonscope.fitness.additive.basis import Columns
from lonscope.fitness.additive.evidence import evidence, products
from lonscope.fitness.additive.many_classes import MANY, ManyClasses
from lonscope.fitness.additive.solver import Solution

#: The log Bayes factor that a curve needs, which noise reaches about once in 100 times.
BAR = 3.0
#: The slope that a line is expected to have before the rows say otherwise (Gelman and others 2008).
_SLOPE = 2.5
#: Beyond these a fit is slow, and no one could read it.
MOST_FEATURES, _MOST_PAIRS = 200, 8

Kind = Literal["line", "levels", "waves", "pair"]


class Term(NamedTuple):
    kind: Kind
    #: Positions among the fit's features: two for a pair, else one.
    features: tuple[int, ...]
    #: The prior standard deviation of its weights.
    scale: float
    #: The evidence that it had to show, which is about what choosing it gains by luck alone.
    bar: float = 0.0

    def block(self, features: Sequence[Columns]) -> np.ndarray:
        if self.kind != "pair":
            return getattr(features[self.features[0]], self.kind)
        first, second = (features[each].coarse for each in self.features)
        return (first[:, None] * second).reshape(-1, first.shape[1])


@dataclass(frozen=True, eq=False)
class Fit:
    terms: tuple[Term, ...]
    solution: Solution

    @cached_property
    def toll(self) -> float:
        """The nats by which rows that helped to choose the terms flatter them."""
        return sum(term.bar for term in self.terms)

    def outputs(self, features: Sequence[Columns], rows: int) -> np.ndarray:
        """For other rows: values, or the logits of each class but the first."""
        return self.solution.weights @ design(self.terms, features, rows)


def design(terms: Sequence[Term], features: Sequence[Columns], rows: int) -> np.ndarray:
    return np.concatenate([*(t.block(features) * t.scale for t in terms), np.ones((1, rows))])


def fit(features: Sequence[Columns], targets: np.ndarray, classes: bool) -> Fit:
    """The additive model of ``targets``, as ``Solution`` has them."""
    used = _strongest(features, targets, classes)
    model, steps = _lines(features, used, targets, classes), (_levels, _waves, _pairs)
    # A term that comes in lowers the noise, so that a second look may find another.
    unchanged = 0
    for step in steps * 2:
        if unchanged == len(steps):
            break
        found = list(step(features, used, model))
        model, unchanged = (_with(model, found, features), 1) if found else (model, unchanged + 1)
    return model


def linear(features: Sequence[Columns], targets: np.ndarray, classes: bool, penalty: float) -> Fit:
    """Logistic or ridge regression on the lines and categories, with this L2 penalty."""
    terms = [
        Term("line" if len(features[each].line) else "levels", (each,), penalty**-0.5)
        for each in _strongest(features, targets, classes)
    ]
    solution = _first(design(terms, features, targets.shape[1]), targets, classes, tame=False)
    if classes:
        return Fit(tuple(terms), solution)
    # Ridge's penalty is relative to the noise, which only a fit can tell.
    spread = solution.variance**0.5
    terms = [term._replace(scale=term.scale * spread) for term in terms]
    return Fit(tuple(terms), solution.stretched(spread))


def _first(design: np.ndarray, targets: np.ndarray, classes: bool, tame: bool = True) -> Solution:
    if classes:
        kind = ManyClasses if len(targets) + 1 >= MANY else Solution
        return kind.of_classes(design, targets, np.zeros((len(targets), len(design))))
    return Solution.of_values(design, targets, 1.0, tame=tame)


def _strongest(features: Sequence[Columns], targets: np.ndarray, classes: bool) -> Sequence[int]:
    if len(features) <= MOST_FEATURES:
        return range(len(features))
    slopes = _first(np.ones((1, targets.shape[1])), targets, classes).slopes
    blocks = [each.line if len(each.line) else each.levels for each in features]
    strengths = [-evidence(block[:0], block, *slopes)[0] for block in blocks]
    return np.sort(np.argsort(strengths, kind="stable")[:MOST_FEATURES]).tolist()


def _lines(
    features: Sequence[Columns], used: Sequence[int], targets: np.ndarray, classes: bool
) -> Fit:
    """The lines, under a prior that twice moves to the size of their slopes (MacKay 1992)."""
    terms = [Term("line", (each,), _SLOPE) for each in used if len(features[each].line)]
    solution = _first(design(terms, features, targets.shape[1]), targets, classes)
    scale = _SLOPE
    for _ in range(2 if terms else 0):
        moved = math.sqrt((solution.norm * scale**2 + _SLOPE**2) / (solution.freedom + 1))
        solution, scale = solution.stretched(moved / scale), moved
    return Fit(tuple(term._replace(scale=scale) for term in terms), solution)


def _with(model: Fit, terms: list[Term], features: Sequence[Columns]) -> Fit:
    added = design(terms, features, model.solution.design.shape[1])
    return Fit((*model.terms, *terms), model.solution.extended(added))


def _shown(
    term: Term, beside: np.ndarray, features: Sequence[Columns], model: Fit
) -> Iterator[Term]:
    """The term at its best scale, if the model lacks it and its evidence clears its bar."""
    is_new = all(term[:2] != other[:2] for other in model.terms)
    if is_new and len(block := term.block(features)):
        strength, scale = evidence(beside, block, *model.solution.slopes)
        if strength > term.bar:
            yield term._replace(scale=scale)


def _levels(features: Sequence[Columns], used: Sequence[int], model: Fit) -> Iterator[Term]:
    for each in used:
        # Categories are all that their feature has, as a line is; a number's gaps are an extra.
        line = features[each].line
        yield from _shown(Term("levels", (each,), 1, BAR * len(line)), line, features, model)


def _waves(features: Sequence[Columns], used: Sequence[int], model: Fit) -> Iterator[Term]:
    for each in used:
        yield from _shown(Term("waves", (each,), 1, BAR), features[each].line, features, model)


def _pairs(features: Sequence[Columns], used: Sequence[int], model: Fit) -> Iterator[Term]:
    used = [each for each in used if len(features[each].coarse)]
    taken = {term.features for term in model.terms if term.kind == "pair"}
    if len(used) < 2 or len(taken) == _MOST_PAIRS:
        return
    parts = [features[each].coarse for each in used]
    coarse, starts = np.concatenate(parts), np.cumsum([0, *map(len, parts[:-1])])
    squares = products(coarse, coarse, *model.solution.slopes)
    squares = np.triu(np.maximum.reduceat(np.maximum.reduceat(squares, starts), starts, axis=1), 1)
    bar = pair_bar(len(used))
    likeliest = np.argsort(-squares, axis=None, kind="stable")[:_MOST_PAIRS]
    for a, b in zip(*np.unravel_index(likeliest, squares.shape), strict=True):
        if squares[a, b] > 2 * bar and len(taken) < _MOST_PAIRS:
            pair, beside = (used[a], used[b]), np.concatenate([parts[a], parts[b]])
            for term in _shown(Term("pair", pair, 1, bar), beside, features, model):
                taken.add(pair)
                yield term


def pair_bar(features: int) -> float:
    """The bar for a pair among so many features: all their pairs share the luck of one curve."""
    return BAR + math.log(max(1, math.comb(features, 2)))
