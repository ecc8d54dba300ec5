"""Score tests of many curves and pairs at once, which say what is worth weighing."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from lonscope.selection.blockwise import BlockCache
from lonscope.selection.constants import PAIRS, SMOOTH
from lonscope.selection.encoding import Encoding
from lonscope.selection.reference import Reference
from lonscope.selection.table import Subset

Pair = tuple[int, int]
#: A pass tests so many pairs, and has so many cells of their partners in a block.
_TESTS, _PARTNERS = 2**19, 2**23


class Tests(NamedTuple):
    """Chi-squares on the residuals of a subset's fit."""

    subset: Subset
    #: By feature: the sum of its smooth columns' own.
    squares: np.ndarray
    #: By feature and member of the subset: that of the product of their first smooth columns, and
    #: the largest of any two.
    first: np.ndarray
    best: np.ndarray


class Screen:
    """Score tests of all features at once.

    A few smooth columns of every feature. A feature that lacks one has zeros.
    """

    def __init__(self, encoding: Encoding) -> None:
        self.encoding, self.features = encoding, len(encoding.columns)
        has_room = encoding.keeps(2 * (SMOOTH - 1) * self.features)
        gather = list if has_room else iter
        self._parts = BlockCache(lambda b: gather((x, x.squared()) for x in b.screen()), has_room)

    def sums(
        self, vectors: Callable[..., tuple[np.ndarray, np.ndarray]], *by_row: np.ndarray
    ) -> list[np.ndarray]:
        """Return Σax and Σbx², each by vector, feature and smooth column x.

        ``vectors`` gives the rows a and b on a block, from that and its part of each array.
        """
        parts = self._parts

        def of_block(block: Encoding, *own: np.ndarray) -> tuple[np.ndarray, ...]:
            a, b = (each.astype(np.float32, copy=False) for each in vectors(block, *own))
            sums = [(x.times(a), squares.times(b)) for x, squares in parts(block)]
            return tuple(np.hstack(each, dtype=float) for each in zip(*sums, strict=True))

        sums = reduce(lambda a, b: tuple(map(np.add, a, b)), self.encoding.map(of_block, *by_row))
        return [each.reshape(len(each), self.features, SMOOTH - 1) for each in sums]

    def tests(self, reference: Reference, subset: Subset) -> Tests:
        """A column or a product x has (rᵀx)² / (wᵀx² + 1).

        The 1 is a prior, or one row could pass for a pair. For a product, w is at least r².
        """
        members, outputs = np.array(sorted(subset), int), len(reference.gradients)
        cells = (SMOOTH - 1) * outputs * self.encoding.block_rows
        step, found = min(_TESTS // self.features, _PARTNERS // cells) + 1, []
        for some in np.array_split(members, len(members) // step + 1):
            is_present = np.arange(SMOOTH - 1) < self.encoding.bases.smooth_widths[some, None]
            vectors = partial(_with_partners, some, is_present)
            scores, variances = self.sums(vectors, reference.gradients, reference.curvatures)
            tests = scores**2 / (variances + 1)
            tests = tests.reshape(outputs, -1, *scores.shape[1:]).sum(axis=0)
            products = np.zeros((*is_present.shape, *tests.shape[1:]))
            products[is_present] = tests[1:] * reference.share
            found.append([products[:, 0, :, 0].T, products.max(axis=(1, 3)).T])
        return Tests(subset, tests[0].sum(axis=1), *np.concatenate(found, axis=2))

    def pairs(self, reference: Reference, tests: Tests, among: np.ndarray) -> dict[Pair, float]:
        """The ``PAIRS`` pairs whose product has the largest chi-square, each with that.

        Either one feature is in the subset of the ``tests``, or both are ``among`` these and the
        product is that of their first smooth columns.
        """

        def of_block(block: Encoding, gradients: np.ndarray, curvatures: np.ndarray) -> np.ndarray:
            first, sums = block.smooth(among, 1)[:, 0], []
            for r, w in zip(gradients.astype("f"), curvatures.astype("f"), strict=True):
                rooted = first**2 * np.sqrt(np.maximum(w, r**2))
                sums.append([first * r @ first.T, rooted @ rooted.T])
            return np.array(sums, float)

        sums = self.encoding.sum(of_block, reference.gradients, reference.curvatures)
        within = (sums[:, 0] ** 2 / (sums[:, 1] + 1)).sum(axis=0) * reference.share
        members, found = np.array(sorted(tests.subset), int), dict[Pair, float]()
        for table, rows, columns in (
            (tests.best, np.arange(self.features), members),
            (within, among, among),
        ):
            table = np.where(rows[:, None] == columns, 0, table)
            count = min(2 * PAIRS, table.size)
            places = np.argpartition(-table.ravel(), count - 1)[:count] if count else np.arange(0)
            for a, b in zip(*np.divmod(places, max(len(columns), 1)), strict=True):
                pair = int(min(rows[a], columns[b])), int(max(rows[a], columns[b]))
                found[pair] = max(found.get(pair, 0), float(table[a, b]))
        ranked = sorted(filter(found.__getitem__, found), key=lambda pair: (-found[pair], pair))
        return {pair: found[pair] for pair in ranked[:PAIRS]}

    def correlations(self, features: Sequence[int]) -> np.ndarray:
        """These features by all: the absolute correlation of their first smooth columns."""
        own = np.array(features, int)
        products, squares = self.sums(lambda b: (b.smooth(own, 1)[:, 0], np.ones((1, len(b.rows)))))
        lengths = np.sqrt(squares[0, :, 0].clip(0)) + 1e-9
        return np.abs(products[..., 0]) / lengths / lengths[own, None]


def _with_partners(
    members: np.ndarray, is_present: np.ndarray, block: Encoding, *scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """By output: r and its products with the members' smooth columns; and likewise w."""
    (r, w), partners = (each[:, None].astype("f") for each in scores), block.smooth(members)
    a, b = partners[is_present] * r, partners[is_present] ** 2 * np.maximum(w, r**2)
    return np.concatenate(np.hstack([r, a])), np.concatenate(np.hstack([w, b]))


def largest(values: np.ndarray, subset: Subset, count: int) -> np.ndarray:
    """The subset's features and the ``count`` others with the largest values, by number."""
    values = values.copy()
    values[list(subset)] = np.inf
    return np.sort(np.argsort(-values, kind="stable")[: count + len(subset)])


def best_lines(grams: np.ndarray, scores: np.ndarray, inside: np.ndarray) -> tuple[int, int, int]:
    """Return the line with the largest z-score, and the two that gain most by being together.

    ``grams`` and ``scores`` are the lines' moments, on the residuals of a fit with those that are
    ``inside``. For a correlation of ρ, two gain (z₁² + z₂² − 2ρz₁z₂) / (1 − ρ²) − z₁² − z₂².
    """
    spread = np.sqrt(np.einsum("kii->ki", grams) + 1e-3)
    z, rho = scores / spread, grams / spread[:, None] / spread[..., None]
    apart = z[:, None] ** 2 + z[..., None] ** 2
    together = (apart - 2 * rho * z[:, None] * z[..., None]) / np.maximum(1 - rho**2, 1e-6)
    gains = np.triu((together - apart).sum(axis=0), 1) * np.outer(~inside, ~inside)
    return int((z**2).sum(axis=0).argmax()), *divmod(int(gains.argmax()), len(gains))
