"""The findings that follow from a raw or an imported network, and their way into the graph."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from lonscope import analysis, loader
from lonscope.analysis.answer.configurations import certainty
from lonscope.findings import TABLES, Findings
from lonscope.fitness.evaluated import EvaluatedObjective
from lonscope.model import LON, Search
from lonscope.notices import Message
from lonscope.queries import pull
from lonscope.record import SCHEMA_VERSION
from lonscope.runtime import progress
from lonscope.runtime.budget import Budget
from lonscope.runtime.parallel import Workers
from lonscope.settings import Settings
from lonscope.wording import absences, cautions
from lonscope.wording.configurations import failed_trials
from lonscope.workflow import describe, storing
from lonscope.workflow.problem import Problem


def first(
    writer: loader.Writer,
    problem: Problem | None,
    workers: Workers,
    status: str,
    warnings: Sequence[Message] = (),
) -> None:
    """Analyse a study whose batches are stored, and write its structure, findings and status."""
    settings = problem.settings if problem else Settings()
    metrics = storing.structure(writer, settings.seed, settings.analyses)
    _store(writer, problem, workers, warnings, status=status, **metrics)


def again(writer: loader.Writer, problem: Problem, workers: Workers) -> None:
    """Replace the findings of a finished study, which stand until the new ones are whole."""
    properties = describe.of_problem(problem)
    _store(writer, problem, workers, (), schema_version=SCHEMA_VERSION, **properties)


def _store(
    writer: loader.Writer,
    problem: Problem | None,
    workers: Workers,
    warnings: Sequence[Message],
    **properties: Any,
) -> None:
    graph = writer.database
    lon = pull.lon(graph, pull.record(graph, writer.study), edges=False)
    search = pull.search(graph, writer.study)
    findings = findings_of(lon, search, problem, workers, warnings)
    properties |= describe.versions(graph)
    with writer.at_once() as together:
        loader.write_findings(
            together, problem.with_reading_warnings(findings) if problem else findings, lon
        )
        together.update(evaluations=search.evaluations if problem else None, **properties)


def findings_of(
    lon: LON, search: Search, problem: Problem | None, workers: Workers, warnings: Sequence[Message]
) -> Findings:
    objective, settings = (problem.objective, problem.settings) if problem else (None, Settings())
    budget, holdout = (problem.budget(), problem.holdout) if problem else (Budget(), None)
    if settings.analyses:
        hurried = replace(settings, time_limit=budget.part(0.8).limit)
        verdicts = analysis.judge(lon, search, objective, hurried, workers, holdout)
        verdicts = with_model(verdicts, problem) if problem and problem.dataset else verdicts
        hurried = replace(settings, time_limit=budget.part(1).limit)
        findings = analysis.explore(lon, search, objective, hurried, workers) | verdicts
    else:
        findings = certainty(lon, objective, settings) if objective and lon.space else Findings()
        findings = left_out(findings.tables()) | findings
    findings.warnings += warnings
    if search.failures and isinstance(objective, EvaluatedObjective):
        findings.warnings.append(failed_trials(search.failures, search.evaluations))
    elif search.failures:
        findings.warnings.append(cautions.failed_scores(search.failures, search.evaluations))
    warn(findings.warnings)
    return findings


def with_model(findings: Findings, problem: Problem) -> Findings:
    from lonscope.workflow.final_model import of_model

    return findings | of_model(findings, problem)


def left_out(made: Collection[str] = ()) -> Findings:
    """Why a study has none of the tables but those that were ``made``."""
    return Findings(absent={name: absences.no_analyses() for name in TABLES if name not in made})


def warn(warnings: Sequence[Message]) -> None:
    for warning in warnings:
        progress.say(f"Warning: {warning}")
