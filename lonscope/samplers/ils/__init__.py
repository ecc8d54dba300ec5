"""All the runs of an iterated local search: in parallel, resumed, and within a time limit."""

from collections.abc import Generator, Iterator, Set
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from lonscope.fitness.objective import Objective, TableObjective
from lonscope.model import Batch
from lonscope.runtime.budget import Budget, probe
from lonscope.runtime.parallel import Workers
from lonscope.runtime.progress import bar, say
from lonscope.samplers.ils import one_run
from lonscope.samplers.ils.moves import SPARSE, Moves, default_flips, is_wide
from lonscope.samplers.ils.trail import Trail
from lonscope.samplers.sampler import Sampler, nothing_scored
from lonscope.samplers.scores import Scores
from lonscope.samplers.space import Space
from lonscope.samplers.store import prepare
from lonscope.settings import Settings
from lonscope.spelling import option

#: Seconds per score past which saving it costs little beside computing it. Threads must take
#: turns to save, so a score that is computed in one has to be dearer.
_WORTH_SAVING = {False: 2e-4, True: 2e-3}


def iterate(trail: Trail, current: int) -> None:
    """Escape, and move on if that is better or smaller, until patience ends."""
    scores, settings, idle = trail.scores, trail.settings, 0
    trail.path.append(current)
    while idle < settings.patience:
        found = trail.escape(current)
        gain = scores[found] - scores[current]
        idle = 0 if gain > 0 else idle + 1
        is_accepted = gain > 0 or (gain == 0 and found.bit_count() < current.bit_count())
        if is_accepted or found == current or settings.transitions == "all":
            trail.record(current, found)
        if is_accepted:
            trail.path.append(current := found)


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
            space = Space.of(objective.features, settings)
        return replace(settings, flips=settings.flips or default_flips(space, settings))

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
        space = Space.of(objective.features, settings)
        budget, threads = Budget.start(settings.time_limit), objective.releases_gil
        # A worker needs none of the other settings, and a splitter there might not pickle.
        search = Settings(
            protocol=settings.protocol,
            seed=settings.seed,
            patience=settings.patience,
            flips=settings.flips,
            **settings.variants,
        )
        shared = one_run.Shared(objective, space, search, self.walk, budget=budget)

        cost = _cost(shared, todo[:8])
        subsets = len(todo) * self.climbs(settings) * _subsets_per_climb(space, settings)
        seconds = cost * min(subsets, space.count)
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
    """Among hundreds of columns one always helps by chance, so free climbs go on for days."""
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
        moves = Moves(shared.space, shared.settings, index)
        start = moves.start()
        subsets += [start, *(start ^ flip for flip in moves.order(start)[:1])]
    scores = Scores(shared.objective, shared.cache)
    return probe(scores.__getitem__, dict.fromkeys(subsets), shared.budget.deadline)


def _subsets_per_climb(space: Space, settings: Settings) -> float:
    """A rule of thumb, drawn from runs on tables of 30 to 2,000 features."""
    scans = max(1.6, 0.55 * (settings.flips or 0))
    return min(scans * len(space.free), space.room**2)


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
