"""Which rows a sketch would give away, if it were passed on.

G and b are sums over the rows. But for any combination a of the columns, Ga is the sum of the rows
weighted by their values of that combination. If one row alone has it, as with a label that occurs
once, then Ga is that row. A row's largest share in any combination is its leverage.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.linalg import blas

from lonscope.dataset import LEAST_SHARED
from lonscope.selection.encoding import Encoding
from lonscope.selection.sketch import Sketch, root_of

#: No row may make up more of any combination of the columns.
LEVERAGE = 3 / 4
#: The rows that a sketch needs for each of its columns, and the share of all that it must keep.
ROWS_A_COLUMN, LEAST_KEPT = 3, 3 / 4
#: Less than this share of a column's squares is only rounding.
_ROUNDING = 1e-10


def safe_rows(sketches: Sequence[Sketch], rows: Sequence[np.ndarray]) -> list[np.ndarray] | None:
    """Return, by target, which of its rows a sketch may be made of; None if too few are left.

    ``rows`` are each target's positions among those of all. Rows are left out of every sketch
    until none of the rest stands out in any. So are rows that have a rare set of the targets, as
    the difference of two sketches is a sketch of the rows that only one has.
    """
    least = ROWS_A_COLUMN * max(
        len(sketch.design) + len(sketch.cross_products) for sketch in sketches
    )
    kinds = np.zeros(max(map(np.max, rows)) + 1, int)
    for own in rows:
        kinds[own] += kinds.max() + 1
        kinds = (np.bincount(kinds) > 0).cumsum()[kinds]
    is_kept = np.ones(len(kinds), bool)
    while True:
        is_kept &= np.bincount(kinds, is_kept)[kinds] >= least
        if any(is_kept[own].mean() < LEAST_KEPT for own in rows):
            return None
        before = is_kept.sum()
        for (sketch, own), test in product(zip(sketches, rows, strict=True), (_rare, _influential)):
            is_kept[own] &= ~test(sketch, is_kept[own])
        if is_kept.sum() == before:
            return [is_kept[own] for own in rows]


def _rare(sketch: Sketch, is_kept: np.ndarray) -> np.ndarray:
    """By row: whether under ``LEAST_SHARED`` kept rows lie on its side of some column's mean.

    Such are those with a rare label, gap or flag; and, by their residuals, those of a rare class.
    """
    design, residuals = sketch.design, sketch.reference.gradients

    def sides(block: Encoding, residuals: np.ndarray, is_kept: np.ndarray) -> np.ndarray:
        columns = design.on(block)[:]
        return np.vstack([columns > 0, columns < 0, residuals > 0, residuals < 0]) & is_kept

    by_row, here = (residuals, is_kept), design.on.has_room
    counts = design.encoding.sum(lambda *each: sides(*each).sum(axis=1), *by_row, here=here)
    if not (is_rare := (counts > 0) & (counts < LEAST_SHARED)).any():
        return np.zeros(len(is_kept), bool)
    found = design.encoding.map(lambda *each: sides(*each)[is_rare].any(axis=0), *by_row, here=here)
    return np.concatenate(list(found))


def _influential(sketch: Sketch, is_kept: np.ndarray) -> np.ndarray:
    """By row: whether its leverage among the kept rows is over ``LEVERAGE``, for any output.

    The working target counts as a column, since b is one more row of G.
    """
    design, reference = sketch.design, sketch.reference
    encoding, here = design.encoding, design.on.has_room

    def weighted(block: Encoding, weights: np.ndarray, target: np.ndarray) -> np.ndarray:
        columns = np.vstack([design.on(block)[:], target, np.ones(len(target))], dtype=float)
        return np.multiply(columns, np.sqrt(weights), out=columns)

    def leverages(*by_row: np.ndarray) -> np.ndarray:
        gram = encoding.sum(lambda *each: (own := weighted(*each)) @ own.T, *by_row, here=here)
        root = root_of(gram + np.diag(_ROUNDING * gram.diagonal() + 1e-300))

        def of_block(block: Encoding, *own: np.ndarray) -> np.ndarray:
            rows = blas.dtrmm(1.0, root, weighted(block, *own).T, side=1, lower=1, trans_a=1)
            return np.einsum("rc,rc->r", rows, rows)

        return np.concatenate(list(encoding.map(of_block, *by_row, here=here)))

    found = map(leverages, reference.curvatures * is_kept, reference.target)
    return np.max(list(found), axis=0) > LEVERAGE
