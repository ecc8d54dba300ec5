"""The findings in plain words."""

import math
from collections.abc import Sequence

import pandas as pd

from lonscope.analysis.verdicts import substitutes
from lonscope.analysis.verdicts.inquiry import Inquiry
from lonscope.analysis.verdicts.tables import names
from lonscope.model import LON, feature_names

_MOST_NAMES, _MOST_GROUPS, _MOST_OPTIONS = 12, 8, 6


def what_to_keep(inquiry: Inquiry, features: Sequence[str], keep: int) -> list[str]:
    standing = inquiry.standing
    asked = [f"You asked to keep {_listed(names(keep, features))}."] if keep else []
    if not standing.beats_chance:
        verdict = "no other feature is needed" if keep else "every feature is unneeded"
        return [f"No subset beats chance on fresh folds, so {verdict}.", *asked]
    essential = names(standing.essential & ~keep, features)
    sentences = asked + ([f"Keep {_listed(essential)}."] if essential else [])
    groups = substitutes.groups(substitutes.swaps(standing))
    for group in groups[:_MOST_GROUPS]:
        choice = _choice(group, standing.subsets, features)
        sentences.append(f"{'Add' if sentences else 'Take'} {choice}.")
    if more := len(groups[_MOST_GROUPS:]):
        sentences.append(f"Choose likewise in {_counted(more, 'more group')} of substitutes.")
    rest = names(standing.used ^ 2 ** len(features) - 1, features)
    if rest:
        subject = _listed(rest) if len(rest) <= 3 else f"the other {len(rest):,} features"
        sentences.append(f"Beside these, {subject} add{'s' * (len(rest) == 1)} nothing measurable.")
    return sentences


def recommendation(subsets: pd.DataFrame, features: Sequence[str], metric: str) -> list[str]:
    chosen = subsets[subsets.recommended].iloc[0]
    listed = _listed(feature_names(chosen.bits, features))
    sentences = [f"Recommended: {listed} ({metric} {_number(chosen.score)} on fresh folds)."]
    for cheapest in subsets[subsets.cheapest].itertuples():
        if cheapest.recommended:
            sentences.append(
                f"At a cost of {cheapest.cost:,.10g} it is also the cheapest good subset."
            )
        else:
            sentences.append(
                f"The cheapest good subset is {_listed(feature_names(cheapest.bits, features))}: "
                f"it costs {cheapest.cost:,.10g} instead of {chosen.cost:,.10g}, and scores "
                f"{_number(cheapest.score)}."
            )
    return sentences


def honesty(lon: LON, holdout: pd.DataFrame | None, chance: float | None) -> list[str]:
    """``chance`` is a constant prediction's score, where nothing beats it."""
    optimistic = (
        f"The search's best fitness, {_number(lon.optima.fitness.max())}, is optimistic: "
        "it is the luckiest of many tries on the same folds."
    )
    if chance is not None:
        optimistic += "" if math.isnan(chance) else f" Chance scores {_number(chance)}."
    elif holdout is None:
        optimistic += " Fresh folds reuse the rows; --holdout 0.25 gives an unbiased score."
    if holdout is None:
        return [optimistic]
    chosen, full = (_interval(row.score, row.low, row.high) for row in holdout.itertuples())
    subject = "the recommended subset" if holdout["size"][0] else "a constant prediction"
    return [
        optimistic,
        f"On the {holdout.rows[0]:,} rows kept out of the search, {subject} scores {chosen}, "
        f"and the model with all features {full}.",
    ]


def doubts(verdicts: pd.DataFrame) -> list[str]:
    weak = verdicts.feature[verdicts.weak].tolist()
    if not weak:
        return []
    subject = _listed(weak)
    if len(weak) > 4:
        subject = f"{len(weak):,} of {len(verdicts):,} features"
        if essential := verdicts.feature[
            verdicts.weak & (verdicts.verdict == "essential")
        ].tolist():
            subject += f", among them the essential {_listed(essential)}"
    return [f"The evidence is weak for {subject}: other rows could change the verdict."]


def best_optimum(lon: LON) -> list[str]:
    """The answer where there are no verdicts."""
    best, ties = lon.ranked().iloc[0], int(lon.optima.is_global.sum()) - 1
    held = feature_names(best.bits, lon.features)
    subject = f"subset holds {_listed(held)}" if lon.features else f"optimum is {best.bits}"
    tied = f" It ties with {ties:,} other {'optimum' if ties == 1 else 'optima'}." if ties else ""
    return [f"The best {subject}, with fitness {best.fitness:.10g}.{tied}"]


def sufficiency(runs: pd.DataFrame | None, reached: dict[int, int] | None) -> list[str]:
    """``reached`` has the run that first reached each minimal subset, where there are such."""
    if runs is None:
        return ["Every allowed subset was scored, so the search missed nothing."]
    count, hits = len(runs), int(runs.reached_best.sum())
    if count < 3:
        return [f"It takes more than {_counted(count, 'run')} to tell if the search was enough."]
    last = max(1, count // 3)
    news = int(runs.new_subsets.tail(last).sum())
    noun = "new best subset" if reached is None else "new minimal subset"
    facts = (
        f"{hits:,} of {count:,} runs reached the best fitness, and the last "
        f"{last if last > 1 else 'one'} found {_counted(news, noun) if news else 'no ' + noun}"
    )
    if reached is None:
        enough = hits > 1 and not news
    else:
        early = late = 0
        for subset, run in reached.items():
            early, late = (early | subset, late) if run < count - last else (early, late | subset)
        enough = bool(reached) and not late & ~early
        if enough and news:
            facts += " but no new feature"
    return [f"{facts}: {'the search looks sufficient' if enough else 'more --runs may find more'}."]


def _choice(group: int, subsets: Sequence[int], features: Sequence[str]) -> str:
    options = [names(option, features) for option in substitutes.options(group, subsets)]
    sizes = [len(option) for option in options]
    if set(sizes) == {1}:
        return "any one of " + _listed([name for (name,) in options], "or")
    pool = names(group, features)
    if len(set(sizes)) == 1 and len(options) == math.comb(len(pool), sizes[0]):
        return f"any {sizes[0]} of {_listed(pool)}"
    if len(options) <= _MOST_OPTIONS and 1 <= min(sizes) <= max(sizes) <= 3:
        return "either " + ", or ".join(" with ".join(option) for option in options)
    amount = f"{min(sizes)} to {max(sizes)}" if min(sizes) < max(sizes) else str(sizes[0])
    among = _listed(pool) if len(pool) <= _MOST_NAMES else f"{len(pool)} interchangeable features"
    return f"{amount} of {among}, in one of the {len(options)} combinations found"


def _listed(words: Sequence[str], last: str = "and") -> str:
    if len(words) > _MOST_NAMES:
        words = [*words[: _MOST_NAMES - 2], f"{len(words) - _MOST_NAMES + 2:,} more"]
    if len(words) < 2:
        return words[0] if words else "no feature"
    return f"{', '.join(words[:-1])} {last} {words[-1]}"


def _counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'s' * (amount != 1)}"


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:z#.3g}"


def _interval(score: float, low: float, high: float) -> str:
    if math.isnan(score):
        return "nothing, as it cannot be fitted"
    span = "" if math.isnan(low) else f" (95% interval {_number(low)} to {_number(high)})"
    return _number(score) + span
