"""The job of ``run``: search a raw landscape, and find all that follows from it.

A network may be far larger than memory, so one that is stored is whole only in the graph.
"""

import time
from collections.abc import Generator, Iterable
from contextlib import closing, nullcontext
from dataclasses import replace
from typing import Any

from lonscope import database, samplers
from lonscope.contents import Contents
from lonscope.database import Database
from lonscope.model import Batch, Search
from lonscope.notices import Message
from lonscope.queries import pull
from lonscope.record import FINISHED, TIME_LIMITED
from lonscope.runtime import progress
from lonscope.runtime.parallel import Workers
from lonscope.wording import cautions
from lonscope.workflow import analyse, describe, storing
from lonscope.workflow.opening import Opened, opened
from lonscope.workflow.problem import Problem


def map_problem(
    problem: Problem, name: str | None, store: bool = True, batches: Iterable[Batch] | None = None
) -> Contents:
    """Make, resume or extend a study. Given ``batches`` replace the search."""
    settings = samplers.plan(problem.objective, problem.settings)
    problem = replace(problem, settings=settings)
    with Workers(settings.jobs, settings.scheduler) as workers:
        if not store:
            return _alone(problem, name, workers, batches)
        waiting = time.time()

        def waited() -> Problem:
            """The problem, with the wait for the server given back to its time limit."""
            return replace(problem, started=problem.started + time.time() - waiting)

        with storing.or_else(lambda: _alone(waited(), name, workers, batches)):
            graph = _connect(problem)
        problem = waited()
        with opened(graph, problem, name) as study:
            if study.is_mapped:
                analyse.again(study.writer, problem, workers)
            elif not study.is_done:
                _store(study, problem, workers, batches)
        return pull.contents(graph, study.writer.name)


def _connect(problem: Problem) -> Database:
    if problem.objective.is_cheap:
        database.prepare()
        problem.objective.score(1)  # compiles the kernel while the server starts
    return storing.reach()


def _alone(
    problem: Problem, name: str | None, workers: Workers, batches: Iterable[Batch] | None
) -> Contents:
    problem.named(name or problem.title)
    warnings: list[Message] = []
    found = list(_search(problem, workers, batches, warnings))
    status = _status(problem, sum(batch.complete for batch in found), warnings)
    lon, search = problem.lon(found), Search.of(found)
    findings = analyse.findings_of(lon, search, problem, workers, warnings)
    properties = {"status": status, "evaluations": search.evaluations}
    return describe.unsaved(problem, name, found, findings, properties, lon)


def _store(
    study: Opened, problem: Problem, workers: Workers, batches: Iterable[Batch] | None
) -> None:
    """Write the batches that the study lacks, and then all that follows."""
    writer, graph, warnings = study.writer, study.writer.database, list[Message]()
    if study.before:
        writer.write("load/retract")
    done = frozenset(pull.progress(graph, writer.study))
    if done:
        progress.say(f"Going on from the {len(done):,} stored batches of {writer.name!r}.")
    # Closing the search ends its progress bar before an error is printed.
    with closing(
        _search(problem, workers, batches, warnings, done=done, store=writer.scores())
    ) as search:
        storing.write_batches(writer, search, () if problem.space else problem.objective.features)
    status = _status(problem, sum(pull.progress(graph, writer.study).values()), warnings)
    analyse.first(writer, problem, workers, status, warnings)


def _search(
    problem: Problem,
    workers: Workers,
    batches: Iterable[Batch] | None,
    warnings: list[Message],
    **resumed: Any,
) -> Generator[Batch, None, None]:
    if batches is None:
        # A table's verdicts and explanations need the other half of the time.
        limit = problem.budget().part(0.5 if problem.dataset else 0.9).limit
        settings = replace(problem.settings, time_limit=limit)
        batches = samplers.sample(problem.objective, settings, workers, **resumed)
    with closing(batches) if isinstance(batches, Generator) else nullcontext():
        for batch in batches:
            warnings += [cautions.still_climbing()] * batch.is_climbing
            yield batch


def _status(problem: Problem, complete: int, warnings: list[Message]) -> str:
    """The study's status, given how many of its batches are ``complete``."""
    settings = problem.settings
    if not samplers.named(settings.sampler).has_runs or complete == settings.runs:
        return FINISHED
    warnings.append(cautions.runs_cut_short(settings.runs))
    return TIME_LIMITED
