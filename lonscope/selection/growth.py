"""Step 1: grow the terms that the training rows ask for, and their sketch."""

import itertools
import math

import numpy as np

from lonscope.selection.constants import CURVE_EVIDENCE, MISSES, ROUNDS, SCREENED, SEARCHED, TWINS
from lonscope.selection.families import Classes
from lonscope.selection.fitting import Fit
from lonscope.selection.model import Model, Training
from lonscope.selection.reference import Reference, halfway
from lonscope.selection.screening import Outline, best_lines, largest
from lonscope.selection.table import EMPTY, Subset
from lonscope.selection.terms import Kind, Term, in_order, line_scale, weighed

#: A term's kind and features.
Key = tuple[Kind, tuple[int, ...]]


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
        growth.weigh()
        growth.refit()
        if before == (growth.subset, set(growth.parts)):
            break
    growth.restore()
    growth.share_with_twins()
    model = growth.model(is_whole=True)
    training.encoding.forget()
    return model


class _Growth:
    def __init__(self, training: Training, is_linear: bool) -> None:
        self.training, self.is_linear = training, is_linear
        self.outline, family = Outline(training.encoding), training.family
        self.noise = family.noise(family.constant(), 0)
        self.reference = Reference(family, family.constant(), self.noise, training.units)
        #: The reference that the sketch is made about.
        self.sketched = self.reference
        self.subset, self.couples = EMPTY, dict[Subset, None]()
        #: By feature: its largest chi-square in any round.
        self.peaks = np.zeros(len(self.outline.lines))
        #: The lines, and the other terms.
        self.lines, self.terms = list[Term](), dict[Key, Term]()
        #: Each own term with the largest width and scale that it had in any round.
        self.widest: dict[Key, Term] = {}
        #: What each of the reference's terms, but for its lines, adds to the predictor.
        self.parts: dict[Key, np.ndarray] = {}

    def model(self, is_whole: bool = False) -> Model:
        """Of the ``SEARCHED`` likeliest features, and if it ``is_whole`` of the rest too."""
        terms = in_order([*self.lines, *self.terms.values()])
        pairs = [frozenset(term.features) for term in terms if term.kind == "pair"]
        couples = (*self.couples, *pairs)
        likeliest = set(largest(self.peaks, self.subset.union(*couples), SEARCHED).tolist())
        rest = [term for term in terms if term.features[0] not in likeliest] if is_whole else []
        searched = [term for term in terms if term.features[0] in likeliest]
        design = self.outline.design(terms := searched + rest)
        model = Model(self.training, terms, design, self.noise, self.sketched, len(searched))
        model.subset, model.couples = self.subset, couples
        return model

    def weigh(self) -> None:
        """Set the scale of every term, and add those whose evidence is enough.

        A number always has its line, and a category its levels. A curve or a number's gap needs
        ``CURVE_EVIDENCE``. A pair needs its penalty: the logarithm of the number of such pairs,
        where a feature is one of the reference's k, or else one of all p.
        """
        outline, subset = self.outline, self.subset
        self.peaks = np.maximum(self.peaks, squares := outline.squares(self.reference))
        likeliest = largest(squares, subset, SCREENED)
        lines, levels, cosines = outline.widths.T
        self._weigh_lines(likeliest[lines[likeliest] > 0])
        for feature in np.flatnonzero(levels * (lines == 0)).tolist():
            self._consider(Term("levels", (feature,)), -math.inf)
        if self.is_linear:
            return
        for feature in np.flatnonzero(levels * lines).tolist():
            self._consider(Term("levels", (feature,)), CURVE_EVIDENCE)
        for feature in likeliest[cosines[likeliest] > 0].tolist():
            self._consider(Term("cosines", (feature,)), CURVE_EVIDENCE)
        fitted = [features for kind, features in self.parts if kind == "pair"]
        self.terms = {key: term for key, term in self.terms.items() if term.kind != "pair"}
        kept = dict.fromkeys(fitted, math.inf)
        for pair, square in (outline.pairs(self.reference, subset, likeliest) | kept).items():
            penalty = sum(math.log(len(subset if each in subset else lines)) for each in pair)
            if square / 2 > penalty:
                self._consider(Term("pair", pair, penalty=penalty), penalty)

    def refit(self) -> None:
        """Climb the sketch, and make that subset's exact fit the reference."""
        model, family = self.model(), self.training.family
        self.subset = model.landscape(math.log(model.sketch.features) / 2).climb(self.subset)
        fit = model.fit(self.subset)
        columns = model.design(fit)
        predictor = fit.weights[:, :-1] @ columns + fit.weights[:, -1:]
        self.noise = family.noise(predictor, fit.freedom, fit.noise)
        self.reference = Reference(family, predictor, self.noise, self.training.units)
        is_classes = isinstance(family, Classes)
        self.sketched = (
            halfway(family, predictor, self.training.units) if is_classes else self.reference
        )
        self.parts = _parts(fit, columns)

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
        for member, row in zip(members, self.outline.correlations(members), strict=True):
            nearest = np.argsort(-row.round(4), kind="stable")[: 1 + MISSES].tolist()
            twins[member] = [j for j in nearest if row[j] > TWINS]
        for term in [self.terms[key] for key in self.parts]:
            for features in itertools.product(*(twins[each] for each in term.features)):
                twin = term._replace(features=tuple(sorted(features)))
                is_new = len(set(features)) == len(features) and twin[:2] not in self.parts
                if is_new and self._is_like(twin, term):
                    self.terms[twin[:2]] = twin

    def _is_like(self, twin: Term, term: Term) -> bool:
        return len({len(each.block(self.training.encoding)) for each in (twin, term)}) == 1

    def _weigh_lines(self, screened: np.ndarray) -> None:
        """Give all lines one scale: that of the lines which are in the fit, or may be next.

        These are the reference's, the one with the largest z-score, and the best couple.
        """
        scale, reference, lines = 1.0, self.reference, self.outline.lines[screened]
        if len(screened):
            grams, slopes = reference.moments(lines, reference.target)
            is_likely = np.isin(screened, list(self.subset))
            next_ones = best_lines(grams, reference.gradients @ lines.T, is_likely)
            self.couples[frozenset(screened[list(next_ones[1:])].tolist())] = None
            is_likely[list(next_ones)] = True
            scale = line_scale(grams[:, is_likely][:, :, is_likely], slopes[:, is_likely])
        if not self.lines or scale != self.lines[0].scale:
            numbers = np.flatnonzero(self.outline.widths[:, 0]).tolist()
            self.lines = [Term("line", (feature,), 1, scale) for feature in numbers]

    def _consider(self, term: Term, needed: float) -> None:
        key, reference = term[:2], self.reference
        target = reference.residuals + self.parts.get(key, 0)
        evidence, term = weighed(term, self.training.encoding, reference, target)
        old = self.terms.pop(key, None)
        if evidence > needed or (old and term.kind != "pair"):
            self.terms[key] = term
        if evidence > needed and term.kind != "pair":
            old = self.widest.get(key, term)
            width, scale = max(term.width, old.width), max(term.scale, old.scale)
            self.widest[key] = term._replace(width=width, scale=scale)


def _parts(fit: Fit, design: np.ndarray) -> dict[Key, np.ndarray]:
    parts, start = {}, 0
    for term in fit.terms:
        own = slice(start, start := start + term.width)
        if term.kind != "line":
            parts[term[:2]] = fit.weights[:, own] @ design[own]
    return parts
