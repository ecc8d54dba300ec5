"""The main job: search a problem into the graph, then compute and store all that follows."""

import hashlib
import json
import platform
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from importlib import metadata
from typing import Any

import pandas as pd

from lonscope import analysis, database, loader, naming, progress, samplers
from lonscope.database import Database
from lonscope.database.home import Home
from lonscope.errors import InputError
from lonscope.findings import Findings
from lonscope.fitness.objective import TableObjective
from lonscope.model import LON, Batch, Search
from lonscope.parallel import Workers
from lonscope.problem import Problem
from lonscope.queries import pull
from lonscope.queries.structure import Structure
from lonscope.record import FINISHED, TIME_LIMITED, Record
from lonscope.settings import Settings

_LIBRARIES = (
    *("lonscope", "numpy", "scipy", "pandas", "scikit-learn"),
    *("numba", "shap", "neo4j", "graphdatascience"),
)
_ANALYSIS_SETTINGS = ("beta", "shap", "explain", "costs", "time_limit")


def map_problem(problem: Problem, name: str | None, batches: Iterable[Batch] | None = None) -> str:
    """Make, resume or extend a study, and return its name. Given ``batches`` replace the search."""
    settings = samplers.plan(problem.objective, problem.settings)
    problem = replace(problem, settings=settings)
    properties = _describe_problem(problem)
    with Workers(settings.jobs, settings.scheduler) as workers:
        graph = _connect(problem)

        def differences(record: Record) -> list[str]:
            return naming.compare(record, properties) or _conflicts(graph, record, problem)

        with naming.open_study(graph, name, problem.title, differences) as (writer, record):
            if record is None:
                table = problem.objective if isinstance(problem.objective, TableObjective) else None
                writer.create(properties | _provenance(graph), table.folds if table else ())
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
            _analyse(writer, problem, workers, status)
            return writer.study


def store_lon(lon: LON, name: str | None, title: str) -> str:
    """Store an imported LON as a study, and return its name."""
    rows = [pd.util.hash_pandas_object(part).to_numpy() for part in (lon.optima, lon.edges)]
    properties = _describe(
        sampler="imported",
        fingerprint=hashlib.sha256(b"".join(part.tobytes() for part in rows)).hexdigest(),
        data={"rows": None, "features": list(lon.features), "target": None, "task": None},
        config={"sampler": "imported", "metric": "fitness", "minimise": lon.minimise},
    ) | {"minimise": lon.minimise}
    graph = _connect(None)
    opened = naming.open_study(graph, name, title, lambda old: naming.compare(old, properties))
    with opened as (writer, record), Workers() as workers:
        if record is None:
            writer.create(properties | _provenance(graph))
        if record is None or record.status != FINISHED:
            writer.reopen()
            for batch in samplers.split(lon):
                loader.write_batch(writer, batch, lon.features)
            _analyse(writer, None, workers, FINISHED)
        return writer.study


def _connect(problem: Problem | None) -> Database:
    database.prepare()
    if problem and problem.objective.compiled:
        problem.objective.score(1)  # compiles the kernel while the server starts
    graph = database.connect()
    graph.require_gds()
    return graph


def _describe_problem(problem: Problem) -> dict[str, Any]:
    features = list(problem.objective.features)
    no_table = {"rows": None, "features": features, "target": None, "task": None}
    return _describe(
        sampler=problem.settings.sampler,
        fingerprint=problem.fingerprint,
        data=problem.dataset.summary() if problem.dataset else no_table,
        config=problem.config(),
    ) | {
        "analysis": json.dumps({key: getattr(problem.settings, key) for key in _ANALYSIS_SETTINGS}),
        "source": problem.source and json.dumps(problem.source),
    }


def _describe(
    sampler: str, fingerprint: str, data: dict[str, Any], config: dict[str, Any]
) -> dict[str, Any]:
    return {
        "sampler": sampler,
        "fingerprint": fingerprint,
        "features": data["features"],
        "minimise": False,
        "data": json.dumps(data),
        "config": json.dumps(config),
    }


def _provenance(graph: Database) -> dict[str, Any]:
    versions = {library: metadata.version(library) for library in _LIBRARIES}
    versions |= {"python": platform.python_version()} | graph.read("schema/versions")[0]
    created = datetime.now(UTC).isoformat(timespec="milliseconds")
    return {"versions": json.dumps(versions), "created": created}


def _is_current(record: Record, properties: dict[str, Any]) -> bool:
    asked = Record(properties)
    return all(record.document(name) == asked.document(name) for name in ("config", "analysis"))


def _conflicts(graph: Database, record: Record, problem: Problem) -> list[str]:
    """What stands against resuming a study whose data and settings look the same."""
    objective, settings = problem.objective, problem.settings
    stored_runs = max(pull.progress(graph, record.name), default=-1) + 1
    if settings.sampler == "ils" and stored_runs > settings.runs:
        return [f"it has {stored_runs} runs, and --runs {settings.runs} would lose some"]
    # A user's code can change, or read other values, under one description.
    for row in [] if objective.compiled else graph.read("pull/sample", study=record.name):
        if objective.level(objective.score(int(row["bits"], 2))) != row["level"]:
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
    if settings.sampler == "ils":
        finished = sum(pull.progress(graph, writer.study).values())
        return FINISHED if finished == settings.runs else TIME_LIMITED
    return FINISHED


def _analyse(writer: loader.Writer, problem: Problem | None, workers: Workers, status: str) -> None:
    graph = writer.database
    objective, settings = (problem.objective, problem.settings) if problem else (None, Settings())
    progress.say("Computing plateaus, funnels and metrics in Neo4j.")
    metrics = Structure(writer).compute(settings.seed)
    record = pull.record(graph, writer.study)
    lon, search = pull.lon(graph, record, edges=False), pull.search(graph, writer.study)
    findings = analysis.explore(lon, search, objective, settings, workers)
    holdout = problem.holdout if problem else None
    analysis.judge(findings, lon, search, objective, settings, workers, holdout)
    _add_warnings(findings, problem, search, status)
    loader.write_findings(writer, findings, record.features)
    writer.update(status=status, evaluations=search.evaluations if problem else None, **metrics)


def _add_warnings(findings: Findings, problem: Problem | None, search: Search, status: str) -> None:
    if search.failures:
        findings.warnings.append(
            f"{search.failures:,} of {search.evaluations:,} subsets could not be scored, "
            "and counted as worse than any other."
        )
    if problem and status == TIME_LIMITED:
        findings.warnings.append(
            f"The time limit ended the search before all {problem.settings.runs} runs were done. "
            "The same command goes on from here."
        )
    for warning in findings.warnings:
        progress.say(f"Warning: {warning}")
    if problem and problem.dataset:
        findings.warnings[:0] = problem.dataset.warnings
