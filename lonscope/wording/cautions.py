"""What a user should know before trusting the answer."""

import math
from collections.abc import Iterator

from lonscope.runtime.counting import counted
from lonscope.wording import reasons, words
from lonscope.wording.phrases import Phrases


def warnings(say: Phrases) -> Iterator[str]:
    answer, table = say.answer, say.answer.table
    yield from _chance(say)
    if answer.leaks:
        yield (
            f"Possible leak: {words.listed(table.names(answer.leaks), 'or')} alone predicts "
            f"{table.dataset.target} almost perfectly. Pass --drop COL for a column that is not "
            "known before the target is."
        )
    for name in table.names(answer.gaps):
        yield (
            f"The worth of {name} is {reasons.GAPS_ONLY}, not its value. That is often a leak: "
            "check why the cell is left empty, and when."
        )
    for feature in (j for j in answer.rulings if j in answer.periods):
        yield f"{say.names([feature])} {reasons.period_words(say, feature)}."
    scores = answer.scores
    if failed := sum(math.isnan(scores.score(subset)) for subset in scores.scored if subset):
        yield (
            f"The model could not be fitted or scored on {counted(failed, 'subset')}, so "
            "a better one than the recommended may be among them. No verdict rests on those."
        )
    if not answer.is_complete:
        yield "--time-limit cut the selection short. Allow more time for firmer verdicts."
    settings = answer.selection.settings
    panels = (panel["features"] for panel in (settings.panels or {}).values())
    priced = set(settings.costs or ()).union(*panels)
    if settings.has_costs and (free := [n for n in table.dataset.features if n not in priced]):
        yield (
            f"{'--panels' if settings.panels else '--costs'} leaves out {len(free):,} of the "
            f"features; they count as free: {words.listed(free)}."
        )


def _chance(say: Phrases) -> Iterator[str]:
    answer, expected = say.answer, say.answer.expected
    if not answer.subset:
        yield "No subset beats chance: this landscape is a map of noise."
        return
    if not expected.lead.low <= 0:
        return
    warning = (
        f"The score, {say.number(expected.score.value)}, is near chance, "
        f"{say.number(expected.chance)}: the difference is {say.figure(expected.lead)}."
    )
    selection = answer.selection
    sketch, metric = selection.model.sketch, selection.objective.metric
    has_evidence = sketch.evidence(answer.subset) > selection.noise * len(answer.subset)
    if metric.counts_classes and has_evidence:
        yield f"{warning} The features do tell the classes apart: try --metric roc_auc."
    else:
        yield f"{warning} Do not rely on this selection."
