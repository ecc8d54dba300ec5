"""The sketch (G, b), from which any subset's evidence follows without the rows.

    G = ZᵀWZ + I        b = ZᵀWt
    evidence(S) = ½ b_Sᵀ G_S⁻¹ b_S − ½ log det G_S − the penalties of S's pairs

Z is the design of all terms, and W and t are the reference's weights and working target. With many
classes each has a sketch of its own, and their evidence is added.
"""

import weakref
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from lonscope.selection import flips
from lonscope.selection.blockwise import Blockwise
from lonscope.selection.design import MANY, alike, stacks
from lonscope.selection.encoding import KEPT, Encoding
from lonscope.selection.reference import Reference
from lonscope.selection.table import Subset
from lonscope.selection.terms import Term

#: Past so many columns, a row of G is computed only once a subset needs it, unless each
#: would take a pass that encodes the whole table.
WIDE = 1500
#: How many numbers of its latest results a sketch keeps.
_KEPT = 2**21


class Layout(NamedTuple):
    """Which columns the subsets of so many ``features`` have, and what they pay for them."""

    features: int
    #: For each column, the two features that a subset must hold to have it; often the same.
    first: np.ndarray
    second: np.ndarray
    penalties: np.ndarray
    #: The part of the outputs' evidence that counts.
    share: float


