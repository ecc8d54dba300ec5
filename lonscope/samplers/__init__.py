"""From an objective to a stream of batches, by iterated local search or by enumeration."""

from collections.abc import Generator, Set
from dataclasses import replace
from pathlib import Path

from lonscope.fitness.objective import Objective, TableObjective
from lonscope.model import Batch, feature_names, to_bits
from lonscope.parallel import Workers
from lonscope.progress import say
from lonscope.samplers import enumeration, runs
from lonscope.samplers.batches import split
from lonscope.samplers.moves import SPARSE, default_flips, is_wide
from lonscope.samplers.space import Space
from lonscope.settings import Settings

__all__ = ["plan", "sample", "split"]

#: The most free features that the sampler ``auto`` enumerates.
_ENUMERATED_UP_TO = 14


def plan(objective: Objective, settings: Settings) -> Settings:
    """Settle ``sampler``, ``flips``, ``keep`` and a wide table's cap, without scoring anything."""
    space = Space.of(objective.features, settings)
    sampler = settings.sampler
    if sampler == "auto":
        hurried = settings.time_limit is not None and not objective.compiled
        sampler = "ils" if hurried or len(space.free) > _ENUMERATED_UP_TO else "exhaustive"
    if sampler == "exhaustive":
        enumeration.check_size(space)
    elif isinstance(objective, TableObjective) and is_wide(space, settings):
        settings = _capped(settings, space)
        space = Space.of(objective.features, settings)
    return replace(
        settings,
        sampler=sampler,
        flips=settings.flips or default_flips(space, settings),
        keep=tuple(feature_names(to_bits(space.keep, space.n_features), objective.features)),
    )


def _capped(settings: Settings, space: Space) -> Settings:
    """Among hundreds of columns one always helps by chance, so free climbs go on for days."""
    if settings.max_features is not None:
        return settings
    cap = space.keep.bit_count() + SPARSE
    say(
        f"The table is wide, so subsets hold at most {cap} of its {space.n_features:,} features. "
        "--max-features sets another cap."
    )
    return replace(settings, max_features=cap)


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
