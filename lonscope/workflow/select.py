"""The job of ``select``: search a priced landscape, and answer from it.

The study is made in memory. If it is to be stored, its batches stream into the graph meanwhile.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from typing import Any

from lonscope import analysis, database
from lonscope.analysis.answer.conclusion import about_the_network, findings_of, plan
from lonscope.analysis.importance.attributions import MODEL_TABLES
from lonscope.contents import Contents
from lonscope.findings import Findings
from lonscope.model import LON, Batch, Search
from lonscope.queries import pull
from lonscope.record import FINISHED, TIME_LIMITED
from lonscope.runtime import progress
from lonscope.runtime.parallel import Workers
from lonscope.samplers.store import Store, prepare
from lonscope.selection.answer import Answer
from lonscope.selection.engine import Selection
from lonscope.selection.objective import specifications_of
from lonscope.selection.threads import one_thread
from lonscope.wording import absences
from lonscope.workflow import analyse, describe, storing
from lonscope.workflow.opening import Opened, opened
from lonscope.workflow.problem import Problem


def select_problem(
    problem: Problem,
    name: str | None,
    store: bool = True,
    show: Callable[[Findings], None] = lambda _: None,
) -> Contents:
    """Make or resume a study. ``show`` gets the answer once it is known."""
    problem = replace(problem, settings=plan(problem.objective, problem.settings))
    with one_thread(), Workers(problem.settings.jobs, problem.settings.scheduler) as workers:
        job = _Job(problem, name, workers, show)
        if not store:
            return job.alone()
        with storing.or_else(job.alone):
            database.prepare()
        job.work_while(lambda: not database.is_ready())
        with storing.or_else(job.alone):
            graph = storing.reach()
        with opened(graph, problem, name) as study:
            if not study.is_done:
                job.store(study)
        return pull.contents(graph, study.writer.name)


def save_former(problem: Problem, name: str, batches: list[Batch], findings: Findings) -> Contents:
    """Store a network with the answer that release 2 gave."""
    contents = _with_answer(problem, name, batches, findings, Workers(1), schema_version=2)
    return storing.save(contents, name)


def _with_answer(
    problem: Problem,
    name: str | None,
    batches: list[Batch],
    findings: Findings,
    workers: Workers,
    **properties: Any,
) -> Contents:
    """The study of a priced network and its answer, with the analysis of its optima."""
    lon = LON.of(batches, problem.objective.features).with_scores(findings.table("scores"))
    search = Search.of(batches)
    if problem.settings.analyses:
        explored = _explored(problem, workers, lon, search, findings)
    else:
        explored = analyse.left_out(findings.tables())
    properties = {"status": FINISHED, "evaluations": search.evaluations} | properties
    return describe.unsaved(problem, name, batches, explored | findings, properties)


class _Job:
    def __init__(
        self, problem: Problem, name: str | None, workers: Workers, show: Callable[[Findings], None]
    ) -> None:
        self.problem, self.name, self.workers, self.show = problem, name, workers, show
        self.selection = Selection(problem.objective, problem.settings, problem.budget(), workers)
        #: The batches that were found so far, and those that are still to be.
        self.found, self.steps = list[Batch](), self.selection.batches()

    def work_while(self, is_waiting: Callable[[], bool]) -> None:
        """A cold server takes longer to start than a small table takes to answer."""
        while is_waiting():
            if next(self._more(), None) is None:
                _ = self.concluded
                return

    def alone(self) -> Contents:
        self.problem.named(self.name or self.problem.title)
        self.found += self.steps
        return self._contents()

    def store(self, study: Opened) -> None:
        """Go on from the scores and the batches that an earlier command stored, if any."""
        writer, selection, features = study.writer, self.selection, self.problem.objective.features
        with closing(Store(prepare(writer.scores()))) as store:
            selection.scores.fits.keep_in(store)
            choice = selection.stored_choice()
        # The same choice gives the same batches, and one that is stored already adds nothing.
        if study.before and study.before.document("pilot") != choice:
            writer.forget_scores()
            writer.clear_network()
        if stored := pull.progress(writer.database, writer.study).keys():
            progress.say(f"Going on from the {len(stored):,} stored batches of {writer.name!r}.")
        writer.update(pilot=json.dumps(choice))
        selection.store = prepare(writer.scores())
        with closing(Store(selection.store)) as store:
            selection.scores.fits.keep_in(store)
            storing.write_batches(writer, self.found, features)
            storing.write_batches(writer, self._more(), features)
            contents = self._contents()
        if stored - {batch.index for batch in self.found}:
            # A time limit ended this search elsewhere than the last, and the answer is of this one.
            writer.clear_network()
            storing.write_batches(writer, self.found, features)
        storing.finish(writer, contents)

    @cached_property
    def concluded(self) -> tuple[Answer, Findings]:
        answer = Answer(self.selection, self.problem.holdout)
        findings = findings_of(answer)
        analyse.warn(findings.warnings)
        self.show(findings)
        return answer, findings

    def _more(self) -> Iterator[Batch]:
        for batch in self.steps:
            self.found.append(batch)
            yield batch

    def _contents(self) -> Contents:
        answer, findings = self.concluded
        findings = analyse.with_model(findings | about_the_network(answer), self.problem)
        status = FINISHED if answer.is_complete else TIME_LIMITED
        ended = {"status": status, "pilot": json.dumps(self.selection.stored_choice())}
        ended["specifications"] = json.dumps(specifications_of(self.selection.objective))
        return _with_answer(self.problem, self.name, self.found, findings, self.workers, **ended)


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
        explored.absent |= dict.fromkeys(MODEL_TABLES, absences.shap_on_request())
    analyse.warn(explored.warnings)
    return explored
