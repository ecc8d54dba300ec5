"""What a user should know before trusting an answer or a network."""

from collections.abc import Sequence

from lonscope.notices import notice
from lonscope.runtime.counting import counted
from lonscope.spelling import option
from lonscope.wording.words import GAPS_ONLY, in_periods, listed, number


@notice
def only_noise() -> str:
    return "No subset beats chance: this landscape is a map of noise."


@notice
def near_chance(
    score: float, chance: float, lead: Sequence[float], scale: float, is_coarse: bool
) -> str:
    """``lead`` is the difference with its interval; ``is_coarse``, that the metric hides a gain."""
    own, base, gap, low, high = (number(each, scale) for each in (score, chance, *lead))
    advice = "Do not rely on this selection."
    if is_coarse:
        advice = f"The features do tell the classes apart: try {option('metric', 'roc_auc')}."
    return (
        f"The score, {own}, is near chance, {base}: the difference is {gap} ({low} to {high}). "
        f"{advice}"
    )


@notice
def without_say(targets: Sequence[str]) -> str:
    return (
        f"No subset was shown to beat chance for {listed(targets, 'or')}. Such a target has no say "
        "in which subsets are good, and the verdicts say nothing of it."
    )


@notice
def possible_leak(features: Sequence[str], target: str) -> str:
    return (
        f"Possible leak: {listed(features, 'or')} alone predicts {target} almost perfectly. "
        f"Pass {option('drop', 'COL')} for a column that is not known before the target is."
    )


@notice
def worth_in_gaps(feature: str) -> str:
    return (
        f"The worth of {feature} is {GAPS_ONLY}, not its value. That is often a leak: "
        "check why the cell is left empty, and when."
    )


@notice
def part_of_period(feature: str, helps: list[int], fails: list[int], count: int) -> str:
    return f"{feature} {in_periods(helps, fails, count)}."


@notice
def pooled_labels(features: Sequence[str]) -> str:
    return (
        f"The model pools the labels of {listed(features)} that under five rows share, so that "
        "it names no single row."
    )


@notice
def unscored_classes(classes: Sequence[str]) -> str:
    return (
        f"The class {listed(classes, 'or')} could not be scored: no fold both learns and tests it. "
        "Add rows of it, or merge it with another."
    )


@notice
def rare_classes(classes: Sequence[str], folds: int) -> str:
    return (
        f"The class {listed(classes, 'or')} has too few rows to be scored in each of the {folds} "
        "folds, so the answer says little about it."
    )


@notice
def fewer_folds(count: int, asked: int) -> str:
    return f"There are {count} folds in place of {asked}, as more could not all be scored."


@notice
def failed_fits(count: int) -> str:
    return (
        f"The model could not be fitted or scored on {counted(count, 'subset')}, so "
        "a better one than the recommended may be among them. No verdict rests on those."
    )


@notice
def selection_cut_short() -> str:
    return f"{option('time_limit')} cut the selection short. Allow more time for firmer verdicts."


@notice
def free_features(features: Sequence[str], has_panels: bool) -> str:
    return (
        f"{option('panels' if has_panels else 'costs')} leaves out {len(features):,} of the "
        f"features; they count as free: {listed(features)}."
    )


@notice
def runs_cut_short(runs: int) -> str:
    return (
        f"The time limit ended the search before all {runs} runs were done. "
        "The same command goes on from here."
    )


@notice
def still_climbing() -> str:
    return (
        "The time limit ended the first climb, so the network holds only the best subset so far, "
        "which may be no optimum."
    )


@notice
def failed_scores(count: int, scored: int) -> str:
    return (
        f"{count:,} of {scored:,} subsets could not be scored, and counted as worse than any other."
    )


@notice
def beta_too_high(beta: float, best: float) -> str:
    return f"No optimum is as fit as {option('beta', beta)}, so beta is the best fitness, {best:g}."


@notice
def failed_explanations(count: int, quoted: str = "") -> str:
    return f"{count} of the models could not be explained. {quoted}".rstrip()


@notice
def other_explainer(asked: str, used: str) -> str:
    return f"{option('shap', asked)} does not fit this model, so the {used} explainer was used."
