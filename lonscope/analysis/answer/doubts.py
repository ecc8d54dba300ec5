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
    elif answer.expected.lead.low <= 0:
        yield _near_chance(answer)
    if answer.leaks:
        yield cautions.possible_leak(table.names(answer.leaks), table.dataset.target)
    yield from map(cautions.worth_in_gaps, table.names(answer.gaps))
    for feature in (j for j in answer.rulings if j in answer.periods):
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
    evidence = selection.model.sketch.evidence(answer.subset)
    has_evidence = evidence > selection.noise * len(answer.subset)
    is_coarse = selection.objective.metric.counts_classes and has_evidence
    return cautions.near_chance(
        expected.score.value, expected.chance, expected.lead[:3], answer.standard.best, is_coarse
    )
