"""Score tests of many curves and pairs at once, which say what is worth weighing."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from lonscope.selection.constants import PAIRS, SCREENED, SMOOTH
from lonscope.selection.design import Design
from lonscope.selection.encoding import Encoding
from lonscope.selection.reference import Reference
from lonscope.selection.table import Subset
from lonscope.selection.terms import Term, design

Pair = tuple[int, int]
#: So many pairs are tested at a time.
_TESTS = 2**19


class Outline:
    """A few columns of every feature, side by side. A feature that lacks one has zeros."""

    def __init__(self, encoding: Encoding) -> None:
        #: As ``Encoding.outlines`` gives them.
        self.lines, self.smooth, self.widths = encoding.outlines()
        self._encoding = encoding

    def design(self, terms: Sequence[Term]) -> Design:
        """As ``Encoding.design``, with all lines at one go."""
        if self.lines.excess is not None:
            return self._encoding.design(terms)
        is_line = np.array([term.kind == "line" for term in terms], bool)
        lines, others = (list(compress(terms, each)) for each in (is_line, ~is_line))
        is_line, rows = is_line.repeat([term.width for term in terms]), self.lines.rows
        out, scales = np.empty((len(is_line), rows), np.float32), [[term.scale] for term in lines]
        out[~is_line] = design(others, self._encoding, rows)
        if lines:
            out[is_line] = self.lines.dense[[t.features[0] for t in lines]] * np.array(scales, "f")
        return Design.of(out)

    def smooth_of(
        self, features: Sequence[int] | np.ndarray, count: int = SMOOTH - 1
    ) -> np.ndarray:
        """So many of the smooth columns, by these features by rows."""
        places = np.add.outer(np.arange(count) * len(self.lines), np.array(features, int))
        return self.smooth[places.ravel()].reshape(*places.shape, self.lines.rows)

    def squares(self, reference: Reference) -> np.ndarray:
        """By feature: the sum of its smooth columns' chi-squares."""
        gradients, curvatures = _single(reference)
        tests = self.smooth.times(gradients) ** 2 / (self.squared.times(curvatures) + 1)
        return tests.sum(axis=0).reshape(SMOOTH - 1, -1).sum(axis=0)

    def likeliest(self, reference: Reference, subset: Subset) -> np.ndarray:
        """The subset's features, and the ``SCREENED`` others with the largest chi-squares."""
        return largest(self.squares(reference), subset, SCREENED)

    def products(self, reference: Reference, subset: Subset) -> np.ndarray:
        """Chi-squares by feature and feature of the subset.

        First those of the product of their first smooth columns, then the largest of any two.
        """
        members, width = sorted(subset), len(self.lines)
        out, step = np.empty((2, width, len(members)), np.float32), _TESTS // width + 1
        for start in range(0, len(members), step):
            partners = self.smooth_of(members[start : start + step]).reshape(-1, self.lines.rows)
            tests = _product_tests(reference, self.smooth, self.squared, partners)
            tests = tests.reshape(SMOOTH - 1, -1, SMOOTH - 1, width)
            out[:, :, start : start + step] = tests[0, :, 0].T, tests.max(axis=(0, 2)).T
        return out

    def pairs(self, reference: Reference, subset: Subset, among: np.ndarray) -> dict[Pair, float]:
        """The ``PAIRS`` pairs whose product has the largest chi-square, each with that.

        Either one feature is in the subset, or both are ``among`` these and the product is that of
        their first smooth columns.
        """
        members, first = np.array(sorted(subset), int), self.smooth_of(among, 1)[0]
        tables = (
            (
                self.products(reference, subset)[1],
                np.arange(len(self.lines)),
                members,
            ),
            (
                _product_tests(reference, Design.whole(first), Design.whole(first**2), first).T,
                among,
                among,
            ),
        )
        found: dict[Pair, float] = {}
        for tests, rows, columns in tables:
            tests = np.where(rows[:, None] == columns, 0, tests)
            count = min(2 * PAIRS, tests.size)
            places = np.argpartition(-tests.ravel(), count - 1)[:count] if count else np.arange(0)
            for a, b in zip(*np.divmod(places, max(len(columns), 1)), strict=True):
                pair = int(min(rows[a], columns[b])), int(max(rows[a], columns[b]))
                found[pair] = max(found.get(pair, 0), float(tests[a, b]))
        ranked = sorted(filter(found.__getitem__, found), key=lambda pair: (-found[pair], pair))
        return {pair: found[pair] for pair in ranked[:PAIRS]}

    def correlations(self, features: list[int]) -> np.ndarray:
        """These features by all: the absolute correlation of their first smooth columns."""
        width, ones = len(self.lines), np.ones((1, self.lines.rows), np.float32)
        lengths = np.sqrt(self.squared.times(ones)[0, :width].clip(0)) + 1e-9
        first = self.smooth.take(np.arange(width))
        products = first.times(self.smooth_of(features, 1)[0])
        return np.abs(products) / lengths / lengths[features, None]

    @cached_property
    def squared(self) -> Design:
        """The smooth columns, cell by cell."""
        return self.smooth.squared()


def largest(values: np.ndarray, subset: Subset, count: int) -> np.ndarray:
    """In rising order: the subset's features, and so many others whose values are largest."""
    values = values.copy()
    values[list(subset)] = np.inf
    return np.sort(np.argsort(-values, kind="stable")[: count + len(subset)])


def best_lines(grams: np.ndarray, slopes: np.ndarray, inside: np.ndarray) -> tuple[int, int, int]:
    """Return the line with the largest z-score, and the two that gain most by being together.

    ``grams`` and ``slopes`` are the lines' moments, on the residuals of a fit with those that are
    ``inside``. For a correlation of ρ, two gain (z₁² + z₂² − 2ρz₁z₂) / (1 − ρ²) − z₁² − z₂².
    """
    spread = np.sqrt(np.einsum("kii->ki", grams) + 1e-3)
    z, rho = slopes / spread, grams / spread[:, None] / spread[..., None]
    apart = z[:, None] ** 2 + z[..., None] ** 2
    together = (apart - 2 * rho * z[:, None] * z[..., None]) / np.maximum(1 - rho**2, 1e-6)
    gains = np.triu((together - apart).sum(axis=0), 1) * np.outer(~inside, ~inside)
    return int((z**2).sum(axis=0).argmax()), *divmod(int(gains.argmax()), len(gains))


def _product_tests(
    reference: Reference, first: Design, squares: Design, second: np.ndarray
) -> np.ndarray:
    """For the product x of each column of ``second`` with each of ``first``: (rᵀx)² / (wᵀx² + 1).

    ``squares`` are those of ``first``. The 1 is a prior, or one row could pass for a pair.
    """
    total, is_present = np.zeros((len(second), len(first)), np.float32), second.any(axis=1)
    second = second[is_present]
    for gradient, curvature in zip(*_single(reference), strict=True):
        variances = squares.times(second**2 * np.maximum(curvature, gradient**2))
        total[is_present] += first.times(second * gradient) ** 2 / (variances + 1)
    return total * np.float32(reference.share)


def _single(reference: Reference) -> tuple[np.ndarray, np.ndarray]:
    return reference.gradients.astype(np.float32), reference.curvatures.astype(np.float32)
