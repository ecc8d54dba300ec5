"""Score tests of many curves and pairs at once, which say what is worth weighing."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from lonscope.selection.basis import Encoding
from lonscope.selection.constants import PAIRS, SCREENED, SMOOTH
from lonscope.selection.reference import Reference
from lonscope.selection.table import Subset
from lonscope.selection.terms import Term, design

Pair = tuple[int, int]


class Outline:
    """A few columns of every feature, side by side. A feature that lacks one has zeros."""

    def __init__(self, encoding: Encoding) -> None:
        #: By feature: how many columns its line, its levels and its first cosines have.
        columns, self.widths = encoding.outlines()
        #: Features by rows; and all but the last of the smooth columns, by features by rows.
        self.lines, self.smooth = columns[0], columns[1:]
        self._encoding = encoding

    def design(self, terms: Sequence[Term]) -> np.ndarray:
        """As ``terms.design``, with all lines at one go."""
        is_line = np.array([term.kind == "line" for term in terms], bool)
        lines, others = (list(compress(terms, each)) for each in (is_line, ~is_line))
        is_line, rows = is_line.repeat([term.width for term in terms]), self.lines.shape[1]
        out, scales = np.empty((len(is_line), rows), np.float32), [[term.scale] for term in lines]
        out[~is_line] = design(others, self._encoding, rows)
        if lines:
            out[is_line] = self.lines[[term.features[0] for term in lines]] * np.array(scales, "f")
        return out

    def likeliest(self, reference: Reference, subset: Subset) -> np.ndarray:
        """The subset's features, and the ``SCREENED`` others with the largest chi-squares."""
        columns, squares = self._flat
        gradients, curvatures = _single(reference)
        tests = (columns @ gradients.T) ** 2 / (squares @ curvatures.T + 1)
        totals = tests.sum(axis=1).reshape(SMOOTH - 1, -1).sum(axis=0)
        totals[list(subset)] = np.inf
        return np.sort(np.argsort(-totals, kind="stable")[: SCREENED + len(subset)])

    def products(self, reference: Reference, subset: Subset) -> np.ndarray:
        """Chi-squares by smooth column, feature, smooth column and feature of the subset."""
        partners = self.smooth[:, sorted(subset)].reshape(-1, self.lines.shape[1])
        tests = _product_tests(reference, *self._flat, partners)
        return tests.reshape(SMOOTH - 1, len(self.lines), SMOOTH - 1, len(subset))

    def pairs(self, reference: Reference, subset: Subset, among: np.ndarray) -> dict[Pair, float]:
        """The ``PAIRS`` pairs whose product has the largest chi-square, each with that.

        Either one feature is in the subset, or both are ``among`` these and the product is that of
        their first smooth columns.
        """
        members, first = np.array(sorted(subset), int), self.smooth[0, among]
        tables = (
            (
                self.products(reference, subset).max(axis=(0, 2)),
                np.arange(len(self.lines)),
                members,
            ),
            (_product_tests(reference, first, first**2, first), among, among),
        )
        found: dict[Pair, float] = {}
        for tests, rows, columns in tables:
            tests = np.where(rows[:, None] == columns, 0, tests)
            largest = np.argsort(-tests, axis=None)[: 2 * PAIRS]
            for a, b in zip(*np.divmod(largest, max(len(columns), 1)), strict=True):
                pair = int(min(rows[a], columns[b])), int(max(rows[a], columns[b]))
                found[pair] = max(found.get(pair, 0), float(tests[a, b]))
        ranked = sorted(filter(found.__getitem__, found), key=lambda pair: (-found[pair], pair))
        return {pair: found[pair] for pair in ranked[:PAIRS]}

    def correlations(self, features: list[int]) -> np.ndarray:
        """These features by all: the absolute correlation of their first smooth columns."""
        lengths = np.sqrt(self._flat[1][: len(self.lines)].sum(axis=1)) + 1e-9
        products = self.smooth[0, features] @ self.smooth[0].T
        return np.abs(products) / lengths / lengths[features, None]

    @cached_property
    def _flat(self) -> tuple[np.ndarray, np.ndarray]:
        columns = self.smooth.reshape(-1, self.lines.shape[1])
        return columns, columns**2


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
    reference: Reference, first: np.ndarray, squares: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """For the product x of each column of ``first`` with each of ``second``: (rᵀx)² / (wᵀx² + 1).

    ``squares`` are those of ``first``. The 1 is a prior, or one row could pass for a pair.
    """
    total = np.zeros((len(first), len(second)), np.float32)
    for gradient, curvature in zip(*_single(reference), strict=True):
        variances = squares @ (second**2 * np.maximum(curvature, gradient**2)).T
        total += (first @ (second * gradient).T) ** 2 / (variances + 1)
    return total * np.float32(reference.share)


def _single(reference: Reference) -> tuple[np.ndarray, np.ndarray]:
    return reference.gradients.astype(np.float32), reference.curvatures.astype(np.float32)
