"""The exact network: every subset is scored, and climbs by best improvement."""

from collections.abc import Generator, Set
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from lonscope.errors import InputError
from lonscope.fitness.evaluated import EvaluatedObjective
from lonscope.fitness.objective import FAILED, Objective
from lonscope.model import Batch, to_bits
from lonscope.runtime.budget import Budget
from lonscope.runtime.parallel import Workers
from lonscope.samplers.batches import cut
from lonscope.samplers.exhaustive.basins import find_basins, find_borders, find_escapes, find_front
from lonscope.samplers.exhaustive.blocks import score_all
from lonscope.samplers.exhaustive.grid import Grid
from lonscope.samplers.exhaustive.lattices import Escapes, Lattice, Subsets, lattice_of
from lonscope.samplers.exhaustive.tables import landscape_of
from lonscope.samplers.sampler import Sampler, nothing_scored
from lonscope.samplers.space import Space
from lonscope.settings import Settings
from lonscope.spelling import option
from lonscope.variables import SearchSpace, Variables

MOST_FEATURES = 24
#: A capped space lists its neighbours, which takes more memory per subset.
MOST_CAPPED_SUBSETS = 2**22


class Enumeration(Sampler):
    description = "exact, from every subset"
    decided_by = ("escape_radius",)
    variants = ("edges", "merge")
    is_exact = True

    def plan(self, objective: Objective, settings: Settings) -> Settings:
        if isinstance(objective, EvaluatedObjective):
            return landscape_of(objective).planned(settings)
        if objective.search_space:
            _check_space(objective.search_space)
        else:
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
        lattice: Lattice
        if isinstance(objective, EvaluatedObjective):
            landscape = landscape_of(objective)
            lattice, levels, (optima, ends) = landscape.grid, objective.all_levels, landscape.basins
        else:
            lattice = lattice_for(objective.search_space, Space.of(objective.features, settings))
            budget = Budget.start(settings.time_limit)
            levels = score_all(objective, lattice, workers, store, budget)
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
        if settings.merge:
            frame, edges = _contracted(frame, edges, landscape.roots(settings.error_rate))
        for batch in cut(frame, *edges, done):
            if batch.index == 0:
                failed = np.flatnonzero(levels == FAILED).astype(np.uint64)
                batch = replace(batch, enumerated=lattice.count, failed=failed)
            if batch.index == 0 and isinstance(lattice, Subsets):
                front = find_front(lattice, levels)
                fitness = objective.fitness(levels[front]).tolist()
                batch = replace(
                    batch, front=tuple(zip(_bits(lattice, front), fitness, strict=True))
                )
            yield batch


def lattice_for(search_space: SearchSpace | None, space: Space) -> Lattice:
    """The lattice of all configurations of some variables, or else of this space's subsets."""
    return Grid(search_space) if isinstance(search_space, Variables) else lattice_of(space)


def _contracted(
    frame: pd.DataFrame, edges: Escapes, roots: np.ndarray
) -> tuple[pd.DataFrame, Escapes]:
    """Merge each optimum into its root, with its basin and escapes.

    Escapes within one root become returns.
    """
    kept, places = np.unique(roots, return_inverse=True)
    source, target, weight = edges
    summed = sparse.csr_array((weight, (places[source], places[target])), (len(kept),) * 2).tocoo()
    totals = frame[["returns", "basin"]].groupby(places).sum()
    totals["returns"] += summed.diagonal()
    is_edge = summed.row != summed.col
    merged = frame.iloc[kept].reset_index(drop=True).assign(**totals)
    return merged, (summed.row[is_edge], summed.col[is_edge], summed.data[is_edge])


def _check_space(search_space: SearchSpace) -> None:
    if not isinstance(search_space, Variables) or search_space.count > MOST_CAPPED_SUBSETS:
        raise InputError(
            f"Enumeration takes no permutations, and at most {MOST_CAPPED_SUBSETS:,} "
            f"configurations. Use {option('sampler', 'ils')}."
        )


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
    if isinstance(lattice, Grid):
        return lattice.variables.ids(lattice.codes[:, numbers].T)
    assert isinstance(lattice, Subsets)
    return [to_bits(subset, lattice.space.n_features) for subset in lattice.subsets(numbers)]
