"""One run from a random start, within the time limit."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from lonscope.fitness.objective import FAILED, Objective
from lonscope.model import Batch
from lonscope.runtime.budget import Budget, OutOfTime
from lonscope.samplers.ils.configured import Changes, Reorderings
from lonscope.samplers.ils.moves import Flips, Moves
from lonscope.samplers.ils.trajectory import Trajectory
from lonscope.samplers.scores import Scores
from lonscope.samplers.space import Space
from lonscope.settings import Settings
from lonscope.variables import PermutationSpace, Variables

#: The seconds past the deadline in which a first climb may still end.
_OVERTIME = 1.0


@dataclass(frozen=True)
class Shared:
    """What all runs share."""

    objective: Objective
    settings: Settings
    #: How a run goes on from its first optimum.
    walk: Callable[[Trajectory, int], None]
    store: Path | None = None
    budget: Budget = field(default_factory=Budget)
    #: Whether a run goes past the deadline to have something to show.
    insist: bool = False
    #: Levels by subset. Each process fills its own copy.
    cache: dict[int, int] = field(default_factory=dict)


def moves_of(objective: Objective, settings: Settings, index: int = 0) -> Moves:
    """The moves of the objective's space, for the run with this index."""
    if isinstance(objective.search_space, Variables):
        return Changes(objective.search_space, settings, index)
    if isinstance(objective.search_space, PermutationSpace):
        return Reorderings(objective.search_space, settings, index)
    return Flips(Space.of(objective.features, settings), settings, index)


def run(shared: Shared, index: int) -> Batch | None:
    """Run ``index`` as a batch; None if time ran out before its first optimum."""
    with closing(Scores(shared.objective, shared.cache, shared.store)) as scores:
        trajectory = Trajectory(
            moves_of(shared.objective, shared.settings, index), scores, shared.settings
        )
        try:
            _search(shared, trajectory)
        except OutOfTime:
            return _cut_short(shared, trajectory, index)
    return trajectory.batch(shared.objective, index, complete=True)


def _search(shared: Shared, trajectory: Trajectory) -> None:
    scores, start = trajectory.scores, trajectory.moves.start()
    if shared.insist:
        _ = scores[start]  # without one score there would be nothing to show
    scores.budget = Budget(deadline=shared.budget.deadline + _OVERTIME * shared.insist)
    scores.check_time()
    if (first := trajectory.start(start)) is not None:
        scores.budget = shared.budget
        shared.walk(trajectory, first)


def _cut_short(shared: Shared, trajectory: Trajectory, index: int) -> Batch | None:
    scores, is_climbing = trajectory.scores, not trajectory.visits
    if is_climbing:
        if not shared.insist or max(scores.values()) == FAILED:
            return None
        trajectory.path.append(best := max(scores, key=scores.__getitem__))
        trajectory.visits[best] = 1
    return replace(
        trajectory.batch(shared.objective, index, complete=False), is_climbing=is_climbing
    )
