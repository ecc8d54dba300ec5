"""From the level of every subset to the optima, their basins and their escapes."""

import numpy as np
from scipy import sparse

from lonscope.errors import InputError
from lonscope.fitness.objective import FAILED
from lonscope.samplers.exhaustive.lattices import Escapes, Lattice, Subsets
from lonscope.spelling import option

MOST_EDGES = 10_000_000


def find_basins(lattice: Lattice, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The optima, and for each subset the position of the one that it climbs to.

    A failed subset among failed neighbours reaches none, and gets the position past the last.
    """
    ends = lattice.steps(levels)
    optima = np.flatnonzero((ends == np.arange(len(ends), dtype=np.int32)) & (levels != FAILED))
    while not np.array_equal(further := ends.take(ends), ends):
        ends = further
    position = np.full(len(ends), len(optima), np.int32)
    position[optima] = np.arange(len(optima))
    return optima, position.take(ends)


def find_escapes(
    lattice: Lattice, optima: np.ndarray, ends: np.ndarray, radius: int
) -> tuple[np.ndarray, Escapes]:
    """Each optimum's returns, and the edges. All are found first, so a refusal stores nothing."""
    returns = np.zeros(len(optima), np.int64)
    # Pages that are never written to take no memory.
    edges = np.empty((3, MOST_EDGES), np.int32)
    count = 0
    for source, target, weight in lattice.escapes(optima, ends, radius):
        is_return = source == target
        returns[source[is_return]] = weight[is_return]
        is_edge = ~is_return & (target < len(optima))
        start, count = count, count + int(np.count_nonzero(is_edge))
        if count > MOST_EDGES:
            raise InputError(
                f"This landscape has {len(optima):,} optima and about "
                f"{count / (source[-1] + 1) * len(optima) / 1e6:,.0f} million edges, and "
                f"enumeration stops at {MOST_EDGES:,} edges. Lower {option('escape_radius')}, "
                f"drop the columns that never change the score, or sample with "
                f"{option('sampler', 'ils')}."
            )
        for row, values in zip(edges, (source, target, weight), strict=True):
            row[start:count] = values[is_edge]
    return returns, (edges[0, :count], edges[1, :count], edges[2, :count])


def find_borders(
    lattice: Lattice, optima: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, Escapes]:
    """As ``find_escapes``, counting the flips that lead from one basin's subsets into another."""
    shape = (len(optima) + 1,) * 2
    flips = sparse.csr_array(shape, dtype=np.int64)
    for pairs in lattice.pairs():
        added = sparse.csr_array((np.ones(pairs.shape[1], np.int64), ends.take(pairs)), shape)
        flips += added + added.T
        if flips.nnz - len(optima) > MOST_EDGES:
            raise InputError(
                f"The basins of this landscape's {len(optima):,} optima are joined by more than "
                f"the {MOST_EDGES:,} edges at which enumeration stops. Leave out "
                f"{option('edges', 'basin')}, or drop the columns that never change "
                "the score."
            )
    counted = flips[:-1, :-1].sorted_indices().tocoo()
    source, target = counted.coords
    is_edge = source != target
    return flips.diagonal()[:-1], (source[is_edge], target[is_edge], counted.data[is_edge])


def find_front(lattice: Subsets, levels: np.ndarray) -> np.ndarray:
    """The best subset of each size, the first on a tie."""
    sizes = lattice.sizes()
    best = np.full(lattice.space.room + 1, FAILED + 1)
    np.maximum.at(best, sizes, levels)
    winners = np.flatnonzero(levels == best[sizes])
    return winners[np.unique(sizes[winners], return_index=True)[1]]
