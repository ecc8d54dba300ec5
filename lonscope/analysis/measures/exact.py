"""A landscape's measures from the level of every subset."""

import numpy as np

from lonscope.analysis.measures import correlations, local
from lonscope.analysis.measures.values import (
    FLAT,
    HAS_FAILURES,
    IS_CAPPED,
    OF_FITS,
    Empty,
    Measures,
)
from lonscope.fitness.objective import FAILED
from lonscope.samplers.exhaustive.lattices import Subsets


def measure(lattice: Subsets, levels: np.ndarray) -> Measures:
    best = int(levels.max())
    pairs = (local.pair_terms(levels.take(part), best).sum(axis=1) for part in lattice.pairs())
    squares = (local.square_terms(levels.take(part)).sum(axis=1) for part in lattice.squares())
    return (
        correlations.of_distances(levels, _distances(lattice, levels == best))
        | local.of_pairs(sum(pairs, np.zeros(5)))
        | local.of_squares(sum(squares, np.zeros(3)))
        | _fits(lattice, levels)
    )


def _distances(lattice: Subsets, is_global: np.ndarray) -> np.ndarray:
    """The flips to the nearest global optimum. Dropping before adding never passes a cap."""
    distances = np.where(is_global, 0, 2 * lattice.space.room).astype(np.int8)
    for direction in (1, -1):
        for pairs in lattice.pairs():
            here, there = pairs[::direction]
            distances[here] = np.minimum(distances[here], distances[there] + 1)
    return distances


def _fits(lattice: Subsets, levels: np.ndarray) -> Measures:
    if levels.min() == FAILED or not np.ptp(levels):
        return dict.fromkeys(OF_FITS, HAS_FAILURES if levels.min() == FAILED else FLAT)
    values = (levels - levels.max()).astype(float)
    values -= values.mean()
    measures: Measures = {"roughness_to_slope": _roughness_to_slope(lattice, values)}
    if lattice.space.is_capped:
        return dict.fromkeys(OF_FITS, IS_CAPPED) | measures
    power = np.bincount(lattice.sizes(), _walsh(values) ** 2, minlength=3)[1:]
    return measures | {f"walsh_{k}": share for k, share in enumerate(power / power.sum(), 1)}


def _roughness_to_slope(lattice: Subsets, values: np.ndarray) -> float | Empty:
    """Every two bits have the same covariance, so least squares needs no matrix."""
    width, sizes = len(lattice.space.free), lattice.sizes()
    products = np.array([values[larger].sum() for _, larger in lattice.pairs()]) / len(values)
    share, of_all = sizes.mean() / width, sizes.var() / width
    slopes = np.full(width, products.mean() / of_all)
    if width > 1:
        of_contrasts = (width * share * (1 - share) - of_all) / (width - 1)
        slopes += (products - products.mean()) / of_contrasts
    residuals = values.copy()
    for slope, (_, larger) in zip(slopes, lattice.pairs(), strict=True):
        residuals[larger] -= slope
    return local.of_fit(residuals, slopes)


def _walsh(values: np.ndarray) -> np.ndarray:
    """The fast Walsh–Hadamard transform, unscaled."""
    values = values.copy()
    for bit in range(len(values).bit_length() - 1):
        without, holding = values.reshape(-1, 2, 1 << bit).swapaxes(0, 1)
        without[:], holding[:] = without + holding, without - holding
    return values
