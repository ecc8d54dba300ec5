"""The baselines beside the best subset of a study."""

import math

import pandas as pd

from lonscope.fitness.objective import Objective, TableObjective
from lonscope.model import to_bits
from lonscope.runtime import progress
from lonscope.samplers.baselines.evolution import evolve
from lonscope.samplers.baselines.greedy import best_prefix, grow
from lonscope.samplers.baselines.landscape import Landscape
from lonscope.samplers.space import Space


def compare(
    objective: Objective,
    best_fitness: float,
    runs: int = 30,
    seed: int = 0,
    space: Space | None = None,
) -> pd.DataFrame:
    """One row for the filter (given a table), for forward selection, and for each genetic run.

    ``ratio`` is fitness over ``best_fitness``, and null unless that is above 0. ``success`` says
    that a result is at least as fit, and ``optimum`` is where it climbs to.
    """
    landscape, n_features = Landscape(objective, space), len(objective.features)
    results = []
    if isinstance(objective, TableObjective):
        results.append(("filter", 0, best_prefix(landscape, objective)))
    results.append(("forward", 0, grow(landscape)))
    for run in progress.bar("Genetic runs", runs, "run", iterable=range(runs), delay=1):
        results.append(("genetic", run, evolve(landscape, seed, run)))
    return pd.DataFrame(
        {
            "method": method,
            "run": run,
            "bits": to_bits(subset, n_features),
            "size": subset.bit_count(),
            "fitness": landscape.fitness(subset),
            "ratio": landscape.fitness(subset) / best_fitness if best_fitness > 0 else math.nan,
            "success": landscape.level(subset) >= objective.level(best_fitness),
            "optimum": to_bits(landscape.ascend(subset), n_features),
        }
        for method, run, subset in results
    )


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    """For each method of ``compare``: its ``runs``, and the mean of each measure over them."""
    means = {name: (name, "mean") for name in ("size", "fitness", "ratio", "success")}
    return results.groupby("method", as_index=False, sort=False).agg(runs=("run", "size"), **means)


def mann_whitney(first: pd.DataFrame, second: pd.DataFrame, measure: str = "ratio") -> float:
    """The two-sided p-value that the genetic runs of two comparisons differ in a measure."""
    from scipy.stats import mannwhitneyu

    samples = [results[measure][results.method == "genetic"] for results in (first, second)]
    return 1.0 if pd.concat(samples).nunique() == 1 else float(mannwhitneyu(*samples).pvalue)
