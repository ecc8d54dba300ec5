"""The evidence for a term, and the prior scale and the width that give it the most."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from lonscope.selection.basis import surface
from lonscope.selection.constants import SCALES
from lonscope.selection.design import alike, stacks
from lonscope.selection.encoding import Encoding
from lonscope.selection.reference import Reference
from lonscope.selection.terms import Key, Kind, Term

#: A curve or a surface may end after so many columns: all products of two each, or of three.
_ENDS = 4, 9


def weighed(
    terms: Sequence[Term], encoding: Encoding, reference: Reference, parts: Mapping[Key, np.ndarray]
) -> list[tuple[float, Term]]:
    """Return each term's log Bayes factor, and the term with the scale and width that give most.

    The terms are of one kind. A curve or a gap is weighed beside its feature's line, and a pair
    beside both features' smooth columns. The target is the reference's residuals with the term's
    own fit put back, whose weights on the unscaled columns are among the ``parts``.
    """
    found = {}
    for places, (swept, width), grams, cross_products in _moments(terms, encoding, reference):
        for group, place in enumerate(places):
            if (own := parts.get(terms[place][:2])) is not None:
                cross_products[:, group] += np.einsum(
                    "kij,kj->ki", grams[:, group, :, swept : swept + own.shape[1]], own
                )
        ends = [] if terms[0].kind == "levels" else [end for end in _ENDS if end < width]
        widths = np.array([*ends, width])
        evidence = (
            reference.share * evidence_by_scale(grams, cross_products, swept)[..., widths - 1]
        )
        for place, own in zip(places, evidence.swapaxes(0, 1), strict=True):
            scale, end = divmod(int(own.argmax()), len(widths))
            term = terms[place]._replace(width=int(widths[end]), scale=SCALES[scale])
            found[place] = own[scale, end], term
    return [found[place] for place in range(len(terms))]


def evidence_by_scale(grams: np.ndarray, cross_products: np.ndarray, swept: int) -> np.ndarray:
    """Return the log Bayes factor for a group's first n columns, by scale, group and n − 1.

    It is ½ uᵀ(C + I/s²)⁻¹u − ½ log det(s²C + I), summed over the outputs, where s is one of
    ``SCALES``. C and u are the ``Moments`` ZᵀWZ and ZᵀWt, once so many columns that come before
    those are ``swept`` out.
    """
    size = cross_products.shape[-1]
    # With u as a last row, one Cholesky factor gives every n: that row holds the z-scores.
    matrices = np.zeros((len(SCALES), *cross_products.shape[:2], size + 1, size + 1))
    matrices[..., :size, :size], matrices[..., size, :size] = grams, cross_products
    matrices[..., size, size] = 1e300
    diagonals = np.einsum("...ii->...i", matrices)[..., :size]
    scales = np.array(SCALES)[:, None, None, None]
    diagonals += 1e-9 * (1 + diagonals)  # the levels of a category sum to zero
    diagonals[..., swept:] += scales**-2
    factors = np.linalg.cholesky(matrices)
    pivots = np.einsum("...ii->...i", factors)[..., swept:size] * scales
    return (factors[..., size, swept:size] ** 2 / 2 - np.log(pivots)).sum(axis=1).cumsum(axis=-1)


def line_scale(grams: np.ndarray, cross_products: np.ndarray) -> float:
    """Return the one of ``SCALES`` under which a ridge on lines with these moments is likeliest."""
    sizes, axes = np.linalg.eigh(grams)
    squares = np.einsum("kij,ki->kj", axes, cross_products) ** 2
    variances = np.square(SCALES)[:, None, None]
    spread = 1 + variances * sizes.clip(0)
    return SCALES[(squares * variances / spread - np.log(spread)).sum(axis=(1, 2)).argmax()]


def _moments(
    terms: Sequence[Term], encoding: Encoding, reference: Reference
) -> Iterator[tuple[list[int], list[int], np.ndarray, np.ndarray]]:
    """Terms of one shape: their places, that shape, and ZᵀWZ and ZᵀWt over their inflation."""
    if not terms:
        return
    features, kind = np.array([term.features for term in terms]), terms[0].kind
    lines, levels, cosines = encoding.bases.widths[features].T
    if kind == "pair":
        smooth = encoding.bases.smooth_widths[features].T
        shapes = np.column_stack([*smooth, smooth.prod(axis=0)])
    else:
        shapes = np.column_stack([lines[0], levels[0] if kind == "levels" else cosines[0]])
    weighted_target = reference.weighted(reference.residuals)
    for places, shape in alike(shapes):
        swept, width = sum(shape[:-1]), shape[-1]
        groups = stacks(features[places], swept + width, encoding.block_rows)
        make = partial(_stack, kind, shape)
        (grams, cross_products, _), inflation = reference.of_groups(
            encoding, make, groups, weighted_target, swept
        )
        factors = 1 / inflation[..., None]
        yield places.tolist(), [swept, width], grams * factors[..., None], cross_products * factors


def _stack(kind: Kind, shape: list[int], block: Encoding, features: np.ndarray) -> np.ndarray:
    """On a block: the columns that each term is weighed beside, and then its own."""
    if kind == "pair":
        stack, swept = np.empty((len(features), sum(shape), len(block.rows)), "f"), sum(shape[:2])
        for own, both in zip(stack, block.partners(features.tolist()), strict=True):
            np.concatenate(both, out=own[:swept])
            surface(*both, 1.0, own[swept:])
        return stack
    lines, width = shape
    return block.stack(features[:, 0], lines, *((width, 0) if kind == "levels" else (0, width)))
