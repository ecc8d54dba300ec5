"""A selection in plain words."""

import math
from collections.abc import Iterator
from functools import partial

from lonscope.findings import metric_words
from lonscope.runtime.counting import counted
from lonscope.selection.constants import FEW
from lonscope.selection.table import Subset
from lonscope.selection.verdicts import Reason
from lonscope.spelling import option
from lonscope.wording import costs, words
from lonscope.wording.phrases import Phrases

#: Advice has at most so many lines, so many swaps in a line, and so many names in a swap.
_MOST_LINES, _MOST_OPTIONS, _MOST_NAMES = 6, 3, 6
_MOST_SETS, _MOST_TARGETS = 2, 8
#: So many features are what a user may want at most, even where hundreds would score better.
_HANDFUL = 10


def sentences(say: Phrases) -> list[str]:
    answer = say.answer
    if not answer.subset:
        if len(_with(say, "unneeded")) == answer.table.width:
            return ["No subset beats chance, so every feature is unneeded."]
        return ["No subset beats chance.", *_rest(say), *_trees(say)]
    share = f"{len(answer.subset):,} of {counted(answer.table.width, 'feature')}"
    return [
        *_kind(say),
        f"Recommended ({share}): {say.names(answer.subset, most=25)}.",
        *_scores(say),
        *_trees(say),
        *costs.sentences(say),
        *_needed(say),
        *_advice(say),
        *_rest(say),
        *_credible(say),
        *_models(say),
    ]


def _kind(say: Phrases) -> Iterator[str]:
    """What fewer features would cost, if elimination recommends too many to test."""
    answer, selection = say.answer, say.answer.selection
    if not answer.is_too_large:
        return
    steps = {len(each.subset): each.folds for each in selection.eliminated}
    marks = (len(answer.subset), FEW, _HANDFUL)
    sizes = dict.fromkeys(
        max((size for size in steps if size <= mark), default=0) for mark in marks
    )
    scores = [f"{say.number(selection.outer.score(steps[n]))} with {n:,}" for n in sizes if n]
    scores[0] += " features"
    yield (
        "No small subset serves: many features each carry a little. On unseen rows, expect "
        f"{words.listed(scores)}. The report has the curve."
    )


def _scores(say: Phrases) -> Iterator[str]:
    if say.targets:
        yield (
            f"It serves {len(say.targets)} targets, and a subset is good only if it is good for "
            "each. A figure that names no target is their mean."
        )
    for target in say.answer.scores.targets[:_MOST_TARGETS]:
        yield _score(say, target)
    if more := len(say.targets[_MOST_TARGETS:]):
        yield f"The report has {counted(more, 'more target')}."


def _score(say: Phrases, target: int) -> str:
    answer, expected = say.answer, say.answer.expected_by_target[target]
    name = answer.selection.objective.parts[target].objective.metric.name
    metric, number = (
        (metric_words(name) or "score") + say.for_target(target),
        partial(say.number, target=target),
    )
    chance = "" if math.isnan(expected.chance) else f" Chance is {number(expected.chance)}."
    if math.isnan(expected.score.value):
        return (
            f"Cross-validated {metric}: {number(answer.scores.each(answer.subset)[target])}. It is "
            f"optimistic, as the same rows chose the features.{chance}"
        )
    bounds = say.interval(expected.score, target).replace("(", f"({say.level} interval ")
    first = (
        f"Expected {metric}: {number(expected.score.value)}{bounds}, on {expected.rows:,} rows "
        f"that the selection had not seen.{chance}"
    )
    if math.isnan(expected.difference.value):
        return first
    tolerance = answer.criterion.tolerance[target]
    is_short = expected.difference.value < -tolerance and expected.difference.high < 0
    beyond = f", which is beyond the tolerance of {number(tolerance)}" if is_short else ""
    can_grow = is_short and len(answer.selection.choice.best_scoring) > len(answer.subset)
    advice = f" For more features, lower {option('tolerance')}." if can_grow else ""
    return (
        f"{first} All features score {number(expected.all_features.value)}, so the selection "
        f"changes the score by {say.figure(expected.difference, target)}{beyond}.{advice}"
    )


def _trees(say: Phrases) -> Iterator[str]:
    if found := say.answer.challenger:
        flags = " ".join(option(name, value) for name, value in found.options.items())
        yield f"Boosted trees score {say.figure(found.lead)} higher. To use them, pass {flags}."


def _needed(say: Phrases) -> Iterator[str]:
    if kept := _on(say, Reason.KEPT):
        yield f"You asked to keep {say.names(kept)}."
    if needed := _on(say, Reason.NEEDED):
        yield f"Keep {say.names(needed)}: nothing else was found to do the same work."


