"""The sample of a very tall table that the additive model learns from."""

import sys

import numpy as np

from lonscope.dataset import Dataset
from lonscope.fitness.folds import strata_of

#: More rows than both of these allow would take gigabytes, and add next to nothing.
_ENOUGH_ROWS, _MOST_CELLS = 50_000, 6_000_000


def thinned(
    dataset: Dataset, rows: np.ndarray, wanted: int = sys.maxsize
) -> tuple[np.ndarray, np.ndarray | None]:
    """Those of these rows to learn from, at most as many as are ``wanted``, and their weights.

    A rare class, or a rare event, keeps all of its rows, and the others weigh for those left out.
    """
    most = min(max(_ENOUGH_ROWS, _MOST_CELLS // max(len(dataset.features), 1)), wanted)
    weights = dataset.weights
    if len(rows) <= most:
        return rows, None if weights is None else weights[rows]
    kinds = strata_of(dataset)[rows]
    sizes, random = np.bincount(kinds), np.random.default_rng(0)
    stands_for = np.zeros(len(rows))
    for done, kind in enumerate(np.argsort(sizes, kind="stable")):
        count = min(sizes[kind], most // (len(sizes) - done))
        kept = random.choice(np.flatnonzero(kinds == kind), count, replace=False)
        stands_for[kept], most = sizes[kind] / max(count, 1), most - count
    kept = np.flatnonzero(stands_for)
    return rows[kept], stands_for[kept] * (1 if weights is None else weights[rows[kept]])
