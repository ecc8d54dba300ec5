"""All that follows from a study's optima and escapes: its structure, its findings, its status."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from lonscope import analysis, loader
from lonscope.database.record import SCHEMA_VERSION, TIME_LIMITED
from lonscope.findings import TABLES, Findings
from lonscope.model import LON, Search
from lonscope.queries import pull
from lonscope.queries.structure import Structure
from lonscope.runtime import progress
from lonscope.runtime.budget import Budget
from lonscope.runtime.parallel import Workers
from lonscope.settings import Settings
from lonscope.workflow import describe
from lonscope.workflow.problem import Problem


def analyse(
    writer: loader.Writer,
    problem: Problem | None,
    workers: Workers,
    status: str,
    warnings: Sequence[str] = (),
) -> None:
    """For a raw or an imported landscape."""
    settings = problem.settings if problem else Settings()
    lon, search, metrics = structure(writer, settings)
    if status == TIME_LIMITED:
        cut = (
            f"The time limit ended the search before all {settings.runs} runs were done. "
            "The same command goes on from here."
        )
        warnings = [*warnings, cut]
    findings = _findings(lon, search, problem, workers, warnings)
    evaluations = search.evaluations if problem else None
    finish(writer, problem, findings, lon, status=status, evaluations=evaluations, **metrics)


def analyse_again(writer: loader.Writer, problem: Problem, workers: Workers) -> None:
    """Replace the findings of a finished raw study, which stand until the new ones are whole."""
    lon, search = _pulled(writer)
    findings = _findings(lon, search, problem, workers)
    properties = describe.of_problem(problem) | {"schema_version": SCHEMA_VERSION}
    finish(writer, problem, findings, lon, **properties)


def _findings(
    lon: LON,
    search: Search,
    problem: Problem | None,
    workers: Workers,
    warnings: Sequence[str] = (),
) -> Findings:
    objective, settings = (problem.objective, problem.settings) if problem else (None, Settings())
    budget, holdout = (problem.budget(), problem.holdout) if problem else (Budget(), None)
    if settings.analyses:
        hurried = replace(settings, time_limit=budget.part(0.8).limit)
        verdicts = analysis.judge(lon, search, objective, hurried, workers, holdout)
        hurried = replace(settings, time_limit=budget.part(1).limit)
        findings = analysis.explore(lon, search, objective, hurried, workers) | verdicts
    else:
        findings = left_out()
    findings.warnings += warnings
    if search.failures:
        findings.warnings.append(
            f"{search.failures:,} of {search.evaluations:,} subsets could not be scored, "
            "and counted as worse than any other."
        )
    warn(findings.warnings)
    return findings


def left_out(made: Collection[str] = ()) -> Findings:
    """Why a study has none of the tables but those that were ``made``."""
    reason = "It was made with --no-analyses. The same command without that flag adds them."
    return Findings(absent={name: reason for name in TABLES if name not in made})


def structure(writer: loader.Writer, settings: Settings) -> tuple[LON, Search, dict[str, Any]]:
    """Compute it in the graph, and pull the optima, the search and the metrics."""
    progress.say("Computing plateaus, funnels and metrics in Neo4j.")
    metrics = Structure(writer).compute(settings.seed, settings.analyses)
    return *_pulled(writer), dict(metrics)


def _pulled(writer: loader.Writer) -> tuple[LON, Search]:
    graph = writer.database
    lon = pull.lon(graph, pull.record(graph, writer.study), edges=False)
    return lon, pull.search(graph, writer.study)


def warn(warnings: Sequence[str]) -> None:
    for warning in warnings:
        progress.say(f"Warning: {warning}")


def finish(
    writer: loader.Writer, problem: Problem | None, findings: Findings, lon: LON, **properties: Any
) -> None:
    if problem and problem.dataset:
        findings = replace(findings, warnings=[*problem.dataset.warnings, *findings.warnings])
    with writer.at_once() as together:
        loader.write_findings(together, findings, lon)
        together.update(**properties)