def _advice(say: Phrases) -> Iterator[str]:
    """The swaps to advise.

    Each piece is a listed subset. Lines may be combined only if all combinations are too.
    """
    listing, roles = say.answer.listing, dict[Subset, list[Subset]]()
    for feature in (j for j in say.answer.decisions if j in listing.recommended):
        for dropped, added in listing.swaps_of(frozenset([feature])):
            roles[dropped] = list(dict.fromkeys([*roles.get(dropped, ()), added]))
    short = {d: [a for a in ways if len(d | a) <= _MOST_NAMES] for d, ways in roles.items()}
    lines = [(d, ways[:_MOST_OPTIONS]) for d, ways in short.items() if ways][:_MOST_LINES]
    is_apart = len(lines) > 1 and not listing.is_free
    if is_apart:
        yield "Swap one at a time."
    for dropped, ways in lines:
        options = [say.option(way) for way in ways]
        if is_apart or len(dropped) > 1:
            yield f"In place of {say.names(dropped)}, take {', or '.join(options)}."
        elif all(len(way) == 1 for way in ways):
            yield f"Take one of {words.listed([say.names(dropped), *options], 'or')}."
        else:
            yield f"Take either {', or '.join([say.names(dropped), *options])}."
    if sum(map(len, roles.values())) > sum(len(ways) for _, ways in lines):
        yield f"The report lists {counted(len(listing.subsets) - 1, 'good swap')}."


def _credible(say: Phrases) -> Iterator[str]:
    answer = say.answer
    sets = [(j, found) for j in answer.decisions if len(found := answer.credible.get(j, {})) > 1]
    sets.sort(key=lambda each: each[0] not in answer.subset)
    for feature, members in sets[:_MOST_SETS]:
        others = answer.table.in_order(j for j in members if j != feature)
        yield (
            f"Credible set: with probability {min(sum(members.values()), 0.99):.2f}, what "
            f"{say.names([feature])} adds comes from it or from "
            f"{words.listed(others, 'or', _MOST_NAMES)}."
        )
    if more := len(sets[_MOST_SETS:]):
        yield f"The report has {counted(more, 'more credible set')}."


def _rest(say: Phrases) -> Iterator[str]:
    answer = say.answer

    def subject(subset: Subset) -> str:
        return say.names(subset) if len(subset) <= 4 else f"{len(subset):,} features"

    if optional := answer.optional:
        can_go, adds = "which can go", "It adds"
        if len(optional) > 1:
            can_go, adds = "each of which can go alone", "Together they add"
        worth = answer.worth(optional)
        adds = "" if math.isnan(worth.value) else f" {adds} {say.figure(worth)}."
        yield f"Optional: {say.names(optional)}, {can_go} within the tolerance.{adds}"
    if cut := _on(say, Reason.CUT_SHORT):
        yield f"Not tested within the time limit: {subject(cut)}."
    if crowd := _on(say, Reason.TOO_MANY):
        yield f"Recommended together, and not tested one by one: {subject(crowd)}."
    undecided = _with(say, "undecided") - cut - crowd
    if inside := undecided & answer.subset:
        yield f"Recommended, though not shown to be essential: {say.names(inside)}."
    rivalled = _on(say, Reason.UNCLEAR) | _on(say, Reason.OFFSET)
    if missed := [j for j in rivalled if answer.worth(frozenset([j])).low > 0]:
        names = words.listed(answer.table.names(missed), "or")
        yield f"The score falls without {names}, but other features may make up for it."
    if outside := undecided - answer.subset:
        yield f"Left out, though not shown to be unneeded: {subject(outside)}."
    if unneeded := _with(say, "unneeded"):
        each, both = (
            ("It adds", "") if len(unneeded) == 1 else ("Each adds", ", and all can go together")
        )
        why = f" {each} less than a twentieth of the gain over chance{both}."
        related, relation = unneeded & answer.relations.related, ""
        if related == unneeded:
            relation = " It is" if len(related) == 1 else " All are"
        elif related:
            relation = f" Of these, {subject(related)} {'is' if len(related) == 1 else 'are'}"
        relation += f" related to {say.the_target}, though." * bool(related)
        yield f"Unneeded: {subject(unneeded)}.{why if answer.subset else ''}{relation}"


def _models(say: Phrases) -> Iterator[str]:
    """Which model showed what, where the user's is not the one that searched."""
    answer = say.answer
    if answer.selection.choice.small is not None:
        is_ranked = answer.selection.objective.abilities.has_importances
        yield (
            "The recommended subset was found by elimination, with the importances of "
            f"{say.user_model if is_ranked else 'a ridge'}, and not in the network."
        )
    if answer.selection.is_own:
        return
    scored = counted(sum(map(bool, answer.scores.scored)), "subset")
    subsets = "The subsets" if answer.selection.choice.small is None else "The other subsets"
    yield (
        f"{subsets} were found by {say.own_model}, which also bounded what the unneeded features "
        f"add. {say.user_model} scored {scored} on every fold, and every score is its own."
    )
    if added := answer.selection.choice.added & answer.subset:
        yield f"Added, as {say.user_model} scores better with more: {say.names(added)}."


def _with(say: Phrases, verdict: str) -> Subset:
    return frozenset(
        j for j, decision in say.answer.decisions.items() if decision.verdict == verdict
    )


def _on(say: Phrases, reason: Reason) -> Subset:
    return frozenset(j for j, decision in say.answer.decisions.items() if decision.reason == reason)
