"""The held-out score in each group of rows, and in each period."""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

from lonscope.dataset import Dataset
from lonscope.findings import Findings
from lonscope.fitness.folds import independent_units
from lonscope.fitness.validated import ValidatedObjective
from lonscope.selection.answer import Answer
from lonscope.selection.fold_scores import row_times
from lonscope.selection.statistic import Statistic, bounds_of
from lonscope.tables.names import spell
from lonscope.wording import absences

#: A group of fewer rows is not named.
_FEWEST_ROWS = 20


def by_part(answer: Answer) -> Findings:
    """The score in each group and period, from the predictions behind the expected score."""
    selection, scores = answer.selection, answer.unseen
    split, rate = scores.objective, selection.settings.error_rate
    subsets = [answer.subset] if answer.holdout else selection.choice.folds
    has_parts = split.dataset.group_labels or row_times(split) is not None
    if not (has_parts and subsets) or any(part.objective.metric.scorer for part in split.parts):
        return Findings(absent={"parts": absences.no_parts()})
    if selection.budget.expired:
        return Findings(absent={"parts": absences.out_of_time()})
    rows = []
    for own in (part.objective for part in split.parts):
        try:
            with warnings.catch_warnings(action="ignore"):
                graded = [
                    own.predictions_on(answer.table.number(s), k) for k, s in enumerate(subsets)
                ]
        except Exception as error:
            return Findings(absent={"parts": absences.fit_failed(type(error).__name__)})
        tested, predicted = np.concatenate([test for _, test in own.folds]), np.concatenate(graded)
        for kind, name, is_in in _parts(own, tested):
            at, dataset = tested[is_in], own.dataset
            groups = None if kind == "group" or dataset.groups is None else dataset.groups[at]
            units = independent_units(
                len(at), groups, None if dataset.times is None else dataset.times[at]
            )
            figure = Statistic.of_metric(own.metric, dataset, at, predicted[is_in], units)
            said = {"target": dataset.target, "kind": kind, "part": name, "rows": len(at)}
            rows.append(said | figure.interval(rate, *bounds_of(own.metric)))
    if not rows:
        return Findings(absent={"parts": absences.no_parts()})
    table = pd.DataFrame(rows).rename(columns={"value": "score"})
    return Findings(parts=table if split.dataset.several else table.drop(columns="target"))


def _parts(split: ValidatedObjective, tested: np.ndarray) -> Iterator[tuple[str, str, np.ndarray]]:
    """Yield each group's and period's kind and name, and which of the ``tested`` rows it has."""
    dataset = split.dataset
    for code, label in enumerate(dataset.group_labels):
        assert dataset.groups is not None
        if (is_in := dataset.groups[tested] == code).sum() >= _FEWEST_ROWS:
            yield "group", label, is_in
    if row_times(split) is not None:
        folds = np.arange(len(split.folds)).repeat([len(test) for _, test in split.folds])
        for fold, (_, test) in enumerate(split.folds):
            yield "period", _period(dataset, test) or f"period {fold + 1}", folds == fold


def _period(dataset: Dataset, rows: np.ndarray) -> str | None:
    if dataset.times is None or dataset.time_labels is None:
        return None
    ends = dataset.time_labels.iloc[[dataset.times[rows].min(), dataset.times[rows].max()]]
    return " to ".join(dict.fromkeys(spell(end).removesuffix(" 00:00:00") for end in ends))
