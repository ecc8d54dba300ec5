"""What a search found, and whether it was enough, in plain words."""

import pandas as pd

from lonscope.model import LON, feature_names
from lonscope.runtime.counting import counted
from lonscope.wording.words import listed, number

ENUMERATED = "Every allowed subset was scored, so the search missed nothing."
SAMPLED = "The network is a random sample, and may lack the best optimum."
CUT_SHORT = (
    "Perhaps not: the time limit ended the work. The same command with more time goes on from "
    "there."
)


def best_optimum(lon: LON) -> list[str]:
    """The answer where there are no verdicts."""
    best, ties = lon.ranked().iloc[0], int(lon.optima.is_global.sum()) - 1
    held = feature_names(best.bits, lon.features)
    subject = f"subset holds {listed(held)}" if lon.features else f"optimum is {best.bits}"
    tied = f" It ties with {counted(ties, 'other optimum', 'other optima')}." if ties else ""
    return [f"The best {subject}, with fitness {best.fitness:.10g}.{tied}"]


def sufficiency(runs: pd.DataFrame, reached: dict[int, int] | None) -> str:
    """Whether more runs are likely to find more.

    ``reached`` has the run that first reached each minimal subset, where there are such.
    """
    count, hits = len(runs), int(runs.reached_best.sum())
    if count < 3:
        return f"It takes more than {counted(count, 'run')} to tell if the search was enough."
    last = max(1, count // 3)
    news = int(runs.new_subsets.tail(last).sum())
    noun = "new best subset" if reached is None else "new good subset"
    facts = (
        f"{hits:,} of {count:,} runs reached the best fitness, and the last "
        f"{last if last > 1 else 'one'} found {counted(news, noun) if news else 'no ' + noun}"
    )
    if reached is None:
        enough = hits > 1 and not news
    else:
        early = late = 0
        for subset, run in reached.items():
            early, late = (early | subset, late) if run < count - last else (early, late | subset)
        enough = hits > 1 and bool(reached) and not late & ~early
        if enough and news:
            facts += " but no new feature"
    return f"{facts}: {'the search looks sufficient' if enough else 'more runs may find more'}."


def optimism(lon: LON) -> list[str]:
    return [
        f"The best fitness in the network, {number(lon.optima.fitness.max())}, is optimistic: "
        "it is the luckiest of many tries on the same folds."
    ]
