"""How much model fitting the analysis may do.

The limits are counts that follow from the table and the settings, so one seed gives one result.
Only ``time_limit`` brings in the clock.
"""

import math
from dataclasses import dataclass

import numpy as np

from lonscope.fitness.folds import strata_of, within
from lonscope.fitness.linear import LinearObjective
from lonscope.fitness.logistic import LogisticObjective
from lonscope.fitness.objective import TableObjective
from lonscope.runtime.budget import Budget
from lonscope.settings import Settings

#: In units of rows × folds × outputs × columns × (columns + 20), the shape of a linear fit's cost.
_LINEAR_WORK = 5e9
_MOST_CELLS = 4_000_000
#: Also keeps trees below 32,768 nodes, past which shap's tree explainer overflows.
_MOST_ROWS = 10_000
_FEWEST_ROWS = 2000
_FEWEST_OF_A_CLASS = 50


@dataclass(frozen=True)
class Effort:
    #: How many of the best optima are explained.
    optima: int
    #: How many rows of the table their models see.
    rows: int
    #: How many subsets are scored to price pre-filtering.
    evaluations: int
    #: No work starts once it has expired.
    budget: Budget

    @classmethod
    def of(
        cls, objective: TableObjective, settings: Settings, best: str, searched: int
    ) -> "Effort":
        """The effort after a search that scored ``searched`` subsets, with ``best`` the best."""
        budget = Budget.start(settings.time_limit)
        dataset = objective.dataset
        widths = np.where(dataset.categorical, np.fmax.reduce(dataset.matrix, initial=0) + 1, 1)
        rows = min(len(dataset.y), max(_FEWEST_ROWS, _MOST_CELLS // int(widths.sum())))
        columns = 1 + widths[np.array(list(best)) == "1"].sum()
        outputs = len(dataset.classes) if len(dataset.classes) > 2 else 1
        row_work = len(objective.folds) * outputs * columns * (columns + 20)
        if not objective.is_cheap:
            rows = min(rows, _MOST_ROWS)
            optima, evaluations = np.clip(searched / 50, 10, 200), min(searched / 20, 2000)
        elif not isinstance(objective, LinearObjective):
            rows = min(rows, _FEWEST_ROWS)
            optima = np.clip(2e4 / rows, 10, 20)
            evaluations = min(2e10 / (len(dataset.y) ** 2 * (columns + 20)), 2000)
        else:
            optima = np.clip(_LINEAR_WORK / (rows * row_work), 5, Settings.explain)
            evaluations = min(2 * _LINEAR_WORK / (len(dataset.y) * row_work), 10_000)
        # A user who asks for more optima than the default gets that many more in step.
        optima *= max(1, settings.explain / Settings.explain)
        return cls(min(settings.explain, round(optima)), rows, int(evaluations), budget)


def may_permute(settings: Settings) -> bool:
    """Whether there is time for shap to compile its permutation explainer, as each process must."""
    return settings.shap == "permutation" or (settings.time_limit or math.inf) >= 10


def for_all_features(objective: TableObjective) -> TableObjective:
    """The same model, by L-BFGS where Newton's method would take minutes on all features."""
    return objective.for_many_features() if isinstance(objective, LogisticObjective) else objective


def thinned(objective: TableObjective, rows: int, seed: int) -> TableObjective:
    """The objective on a stratified sample of about ``rows`` rows, each in its own folds."""
    dataset = objective.dataset
    size = len(dataset.y)
    if rows >= size:
        return objective
    rng = np.random.default_rng(seed)
    classes = strata_of(dataset)
    kept = np.zeros(size, dtype=bool)
    for label in np.unique(classes):
        members = rng.permutation(np.flatnonzero(classes == label))
        kept[members[: max(_FEWEST_OF_A_CLASS, len(members) * rows // size)]] = True
    sample = np.flatnonzero(kept)
    return objective.on(dataset.take(sample), within(objective.folds, sample))
