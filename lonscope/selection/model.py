"""The additive model on one set of training rows, with exact fits of any subset."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lonscope.fitness.folds import independent_units
from lonscope.selection.blockwise import Blockwise
from lonscope.selection.constants import FEW, SEARCHED, TUNINGS
from lonscope.selection.costs import Costs
from lonscope.selection.encoding import Encoding
from lonscope.selection.families import Family, family_of
from lonscope.selection.fitting import Fit, fitted_weights
from lonscope.selection.landscape import Landscape
from lonscope.selection.reference import Reference
from lonscope.selection.remote import on_cluster
from lonscope.selection.ridge import Ridge
from lonscope.selection.screening import Screen
from lonscope.selection.shrinkage import Tuned, tuned
from lonscope.selection.sketch import WIDE, Sketch, with_prior
from lonscope.selection.sparse import encoding_of
from lonscope.selection.specification import Specification
from lonscope.selection.table import EMPTY, Subset, Table
from lonscope.selection.terms import Term, in_order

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
        cls,
        table: Table,
        rows: np.ndarray,
        counts: bool,
        is_linear: bool = False,
        here: bool = False,
    ) -> "Training":
        """Encode these rows of a table.

        ``counts`` asks for Poisson's likelihood, and ``here`` keeps the rows off any cluster.
        """
        dataset, rows = table.dataset, np.sort(rows)  # so that a block's rows lie together
        weights, groups, times = (
            None if each is None else each[rows]
            for each in (dataset.weights, dataset.groups, dataset.times)
        )
        encoding = encoding_of(dataset.cells, table.columns, rows)
        encoding.measure(dataset.categorical, pools=not is_linear)
        is_independent = groups is None and times is None
        return cls(
            encoding if here else on_cluster(encoding),
            family_of(dataset, rows, weights, counts),
            None if is_independent else independent_units(len(rows), groups, times),
        )


class Model:
    """Terms, and their sketch about a reference. A subset's model has the terms that it holds."""

    def __init__(
        self,
        training: Training,
        terms: Sequence[Term],
        noise: float,
        reference: Reference,
        searched: int | None = None,
    ) -> None:
        """The sketch has so many ``searched`` terms, which come first and are ``in_order``.

        By default it has all. To the sketch, a feature that has none of those gives no evidence.
        """
        self.training, self.terms, self.noise, encoding = training, terms, noise, training.encoding
        #: For each column, the position of its term.
        self.owners = np.arange(len(terms)).repeat([term.width for term in terms])
        self.columns = columns = Blockwise.of(encoding, terms)
        size = sum(term.width for term in terms[:searched])
        own = columns if size == len(columns) else columns.take(np.arange(size))
        self.sketch = Sketch(terms[:searched], own, reference, len(encoding.columns))
        ends = np.array([(term.features[0], term.features[-1]) for term in terms], int)
        self._features = ends.reshape(-1, 2)[self.owners].T
        self._scales = np.array([term.scale for term in self.terms])[self.owners]
        self._is_line = np.array([term.kind == "line" for term in self.terms], bool)[self.owners]
        #: The subset whose fit is the reference, and the features that may pay only together.
        self.subset, self.synergies = EMPTY, tuple[Subset, ...]()
        self.specification: Specification | None = None

    def landscape(self, price: float) -> Landscape:
        """The landscape of the sketch at this price, without costs or constraints."""
        features = self.sketch.features
        costs = Costs(np.zeros(features))
        return Landscape(
            self.sketch, price, costs, most_features(features), synergies=self.synergies
        )

    def fit(self, subset: Subset, steps: int = TUNINGS, converged: float = CONVERGED) -> Fit:
        """The exact fit of a subset's terms, once so many ``steps`` have tuned their scales."""
        sketch, family = self.sketch, self.training.family
        used = np.flatnonzero(sketch.mask(subset)[self._features].all(axis=0))
        owners, firsts, groups = np.unique(self.owners[used], True, True)
        terms = [self.terms[each] for each in owners]
        found, start = Tuned(np.ones(len(used)), 1.0, None, math.nan), sketch.reference.start
        if len(used) <= WIDE:
            # All lines share one scale.
            groups = np.where(self._is_line[used], 0, 1 + groups)
            flatter = start.curvatures.sum() / sketch.reference.curvatures.sum() / self.noise
            moments = self._moments(used)
            found = tuned(*moments, groups, self._scales[used], self._spread, steps, flatter)
        elif steps and self._is_line[used].any():
            found = found._replace(stretch=self._shrunk * self._ridge_scales[used])
        noise = self.noise * found.noise
        weights = fitted_weights(self.columns.take(used), family, noise, start, found, converged)
        scaled = zip(terms, found.stretch[firsts].tolist(), strict=True)
        stretched = tuple(term._replace(scale=term.scale * factor) for term, factor in scaled)
        return Fit(stretched, weights, noise, found.freedom)

    @cached_property
    def ridge(self) -> tuple[np.ndarray, Ridge]:
        """The ridge on all lines and levels, after the feature of each of its columns."""
        is_plain = np.array([term.kind in ("line", "levels") for term in self.terms], bool)
        places = np.flatnonzero(is_plain[self.owners])
        factors = (self._ridge_scales / self._scales)[places].astype(np.float32)
        ridge = Ridge(self.columns.take(places, factors), self.training.family)
        return self._features[0, places], ridge

    def _moments(self, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if used.max(initial=-1) < len(self.sketch.design):
            return self.sketch.moments(used)
        return with_prior(self.sketch.reference, self.columns.take(used))

    @cached_property
    def _ridge_scales(self) -> np.ndarray:
        """By column: (3 / kurtosis)^¼ for a line with heavier tails than a normal one, and else 1.

        Standardised, a rare word would be expected to explain as much as a common one. As a count,
        it would be expected to say as little where it occurs. This prior lies halfway.
        """
        second, fourth = self.columns.power_sums()
        kurtosis = fourth * self.columns.rows / (second**2 + 1e-300)
        return np.where(self._is_line, np.maximum(kurtosis / 3, 1) ** -0.25, 1)

    @cached_property
    def _shrunk(self) -> float:
        """The factor on the scales of too many terms to tune: the lines get the ridge's penalty.

        Features that were chosen on these rows would ask for too slight a one of their own.
        """
        family = self.training.family
        curvature = family.derivatives(family.constant()).curvatures.mean() / family.weights.mean()
        scale = (self.noise / curvature / self.ridge[1].penalty) ** 0.5
        return min(scale / self._scales[self._is_line][0], 1)

    def predictor(self, fit: Fit) -> np.ndarray:
        return fit.predictor(self.training.encoding)

    @cached_property
    def screen(self) -> Screen:
        return Screen(self.training.encoding)

    @cached_property
    def _spread(self) -> tuple[float, float] | None:
        reference, family = self.sketch.reference, self.training.family
        squares = np.vdot(reference.weighted_target, reference.target)
        return (squares, family.weights.sum()) if family.is_dispersed else None


def most_features(features: int) -> int:
    """How many a climb may take from a table of so many. A larger subset is left to elimination."""
    return features if features <= SEARCHED else FEW


def fit_terms(training: Training, terms: Sequence[Term], noise: float) -> Fit:
    """The fit of terms whose scales were chosen elsewhere."""
    reference = Reference(training.family, training.family.constant(), noise, None)
    features = frozenset(feature for term in terms for feature in term.features)
    return Model(training, in_order(terms), noise, reference, 0).fit(features, 0, FINAL)


def penalised(training: Training, features: Sequence[int], penalty: float) -> list[Term]:
    """The terms of a linear model with this L2 penalty."""
    scale, terms = (penalty * training.family.worth) ** -0.5, []
    for feature in features:
        lines, levels = training.encoding.bases.widths[feature, :2].tolist()
        if lines or levels:
            terms.append(Term("line" if lines else "levels", (feature,), lines or levels, scale))
    return terms
