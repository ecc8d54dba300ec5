"""Pairs of features that show together what neither shows alone."""

from typing import NamedTuple

import numpy as np

from lonscope.fitness.additive.evidence import products, share
from lonscope.fitness.additive.solver import Solution
from lonscope.fitness.compiling import kernel

#: So many pairs are tested at a time.
_PAIRS = 500_000


class Duo(NamedTuple):
    """Two features, and the chi-squares of their product and of their difference."""

    positions: tuple[int, int]
    product: float
    difference: float


def strongest_duos(
    lines: np.ndarray, coarse: np.ndarray, solution: Solution, inside: list[int], count: int
) -> list[Duo]:
    """Of the features that are not ``inside``, each with its best later partner."""
    outside = np.delete(np.arange(len(lines)), inside)
    lines, coarse, (residuals, curvatures) = lines[outside], coarse[outside], solution.slopes
    step, found = max(1, _PAIRS // max(len(lines), 1)), []
    lengths = np.sqrt(curvatures @ (lines * lines).T + np.float32(1e-3))
    z, squares = residuals @ lines.T / lengths, coarse * coarse
    for start in range(0, len(lines) - 1, step):
        here, later = slice(start, start + step), slice(start, None)
        product = np.ascontiguousarray(
            products(coarse[later], coarse[here], residuals, curvatures, squares[later]).T
        )
        difference = np.zeros_like(product)
        for curvature, scores, sizes in zip(curvatures, z, lengths, strict=True):
            crossed = (lines[here] * curvature) @ lines[later].T
            _add_differences(crossed, scores[later], sizes[later], difference)
        difference *= np.float32(share(len(residuals)))
        both = np.maximum(product, difference)
        both[:, : len(both)] *= np.triu(np.ones((len(both), len(both)), bool), 1)
        partners = both.argmax(axis=1)
        for row in np.argsort(-both[np.arange(len(both)), partners], kind="stable")[:count]:
            if (column := partners[row]) > row:
                pair = int(outside[start + row]), int(outside[start + column])
                found.append(Duo(pair, float(product[row, column]), float(difference[row, column])))
    return sorted(found, key=lambda duo: -max(duo[1:]))[:count]


@kernel
def _add_differences(
    crossed: np.ndarray, z: np.ndarray, lengths: np.ndarray, out: np.ndarray
) -> None:
    """What each of the first lines shows with each line, beyond what the two show apart."""
    # Exact copies would divide rounding errors by each other.
    whole, least = np.float32(1 + 1e-5), np.float32(1e-5)
    for j in range(len(out)):
        first, length = z[j], lengths[j]
        for k in range(out.shape[1]):
            correlation = crossed[j, k] / (length * lengths[k])
            beside = z[k] - correlation * first
            unshared = max(whole - correlation * correlation, least)
            out[j, k] += beside * beside / unshared - z[k] * z[k]
