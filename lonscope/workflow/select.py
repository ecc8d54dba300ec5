"""The job of ``select``: search a priced landscape into the graph, with its answer."""

import json
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from typing import Any

from lonscope import analysis, database, loader
from lonscope.analysis.answer.conclusion import about_the_network, findings_of, plan
from lonscope.analysis.importance.attributions import MODEL_TABLES
from lonscope.database.record import FINISHED, TIME_LIMITED
from lonscope.findings import Findings
from lonscope.model import LON, Batch, Search
from lonscope.queries import pull
from lonscope.runtime import progress
from lonscope.runtime.parallel import Workers
from lonscope.samplers.store import Store, prepare
from lonscope.selection.answer import Answer
from lonscope.selection.engine import Selection, one_thread
from lonscope.workflow import analyse
from lonscope.workflow.opening import Opened, opened
from lonscope.workflow.problem import Problem


def select_problem(
    problem: Problem, name: str | None, show: Callable[[Findings], None] = lambda _: None
) -> str:
    """Make or resume a study, and return its name. ``show`` gets the answer once it is known."""
    problem = replace(problem, settings=plan(problem.objective, problem.settings))
    database.prepare()
    with one_thread(), Workers(problem.settings.jobs, problem.settings.scheduler) as workers:
        job = _Job(problem, workers, show)
        job.work_while(lambda: not database.is_ready())
        graph = database.connect()
        graph.require_gds()
        with opened(graph, problem, name) as study:
            if not study.is_done:
                job.store(study)
            return study.writer.name


def store_answer(
    problem: Problem, name: str, batches: Iterable[Batch], findings: Findings, version: int
) -> str:
    """Store a network with the answer that the release of this format ``version`` gave."""
    problem = replace(problem, settings=plan(problem.objective, problem.settings))
    graph = database.connect()
    graph.require_gds()
    with opened(graph, problem, name) as study:
        if not study.is_done:
            _write(study.writer, problem, batches)
            _finish(study.writer, problem, Workers(1), findings, schema_version=version)
        return study.writer.name


class _Job:
    def __init__(
        self, problem: Problem, workers: Workers, show: Callable[[Findings], None]
    ) -> None:
        self.problem, self.workers, self.show = problem, workers, show
        self.selection = Selection(problem.objective, problem.settings, problem.budget(), workers)
        #: The batches that wait for the server, and those that are still to be found.
        self.waiting, self.steps = list[Batch](), self.selection.batches()

    def work_while(self, is_waiting: Callable[[], bool]) -> None:
        """A cold server takes longer to start than a small table takes to answer."""
        while is_waiting():
            if (batch := next(self.steps, None)) is None:
                _ = self.concluded
                return
            self.waiting.append(batch)

    @cached_property
    def concluded(self) -> tuple[Answer, Findings]:
        answer = Answer(self.selection, self.problem.holdout)
        findings = findings_of(answer)
        analyse.warn(findings.warnings)
        self.show(findings)
        return answer, findings

    def store(self, study: Opened) -> None:
        """Go on from the scores and the batches that an earlier command stored, if any."""
        writer, selection = study.writer, self.selection
        with closing(Store(prepare(writer.scores()))) as store:
            selection.scores.fits.keep_in(store)
            choice = selection.stored_choice()
        # The same choice gives the same batches, and one that is stored already adds nothing.
        if study.before and study.before.document("pilot") != choice:
            writer.clear_network()
        elif stored := len(pull.progress(writer.database, writer.study)):
            progress.say(f"Going on from the {stored:,} stored batches of {writer.name!r}.")
        writer.update(pilot=json.dumps(choice))
        selection.store = prepare(writer.scores())
        with closing(Store(selection.store)) as store:
            selection.scores.fits.keep_in(store)
            _write(writer, self.problem, self.waiting)
            _write(writer, self.problem, self.steps)
            answer, findings = self.concluded
            findings |= about_the_network(answer)
        status = FINISHED if answer.is_complete else TIME_LIMITED
        _finish(writer, self.problem, self.workers, findings, status=status)


def _write(writer: loader.Writer, problem: Problem, batches: Iterable[Batch]) -> None:
    for batch in batches:
        loader.write_batch(writer, batch, problem.objective.features)


def _finish(
    writer: loader.Writer, problem: Problem, workers: Workers, findings: Findings, **properties: Any
) -> None:
    writer.sweep("load/changes")
    lon, search, metrics = analyse.structure(writer, problem.settings)
    lon = lon.with_scores(findings.table("scores"))
    if problem.settings.analyses:
        explored = _explored(problem, workers, lon, search, findings)
    else:
        explored = analyse.left_out(findings.tables())
    counted = metrics | {"evaluations": search.evaluations, "status": FINISHED} | properties
    analyse.finish(writer, problem, explored | findings, lon, **counted)


def _explored(
    problem: Problem, workers: Workers, lon: LON, search: Search, findings: Findings
) -> Findings:
    settings = problem.settings
    if settings.beta is None:
        good = lon.optima[lon.optima.bits.isin(findings.table("subsets").bits)]
        settings = replace(settings, beta=(lon.ranked()[:1] if good.empty else good).fitness.min())
    settings = replace(settings, time_limit=problem.budget().limit)
    is_asked = settings.shap not in ("auto", "none")
    model = problem.objective if is_asked else None
    explored = analysis.explore(lon, search, model, settings, workers)
    if not is_asked:
        reason = "select explains its models only on request: pass --shap permutation."
        explored.absent |= dict.fromkeys(MODEL_TABLES, reason)
    analyse.warn(explored.warnings)
    return explored
