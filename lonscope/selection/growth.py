"""Step 1: grow the terms that the training rows ask for, and their sketch."""

import itertools
import math

import numpy as np

from lonscope.selection.blockwise import Blockwise
from lonscope.selection.constants import CURVE_EVIDENCE, MISSES, ROUNDS, SCREENED, SEARCHED, TWINS
from lonscope.selection.families import Logistic
from lonscope.selection.fitting import Fit
from lonscope.selection.model import Model, Training
from lonscope.selection.reference import Reference, halfway
from lonscope.selection.screening import Screen, best_lines, largest
from lonscope.selection.specification import Specification
from lonscope.selection.table import EMPTY, Subset
from lonscope.selection.terms import Key, Kind, Term, in_order
from lonscope.selection.weighing import line_scale, weighed


def grow(training: Training, is_linear: bool = False) -> Model:
    """Return the model of these rows, with its sketch about a good fit.

    Starting from a constant, each of ``ROUNDS`` rounds weighs terms on the reference's residuals,
    forms their sketch, climbs it at a price of ½ log p, and fits that subset exactly as the next
    reference. It ends sooner if nothing changes. The features outside the reference then get the
    terms that they would have in it. If ``is_linear``, the only terms are lines and levels.
    """
    growth = _Growth(training, is_linear)
    for _ in range(ROUNDS):
        before = growth.subset, set(growth.parts)
        growth.refit(growth.weigh())
        if before == (growth.subset, set(growth.parts)):
            break
    growth.restore()
    growth.share_with_twins()
    return _model(
        training, growth.specification(growth.peaks, SEARCHED), growth.sketched, is_whole=True
    )


def regrown(training: Training, specification: Specification) -> Model:
    """Return the model that ``grow`` gave for these rows, from its ``specification``."""
    predictor = specification.fit.predictor(training.encoding)
    return _model(
        training, specification, _sketched(training, predictor, specification.noise), is_whole=True
    )


def _model(
    training: Training, specification: Specification, reference: Reference, is_whole: bool
) -> Model:
    """Build the model of the searched features; if it ``is_whole``, of all others too."""
    has_line, among = training.encoding.bases.widths[:, 0] > 0, set(specification.searched)
    lined = np.flatnonzero(has_line) if is_whole else np.array(specification.searched, int)
    terms = [*_own("line", lined[has_line[lined]], specification.scale), *specification.terms]
    searched = in_order(term for term in terms if term.features[0] in among)
    rest = in_order(term for term in terms if is_whole and term.features[0] not in among)
    model = Model(training, searched + rest, specification.noise, reference, len(searched))
    model.subset, model.synergies, model.specification = (
        specification.subset,
        specification.synergies,
        specification,
    )
    return model


def _sketched(training: Training, predictor: np.ndarray, noise: float) -> Reference:
    """The reference that a sketch is made about, for this fit."""
    _, family, units = training
    if isinstance(family, Logistic):
        return halfway(family, predictor, units)
    return Reference(family, predictor, noise, units)


