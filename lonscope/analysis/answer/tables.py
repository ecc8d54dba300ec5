"""A selection's answer as the tables that a study stores."""

import math
from collections.abc import Iterable

import networkx as nx
import numpy as np
import pandas as pd

from lonscope.selection.answer import Answer, Expected
from lonscope.selection.scoring import Scores
from lonscope.selection.table import Subset
from lonscope.wording.phrases import Phrases
from lonscope.wording.reasons import reason

#: A verdict that more than one of five folds contradicts is weak.
_STEADY = 0.8
_LOSSES = ["loss", "loss_low", "loss_high"]


def verdicts(say: Phrases) -> pd.DataFrame:
    """A row for each feature: its verdict, its stand-ins, its loss and its stability."""
    answer, table, folds = say.answer, say.answer.table, say.answer.selection.choice.folds
    parts = {feature: frozenset([feature]) for feature in answer.decisions}
    ways = {feature: _ways(answer, part) for feature, part in parts.items()}
    graph = nx.Graph((feature, other) for feature in ways for way in ways[feature] for other in way)
    groups = {j: frozenset(group) for group in nx.connected_components(graph) for j in group}
    ordered = dict.fromkeys(groups[feature] for feature in parts if feature in groups)
    numbers = {group: number for number, group in enumerate(ordered, 1)}

    def stability(feature: int) -> float:
        """The share of the folds that take it or one of its group, if the answer does."""
        group = groups.get(feature, parts[feature])
        agreed = [bool(group & subset) == bool(group & answer.subset) for subset in folds]
        return float(np.mean(agreed)) if agreed else math.nan

    frame = pd.DataFrame(
        {
            "feature": table.dataset.features,
            "verdict": [decision.verdict for decision in answer.decisions.values()],
            "group": pd.array([numbers.get(groups.get(j, parts[j])) for j in parts], dtype="Int64"),
            "replaced_by": [list(map(table.names, each)) for each in ways.values()],
        }
    )
    frame[_LOSSES] = [answer.worth(part)[:3] for part in parts.values()]
    frame["stability"] = list(map(stability, parts))
    frame["weak"] = (frame.verdict == "undecided") | ~(frame.stability >= _STEADY)
    frame["reason"] = [reason(say, parts[j], r) for j, r in answer.decisions.items()]
    related, carriers = answer.relations
    frame["related"] = [feature in related for feature in parts]
    return frame.assign(carried_by=[answer.table.in_order(carriers.get(j, ())) for j in parts])


def credible(answer: Answer) -> pd.DataFrame:
    rows = [
        (
            *answer.table.names([j]),
            answer.table.in_order(found),
            min(sum(found.values()), 1),
            [*found.values()],
        )
        for j in answer.decisions
        if (found := answer.credible.get(j))
    ]
    return pd.DataFrame(rows, columns=["feature", "members", "probability", "probabilities"])


def panels(say: Phrases) -> pd.DataFrame:
    answer, names = say.answer, say.answer.table.names

    def bought(subset: Subset) -> tuple[str, ...]:
        """The panels that these features come in, and those of them that come by themselves."""
        found = [panel for panel in answer.panels if panel.features & subset]
        return *(p.name for p in found), *names(subset.difference(*(p.features for p in found)))

    rows = [
        (
            *(panel.name, panel.cost, decision.verdict),
            *(names(panel.features), names(panel.features & answer.subset)),
            [list(way) for way in dict.fromkeys(map(bought, _ways(answer, panel.features)))],
            *answer.worth(panel.features)[:3],
            reason(say, panel.features, decision),
        )
        for panel, decision in answer.panels.items()
    ]
    columns = ["panel", "cost", "verdict", "features", "used", "replaced_by", *_LOSSES, "reason"]
    return pd.DataFrame(rows, columns=columns)


def subsets(answer: Answer) -> pd.DataFrame:
    """The list of good subsets, each with its difference from the recommended one."""
    table = _compared(answer, answer.listing.subsets)
    has_costs = answer.selection.settings.has_costs
    table["cheapest"] = table.index == (table.cost.idxmin() if has_costs else -1)
    listed = (differences(answer.scores, each, answer.subset) for each in answer.listing.subsets)
    return table.join(pd.DataFrame(listed))


def differences(scores: Scores, subset: Subset, recommended: Subset) -> dict[str, float]:
    """A column for each of several targets: a subset's score less the recommended one's."""
    pairs = zip(
        scores.table.dataset.several, scores.each(subset) - scores.each(recommended), strict=False
    )
    return {f"difference_{each.target}": difference for each, difference in pairs}


def costs(answer: Answer) -> pd.DataFrame:
    """The recommended subset, and those that score better than every cheaper one."""
    table = _compared(answer, dict.fromkeys([answer.subset, *answer.cost_front()]))
    columns = ["cost", "score", "size", "bits", "recommended", "difference", "low", "high"]
    return table.sort_values(["cost", "score"], ignore_index=True)[columns]


