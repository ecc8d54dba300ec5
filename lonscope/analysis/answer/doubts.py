"""The warnings that a selection's answer calls for."""

import math
from collections.abc import Iterator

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
    if failed := sum(math.isnan(scores.score(subset)) for subset in scores.scored if subset):
        yield cautions.failed_fits(failed)
    if not answer.is_complete:
        yield cautions.selection_cut_short()
    panels = (panel["features"] for panel in (settings.panels or {}).values())
    priced = set(settings.costs or ()).union(*panels)
    if settings.has_costs and (free := [n for n in table.dataset.features if n not in priced]):
        yield cautions.free_features(free, bool(settings.panels))


def _near_chance(answer: Answer) -> Notice:
    selection, expected = answer.selection, answer.expected
    evidence = selection.model.sketch.evidence(answer.subset)
    has_evidence = evidence > selection.noise * len(answer.subset)
    is_coarse = selection.objective.metric.counts_classes and has_evidence
    return cautions.near_chance(
        expected.score.value, expected.chance, expected.lead[:3], answer.standard.best, is_coarse
    )
