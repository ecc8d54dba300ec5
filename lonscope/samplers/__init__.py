"""From an objective to a stream of batches: the table of samplers, and the way to each.

A sampler loads on use.
"""

import pkgutil
from collections.abc import Generator, Set
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from lonscope.errors import InputError, suggest
from lonscope.settings import Settings
from lonscope.spelling import option
from lonscope.variables import Variables

if TYPE_CHECKING:
    from lonscope.fitness.objective import Objective
    from lonscope.model import Batch
    from lonscope.runtime.parallel import Workers
    from lonscope.samplers.sampler import Sampler

#: What ``sampler`` can name, each with its ``Sampler``. Studies store these names.
SAMPLERS = {
    "ils": "lonscope.samplers.ils:IteratedLocalSearch",
    "exhaustive": "lonscope.samplers.exhaustive:Enumeration",
    "snowball": "lonscope.samplers.snowball:Snowball",
}

#: The most free features that the sampler ``auto`` enumerates.
ENUMERATED_UP_TO = 14


def named(name: str) -> "Sampler":
    if not isinstance(name, str) or name not in SAMPLERS:
        raise InputError(f"There is no sampler {name!r}. {suggest(str(name), ['auto', *SAMPLERS])}")
    return pkgutil.resolve_name(SAMPLERS[name])()


def plan(objective: "Objective", settings: Settings) -> Settings:
    """Settle ``sampler``, ``keep`` and the sampler's own defaults, without scoring anything."""
    from lonscope.samplers.space import Space

    space, name, search_space = (
        Space.of(objective.features, settings),
        settings.sampler,
        objective.search_space,
    )
    if name == "auto":
        hurried = settings.time_limit is not None and not objective.is_cheap
        is_small = len(space.free) <= ENUMERATED_UP_TO
        if search_space:
            is_small = (
                isinstance(search_space, Variables) and search_space.count <= 2**ENUMERATED_UP_TO
            )
        name = "exhaustive" if is_small and not hurried else "ils"
        name = next((each for each in (name, *SAMPLERS) if not _lacking(each, settings)), name)
    for variant in _lacking(name, settings):
        owners = " or ".join(each for each in SAMPLERS if variant in named(each).variants)
        raise InputError(
            f"{option(variant)} belongs to the sampler {owners}, and this search is {name}. "
            "Leave it out, or name that sampler."
        )
    settings = replace(settings, sampler=name, keep=space.kept_names(objective.features))
    return named(name).plan(objective, settings)


def _lacking(name: str, settings: Settings) -> list[str]:
    return [variant for variant in settings.variants if variant not in named(name).variants]


def sample(
    objective: "Objective",
    settings: Settings,
    workers: "Workers",
    *,
    done: Set[int] = frozenset(),
    store: Path | str | None = None,
) -> Generator["Batch", None, None]:
    """Yield the batches whose index is not in ``done``. A batch depends on the seed alone.

    ``store`` is an SQLite file that keeps this study's costly scores for a later call.
    """
    settings = plan(objective, settings)
    sampler = named(settings.sampler)
    return sampler.sample(objective, settings, workers, done, Path(store) if store else None)
