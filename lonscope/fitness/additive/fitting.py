"""Fitting the additive model: straight lines first, then each term that the residuals ask for."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from lonscope.fitness.additive.basis import Columns, surface
from lonscope.fitness.additive.descent import minimised
from lonscope.fitness.additive.evidence import SCALES, evidence, products
from lonscope.fitness.additive.families import Family, Values
from lonscope.fitness.additive.least_squares import LeastSquares, Ridge
from lonscope.fitness.additive.many_classes import MANY, FewClasses, ManyClasses
from lonscope.fitness.additive.solver import Solution

#: The log Bayes factor that a curve needs, which noise reaches a few times in 100.
BAR = 2.0
#: The slope that a line is expected to have before the rows say otherwise (Gelman and others 2008).
_SLOPE = 2.5
#: Beyond so many a fit is slow, and no one could read it.
_MOST_PAIRS = 16
#: A curve or a surface may end after so many of its columns.
_ENDS = (4, 9)

Kind = Literal["line", "levels", "waves", "pair"]
#: The columns of the features to fit, by their positions.
Features = Mapping[int, Columns]


class Term(NamedTuple):
    kind: Kind
    #: Positions among the fit's features: two for a pair, else one.
    features: tuple[int, ...]
    #: The prior standard deviation of its weights.
    scale: float
    #: The evidence that it had to show.
    bar: float = 0.0
    #: Which of the columns of its kind it has.
    start: int = 0
    stop: int = 1

    def whole(self, columns_of: Callable[[int], Columns]) -> np.ndarray:
        if self.kind == "pair":
            return surface(*(columns_of(each).smoothest for each in self.features))
        return getattr(columns_of(self.features[0]), self.kind)


@dataclass(frozen=True, eq=False)
class Fit:
    terms: tuple[Term, ...]
    solution: Solution

    @cached_property
    def toll(self) -> float:
        """The nats by which rows that helped to choose the terms flatter them."""
        return sum(toll_of(term.bar) for term in self.terms)


def design(terms: Sequence[Term], columns_of: Callable[[int], Columns], rows: int) -> np.ndarray:
    out, done = np.empty((sum(t.stop - t.start for t in terms) + 1, rows), np.float32), 0
    for term in terms:
        block = term.whole(columns_of)[term.start : term.stop]
        np.multiply(block, np.float32(term.scale), out=out[done : (done := done + len(block))])
    out[-1] = 1
    return out


def fit(features: Features, family: Family, penalty: float | None = None) -> Fit:
    """The additive model, or with a ``penalty`` the linear one."""
    if penalty:
        return _linear(features, family, penalty)
    model, steps = _lines(features, family), (_levels, _waves, _pairs)
    # A term that comes in lowers the noise, so that a second look may find another.
    unchanged = 0
    for step in steps * 2:
        if unchanged == len(steps):
            break
        found = list(step(features, model))
        model, unchanged = (_with(model, found, features), 1) if found else (model, unchanged + 1)
    return model


def _linear(features: Features, family: Family, penalty: float) -> Fit:
    """Regression of the family's kind on the lines and categories, with this L2 penalty."""
    scale, terms = (penalty * family.worth) ** -0.5, []
    for each in features:
        kind: Kind = "line" if len(features[each].line) else "levels"
        terms.append(Term(kind, (each,), scale, stop=len(features[each].plain)))
    columns = design(terms, features.__getitem__, len(family.weights))
    if not isinstance(family, Values):
        return Fit(tuple(terms), minimised(_solver(family).of(family, columns), 1e-7))
    # Ridge's penalty is relative to the noise, which only a fit can tell.
    solution = Ridge.of(family, columns)
    spread = solution.variance**0.5
    terms = [term._replace(scale=term.scale * spread) for term in terms]
    return Fit(tuple(terms), solution.stretched(spread))


def _solver(family: Family) -> type[Solution]:
    if isinstance(family, Values):
        return LeastSquares
    return ManyClasses if family.outputs >= MANY else FewClasses if family.outputs > 1 else Solution


def _lines(features: Features, family: Family) -> Fit:
    """The lines, under a prior that twice moves to the size of their slopes (MacKay 1992)."""
    terms = [Term("line", (each,), _SLOPE) for each in features if len(features[each].line)]
    columns = design(terms, features.__getitem__, len(family.weights))
    solution, scale = _solver(family).of(family, columns), _SLOPE
    for _ in range(2 if terms else 0):
        moved = math.sqrt((solution.norm * scale**2 + _SLOPE**2) / (solution.freedom + 1))
        solution, scale = solution.stretched(moved / scale), moved
    return Fit(tuple(term._replace(scale=scale) for term in terms), solution)


def _with(model: Fit, terms: list[Term], features: Features) -> Fit:
    added = design(terms, features.__getitem__, model.solution.design.shape[1])
    return Fit((*model.terms, *terms), model.solution.extended(added))


def _shown(term: Term, beside: np.ndarray, features: Features, model: Fit) -> Iterator[Term]:
    """The columns of the term that the model lacks, as far as their evidence clears its bar."""
    key, whole = term[:2], term.whole(features.__getitem__)
    start = max([other.stop for other in model.terms if other[:2] == key], default=0)
    if start == len(whole):
        return
    beside = np.concatenate([beside, whole[:start]]) if start else beside
    strengths = evidence(beside, whole[start:], *model.solution.slopes)
    best = strengths.max(axis=0).tolist()
    ends = [end - start for end in _ENDS if start < end < len(whole) and term.kind != "levels"]
    ends.append(len(whole) - start)
    if best[count := max(ends, key=best.__getitem__)] > term.bar:
        scale = SCALES[strengths[:, count].argmax()]
        yield term._replace(scale=scale, start=start, stop=start + count)


def _levels(features: Features, model: Fit) -> Iterator[Term]:
    for each in features:
        # Categories are all that their feature has, as a line is; a number's gaps are an extra.
        line, levels, _ = features[each]
        if len(levels):
            yield from _shown(Term("levels", (each,), 1, BAR * len(line)), line, features, model)


def _waves(features: Features, model: Fit) -> Iterator[Term]:
    for each in features:
        yield from _shown(Term("waves", (each,), 1, BAR), features[each].line, features, model)


def _pairs(features: Features, model: Fit) -> Iterator[Term]:
    used = [each for each in features if len(features[each].coarse)]
    taken = {term.features for term in model.terms if term.kind == "pair"}
    if len(used) < 2 or len(taken) == _MOST_PAIRS:
        return
    parts = [features[each].coarse for each in used]
    coarse, starts = np.concatenate(parts), np.cumsum([0, *map(len, parts[:-1])])
    squares = products(coarse, coarse, *model.solution.slopes)
    squares = np.maximum.reduceat(np.maximum.reduceat(squares, starts), starts, axis=1)
    bar = pair_bar(len(used))
    likely = [(a, b) for a, b in np.argwhere(squares > 2 * bar).tolist() if a < b]
    for a, b in sorted(likely, key=lambda pair: -squares[pair])[:_MOST_PAIRS]:
        if len(taken) < _MOST_PAIRS:
            pair, beside = (used[a], used[b]), np.concatenate([parts[a], parts[b]])
            for term in _shown(Term("pair", pair, 1, bar), beside, features, model):
                taken.add(pair)
                yield term


def pair_bar(features: int) -> float:
    """The bar for a pair among so many features: all their pairs share the luck of one curve."""
    return BAR + math.log(max(1, math.comb(features, 2)))


def toll_of(bar: float) -> float:
    """The nats that a term may owe to luck: its bar, and one for choosing its size and scale."""
    return bar + bool(bar)
