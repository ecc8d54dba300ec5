"""All the runs of an iterated local search: in parallel, resumed, and within a time limit."""

from collections.abc import Generator, Iterator, Set
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

from lonscope.fitness.objective import Objective, TableObjective
from lonscope.model import Batch
from lonscope.runtime.budget import Budget, probe
from lonscope.runtime.parallel import Workers
from lonscope.runtime.progress import bar, say
from lonscope.samplers.ils import one_run
from lonscope.samplers.ils.moves import SPARSE, is_wide
from lonscope.samplers.ils.one_run import moves_of
from lonscope.samplers.ils.trajectory import Trajectory
from lonscope.samplers.sampler import Sampler, nothing_scored
from lonscope.samplers.scores import Scores
from lonscope.samplers.space import Space
from lonscope.samplers.store import prepare
from lonscope.settings import Settings
from lonscope.spelling import option

#: Seconds per score past which saving it costs little beside computing it. Threads must take
#: turns to save, so a score that is computed in one has to be dearer.
_WORTH_SAVING = {False: 2e-4, True: 2e-3}


def iterate(trajectory: Trajectory, current: int) -> None:
    """Escape, and move on if that is better or smaller, until patience ends."""
    scores, settings, idle = trajectory.scores, trajectory.settings, 0
    trajectory.path.append(current)
    while idle < settings.patience:
        found = trajectory.escape(current)
        gain = scores[found] - scores[current]
        idle = 0 if gain > 0 else idle + 1
        is_accepted = gain > 0 or (gain == 0 and trajectory.moves.is_simpler(found, current))
        if is_accepted or found == current or settings.transitions == "all":
            trajectory.record(current, found)
        if is_accepted:
            trajectory.path.append(current := found)


class IteratedLocalSearch(Sampler):
    description = "sampled by iterated local search"
    decided_by: tuple[str, ...] = ("runs", "patience", "flips")
    variants: tuple[str, ...] = ("improvement", "transitions")
    has_runs = True
    walk = staticmethod(iterate)

    def plan(self, objective: Objective, settings: Settings) -> Settings:
        space = Space.of(objective.features, settings)
        if isinstance(objective, TableObjective) and is_wide(space, settings):
            settings = _capped(settings, space)
        return replace(settings, flips=settings.flips or moves_of(objective, settings).usual_flips)

    def climbs(self, settings: Settings) -> int:
        """About how many climbs a run makes."""
        return settings.patience

    def sample(
        self,
        objective: Objective,
        settings: Settings,
        workers: Workers,
        done: Set[int],
        store: Path | None,
    ) -> Generator[Batch, None, None]:
        todo = [index for index in range(settings.runs) if index not in done]
        if not todo:
            return
        budget, threads = Budget.start(settings.time_limit), objective.releases_gil
        # A worker needs none of the other settings, and a splitter there might not pickle.
        search = Settings(
            protocol=settings.protocol,
            seed=settings.seed,
            patience=settings.patience,
            flips=settings.flips,
            keep=settings.keep,
            max_features=settings.max_features,
            **settings.variants,
        )
        shared = one_run.Shared(objective, search, self.walk, budget=budget)

        cost = _cost(shared, todo[:8])
        moves = moves_of(objective, search)
        seconds = cost * min(len(todo) * self.climbs(settings) * moves.per_climb(), moves.count)
        workers = budget.workers_for(seconds, workers, threads)
        cores = min(workers.cores(), len(todo))
        budget.announce(f"{len(todo):,} runs", seconds / cores)
        is_dear = cost > _WORTH_SAVING[threads]
        if store and not workers.scheduler and (is_dear or store.exists()):
            shared = replace(shared, store=prepare(store))

        finished = len(done)
        stream = workers.stream(one_run.run, shared, todo, threads=threads)
        with closing(stream), bar("Searching", settings.runs, "run", initial=finished) as progress:
            batches = filter(None, stream)
            for batch in batches if done else _with_an_optimum(batches, shared, todo):
                finished += batch.complete
                progress.update(batch.complete)
                yield batch
        if finished < settings.runs:
            say(
                f"The time limit ended the search with {finished} of {settings.runs} runs complete."
            )


def _capped(settings: Settings, space: Space) -> Settings:
    """Cap the size of a wide table's subsets, unless the user has.

    Among hundreds of columns one always helps by chance, so free climbs go on for days.
    """
    if settings.max_features is not None:
        return settings
    cap = space.keep.bit_count() + SPARSE
    say(
        f"The table is wide, so subsets hold at most {cap} of its {space.n_features:,} features. "
        f"{option('max_features')} sets another cap."
    )
    return replace(settings, max_features=cap)


def _cost(shared: one_run.Shared, indices: list[int]) -> float:
    """Seconds per score, from the first two subsets of these runs, which then find them cached."""
    subsets = []
    for index in indices:
        moves = moves_of(shared.objective, shared.settings, index)
        start = moves.start()
        subsets += [start, *(start ^ flip for flip in islice(moves.order(start), 1))]
    scores = Scores(shared.objective, shared.cache)
    return probe(scores.__getitem__, dict.fromkeys(subsets), shared.budget.deadline)


def _with_an_optimum(
    batches: Iterator[Batch], shared: one_run.Shared, todo: list[int]
) -> Iterator[Batch]:
    """Hold batches back until one has an optimum, past the deadline if need be.

    Otherwise a search in which nothing scores would be stored as a finished, empty study.
    """
    held: dict[int, Batch] = {}
    overtime = (one_run.run(replace(shared, insist=True), i) for i in todo if i not in held)
    for source in (batches, filter(None, overtime)):
        for batch in source:
            held[batch.index] = batch
            if len(batch.optima):
                yield from reversed(held.values())
                yield from batches
                return
    raise nothing_scored()
