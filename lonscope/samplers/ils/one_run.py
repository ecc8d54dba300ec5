"""One run of iterated local search."""

import itertools
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from lonscope.fitness.objective import FAILED, Objective
from lonscope.model import Batch, to_bits
from lonscope.runtime.budget import Budget, OutOfTime
from lonscope.samplers.climbing import climb
from lonscope.samplers.ils.moves import Moves
from lonscope.samplers.scores import Scores
from lonscope.samplers.space import Space
from lonscope.settings import Settings

#: How many random starts a run tries when its climbs find nothing that scores.
_STARTS = 20
#: The seconds past the deadline in which a first climb may still end.
_OVERTIME = 1.0


@dataclass(frozen=True)
class Shared:
    """What all runs share."""

    objective: Objective
    space: Space
    settings: Settings
    store: Path | None = None
    budget: Budget = field(default_factory=Budget)
    #: Whether a run goes past the deadline to have something to show.
    insist: bool = False
    #: Levels by subset. Each process fills its own copy.
    cache: dict[int, int] = field(default_factory=dict)


def run(shared: Shared, index: int) -> Batch | None:
    """Run ``index`` as a batch; None if time ran out before its first optimum."""
    moves = Moves(shared.space, shared.settings, index)
    #: The accepted optima in order, each with the number of escapes that came back to it.
    path: dict[int, int] = {}
    with closing(Scores(shared.objective, shared.cache, shared.store)) as scores:
        try:
            _search(shared, moves, scores, path)
        except OutOfTime:
            if shared.insist and not path and max(scores.values()) != FAILED:
                best = {max(scores, key=scores.__getitem__): 0}
                return replace(
                    _batch(shared, index, best, scores, complete=False), is_climbing=True
                )
            return _batch(shared, index, path, scores, complete=False) if path else None
    return _batch(shared, index, path, scores, complete=True)


def _search(shared: Shared, moves: Moves, scores: Scores, path: dict[int, int]) -> None:
    starts: Iterator[int] = (moves.start() for _ in range(_STARTS))
    if shared.insist:
        # Without one score there would be nothing to show.
        starts = itertools.chain([first := next(starts)], starts)
        _ = scores[first]
    scores.budget = Budget(deadline=shared.budget.deadline + _OVERTIME * shared.insist)
    scores.check_time()
    climbs = (climb(start, scores, moves.order) for start in starts)
    current = next((optimum for optimum in climbs if scores[optimum] != FAILED), None)
    if current is None:
        return
    path[current] = 0
    scores.budget = shared.budget
    idle = 0
    while idle < shared.settings.patience:
        scores.check_time()
        scores.centre = current
        found = climb(moves.perturb(current), scores, moves.order)
        gain = scores[found] - scores[current]
        idle = 0 if gain > 0 else idle + 1
        if found == current:
            path[current] += 1
        elif gain > 0 or (gain == 0 and found.bit_count() < current.bit_count()):
            current = found
            path[current] = 0


def _batch(
    shared: Shared, index: int, path: dict[int, int], scores: Scores, complete: bool
) -> Batch:
    bits = tuple(to_bits(optimum, shared.space.n_features) for optimum in path)
    levels = np.array([scores[optimum] for optimum in path], np.int64)
    rows = np.arange(len(path))
    optima = {
        "bits": pd.array(bits, dtype="str"),
        "fitness": shared.objective.fitness(levels),
        "level": levels,
        "visits": np.ones_like(levels),
        "returns": np.array(list(path.values()), np.int64),
        "basin": np.full(len(path), np.nan),
    }
    return Batch(
        index,
        pd.DataFrame(optima),
        pd.DataFrame({"source": rows[:-1], "target": rows[1:], "weight": np.ones_like(rows[1:])}),
        path=bits,
        complete=complete,
        scored=scores.scored(),
        failed=scores.failed(),
        front=scores.front(),
    )
