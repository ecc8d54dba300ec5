"""From an objective to a stream of batches, by iterated local search or by enumeration."""

from collections.abc import Generator, Set
from dataclasses import replace
from pathlib import Path

from lonscope.fitness.objective import Objective
from lonscope.model import Batch, feature_names, to_bits
from lonscope.parallel import Workers
from lonscope.samplers import enumeration, runs
from lonscope.samplers.batches import split
from lonscope.samplers.moves import default_flips
from lonscope.samplers.space import Space
from lonscope.settings import Settings

__all__ = ["plan", "sample", "split"]

#: The most free features that the sampler ``auto`` enumerates.
_ENUMERATED_UP_TO = 14


def plan(objective: Objective, settings: Settings) -> Settings:
    """Settle ``sampler``, ``flips`` and the names in ``keep``, without scoring anything."""
    space = Space.of(objective.features, settings)
    sampler = settings.sampler
    if sampler == "auto":
        hurried = settings.time_limit is not None and not objective.compiled
        sampler = "ils" if hurried or len(space.free) > _ENUMERATED_UP_TO else "exhaustive"
    if sampler == "exhaustive":
        enumeration.check_size(space)
    return replace(
        settings,
        sampler=sampler,
        flips=settings.flips or default_flips(space, settings),
        keep=tuple(feature_names(to_bits(space.keep, space.n_features), objective.features)),
    )


def sample(
    objective: Objective,
    settings: Settings,
    workers: Workers,
    *,
    done: Set[int] = frozenset(),
    store: Path | str | None = None,
) -> Generator[Batch, None, None]:
    """Yield the batches whose index is not in ``done``. A batch depends on the seed alone.

    ``store`` is an SQLite file that keeps this study's costly scores for a later call.
    """
    settings = plan(objective, settings)
    sampler = runs if settings.sampler == "ils" else enumeration
    return sampler.sample(objective, settings, workers, done, Path(store) if store else None)
