"""All that follows from a study's optima and escapes: its structure, its findings, its status."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lonscope import analysis, loader
from lonscope.database.record import TIME_LIMITED
from lonscope.findings import Findings
from lonscope.model import LON, Search
from lonscope.queries import pull
from lonscope.queries.structure import Structure
from lonscope.runtime import progress
from lonscope.runtime.budget import Budget
from lonscope.runtime.parallel import Workers
from lonscope.settings import Settings
from lonscope.workflow.problem import Problem


def analyse(
    writer: loader.Writer,
    problem: Problem | None,
    workers: Workers,
    status: str,
    warnings: Sequence[str] = (),
) -> None:
    """For a raw or an imported landscape."""
    objective, settings = (problem.objective, problem.settings) if problem else (None, Settings())
    budget, holdout = (problem.budget(), problem.holdout) if problem else (Budget(), None)
    lon, search, metrics = structure(writer, settings.seed)
    hurried = replace(settings, time_limit=budget.part(0.8).limit)
    verdicts = analysis.judge(lon, search, objective, hurried, workers, holdout)
    hurried = replace(settings, time_limit=budget.part(1).limit)
    findings = analysis.explore(lon, search, objective, hurried, workers) | verdicts
    findings.warnings += warnings
    if search.failures:
        findings.warnings.append(
            f"{search.failures:,} of {search.evaluations:,} subsets could not be scored, "
            "and counted as worse than any other."
        )
    if status == TIME_LIMITED:
        findings.warnings.append(
            f"The time limit ended the search before all {settings.runs} runs were done. "
            "The same command goes on from here."
        )
    warn(findings.warnings)
    evaluations = search.evaluations if problem else None
    finish(writer, problem, findings, lon, status=status, evaluations=evaluations, **metrics)


def structure(writer: loader.Writer, seed: int) -> tuple[LON, Search, dict[str, Any]]:
    """Compute it in the graph, and pull the optima, the search and the metrics."""
    graph = writer.database
    progress.say("Computing plateaus, funnels and metrics in Neo4j.")
    metrics = Structure(writer).compute(seed)
    lon = pull.lon(graph, pull.record(graph, writer.study), edges=False)
    return lon, pull.search(graph, writer.study), dict(metrics)


def warn(warnings: Sequence[str]) -> None:
    for warning in warnings:
        progress.say(f"Warning: {warning}")


def finish(
    writer: loader.Writer, problem: Problem | None, findings: Findings, lon: LON, **properties: Any
) -> None:
    if problem and problem.dataset:
        findings = replace(findings, warnings=[*problem.dataset.warnings, *findings.warnings])
    loader.write_findings(writer, findings, lon)
    writer.update(**properties)
