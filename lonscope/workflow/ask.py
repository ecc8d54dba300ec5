"""The jobs of ``best`` and ``assess``. Neither alters a study's answer."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lonscope.analysis.questions.comparison import compared
from lonscope.analysis.questions.question import Question
from lonscope.contents import Contents
from lonscope.errors import InputError
from lonscope.findings import PRICED, Findings
from lonscope.record import FINISHED, Record
from lonscope.runtime import progress
from lonscope.runtime.budget import Budget
from lonscope.runtime.parallel import Workers
from lonscope.selection.engine import Selection
from lonscope.selection.questions import best_subsets
from lonscope.selection.standard import Standard
from lonscope.selection.table import Subset
from lonscope.selection.threads import one_thread
from lonscope.tables.names import find_all
from lonscope.workflow.problem import Problem

_MOST_ROWS = 10


def best(
    contents: Contents, restore: Callable[[], Problem], include: Any, exclude: Any, size: Any
) -> tuple[str, pd.DataFrame]:
    """The question in words, and the rows that answer it.

    ``restore`` reads the table, which a question that cannot be answered need not wait for.
    """
    record = contents.record
    findings, config = _findings(contents), record.document("config")
    question = Question.of(record.features, include, exclude, size)
    question.check(config.get("keep", ()), config.get("max_features"))
    problem, good = restore(), findings.table("subsets").features.tolist()
    settings = replace(problem.settings, keep=(*problem.settings.keep, *question.include))
    with one_thread(), Workers(settings.jobs) as workers:
        selection = Selection(problem.objective, settings.for_verdicts(), Budget(), workers)
        recommended = selection.table.subset(findings.recommended())
        is_mapped = record.landscape == PRICED and record.status == FINISHED
        if is_mapped and question.admits(good[0]):
            subsets = list(map(selection.table.named, filter(question.admits, good)))[:_MOST_ROWS]
        else:
            subsets = _searched(record, findings, selection, question, recommended)
        rows = compared(selection, subsets, recommended)
    if failed := rows.score.isna().sum():
        progress.say(f"Warning: The model could not be fitted on {failed} of the subsets found.")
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


def _searched(
    record: Record,
    findings: Findings,
    selection: Selection,
    question: Question,
    recommended: Subset,
) -> list[Subset]:
    """At the study's own price where it has one; costs ask for a new choice among what is left."""
    progress.say(f"Searching for the best subsets: {question}.")
    selection.excluded = selection.table.named(question.exclude)
    if record.is_current and (stored := record.document("pilot")) and not selection.costs.items:
        selection.adopt(
            stored | {"barred": [n for n in stored["barred"] if n not in question.include]}
        )
        table = findings.table("overview" if findings.targets is None else "targets")
        best, gain, tolerance = table[["score", "gain", "tolerance"]].to_numpy(float).T
        standard = Standard(best, gain, np.nan_to_num(tolerance, nan=np.inf))
    else:
        standard = selection.standard
    return best_subsets(selection, recommended, standard, question.size, _MOST_ROWS)
