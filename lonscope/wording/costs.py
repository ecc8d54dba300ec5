"""What the recommended subset costs, and what more or less would buy, in plain words."""

from collections.abc import Iterator

from lonscope.findings import VERDICTS
from lonscope.wording.phrases import Phrases
from lonscope.wording.words import listed

#: So many of the next cheaper subsets are named.
_CHEAPER = 2


def sentences(say: Phrases) -> Iterator[str]:
    answer, cost = say.answer, say.answer.selection.costs.total
    if not answer.selection.settings.has_costs:
        return
    # A feature that is a panel by itself is named, and judged, as a feature.
    panels = {p: r for p, r in answer.panels.items() if answer.table.names(p.features) != [p.name]}
    bought = [panel.name for panel in panels if panel.features & answer.subset]
    noun = "panel" if len(bought) == 1 else "panels"
    needs = f", and needs the {noun} {listed(bought)}" if bought else ""
    yield f"It costs {cost(answer.subset):,.10g}{needs}."
    if least := answer.selection.choice.least:
        scores = [say.number(least[t], t) + say.for_target(t) for t in answer.criterion.targets]
        yield f"It is the cheapest found to reach {listed(scores)}, as the tolerance asks."
    front, score = answer.cost_front(), answer.scores.score(answer.subset)
    dearer = [s for s in front if cost(s) > cost(answer.subset) and answer.scores.score(s) > score]
    cheaper = [subset for subset in reversed(front) if cost(subset) < cost(answer.subset)]
    best = "The subset with the best mean score" if say.targets else "The best-scoring subset found"
    for opening, subset in (
        *zip([best], reversed(dearer), strict=False),
        *zip(["The next cheaper one", "The one after that"], cheaper[:_CHEAPER], strict=False),
    ):
        figures = f"costs {cost(subset):,.10g} and {say.scored(subset)}"
        yield f"{opening}, {say.change(subset)}, {figures}."
    groups = {each: [p.name for p in panels if panels[p].verdict == each] for each in VERDICTS}
    parts = [
        f"{listed(group)} {'is' if len(group) == 1 else 'are'} {verdict}"
        for verdict, group in groups.items()
        if group
    ]
    if parts:
        yield f"Of the panels, {'; '.join(parts)}."
