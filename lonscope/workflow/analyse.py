"""All that follows from a study's optima and escapes: its structure, its findings, its status."""

from lonscope import analysis, loader
from lonscope.database.record import TIME_LIMITED
from lonscope.findings import Findings
from lonscope.model import Search
from lonscope.queries import pull
from lonscope.queries.structure import Structure
from lonscope.runtime import progress
from lonscope.runtime.parallel import Workers
from lonscope.settings import Settings
from lonscope.workflow.problem import Problem


def analyse(writer: loader.Writer, problem: Problem | None, workers: Workers, status: str) -> None:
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
