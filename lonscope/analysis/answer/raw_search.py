"""What a raw search found: the best score at each size, and what each run brought."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from lonscope.fitness.objective import FAILED, Objective
from lonscope.model import LON, Search, feature_names, to_bits
from lonscope.runtime.counting import counted
from lonscope.wording.words import listed, number


def pareto_front(search: Search, objective: Objective, known: dict[int, float]) -> pd.DataFrame:
    """The sizes whose best subset beats every smaller one.

    ILS seldom scores small subsets, so those that are ``known`` from the verdicts count too.
    """
    front = search.front.copy()
    for subset, score in known.items():
        if (level := objective.level(score)) != FAILED:
            bits = to_bits(subset, len(objective.features))
            front.loc[len(front)] = [subset.bit_count(), objective.fitness(level), bits]
    front = front.sort_values(["size", "fitness", "bits"], ascending=[True, False, True])
    front = front.dropna()
    improves = front.fitness > front.fitness.cummax().shift(fill_value=-np.inf)
    return front[improves].reset_index(drop=True)


def first_reached(search: Search, subsets: Iterable[int]) -> dict[int, int]:
    """For each subset that lies within the last optimum of some run, the first such run."""
    ends = [int(path[-1], 2) for path in search.paths]
    runs = {s: next((run for run, end in enumerate(ends) if s & end == s), None) for s in subsets}
    return {subset: run for subset, run in runs.items() if run is not None}


def run_table(lon: LON, search: Search, reached: dict[int, int] | None) -> pd.DataFrame:
    """Without minimal subsets that were ``reached``, a run's news is a global optimum."""
    ends = lon.optima.set_index("bits").loc[[path[-1] for path in search.paths]]
    if reached is None:
        news = (ends.is_global & ~ends.index.duplicated()).to_numpy(int)
    else:
        news = np.bincount(np.array(list(reached.values()), int), minlength=len(ends))
    return pd.DataFrame(
        {
            "run": range(len(ends)),
            "fitness": ends.fitness.to_numpy(),
            "reached_best": ends.is_global.to_numpy(),
            "new_subsets": news,
        }
    )


def best_optimum(lon: LON) -> list[str]:
    """The answer where there are no verdicts."""
    best, ties = lon.ranked().iloc[0], int(lon.optima.is_global.sum()) - 1
    held = feature_names(best.bits, lon.features)
    subject = f"subset holds {listed(held)}" if lon.features else f"optimum is {best.bits}"
    tied = f" It ties with {counted(ties, 'other optimum', 'other optima')}." if ties else ""
    return [f"The best {subject}, with fitness {best.fitness:.10g}.{tied}"]


def sufficiency(runs: pd.DataFrame, reached: dict[int, int] | None) -> list[str]:
    """``reached`` has the run that first reached each minimal subset, where there are such."""
    count, hits = len(runs), int(runs.reached_best.sum())
    if count < 3:
        return [f"It takes more than {counted(count, 'run')} to tell if the search was enough."]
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
    return [f"{facts}: {'the search looks sufficient' if enough else 'more --runs may find more'}."]


def optimism(lon: LON) -> list[str]:
    return [
        f"The best fitness in the network, {number(lon.optima.fitness.max())}, is optimistic: "
        "it is the luckiest of many tries on the same folds."
    ]
