"""All the runs of an iterated local search: in parallel, resumed, and within a time limit."""

import math
import time
from collections.abc import Generator, Iterator, Set
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from lonscope.fitness.objective import Objective
from lonscope.model import Batch
from lonscope.parallel import Workers
from lonscope.progress import bar, say
from lonscope.samplers import forecast, ils
from lonscope.samplers.levels import nothing_scored
from lonscope.samplers.moves import Moves
from lonscope.samplers.scores import Scores
from lonscope.samplers.space import Space
from lonscope.samplers.store import prepare
from lonscope.settings import Settings

#: Seconds per score past which saving it costs little beside computing it. Threads must take
#: turns to save, so a kernel's score has to be dearer.
_WORTH_SAVING = {False: 2e-4, True: 2e-3}


def sample(
    objective: Objective, settings: Settings, workers: Workers, done: Set[int], store: Path | None
) -> Generator[Batch, None, None]:
    todo = [index for index in range(settings.runs) if index not in done]
    if not todo:
        return
    space = Space.of(objective.features, settings)
    time_limit = settings.time_limit or math.inf
    # A worker needs none of the other settings, and a splitter there might not pickle.
    search = Settings(
        protocol=settings.protocol,
        seed=settings.seed,
        patience=settings.patience,
        flips=settings.flips,
    )
    problem = ils.Problem(objective, space, search, deadline=time.time() + time_limit)

    cost = _cost(problem, todo[:8])
    seconds = cost * min(len(todo) * _subsets_per_run(space, settings), space.count)
    workers = forecast.choose_workers(workers, objective, min(seconds, time_limit))
    cores = min(workers.cores(), len(todo))
    forecast.announce(f"{len(todo):,} runs", seconds / cores, settings.time_limit)
    is_dear = cost > _WORTH_SAVING[objective.compiled]
    if store and not workers.scheduler and (is_dear or store.exists()):
        problem = replace(problem, store=prepare(store))

    finished = len(done)
    stream = workers.stream(ils.run, problem, todo, threads=objective.compiled)
    with closing(stream), bar("Searching", settings.runs, "run", initial=finished) as progress:
        batches = filter(None, stream)
        for batch in batches if done else _with_an_optimum(batches, problem, todo):
            finished += batch.complete
            progress.update(batch.complete)
            yield batch
    if finished < settings.runs:
        say(f"The time limit ended the search with {finished} of {settings.runs} runs complete.")


def _cost(problem: ils.Problem, indices: list[int]) -> float:
    """Seconds per score, from the first two subsets of these runs, which then find them cached."""
    subsets = []
    for index in indices:
        moves = Moves(problem.space, problem.settings, index)
        start = moves.start()
        subsets += [start, *(start ^ flip for flip in moves.order(start)[:1])]
    scores = Scores(problem.objective, problem.cache, None)
    return forecast.probe(scores.__getitem__, dict.fromkeys(subsets))


def _subsets_per_run(space: Space, settings: Settings) -> float:
    """A rule of thumb, drawn from runs on tables of 30 to 2,000 features."""
    scans = max(1.6, 0.55 * (settings.flips or 0))
    return settings.patience * min(scans * len(space.free), space.room**2)


def _with_an_optimum(
    batches: Iterator[Batch], problem: ils.Problem, todo: list[int]
) -> Iterator[Batch]:
    """Hold batches back until one has an optimum, past the deadline if need be.

    Otherwise a search in which nothing scores would be stored as a finished, empty study.
    """
    held: dict[int, Batch] = {}
    overtime = (ils.run(replace(problem, insist=True), i) for i in todo if i not in held)
    for source in (batches, filter(None, overtime)):
        for batch in source:
            held[batch.index] = batch
            if batch.path:
                yield from reversed(held.values())
                yield from batches
                return
    raise nothing_scored()
