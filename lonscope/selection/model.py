"""The additive model on one set of training rows, with exact fits of any subset."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lonscope.dataset import Dataset
from lonscope.fitness.folds import independent_units, strata_of
from lonscope.selection.basis import Encoding
from lonscope.selection.constants import ROWS, TUNINGS
from lonscope.selection.costs import Costs
from lonscope.selection.families import Family, family_of
from lonscope.selection.fitting import Fit, fitted_weights
from lonscope.selection.landscape import Landscape
from lonscope.selection.reference import Reference
from lonscope.selection.ridge import Ridge
from lonscope.selection.screening import Outline
from lonscope.selection.shrinkage import tuned
from lonscope.selection.sketch import WIDE, Sketch
from lonscope.selection.table import EMPTY, Subset, Table
from lonscope.selection.terms import Term, design, in_order

#: In nats: how close a fit comes to the best weights, and how close the one that is handed over.
CONVERGED, FINAL = 1e-3, 1e-8


class Training(NamedTuple):
    """The rows that a model learns from."""

    encoding: Encoding
    family: Family
    #: Each row's group or stretch of time; None if the rows are independent.
    units: np.ndarray | None = None

    @classmethod
    def of(
        cls, table: Table, rows: np.ndarray, counts: bool, is_linear: bool = False
    ) -> "Training":
        """``counts`` asks for Poisson's likelihood."""
        dataset = table.dataset
        rows, weights = learnt_rows(dataset, rows)
        groups, times = (None if v is None else v[rows] for v in (dataset.groups, dataset.times))
        is_independent = groups is None and times is None
        return cls(
            Encoding(dataset.matrix, dataset.categorical, table.columns, rows, not is_linear),
            family_of(dataset, rows, weights, counts),
            None if is_independent else independent_units(len(rows), groups, times),
        )


def learnt_rows(dataset: Dataset, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """Those of these rows to learn from, at most ``ROWS``, and their weights.

    A rare class, or a rare event, keeps all of its rows, and the others weigh for those left out.
    """
    weights, room = None if dataset.weights is None else dataset.weights[rows], ROWS
    if len(rows) <= room:
        return rows, weights
    strata, random = strata_of(dataset)[rows], np.random.default_rng(0)
    sizes, stands_for = np.bincount(strata), np.zeros(len(rows))
    for done, stratum in enumerate(np.argsort(sizes, kind="stable")):
        taken = min(sizes[stratum], room // (len(sizes) - done))
        kept = random.choice(np.flatnonzero(strata == stratum), taken, replace=False)
        stands_for[kept], room = sizes[stratum] / max(taken, 1), room - taken
    kept = np.flatnonzero(stands_for)
    return rows[kept], stands_for[kept] * (1 if weights is None else weights[kept])


class Model:
    """Terms, and their sketch about a reference. A subset's model has the terms that it holds."""

    def __init__(
        self,
        training: Training,
        terms: Sequence[Term],
        columns: np.ndarray,
        noise: float,
        reference: Reference,
    ) -> None:
        """``columns`` is the design of the ``terms``, which are ``in_order``."""
        self.training, self.terms, self.noise, encoding = training, terms, noise, training.encoding
        self.sketch = Sketch(self.terms, columns, reference, len(encoding.columns))
        #: For each column of the sketch, the position of its term.
        self.owners = np.arange(len(terms)).repeat([term.width for term in terms])
        self._scales = np.array([term.scale for term in self.terms])[self.owners]
        self._is_line = np.array([term.kind == "line" for term in self.terms], bool)[self.owners]
        #: The subset whose fit is the reference, and the features that may pay only together.
        self.subset, self.couples = EMPTY, tuple[Subset, ...]()

    def landscape(self, price: float) -> Landscape:
        """Without costs or bounds."""
        features = self.sketch.features
        costs = Costs(np.zeros(features))
        return Landscape(self.sketch, price, costs, features, couples=self.couples)

    def fit(self, subset: Subset, steps: int = TUNINGS, converged: float = CONVERGED) -> Fit:
        """The exact fit of a subset's terms, once so many ``steps`` have tuned their scales."""
        sketch, family, used = self.sketch, self.training.family, self.sketch.columns(subset)
        owners, firsts, groups = np.unique(self.owners[used], True, True)
        terms = [self.terms[each] for each in owners]
        stretch, noise, roots, freedom = np.ones(len(used)), 1.0, None, math.nan
        if len(used) <= WIDE:
            # All lines share one scale.
            groups = np.where(self._is_line[used], 0, 1 + groups)
            found = tuned(*sketch.moments(used), groups, self._scales[used], self._spread, steps)
            stretch, noise, roots, freedom = found
        elif steps and (is_line := self._is_line[used]).any():
            stretch *= self._shrunk(used[is_line])
        columns = sketch.products.take(used, stretch)
        likelihood = family, self.noise * noise, sketch.reference, noise
        weights = fitted_weights(columns, *likelihood, roots, converged)
        scaled = zip(terms, stretch[firsts].tolist(), strict=True)
        stretched = tuple(term._replace(scale=term.scale * factor) for term, factor in scaled)
        return Fit(stretched, weights, self.noise * noise, freedom)

    def plain(self) -> tuple[np.ndarray, np.ndarray]:
        """The features of the columns of all lines and levels, and those columns, unscaled."""
        is_plain = np.array([term.kind in ("line", "levels") for term in self.terms], bool)
        places = np.flatnonzero(is_plain[self.owners])
        return self.sketch.first[places], self._unscaled(places)

    def _unscaled(self, places: np.ndarray) -> np.ndarray:
        return self.sketch.design[places] / self._scales[places, None].astype(np.float32)

    def _shrunk(self, lines: np.ndarray) -> float:
        """The factor on the scales of too many terms to tune: the lines get a ridge's penalty."""
        family = self.training.family
        curvature = family.slopes(family.constant()).curvatures.mean() / family.weights.mean()
        scale = (self.noise / curvature / Ridge(self._unscaled(lines), family).penalty) ** 0.5
        return min(scale / self._scales[lines[0]], 1)

    def design(self, fit: Fit) -> np.ndarray:
        """Of a fit, on the training rows."""
        return design(fit.terms, self.training.encoding, len(self.training.encoding.rows))

    def predictor(self, fit: Fit) -> np.ndarray:
        return fit.predictor(self.training.encoding, len(self.training.encoding.rows))

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.training.encoding)

    @cached_property
    def _spread(self) -> tuple[float, float] | None:
        reference, family = self.sketch.reference, self.training.family
        squares = np.vdot(reference.weighted(reference.target, 0), reference.target)
        return (squares, family.weights.sum()) if family.is_dispersed else None


def fit_terms(training: Training, terms: Sequence[Term], noise: float) -> Fit:
    """The fit of terms whose scales were chosen elsewhere."""
    reference = Reference(training.family, training.family.constant(), noise, None)
    features = frozenset(feature for term in terms for feature in term.features)
    terms = in_order(terms)
    columns = design(terms, training.encoding, len(training.encoding.rows))
    return Model(training, terms, columns, noise, reference).fit(features, 0, FINAL)


def penalised(training: Training, features: Sequence[int], penalty: float) -> list[Term]:
    """The terms of a linear model with this L2 penalty."""
    scale, terms = (penalty * training.family.worth) ** -0.5, []
    for feature in features:
        if len((columns := training.encoding(feature)).line):
            terms.append(Term("line", (feature,), 1, scale))
        elif len(columns.levels):
            terms.append(Term("levels", (feature,), len(columns.levels), scale))
    return terms
