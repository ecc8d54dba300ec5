"""The job of ``score``: the fitness of given subsets, without a database."""

import time
from collections.abc import Iterator, Sequence

from lonscope.fitness.objective import Objective
from lonscope.runtime.budget import Budget
from lonscope.runtime.parallel import Workers
from lonscope.samplers.scores import score_each

#: Several parts for each core, as subsets differ in cost.
_PARTS_PER_CORE = 8


def scores(objective: Objective, subsets: Sequence[int], jobs: int | None) -> Iterator[float]:
    """Yield the subsets' scores in order, each as soon as those before it are known."""
    began = time.monotonic()
    first = [float(objective.score(subset)) for subset in subsets[:1]]
    seconds, subsets = (time.monotonic() - began) * len(subsets), subsets[1:]
    yield from first
    with Budget().workers_for(seconds, Workers(jobs), objective.releases_gil) as workers:
        size = max(1, len(subsets) // (_PARTS_PER_CORE * workers.cores()))
        parts = (subsets[start : start + size] for start in range(0, len(subsets), size))
        known: dict[int, float] = {}
        due = 0
        for part in workers.stream(score_each, objective, parts, threads=objective.releases_gil):
            known |= part
            while due < len(subsets) and subsets[due] in known:
                yield float(known[subsets[due]])
                due += 1
