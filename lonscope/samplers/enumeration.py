"""The exact network: every subset is scored, and climbs by best improvement."""

from collections.abc import Generator, Set
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from lonscope.errors import InputError
from lonscope.fitness.objective import FAILED, Objective
from lonscope.model import Batch, to_bits
from lonscope.parallel import Workers
from lonscope.samplers.batches import cut
from lonscope.samplers.blocks import score_all
from lonscope.samplers.lattices import Cube, Escapes, Lattice, Layers
from lonscope.samplers.levels import nothing_scored
from lonscope.samplers.space import Space
from lonscope.settings import Settings

MOST_FEATURES = 24
#: A capped space lists its neighbours, which takes more memory per subset.
MOST_CAPPED_SUBSETS = 2**22
MOST_EDGES = 10_000_000


def check_size(space: Space) -> None:
    if space.is_capped and space.count > MOST_CAPPED_SUBSETS:
        raise InputError(
            f"Up to {space.max_features} of {space.n_features} features make more than the "
            f"{MOST_CAPPED_SUBSETS:,} subsets that can be enumerated under --max-features. "
            "Use --sampler ils, or lower --max-features."
        )
    if not space.is_capped and len(space.free) > MOST_FEATURES:
        raise InputError(
            f"{len(space.free)} features make 2^{len(space.free)} subsets, and enumeration stops "
            f"at {MOST_FEATURES} features. Use --sampler ils, or --drop some columns."
        )


def sample(
    objective: Objective, settings: Settings, workers: Workers, done: Set[int], store: Path | None
) -> Generator[Batch, None, None]:
    space = Space.of(objective.features, settings)
    lattice = Layers(space) if space.is_capped else Cube(space)
    levels = score_all(objective, lattice, workers, store, settings.time_limit)
    optima, ends = _basins(lattice, levels)
    if not len(optima):
        raise nothing_scored()
    returns, edges = _escapes(lattice, optima, ends, settings.escape_radius)
    frame = pd.DataFrame(
        {
            "bits": _bits(lattice, optima),
            "fitness": objective.fitness(levels[optima]),
            "level": levels[optima],
            "visits": 0,
            "returns": returns,
            "basin": np.bincount(ends)[: len(optima)].astype(float),
        }
    )
    for batch in cut(frame, *edges, done):
        if batch.index == 0:
            front = _front(lattice, levels)
            fitness = objective.fitness(levels[front]).tolist()
            batch = replace(
                batch,
                enumerated=space.count,
                failed=np.flatnonzero(levels == FAILED).astype(np.uint64),
                front=tuple(zip(_bits(lattice, front), fitness, strict=True)),
            )
        yield batch


def _basins(lattice: Lattice, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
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


def _escapes(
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
                f"enumeration stops at {MOST_EDGES:,} edges. Use --sampler ils, lower "
                "--escape-radius, or --drop the columns that never change the score."
            )
        for row, values in zip(edges, (source, target, weight), strict=True):
            row[start:count] = values[is_edge]
    return returns, (edges[0, :count], edges[1, :count], edges[2, :count])


def _front(lattice: Lattice, levels: np.ndarray) -> np.ndarray:
    """The best subset of each size, the first on a tie."""
    sizes = lattice.sizes()
    best = np.full(lattice.space.room + 1, FAILED + 1)
    np.maximum.at(best, sizes, levels)
    winners = np.flatnonzero(levels == best[sizes])
    return winners[np.unique(sizes[winners], return_index=True)[1]]


def _bits(lattice: Lattice, numbers: np.ndarray) -> list[str]:
    return [to_bits(subset, lattice.space.n_features) for subset in lattice.subsets(numbers)]