class BareSketch:
    """A sketch whose G is known whole, and which so needs no rows."""

    def __init__(self, layout: Layout, grams: np.ndarray, cross_products: np.ndarray) -> None:
        """``grams`` and ``cross_products`` are G and b, by output."""
        self.layout = layout
        self.features, self.first, self.second, self.penalties, self.share = layout
        paired, size = np.flatnonzero(self.first != self.second), len(self.first)
        owner = np.concatenate([self.first, self.second[paired]])
        order = np.argsort(owner, kind="stable")
        self._touching = np.concatenate([np.arange(size), paired])[order]
        self._starts = owner[order].searchsorted(np.arange(self.features + 1))
        #: By output: the rows of G that are known, in the ``_slots`` of their columns; and b.
        self._rows, self._slots, self.cross_products = grams, np.arange(size), cross_products
        self._band = np.empty((len(grams), size, 0))
        # Without a cycle, its rows' memory is freed as soon as it is dropped.
        own, results = weakref.proxy(self), _KEPT // max(self.features, 100)
        self.evidence = lru_cache(_KEPT // 100)(lambda s: own.evidence_of(own.columns(s)))
        self.flips = lru_cache(results)(lambda subset: own._changes(subset, False)[0])
        self.swaps = lru_cache(results // 20)(lambda subset: own._changes(subset, True)[1:])

    def columns(self, subset: Subset) -> np.ndarray:
        """The columns of Z that a subset has."""
        held = self.mask(subset)
        return np.flatnonzero(held[self.first] & held[self.second])

    def moments(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By output: G and b over these columns."""
        slots = self._slots_of(columns)
        return self._rows.take(slots, axis=1).take(columns, axis=2), self.cross_products[:, columns]

    def evidence_of(self, columns: np.ndarray) -> float:
        """The log marginal likelihood of the model with these columns, less that of a constant."""
        total = 0.0
        for gram, cross_products in (
            zip(*self.moments(columns), strict=True) if len(columns) else ()
        ):
            factor = lapack.dpotrf(gram.T, lower=True, overwrite_a=True)[0]
            z = lapack.dtrtrs(factor, cross_products, lower=True)[0]
            total += z @ z / 2 - np.log(factor.diagonal()).sum()
        return float(self.share * total - self.penalties[columns].sum())

    def _changes(self, subset: Subset, swaps: bool) -> np.ndarray:
        """Return the change in evidence from each flip, and below that from each swap.

        Row 0 is ``flips``: the change from adding each feature, or removing it if it is in the
        subset. The other rows are ``swaps``: for each feature of the subset in rising order, the
        change from putting each outside feature in its place. The formulas are in ``flips``.
        """
        used, held = self.columns(subset), self.mask(subset)
        # The subset's columns and the others are each numbered from 0; the others as −1, −2, …
        others = np.flatnonzero(~(held[self.first] & held[self.second]))
        places = np.empty_like(self._slots)
        places[used], places[others] = np.arange(len(used)), -1 - np.arange(len(others))
        out, outputs = np.zeros((1 + swaps * len(subset), self.features)), len(self.cross_products)
        penalties = self.penalties / outputs / self.share
        layout = self.first, self.second, self._starts, self._touching, penalties, held, places
        slots = self._slots_of(used)
        for output, rows in enumerate(self._rows):
            cross = rows[slots]
            root = root_of(cross.take(used, axis=1))
            gram, cross_products = (
                (rows, self._slots, self._band[output]),
                self.cross_products[output],
            )
            whitened, z = (
                _times(root, cross.take(others, axis=1).T, False),
                root @ cross_products[used],
            )
            solved = _times(root, whitened, True) if swaps else whitened
            left = cross_products[others] - whitened @ z
            flips.add_changes(*gram, *layout, whitened, solved, left, root.T @ root, z @ root, out)
        return out * self.share

    def mask(self, subset: Subset) -> np.ndarray:
        held = np.zeros(self.features, bool)
        held[list(subset)] = True
        return held

    def _slots_of(self, columns: np.ndarray) -> np.ndarray:
        return columns


class Sketch(BareSketch):
    """The sketch of some rows. Where they are wide, G's rows are computed as subsets need them."""

    def __init__(
        self, terms: Sequence[Term], design: Blockwise, reference: Reference, features: int
    ) -> None:
        """``design`` is Z, in which each feature's own terms stand together and the pairs last."""
        self.design, self.reference = design, reference
        widths = np.array([term.width for term in terms], int)
        owners = np.array([(t.features[0], t.features[-1]) for t in terms], int).reshape(-1, 2)
        first, second = np.ascontiguousarray(owners.repeat(widths, axis=0).T)
        penalties = (np.array([term.penalty for term in terms]) / widths).repeat(widths)
        layout = Layout(features, first, second, penalties, reference.share)
        outputs, size = len(reference.target), len(design)
        if size <= WIDE or (size**2 * outputs <= KEPT and not design.encoding.keeps(size)):
            super().__init__(layout, *with_prior(reference, design))
            self._known = size
        else:
            super().__init__(
                layout, np.empty((outputs, 0, size)), design.times(reference.weighted_target)
            )
            self._known, self._slots = 0, np.full(size, -1)
            self._start_wide(np.flatnonzero(first != second))

    def moments(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if np.count_nonzero(self._slots[columns] < 0) > MANY:
            # Whole rows of G for so many new columns would take long, and much memory.
            return with_prior(self.reference, self.design.take(columns))
        return super().moments(columns)

    def _slots_of(self, columns: np.ndarray) -> np.ndarray:
        """The positions of these columns' rows of G. Those that are lacking are computed first."""
        if len(new := columns[self._slots[columns] < 0]):
            slots = self._slots[new] = self._known + np.arange(len(new))
            self._known += len(new)
            if self._known > self._rows.shape[1]:
                old, (outputs, count, size) = self._rows, self._rows.shape
                self._rows = np.empty((outputs, count + self._known, size))
                self._rows[:, :count] = old
            for output, rows in enumerate(self._rows):
                rows[slots] = self.design.times(self.reference.weighted(self.design[new], output))
                rows[slots, new] = _add_prior(rows[slots, new])
        return self._slots[columns]

    def _start_wide(self, paired: np.ndarray) -> None:
        """What a flip needs of G beyond a subset's rows: the pairs' rows, and each own block."""
        design, reference = self.design, self.reference
        own = self.first[: len(design) - len(paired)]
        _, starts, widths = np.unique(own, return_index=True, return_counts=True)
        self._band = np.zeros((len(self.cross_products), len(design), widths.max()))
        for some, (width,) in alike(widths[:, None]):
            places = starts[some, None] + np.arange(width)
            groups = stacks(places, width, design.encoding.block_rows)
            make = partial(_stack, design)
            grams = reference.of_groups(design.encoding, make, groups, reference.weighted_target)[
                0
            ].grams
            for j in range(width):
                self._band[:, places[:, j], : width - j] = grams[..., j, j:]
        _add_prior(self._band[:, :, 0])
        self._slots_of(paired)


def with_prior(reference: Reference, columns: Blockwise) -> tuple[np.ndarray, np.ndarray]:
    """By output: G = ZᵀWZ + I and b of these columns, computed from the rows."""
    grams, cross_products = reference.moments(columns)
    _add_prior(np.einsum("kii->ki", grams))
    return grams, cross_products


def _stack(design: Blockwise, block: Encoding, places: np.ndarray) -> np.ndarray:
    return design.part(block, places.ravel())[:].reshape(*places.shape, -1)


def root_of(matrix: np.ndarray) -> np.ndarray:
    """The inverse R of a matrix's Cholesky factor, so that RᵀR is the matrix's inverse."""
    if not len(matrix):
        return matrix
    factor, failed = lapack.dpotrf(matrix.T, lower=True)
    if failed:
        raise np.linalg.LinAlgError("The matrix is not positive definite.")
    return lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]


def _times(root: np.ndarray, rows: np.ndarray, transposed: bool) -> np.ndarray:
    """The lower triangle ``root``, or its transpose, times each of these rows."""
    if not rows.size:
        return np.empty(rows.shape)
    return blas.dtrmm(1.0, root, rows.T, lower=True, trans_a=transposed).T


def _add_prior(diagonal: np.ndarray) -> np.ndarray:
    """Add I, and as much as rounding may take from it where the noise is next to nothing."""
    diagonal += 1 + 1e-12 * diagonal
    return diagonal
