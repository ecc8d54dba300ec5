"""The main job: search a problem into the graph, then compute and store all that follows."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import Any

from lonscope import database, loader, samplers
from lonscope.database import Database
from lonscope.database.home import Home
from lonscope.database.record import FINISHED, TIME_LIMITED, Record
from lonscope.errors import InputError
from lonscope.fitness.objective import TableObjective
from lonscope.model import Batch
from lonscope.queries import pull
from lonscope.runtime import progress
from lonscope.runtime.parallel import Workers
from lonscope.workflow import describe, resume
from lonscope.workflow.analyse import analyse
from lonscope.workflow.problem import Problem


def map_problem(problem: Problem, name: str | None, batches: Iterable[Batch] | None = None) -> str:
    """Make, resume or extend a study, and return its name. Given ``batches`` replace the search."""
    settings = samplers.plan(problem.objective, problem.settings)
    problem = replace(problem, settings=settings)
    properties = describe.of_problem(problem)
    with Workers(settings.jobs, settings.scheduler) as workers:
        graph = _connect(problem)
        # An unnamed study is compared when it is chosen, and again once it is claimed.
        score = cache(problem.objective.score)

        def differences(record: Record) -> list[str]:
            return resume.compare(record, properties) or _conflicts(graph, record, problem, score)

        with resume.open_study(graph, name, problem.title, differences) as (writer, record):
            if record is None:
                table = problem.objective if isinstance(problem.objective, TableObjective) else None
                writer.create(properties | describe.provenance(graph), table.folds if table else ())
            elif record.status == FINISHED and _is_current(record, properties):
                progress.say(f"The study {writer.study!r} is already finished.")
                writer.update(source=properties["source"])
                return writer.study
            else:
                writer.reopen(**properties)
            try:
                status = _search(writer, problem, workers, batches)
            except InputError:
                # A search that was refused must not hold the name against the corrected command.
                if record is None and not pull.progress(graph, writer.study):
                    writer.delete(pull.record(graph, writer.study))
                raise
            analyse(writer, problem, workers, status)
            return writer.study


def _connect(problem: Problem) -> Database:
    database.prepare()
    if problem.objective.is_cheap:
        problem.objective.score(1)  # compiles the kernel while the server starts
    graph = database.connect()
    graph.require_gds()
    return graph


def _is_current(record: Record, properties: dict[str, Any]) -> bool:
    asked = Record(properties)
    return all(record.document(name) == asked.document(name) for name in ("config", "analysis"))


def _conflicts(
    graph: Database, record: Record, problem: Problem, score: Callable[[int], float]
) -> list[str]:
    """What stands against resuming a study whose data and settings look the same."""
    objective, settings = problem.objective, problem.settings
    if samplers.named(settings.sampler).has_runs:
        stored_runs = max(pull.progress(graph, record.name), default=-1) + 1
        if stored_runs > settings.runs:
            return [f"it has {stored_runs} runs, and --runs {settings.runs} would lose some"]
    # A user's code can change, or read other values, under one description.
    for row in [] if objective.is_deterministic else graph.read("pull/sample", study=record.name):
        if objective.level(score(int(row["bits"], 2))) != row["level"]:
            return [f"its objective gave another score for the subset {row['bits']}"]
    return []


def _search(
    writer: loader.Writer, problem: Problem, workers: Workers, batches: Iterable[Batch] | None
) -> str:
    """Write the batches that the study lacks, and return the status that it has then earned."""
    graph, settings = writer.database, problem.settings
    writer.write("load/retract")
    done = frozenset(pull.progress(graph, writer.study))
    if done:
        progress.say(f"Going on from the {len(done):,} stored batches of {writer.study!r}.")
    if batches is None:
        store = Home.current().scores(pull.record(graph, writer.study).key) / "scores.sqlite"
        batches = samplers.sample(problem.objective, settings, workers, done=done, store=store)
    for batch in batches:
        loader.write_batch(writer, batch, problem.objective.features)
    if samplers.named(settings.sampler).has_runs:
        finished = sum(pull.progress(graph, writer.study).values())
        return FINISHED if finished == settings.runs else TIME_LIMITED
    return FINISHED
