"""Scores on the rows that the whole search never saw."""

import math
import warnings

import numpy as np
import pandas as pd

from lonscope.dataset import Dataset
from lonscope.fitness.folds import independent_units
from lonscope.fitness.objective import TableObjective

#: The whole table, the rows that were searched and the rows that were kept back.
Holdout = tuple[Dataset, np.ndarray, np.ndarray]

_MOST_DRAWS, _FEWEST_DRAWS, _DRAWN_ROWS = 1000, 200, 2_000_000


def holdout_table(
    objective: TableObjective, holdout: Holdout, recommended: int, seed: int
) -> pd.DataFrame:
    """Two models fitted on all searched rows, each with a 95% bootstrap interval."""
    dataset, searched, held = holdout
    split = objective.on(dataset, ((searched, held),))
    models = {"recommended": recommended, "all features": 2 ** len(dataset.features) - 1}
    rows = [
        (model, subset.bit_count(), len(held), *_scored(split, subset, seed))
        for model, subset in models.items()
    ]
    return pd.DataFrame(rows, columns=["model", "size", "rows", "score", "low", "high"])


def _scored(split: TableObjective, subset: int, seed: int) -> tuple[float, float, float]:
    score = split.score(subset)
    if math.isnan(score):
        return score, score, score
    held = split.folds[0][1]
    rows, random = split.dataset.take(held), np.random.default_rng([seed, 5])
    units = independent_units(len(held), rows.groups, rows.times)
    count, draws = units.max() + 1, []
    most = _MOST_DRAWS if split.is_cheap else _FEWEST_DRAWS
    with warnings.catch_warnings(action="ignore"):
        try:
            predictions = split.predictions(subset)[0]
            # The metric may see more in the model than its predictions, such as its margins.
            offset = score - split.measure(held, predictions)
            for _ in range(np.clip(_DRAWN_ROWS // len(held), _FEWEST_DRAWS, most)):
                copies = np.bincount(random.integers(count, size=count), minlength=count)
                drawn = np.repeat(np.arange(len(held)), copies[units])
                draws.append(split.measure(held[drawn], predictions[drawn]) + offset)
        except Exception:
            # A user's scorer may need the fitted model; the score stands without an interval.
            return score, math.nan, math.nan
        low, high = np.nanquantile(draws, [0.025, 0.975]) if count > 1 else (math.nan, math.nan)
    return score, low, high