class _Growth:
    """The terms and the reference, as they stand between two rounds of ``grow``."""

    def __init__(self, training: Training, is_linear: bool) -> None:
        self.training, self.is_linear = training, is_linear
        self.encoding, family = training.encoding, training.family
        self.screen, self.widths = Screen(self.encoding), self.encoding.bases.widths
        self.noise = family.noise(family.constant(), 0)
        self.reference = Reference(family, family.constant(), self.noise, training.units)
        #: The reference that the sketch is made about.
        self.sketched, self.fit = self.reference, Fit((), family.constant()[:, :1])
        self.subset, self.synergies = EMPTY, dict[Subset, None]()
        #: By feature: its largest chi-square in any round.
        self.peaks = np.zeros(self.screen.features)
        #: The scale of the lines, and the other terms.
        self.scale, self.terms = 1.0, dict[Key, Term]()
        #: Each own term with the largest width and scale that it had in any round.
        self.widest: dict[Key, Term] = {}
        #: The weights of the reference's terms but its lines, on their columns without a scale.
        self.parts: dict[Key, np.ndarray] = {}

    def specification(
        self, squares: np.ndarray, count: int, shown: Subset = EMPTY
    ) -> Specification:
        """The model so far.

        Its sketch has the ``count`` features with the largest chi-``squares``, and those ``shown``.
        """
        pairs = [frozenset(features) for kind, features in sorted(self.terms) if kind == "pair"]
        synergies, terms = (*self.synergies, *pairs), list(self.terms.values())
        searched = largest(squares, self.subset.union(shown, *synergies), count).tolist()
        return Specification(
            self.scale, terms, searched, self.subset, self.fit, self.noise, synergies
        )

    def weigh(self) -> np.ndarray:
        """Set the scale of every term, add those whose evidence is enough, and return chi-squares.

        A number always has its line, and a category its levels. A curve or a number's gap needs
        ``CURVE_EVIDENCE``. A pair needs its penalty: the logarithm of the number of such pairs,
        where a feature is one of the reference's k, or else one of all p.
        """
        subset, (lines, levels, cosines) = self.subset, self.widths.T
        tests = self.screen.tests(self.reference, EMPTY if self.is_linear else subset)
        self.peaks = np.maximum(self.peaks, tests.squares)
        likeliest = largest(tests.squares, subset, SCREENED)
        self._weigh_lines(likeliest[lines[likeliest] > 0])
        self._consider(_own("levels", np.flatnonzero(levels * (lines == 0))), -math.inf)
        if self.is_linear:
            return tests.squares
        self._consider(_own("levels", np.flatnonzero(levels * lines)), CURVE_EVIDENCE)
        self._consider(_own("cosines", likeliest[cosines[likeliest] > 0]), CURVE_EVIDENCE)
        fitted = [features for kind, features in self.parts if kind == "pair"]
        self.terms = {key: term for key, term in self.terms.items() if term.kind != "pair"}
        found = self.screen.pairs(self.reference, tests, likeliest) | dict.fromkeys(
            fitted, math.inf
        )
        pairs = [Term("pair", pair, penalty=self._penalty(pair)) for pair in found]
        self._consider([pair for pair in pairs if found[pair.features] / 2 > pair.penalty], 0)
        return tests.squares

    def refit(self, squares: np.ndarray) -> None:
        """Climb the sketch of the likeliest features, and make that subset's fit the reference."""
        # A few smooth columns may show nothing of a gap, a late level or a fine curve.
        shown = EMPTY.union(*(features for _, features in self.terms))
        specification, family = self.specification(squares, SCREENED, shown), self.training.family
        model = _model(self.training, specification, self.sketched, is_whole=False)
        self.subset = model.landscape(math.log(model.sketch.features) / 2).climb(self.subset)
        predictor = model.predictor(fit := model.fit(self.subset))
        self.noise = family.noise(predictor, fit.freedom, fit.noise)
        self.reference = Reference(family, predictor, self.noise, self.training.units)
        self.sketched = _sketched(self.training, predictor, self.noise)
        self.fit, self.parts = fit, _parts(fit)

    def restore(self) -> None:
        """Give each feature outside the reference the widest of its own terms in any round.

        A stand-in looks idle while the feature that it could replace is in the fit.
        """
        for key, term in self.widest.items():
            if term.features[0] not in self.subset:
                self.terms[key] = term

    def share_with_twins(self) -> None:
        """Give each term of the reference to its features' twins too.

        While one of two near copies is in the fit, the residuals show nothing of the other.
        """
        members, twins = sorted(self.subset), {}
        for member, row in zip(members, self.screen.correlations(members), strict=True):
            nearest = np.argsort(-row.round(4), kind="stable")[: 1 + MISSES].tolist()
            twins[member] = [j for j in nearest if row[j] > TWINS]
        for term in [self.terms[key] for key in self.parts]:
            for features in itertools.product(*(twins[each] for each in term.features)):
                twin = term._replace(features=tuple(sorted(features)))
                is_new = len(set(features)) == len(features) and twin[:2] not in self.parts
                if is_new and self._is_like(twin, term):
                    self.terms[twin[:2]] = twin

    def _is_like(self, twin: Term, term: Term) -> bool:
        if term.kind == "pair":
            widths = self.encoding.bases.smooth_widths[[twin.features, term.features]].prod(axis=1)
        else:
            widths = self.widths[[*twin.features, *term.features], 1 + (term.kind == "cosines")]
        return widths[0] == widths[1]

    def _penalty(self, pair: tuple[int, ...]) -> float:
        return sum(math.log(len(self.subset if j in self.subset else self.widths)) for j in pair)

    def _weigh_lines(self, screened: np.ndarray) -> None:
        """Give all lines one scale: that of the lines which are in the fit, or may be next.

        These are the reference's, the one with the largest z-score, and the best synergy.
        """
        reference = self.reference
        if len(screened):
            lines = Blockwise.of(self.encoding, _own("line", screened))
            grams, cross_products = reference.moments(lines)
            is_likely = np.isin(screened, list(self.subset))
            next_ones = best_lines(grams, lines.times(reference.gradients), is_likely)
            self.synergies[frozenset(screened[list(next_ones[1:])].tolist())] = None
            is_likely[list(next_ones)] = True
            self.scale = line_scale(
                grams[:, is_likely][:, :, is_likely], cross_products[:, is_likely]
            )

    def _consider(self, terms: list[Term], needed: float) -> None:
        """Add those whose evidence exceeds their penalty by so much.

        A curve or a gap then stays, unless it is in the fit and falls short there.
        """
        for evidence, term in weighed(terms, self.encoding, self.reference, self.parts):
            key, is_enough = term[:2], evidence > needed + term.penalty
            old = self.terms.pop(key, None)
            if is_enough or (old and term.kind != "pair" and key not in self.parts):
                self.terms[key] = term
            if is_enough and term.kind != "pair":
                old = self.widest.get(key, term)
                width, scale = max(term.width, old.width), max(term.scale, old.scale)
                self.widest[key] = term._replace(width=width, scale=scale)


def _own(kind: Kind, features: np.ndarray, scale: float = 1.0) -> list[Term]:
    return [Term(kind, (feature,), 1, scale) for feature in features.tolist()]


def _parts(fit: Fit) -> dict[Key, np.ndarray]:
    parts, start = {}, 0
    for term in fit.terms:
        own = slice(start, start := start + term.width)
        if term.kind != "line":
            parts[term[:2]] = fit.weights[:, own] * term.scale
    return parts
