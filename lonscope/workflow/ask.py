"""The jobs of ``best`` and ``assess``. Neither alters a study's answer."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from lonscope.analysis.questions.comparison import compared
from lonscope.analysis.questions.question import Question
from lonscope.contents import Contents
from lonscope.errors import InputError
from lonscope.findings import PRICED, Findings
from lonscope.runtime import progress
from lonscope.runtime.budget import Budget
from lonscope.runtime.parallel import Workers
from lonscope.selection import surrogates
from lonscope.selection.constants import FEW
from lonscope.selection.criterion import Criterion
from lonscope.selection.engine import Selection
from lonscope.selection.listing import Listing
from lonscope.selection.network import Network
from lonscope.selection.questions import Condition, of_size
from lonscope.selection.table import Subset
from lonscope.selection.threads import one_thread
from lonscope.tables.names import find_all
from lonscope.workflow.problem import Problem

_MOST_ROWS = 10
#: The columns of an answer that are for the graph alone.
ONLY_STORED = ("bits", "fitness", "include", "exclude")


def best(
    contents: Contents, restore: Callable[[], Problem], *condition: Any
) -> tuple[str, pd.DataFrame]:
    """The question that the ``condition`` asks, in words, and the rows that answer it.

    ``restore`` reads the table, which a question that cannot be answered need not wait for.
    """
    record, findings = contents.record, _findings(contents)
    question = Question.of(record.features, *condition)
    question.check(record.document("config") | record.document("analysis"))
    problem = restore()
    with one_thread(), Workers(problem.settings.jobs) as workers:
        selection = Selection(problem.objective, problem.settings.for_verdicts(), Budget(), workers)
        recommended = selection.table.subset(findings.recommended())
        subsets = _listed(findings, selection, question, recommended)
        fitness = None
        if not subsets:
            progress.say(f"Searching for the best subsets: {question}.")
            subsets, fitness = _searched(findings, selection, question, recommended)
        rows = compared(selection, subsets[:_MOST_ROWS], recommended)
    if fitness and record.landscape == PRICED:
        rows["fitness"] = list(map(fitness, subsets[:_MOST_ROWS]))
    if failed := rows.score.isna().sum():
        progress.say(f"Warning: The model could not be fitted on {failed} of the subsets found.")
    if question == Question(question.include, question.exclude):
        rows["include"] = [list(question.include)] * len(rows)
        rows["exclude"] = [list(question.exclude)] * len(rows)
    return str(question), rows.dropna(subset="score", ignore_index=True)


def assess(contents: Contents, restore: Callable[[], Problem], features: Any) -> pd.Series:
    findings = _findings(contents)
    names = find_all(features, contents.record.features, "the subset to assess")
    problem = restore()
    with one_thread(), Workers(problem.settings.jobs) as workers:
        selection = Selection(problem.objective, problem.settings, Budget(), workers)
        table = selection.table
        rows = compared(selection, [table.named(names)], table.subset(findings.recommended()))
    if pd.isna((row := rows.drop(columns="bits").iloc[0]).score):
        progress.say("Warning: The model could not be fitted on these features.")
    return row.rename(None)


def _findings(contents: Contents) -> Findings:
    if (record := contents.record).data["rows"] is None:
        raise InputError(
            f"This needs a table and a model, and the study {record.name!r} has neither. "
            "The query 'best-with' looks among its optima."
        )
    return contents.findings


def _listed(
    findings: Findings, selection: Selection, question: Question, recommended: Subset
) -> list[Subset]:
    """The listed subsets that meet the condition: the recommended one, then the cheapest first."""
    table, costs = selection.table, selection.costs
    listed = map(table.named, findings.table("subsets").features)
    found = [each for each in listed if question.admits(table.names(each), costs.total(each))]
    if question.size and recommended not in found:
        return []
    return sorted(found, key=lambda each: (each != recommended, costs.total(each)))


def _searched(
    findings: Findings, selection: Selection, question: Question, recommended: Subset
) -> tuple[list[Subset], Callable[[Subset], float]]:
    """The surrogate's answer and the good subsets around it, fittest first; and their fitness.

    With a ``size``, they are the fittest of it. A study of release 1 or 2 has no surrogate, so its
    price is chosen again.
    """
    table, costs = selection.table, selection.costs
    if findings.surrogate:
        surrogate = surrogates.from_json(findings.surrogate, selection)
        figures = findings.table("overview" if findings.targets is None else "targets")
        best, gain, tolerance = figures[["score", "gain", "tolerance"]].to_numpy(float).T
        criterion = Criterion(best, gain, np.nan_to_num(tolerance, nan=np.inf))
    else:
        surrogate, criterion = surrogates.surrogate_of(selection, recommended), selection.criterion
    caps = (question.max_features, selection.settings.max_features), (question.max_cost,)
    condition = Condition(
        table.named(question.include),
        table.named(question.exclude),
        *(min((cap for cap in each if cap is not None), default=math.inf) for each in caps),
    )
    landscape = surrogate.bounded(condition)
    if question.size:
        starts = surrogate.start, landscape.keep
        return of_size(landscape, starts, question.size, _MOST_ROWS), landscape.fitness
    first, others = surrogate.best(condition), list[Subset]()
    if len(first) <= FEW or surrogate.start == recommended:
        network = Network(landscape, table, selection.settings, surrogate.noise_price)
        others = Listing(network, selection.scores, first, criterion, for_verdicts=False).subsets[
            1:
        ]
    others = [each for each in others if question.admits(table.names(each), costs.total(each))]
    return [first, *sorted(others, key=landscape.fitness, reverse=True)], landscape.fitness
