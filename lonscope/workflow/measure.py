"""The job of ``measures``: one study's row. It changes nothing in the graph."""

from collections.abc import Callable
from numbers import Integral
from typing import Any, cast

from lonscope import samplers
from lonscope.analysis.measures import correlations, estimates, exact, grids, walks
from lonscope.analysis.measures.values import NO_BASINS, OF_LANDSCAPES, Empty, Measures, as_row
from lonscope.contents import Contents
from lonscope.database import Database
from lonscope.database.home import Home
from lonscope.errors import InputError
from lonscope.findings import IMPORTED, PRICED
from lonscope.fitness.evaluated import EvaluatedObjective
from lonscope.fitness.objective import Objective
from lonscope.model import LON
from lonscope.queries import measures
from lonscope.record import METRICS, STATUS_NOTES, Record
from lonscope.runtime.budget import Budget
from lonscope.runtime.parallel import Workers
from lonscope.samplers.exhaustive import lattice_for
from lonscope.samplers.exhaustive.blocks import saved_levels, score_all
from lonscope.samplers.exhaustive.grid import Grid
from lonscope.samplers.exhaustive.lattices import Subsets
from lonscope.samplers.exhaustive.tables import landscape_of
from lonscope.samplers.ils.moves import WIDE
from lonscope.samplers.space import Space
from lonscope.settings import Settings
from lonscope.spelling import option
from lonscope.variables import from_json
from lonscope.workflow.problem import Problem

_WALKS = range(100, 1_000_001)
#: Why each metric may be empty.
_OF_METRICS = {
    "optima_density": "Only an enumeration knows all optima.",
    "global_strength": "There are no escapes.",
    "global_basin": NO_BASINS.reason,
    "global_log_basin": "It needs basins that are counted, and not all of one subset.",
}
_OF_ALL = (*METRICS, *measures.OF_NETWORKS, "basin_fitness_correlation", *OF_LANDSCAPES)


class _Unknown(Exception):
    """The landscape cannot be scored; it says why."""


def check_walks(count: Any) -> None:
    if not isinstance(count, Integral) or (count and count not in _WALKS):
        raise InputError(
            f"{option('walks')} must be 0, or {_WALKS[0]} to {_WALKS[-1]:,}, not {count!r}."
        )


def measure(
    graph: Database, contents: Contents, restore: Callable[[], Problem], count: int
) -> dict[str, Any]:
    """A study's row of measures. ``restore`` rebuilds its problem, if subsets must be scored."""
    record, lon = contents.record, contents.lon
    head = {"study": record.name, "sampler": record.properties["sampler"]}
    if not record.is_analysed:
        reason = Empty(f"The study {STATUS_NOTES[record.status]}")
        return head | as_row(dict.fromkeys(_OF_ALL, reason))
    graph.require_gds()
    found: Measures = {
        name: Empty(_OF_METRICS[name]) if value is None else value
        for name, value in record.metric_values().items()
    }
    for name in measures.OF_NETWORKS:
        value = measures.measure(graph, record.name, name)
        found[name] = Empty(measures.why_empty(name)) if value is None else value
    found |= correlations.of_basins(lon)
    try:
        found |= _of_landscape(record, lon, restore, count)
    except _Unknown as reason:
        found |= dict.fromkeys(OF_LANDSCAPES, Empty(str(reason)))
    return head | as_row(found)


def _of_landscape(record: Record, lon: LON, restore: Callable[[], Problem], count: int) -> Measures:
    if record.properties["sampler"] == IMPORTED:
        raise _Unknown("An imported LON comes without the rest of its landscape.")
    config = record.document("config")
    space = Space.of(
        lon.features, Settings(keep=config["keep"], max_features=config["max_features"])
    )
    if record.is_of_trials:
        table = scorer(record, restore)[0]
        assert isinstance(table, EvaluatedObjective)
        return grids.measure(landscape_of(table).grid, table.all_levels, table.values)
    if samplers.named(config["sampler"]).is_exact:
        lattice = lattice_for(from_json(lon.space) if lon.space else None, space)
        store = Home.current().scores(record.key)
        if (levels := saved_levels(lattice, store)) is None:
            objective, workers = scorer(record, restore)
            with workers:
                levels = score_all(objective, lattice, workers, store, Budget())
        if isinstance(lattice, Subsets):
            return exact.measure(lattice, levels)
        return grids.measure(cast(Grid, lattice), levels, levels.astype(float))
    if lon.space:
        raise _Unknown("It needs every configuration, and this space was only sampled.")
    if not count:
        raise _Unknown(f"It needs walks, and {option('walks', 0)} makes none.")
    if record.landscape == PRICED and space.room > WIDE:
        raise _Unknown("Random subsets of so many features take too long to fit.")
    objective, workers = scorer(record, restore)
    squares = list(walks.draw(space, count, config["seed"]))
    with workers:
        levels = walks.score(objective, squares, workers)
    best = [int(bits, 2) for bits in lon.optima.bits[lon.optima.is_global]]
    error_rate = record.error_rate
    return estimates.measure(space, squares, levels, best, error_rate)


def scorer(record: Record, restore: Callable[[], Problem]) -> tuple[Objective, Workers]:
    """What the study's search climbed, and who may score it."""
    if record.has_former_fitness:
        raise _Unknown(f"Release {record.version} mapped it by another fitness. Make it anew.")
    try:
        problem = restore()
    except InputError as error:
        raise _Unknown(" ".join(str(error).split())) from error
    if record.landscape != PRICED:
        return problem.objective, Workers(problem.settings.jobs)
    from lonscope.selection.engine import Selection
    from lonscope.selection.network import PricedObjective

    selection = Selection(problem.objective, problem.settings, Budget(), alone := Workers(jobs=1))
    chosen, table = record.document("pilot"), selection.table
    landscape = selection.landscape_at(
        chosen["price"], chosen["rate"], table.named(chosen["barred"])
    )
    return PricedObjective(landscape, table), alone
