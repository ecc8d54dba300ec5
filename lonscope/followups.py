"""Work on a finished study that needs its objective again: reduction and the baselines."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lonscope import loader, progress, samplers
from lonscope.database import connect
from lonscope.errors import InputError
from lonscope.mapping import map_problem
from lonscope.model import LON, bit_matrix
from lonscope.problem import Problem
from lonscope.queries import pull
from lonscope.record import Record
from lonscope.samplers import baselines
from lonscope.samplers.space import Space


def reduce(record: Record, problem: Problem) -> Iterator[tuple[str, Problem]]:
    """Remove irrelevant features and map again until none is left; yields each round's study."""
    if record.properties["sampler"] != "exhaustive":
        raise InputError(
            f"The study {record.name!r} is not enumerated, so its global plateau is not known. "
            "Run it with --sampler exhaustive, or read its verdicts instead."
        )
    first = record.name
    for number in range(1, len(record.features)):
        removed = irrelevant_features(pull.lon(connect(), record, edges=False))
        if problem.settings.protocol != "mostert2019":
            # The others stay for now: one of two copies is irrelevant only beside the other.
            removed = removed[:1]
        removed = removed[: len(record.features) - 1]
        if not removed:
            return
        progress.say(f"Round {number}: removing {', '.join(map(repr, removed))}.")
        problem = problem.without(removed)
        record = pull.record(connect(), map_problem(problem, f"{first}-reduced-{number}"))
        yield record.name, problem


def irrelevant_features(lon: LON) -> list[str]:
    """The features that vary within a global plateau, the one to remove first at the front.

    Some global optimum lacks each of them, so removing any one keeps the best level. First come
    those that the smallest global optimum lacks, and of those the later columns.
    """
    best = lon.optima[lon.optima.is_global].sort_values(["size", "bits"], ascending=[True, False])
    held = pd.DataFrame(bit_matrix(best.bits, len(lon.features)))
    varies = (held.groupby(best.plateau.to_numpy()).nunique() > 1).any()
    columns = sorted(np.flatnonzero(varies), key=lambda column: (held.iat[0, column], -column))
    return [lon.features[column] for column in columns]


def run_baselines(record: Record, problem: Problem, runs: int) -> pd.DataFrame:
    """Each selector's result, stored in the graph, with the funnel that a climb from it enters."""
    if runs < 1:
        raise InputError(f"--runs must be a whole number, 1 or more, not {runs}.")
    graph = connect()
    optima = pull.lon(graph, record, edges=False).optima.set_index("bits")
    objective, settings = problem.objective, samplers.plan(problem.objective, problem.settings)
    space = Space.of(objective.features, settings)
    results = baselines.compare(objective, optima.fitness.max(), runs, settings.seed, space)
    with loader.claim(graph, record.name) as writer:
        loader.write_baselines(writer, results)
    funnel = results.optimum.map(optima.funnel)
    return results.assign(funnel=funnel, global_funnel=funnel.map(optima.is_global))
