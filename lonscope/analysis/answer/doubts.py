"""The warnings that a selection's answer calls for."""

import math
from collections.abc import Iterator

import numpy as np

from lonscope.dataset import LEAST_SHARED
from lonscope.fitness.validated import ValidatedObjective
from lonscope.notices import Notice
from lonscope.selection.answer import Answer
from lonscope.wording import cautions


def doubts(answer: Answer) -> Iterator[Notice]:
    table, scores, settings = answer.table, answer.scores, answer.selection.settings
    if not answer.subset:
        yield cautions.only_noise()
    elif all(each.lead.low <= 0 for each in answer.expected_by_target):
        yield _near_chance(answer)
    names = [each.target for each in table.dataset.targets]
    if silent := [name for t, name in enumerate(names) if t not in answer.criterion.targets]:
        yield cautions.without_say(silent)
    for name, leaks in zip(names, answer.leaks, strict=True):
        if leaks:
            yield cautions.possible_leak(table.names(leaks), name)
    yield from map(cautions.worth_in_gaps, table.names(answer.gaps))
    for feature in (j for j in answer.decisions if j in answer.periods):
        yield cautions.part_of_period(table.names([feature])[0], *answer.periods[feature])
    yield from _of_folds(answer.selection.objective)
    if scores.objective.encode and (pooled := _with_rare_labels(answer)):
        yield cautions.pooled_labels(pooled)
    if failed := sum(math.isnan(scores.score(subset)) for subset in scores.scored if subset):
        yield cautions.failed_fits(failed)
    if not answer.is_complete:
        yield cautions.selection_cut_short()
    panels = (panel["features"] for panel in (settings.panels or {}).values())
    priced = set(settings.costs or ()).union(*panels)
    if settings.has_costs and (free := [n for n in table.dataset.features if n not in priced]):
        yield cautions.free_features(free, bool(settings.panels))


def _of_folds(objective: ValidatedObjective) -> Iterator[Notice]:
    dataset, folds, asked = objective.dataset, objective.folds, objective.settings.cv
    if (
        isinstance(asked, int)
        and objective.settings.split != "halves"
        and len(folds) < asked
        and dataset.times is None
    ):
        yield cautions.fewer_folds(len(folds), asked)
    for part in objective.parts:
        yield from _of_classes(part.objective)


def _of_classes(objective: ValidatedObjective) -> Iterator[Notice]:
    dataset, folds = objective.dataset, objective.folds
    if not dataset.classes or objective.is_pooled:
        return
    names, classes = np.array(list(map(str, dataset.classes))), np.arange(len(dataset.classes))
    scored = sum(np.isin(classes, dataset.y[a]) & np.isin(classes, dataset.y[b]) for a, b in folds)
    sizes = np.bincount(dataset.y, minlength=len(classes))
    if unscored := names[(scored == 0) & (sizes > 0)].tolist():
        yield cautions.unscored_classes(unscored)
    if rare := names[(scored > 0) & (sizes < len(folds))].tolist():
        yield cautions.rare_classes(rare, len(folds))


def _with_rare_labels(answer: Answer) -> list[str]:
    """The recommended features of which the model pools some label."""
    dataset, columns = answer.table.dataset, sorted(answer.table.columns[j] for j in answer.subset)
    found = []
    for column in (column for column in columns if dataset.categorical[column]):
        if (dataset.frame.iloc[:, column].value_counts().between(1, LEAST_SHARED - 1)).any():
            found.append(dataset.features[column])
    return found


def _near_chance(answer: Answer) -> Notice:
    selection, expected = answer.selection, answer.expected
    evidence = selection.models.sketch.evidence(answer.subset)
    has_evidence = evidence > selection.noise_price * len(answer.subset)
    metrics = (part.objective.metric for part in selection.objective.parts)
    is_coarse = has_evidence and all(metric.counts_classes for metric in metrics)
    return cautions.near_chance(
        expected.score.value,
        expected.chance,
        expected.lead[:3],
        float(answer.criterion.best.mean()),
        is_coarse,
    )
