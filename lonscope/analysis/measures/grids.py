"""A landscape's measures from every evaluated configuration of some variables."""

import numpy as np
from scipy import linalg, sparse

from lonscope.analysis.measures import correlations, local
from lonscope.analysis.measures.values import FLAT, HAS_FAILURES, OF_FITS, Empty, Measures
from lonscope.fitness.objective import FAILED
from lonscope.samplers.exhaustive.grid import Grid

_MOST_COEFFICIENTS = 6000
_INCOMPLETE = Empty("It is defined on all configurations, and some were not evaluated or failed.")


def measure(grid: Grid, levels: np.ndarray, values: np.ndarray) -> Measures:
    """Compute the landscape's measures from each configuration's fitness.

    ``levels`` order the ``values``, and say which are equal.
    """
    is_scored = levels != FAILED
    values = np.where(is_scored, values - values[is_scored].mean(), 0)
    pairs, squares = np.zeros(5), np.zeros(3)
    for part in grid.pairs():
        pairs += local.pair_terms(levels.take(part), 0, values.take(part)).sum(axis=1)
    for part in grid.squares():
        squares += local.square_terms(levels.take(part)).sum(axis=1)
    found = correlations.of_distances(levels, _distances(grid, levels == levels.max()))
    found |= local.of_pairs(pairs) | local.of_squares(squares)
    if not np.ptp(levels[is_scored]):
        return found | dict.fromkeys(OF_FITS, FLAT)
    found["roughness_to_slope"] = _roughness_to_slope(grid, values, is_scored)
    if not (grid.is_complete and is_scored.all()):
        return found | dict.fromkeys(OF_FITS[1:], _INCOMPLETE if is_scored.all() else HAS_FAILURES)
    return found | {f"walsh_{k}": share for k, share in enumerate(_orders(grid, values), 1)}


def _distances(grid: Grid, is_global: np.ndarray) -> np.ndarray:
    """The moves to the nearest global optimum, whether or not the way was evaluated."""
    distances = np.where(is_global, 0, sum(grid.variables.sizes))
    while grid.is_complete:
        before = distances.sum()
        for _, lines in grid.lines:
            nearest = np.full(grid.count, distances.max())
            np.minimum.at(nearest, lines, distances)
            distances = np.minimum(distances, nearest[lines] + 1)
        if distances.sum() == before:
            return distances
    reach = [[len(each.values) if each.is_ordered else 1] for each in grid.variables.each]
    for best in grid.codes[:, is_global].T.astype(np.int32):
        own = np.minimum(abs(grid.codes - best[:, None]), reach).sum(axis=0)
        distances = np.minimum(distances, own)
    return distances


def _roughness_to_slope(grid: Grid, values: np.ndarray, is_scored: np.ndarray) -> float | Empty:
    """An ordered variable has one slope, by rank; a category one for each value but its first."""
    rows, blocks = np.arange(is_scored.sum()), []
    for variable, codes in zip(grid.variables.each, grid.codes[:, is_scored], strict=True):
        present, places = np.unique(codes, return_inverse=True)
        labels = sparse.csc_array((np.ones(len(rows)), (rows, places)))[:, 1:]
        is_line = variable.is_ordered and len(present) > 1
        blocks.append(sparse.csc_array(codes[:, None] * 1.0) if is_line else labels)
    design = sparse.hstack([*blocks, sparse.csc_array(np.ones((len(rows), 1)))], "csr")
    if design.shape[1] > _MOST_COEFFICIENTS:
        return Empty("A linear fit of so many values would take too long.")
    gram, values = (design.T @ design).toarray(), values[is_scored]
    fit, _, rank, _ = linalg.lstsq(gram, design.T @ values, cond=1e-12, lapack_driver="gelsy")
    if rank < len(gram):
        return Empty("The configurations are too few to tell every value's slope.")
    return local.of_fit(values - design @ fit, fit[:-1])


def _orders(grid: Grid, values: np.ndarray) -> np.ndarray:
    """The share of the variance in the interactions of one, two and more variables.

    Helmert's contrasts along each variable are to categories what Walsh's are to bits.
    """
    sizes = [size for size in grid.variables.sizes if size > 1]
    orders = np.zeros(1, np.uint8)
    for size in sizes:
        lines = values.reshape(len(orders), size, -1)
        sums, counts = lines.cumsum(axis=1), np.arange(1, size)[:, None]
        contrasts = (sums[:, :-1] - counts * lines[:, 1:]) / np.sqrt(counts * (counts + 1))
        values = np.concatenate([sums[:, -1:] / np.sqrt(size), contrasts], axis=1)
        orders = np.add.outer(orders, np.arange(size) > 0).ravel()
    power = np.bincount(orders, values.ravel() ** 2, minlength=3)[1:]
    return power / power.sum()
