"""The exact network: every subset is scored, and climbs by best improvement."""

from collections.abc import Generator, Set
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from lonscope.errors import InputError
from lonscope.fitness.objective import FAILED, Objective
from lonscope.model import Batch, to_bits
from lonscope.runtime.budget import Budget
from lonscope.runtime.parallel import Workers
from lonscope.samplers.batches import cut
from lonscope.samplers.exhaustive.basins import find_basins, find_borders, find_escapes, find_front
from lonscope.samplers.exhaustive.blocks import score_all
from lonscope.samplers.exhaustive.lattices import Lattice, lattice_of
from lonscope.samplers.sampler import Sampler, nothing_scored
from lonscope.samplers.space import Space
from lonscope.settings import Settings
from lonscope.spelling import option

MOST_FEATURES = 24
#: A capped space lists its neighbours, which takes more memory per subset.
MOST_CAPPED_SUBSETS = 2**22


class Enumeration(Sampler):
    description = "exact, from every subset"
    decided_by = ("escape_radius",)
    variants = ("edges",)
    is_exact = True

    def plan(self, objective: Objective, settings: Settings) -> Settings:
        _check_size(Space.of(objective.features, settings))
        return settings

    def sample(
        self,
        objective: Objective,
        settings: Settings,
        workers: Workers,
        done: Set[int],
        store: Path | None,
    ) -> Generator[Batch, None, None]:
        space = Space.of(objective.features, settings)
        lattice = lattice_of(space)
        levels = score_all(objective, lattice, workers, store, Budget.start(settings.time_limit))
        optima, ends = find_basins(lattice, levels)
        if not len(optima):
            raise nothing_scored()
        if settings.edges == "basin":
            returns, edges = find_borders(lattice, optima, ends)
        else:
            returns, edges = find_escapes(lattice, optima, ends, settings.escape_radius)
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
                front = find_front(lattice, levels)
                fitness = objective.fitness(levels[front]).tolist()
                batch = replace(
                    batch,
                    enumerated=space.count,
                    failed=np.flatnonzero(levels == FAILED).astype(np.uint64),
                    front=tuple(zip(_bits(lattice, front), fitness, strict=True)),
                )
            yield batch


def _check_size(space: Space) -> None:
    if space.is_capped and space.count > MOST_CAPPED_SUBSETS:
        raise InputError(
            f"Up to {space.max_features} of {space.n_features} features make more than the "
            f"{MOST_CAPPED_SUBSETS:,} subsets that can be enumerated under "
            f"{option('max_features')}. Use {option('sampler', 'ils')}, or lower "
            f"{option('max_features')}."
        )
    if not space.is_capped and len(space.free) > MOST_FEATURES:
        raise InputError(
            f"{len(space.free)} features make 2^{len(space.free)} subsets, and enumeration stops "
            f"at {MOST_FEATURES} features. Use {option('sampler', 'ils')}, or drop "
            "some columns."
        )


def _bits(lattice: Lattice, numbers: np.ndarray) -> list[str]:
    return [to_bits(subset, lattice.space.n_features) for subset in lattice.subsets(numbers)]
