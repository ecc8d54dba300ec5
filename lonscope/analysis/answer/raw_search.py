"""What a raw search found: the best score at each size, and what each run brought."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from lonscope.fitness.objective import FAILED, Objective
from lonscope.model import LON, Search, to_bits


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
    """A row for each run: its final fitness, and how many new subsets it found.

    These are the good subsets that it ``reached`` first; without such, a new global optimum.
    """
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
