"""Removing the irrelevant features of an enumerated study, and mapping it again."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lonscope import samplers
from lonscope.contents import Contents
from lonscope.errors import InputError
from lonscope.model import LON, bit_matrix
from lonscope.runtime import progress
from lonscope.spelling import option
from lonscope.workflow.problem import Problem
from lonscope.workflow.run import map_problem


def reduce(contents: Contents, problem: Problem) -> Iterator[tuple[Contents, Problem]]:
    """Remove irrelevant features and map again until none is left; yields each round's study."""
    record = contents.record
    if not samplers.named(record.properties["sampler"]).is_exact:
        raise InputError(
            f"The study {record.name!r} is not enumerated, so its global plateau is not known. "
            f"Run it with {option('sampler', 'exhaustive')}, or read its verdicts instead."
        )
    for number in range(1, len(record.features)):
        removed = irrelevant_features(contents.lon)
        if problem.settings.protocol != "mostert2019":
            # The others stay for now: one of two copies is irrelevant only beside the other.
            removed = removed[:1]
        removed = removed[: len(contents.lon.features) - 1]
        if not removed:
            return
        progress.say(f"Round {number}: removing {', '.join(map(repr, removed))}.")
        problem = problem.without(removed)
        contents = map_problem(problem, f"{record.name}-reduced-{number}")
        yield contents, problem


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