def overview(answer: Answer) -> pd.DataFrame:
    criterion, score = answer.criterion, answer.scores.score(answer.subset)
    figures = score, criterion.mean_tolerance, criterion.gain.mean()
    return pd.DataFrame([_overview(answer, answer.expected, *figures)])


def targets(answer: Answer) -> pd.DataFrame:
    criterion, scores, rows = answer.criterion, answer.scores.each(answer.subset), []
    for t, (objective, _) in enumerate(answer.selection.objective.parts):
        dataset, tolerance = objective.dataset, criterion.tolerance[t]
        about = {
            "target": dataset.target,
            "task": dataset.named_task,
            "metric": objective.metric.name,
        }
        figures = scores[t], tolerance if t in criterion.targets else math.nan, criterion.gain[t]
        rows.append(about | _overview(answer, answer.expected_by_target[t], *figures))
    return pd.DataFrame(rows)


def by_target(answer: Answer) -> pd.DataFrame:
    table, flipped = answer.table, answer.scores.flipped
    scored = (j for j in answer.decisions if flipped(answer.subset, frozenset([j])) is not None)
    rows = [
        (*table.names([feature]), each.target, *answer.worth(frozenset([feature]), target)[:3])
        for feature in scored
        for target, each in enumerate(table.dataset.targets)
    ]
    return pd.DataFrame(rows, columns=["feature", "target", *_LOSSES])


def _overview(
    answer: Answer, expected: Expected, score: float, tolerance: float, gain: float
) -> dict[str, float]:
    return {
        "score": score,
        "expected_score": expected.score.value,
        "all_features": expected.all_features.value,
        "chance": expected.chance,
        "rows": expected.rows,
        "tolerance": tolerance,
        "price": answer.selection.choice.price,
        "expected_low": expected.score.low,
        "expected_high": expected.score.high,
        "difference": expected.difference.value,
        "difference_low": expected.difference.low,
        "difference_high": expected.difference.high,
        "gain": gain,
        "error_rate": answer.scores.error_rate,
    }


def holdout(answer: Answer) -> pd.DataFrame:
    expected = answer.expected
    rows = [
        ("recommended", len(answer.subset), expected.rows, *expected.score[:3]),
        ("all features", answer.table.width, expected.rows, *expected.all_features[:3]),
    ]
    return pd.DataFrame(rows, columns=["model", "size", "rows", "score", "low", "high"])


def scores(answer: Answer) -> pd.DataFrame:
    """Each optimum's score, the fittest optimum first."""
    return _compared(answer, answer.selection.network.ranked())[["bits", "score"]]


def bans(answer: Answer) -> pd.DataFrame:
    """The bans of the listed subsets that the search escaped from.

    Only the candidates for the list have a score.
    """
    table, listing, network = answer.table, answer.listing, answer.selection.network
    rows = [
        (
            *(table.bits(optimum), *table.names([feature]), table.bits(ban)),
            network.landscape.fitness(ban),
            answer.scores.score(ban) if ban in listing.candidates else math.nan,
        )
        for optimum in listing.subsets
        for feature in answer.decisions
        if (ban := network.bans.get(optimum, {}).get(feature)) is not None
    ]
    return pd.DataFrame(rows, columns=["optimum", "feature", "bits", "fitness", "score"])


def front(answer: Answer) -> pd.DataFrame:
    """The sizes from 1 up whose best subset beats every smaller one."""
    found, fitness = answer.size_front(), answer.selection.landscape.fitness
    table = _compared(answer, found).assign(fitness=list(map(fitness, found)))
    return table[["size", "fitness", "bits", "score"]]


def sizes(answer: Answer) -> pd.DataFrame:
    """Each step of elimination, and the priced choice, as the folds' own selections score."""
    selection = answer.selection
    assert selection.priced
    steps = [("elimination", *step) for step in selection.eliminated]
    steps.append(("price", selection.priced.subset, selection.priced.folds))
    rows = [
        (path, len(subset), answer.table.bits(subset), *selection.outer.estimate(folds)[:3])
        for path, subset, folds in steps
    ]
    return pd.DataFrame(rows, columns=["path", "size", "bits", "expected_score", "low", "high"])


def _ways(answer: Answer, part: Subset) -> list[Subset]:
    """What takes a recommended part's place; or whose place another part takes."""
    return [swap[bool(part & answer.subset)] for swap in answer.listing.swaps_of(part)]


def _compared(answer: Answer, subsets: Iterable[Subset]) -> pd.DataFrame:
    selection = answer.selection
    rows = [
        (
            *(answer.table.bits(subset), len(subset), answer.scores.known(subset)),
            *answer.difference(subset)[:3],
            selection.costs.total(subset) if selection.settings.has_costs else math.nan,
            subset == answer.subset,
        )
        for subset in subsets
    ]
    columns = ["bits", "size", "score", "difference", "low", "high", "cost", "recommended"]
    return pd.DataFrame(rows, columns=columns)
