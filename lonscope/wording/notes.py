"""What a table shows in one study, and how it was limited."""

from collections.abc import Sequence

from lonscope.notices import notice
from lonscope.runtime.counting import counted
from lonscope.spelling import option


@notice
def calibrated(
    rows: int, is_held_out: bool, groups: int, off: int, worst: tuple[str, float, float] | None
) -> str:
    """``off`` counts the miscalibrated groups.

    ``worst`` is one's output, prediction and outcome.
    """
    found = "The predicted chances agree with what happened, as far as these rows can tell."
    if worst:
        found = (
            f"The predicted chances are clearly off in {off} of {counted(groups, 'group')}: "
            f"where the {worst[0]} was put at {worst[1]:.0%}, it was {worst[2]:.0%}."
        )
    if is_held_out:
        return f"{found} These are the {rows:,} held-out rows, which took no part in the search."
    return (
        f"{found} Each of these {rows:,} rows was predicted by a model fitted without it. They "
        "helped to choose the features, so new rows may fare a little worse."
    )


@notice
def clustered_sample(sample: int, high: int) -> str:
    return (
        f"The tree is built on a sample of {sample:,} of the {high:,} high optima; each of the "
        "others joins the cluster with the nearest centroid."
    )


@notice
def top_links(count: int) -> str:
    return f"The top {count} links are drawn."


@notice
def resampled_runs(level: str, resamples: int, runs: int) -> str:
    return f"The intervals hold {level} of {resamples} resamples of the {runs:,} runs."


@notice
def explained(
    optima: tuple[int, int],
    is_cut: bool,
    rows: tuple[int, int],
    explainers: Sequence[str],
    tree_rows: int,
    predictions: int | None,
) -> str:
    """``optima`` and ``rows`` say how many were taken, and of how many."""
    sentences = ["Every optimum was explained."]
    if optima[0] < optima[1]:
        cause = "the time limit" if is_cut else f"see {option('explain')}"
        sentences = [
            f"The best {optima[0]:,} of {optima[1]:,} optima were explained ({cause}); "
            "coefficients and SHAP are means over these alone."
        ]
    if rows[0] < rows[1]:
        sentences.append(f"Their models saw about {rows[0]:,} of the {rows[1]:,} rows.")
    named = {
        "linear": "the linear explainer, on every validation row",
        "tree": f"the tree explainer, on up to {tree_rows} validation rows a fold",
        "permutation": "the permutation explainer",
    }
    if explainers:
        sentences.append(f"SHAP values come from {' and '.join(named[n] for n in explainers)}.")
    if predictions:
        sentences.append(f"Permutations made about {predictions:,} predictions a fold.")
    return " ".join(sentences)


@notice
def priced_search(starts: int, escapes: int, optima: int, best: int, is_stopped: bool) -> str:
    """The start numbered ``best`` led to the best optimum. ``runs`` may have stopped it."""
    facts = (
        f"It climbed from {counted(starts, 'start')}, tried {counted(escapes, 'escape')}, and met "
        f"{counted(optima, 'optimum', 'optima')}. Start {best:,} led to the best"
    )
    if is_stopped:
        return f"Perhaps not. {facts}, and then {option('runs')} ended it. Raise that to go on."
    rest = "no other start was left"
    if starts > best:
        rest = f"the {counted(starts - best, 'start')} after it found no better"
    return f"Probably. {facts}, and {rest}. That is no proof that none is fitter."
