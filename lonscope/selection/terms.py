"""Terms: the blocks of columns that a model is made of, and the evidence for each."""

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Literal, NamedTuple

import numpy as np

from lonscope.selection.basis import Columns, surface
from lonscope.selection.constants import SCALES
from lonscope.selection.reference import Reference

Kind = Literal["line", "levels", "cosines", "pair"]
#: Gives each feature's columns on some rows.
Encoded = Callable[[int], Columns]


class Term(NamedTuple):
    kind: Kind
    #: Two for a pair, else one. A subset has the term if it holds them all.
    features: tuple[int, ...]
    #: How many of the first columns of its kind it has.
    width: int = 1
    #: The prior standard deviation of its weights.
    scale: float = 1.0
    #: Minus its log prior odds: what it costs, in nats, to have looked for it.
    penalty: float = 0.0

    def block(self, encoded: Encoded) -> np.ndarray:
        """All the columns of its kind, not yet scaled."""
        if self.kind == "pair":
            return surface(*(encoded(each).smooth for each in self.features))
        return getattr(encoded(self.features[0]), self.kind)


def in_order(terms: Iterable[Term]) -> list[Term]:
    """Each feature's own terms together, and then the pairs."""
    return sorted(sorted(terms, key=attrgetter("features")), key=lambda term: term.kind == "pair")


def design(terms: Sequence[Term], encoded: Encoded, rows: int) -> np.ndarray:
    """Z, as columns by rows: each term's columns times its scale.

    Where other rows gave a feature fewer columns than its term has, the rest are zero.
    """
    out, start = np.zeros((sum(term.width for term in terms), rows), np.float32), 0
    for term in terms:
        block = term.block(encoded)[: term.width]
        np.multiply(block, np.float32(term.scale), out=out[start : start + len(block)])
        start += term.width
    return out


def evidence_by_scale(
    reference: Reference, beside: np.ndarray, block: np.ndarray, target: np.ndarray
) -> np.ndarray:
    """Return the log Bayes factor for the first n columns of ``block``, by scale and n - 1.

    It is ½ uᵀ(C + I/s²)⁻¹u − ½ log det(s²C + I), where s is one of ``SCALES``, and C and u are the
    block's ZᵀWZ and ZᵀWt once the columns ``beside`` are swept out. Both are first divided by the
    reference's ``inflation``. ``target`` is t: the residuals, with the term's own fit put back.
    """
    grams, slopes = reference.moments(np.concatenate([beside, block]), target)
    inflation, swept, size = reference.inflation(block), len(beside), slopes.shape[1]
    # With u as a last row, one Cholesky factor gives every n: that row holds the z-scores.
    matrices = np.zeros((len(SCALES), len(grams), size + 1, size + 1))
    matrices[:, :, :size, :size] = grams / inflation[:, None, None]
    matrices[:, :, size, :size], matrices[:, :, size, size] = slopes / inflation[:, None], 1e300
    diagonals = np.einsum("skii->ski", matrices)[..., :size]
    scales = np.array(SCALES)[:, None, None]
    diagonals += 1e-9 * (1 + diagonals)  # the levels of a category sum to zero
    diagonals[..., swept:] += scales**-2
    factors = np.linalg.cholesky(matrices)
    pivots = np.einsum("skii->ski", factors)[..., swept:size] * scales
    by_column = factors[:, :, size, swept:size] ** 2 / 2 - np.log(pivots)
    return reference.share * by_column.sum(axis=1).cumsum(axis=1)


def weighed(
    term: Term, encoded: Encoded, reference: Reference, target: np.ndarray
) -> tuple[float, Term]:
    """Return a term's log Bayes factor, and the term with the scale and width that give the most.

    A curve is weighed beside its feature's line, and a pair beside both features' smooth columns.
    Either may end after 4 or 9 columns, where a surface has all products of two or of three.
    """
    block = term.block(encoded)
    if term.kind == "pair":
        beside = np.concatenate([encoded(each).smooth for each in term.features])
    else:
        beside = encoded(term.features[0]).line
    ends = [] if term.kind == "levels" else [end for end in (4, 9) if end < len(block)]
    widths = np.array([*ends, len(block)])
    evidence = evidence_by_scale(reference, beside, block, target)[:, widths - 1]
    scale, width = np.unravel_index(evidence.argmax(), evidence.shape)
    return evidence[scale, width], term._replace(width=int(widths[width]), scale=SCALES[scale])


def line_scale(grams: np.ndarray, slopes: np.ndarray) -> float:
    """Return the one of ``SCALES`` under which a ridge on lines with these moments is likeliest."""
    sizes, axes = np.linalg.eigh(grams)
    squares = np.einsum("kij,ki->kj", axes, slopes) ** 2
    variances = np.square(SCALES)[:, None, None]
    spread = 1 + variances * sizes.clip(0)
    return SCALES[(squares * variances / spread - np.log(spread)).sum(axis=(1, 2)).argmax()]


def renumbered(terms: Sequence[Term], positions: dict[int, int]) -> tuple[Term, ...]:
    """The terms whose features all have a position, with those in the place of their numbers."""
    return tuple(
        term._replace(features=tuple(positions[each] for each in term.features))
        for term in terms
        if all(each in positions for each in term.features)
    )
