"""A value for each fold, where a metric is taken over the rows of all folds at once."""

import math
from collections.abc import Callable

import numpy as np

#: Past so many rows, they are left out in this many blocks, so the cost stays linear in the rows.
_MOST_BLOCKS = 200


def pseudo_values(measure: Callable[[np.ndarray], float], rows: int) -> np.ndarray:
    """Jackknife pseudo-values of a measure of row positions, shifted to have it as their mean.

    The standard error of their mean is the jackknife's. The blocks depend on ``rows`` alone, so the
    values of two subsets can be subtracted.
    """
    positions, count = np.arange(rows), min(rows, _MOST_BLOCKS)
    pooled = measure(positions)
    blocks = np.random.default_rng(0).permutation(rows) % count
    without = np.array([measure(positions[blocks != block]) for block in range(count)])
    # Without the only row of a class, a metric may have no value.
    shifts = np.nan_to_num(pooled - without)[blocks]
    return pooled + math.sqrt((rows - 1) * (count - 1)) * (shifts - shifts.mean())
