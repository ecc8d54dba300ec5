"""Information gain as Weka finds it, with numbers cut by Fayyad and Irani's method."""

import math

import numpy as np

from lonscope.dataset import Dataset


def information_gains(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    """Each feature's gain on these rows, in bits, summed over the targets.

    Values and times are cut at their quartiles, and events are told from censored times.
    """
    parts = (
        (part, own.searchsorted(rows[np.isin(rows, own)])) for own, part in dataset.by_target()
    )
    return np.sum([_gains(*each) for each in parts], axis=0)


def _gains(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    y = dataset.y[rows]
    if not dataset.classes:
        y = np.searchsorted(np.quantile(y, [0.25, 0.5, 0.75]), y)
    if dataset.events is not None:
        y = 2 * y + dataset.events[rows]
    weights = dataset.row_weights[rows]
    # What a cut must pay depends on the number of rows, which the weights' unit must not change.
    weights = weights / weights.mean()
    columns = zip(dataset.matrix.T, dataset.categorical, strict=True)
    return np.array([_gain(values[rows], y, weights, is_text) for values, is_text in columns])


def _gain(values: np.ndarray, y: np.ndarray, weights: np.ndarray, categorical: bool) -> float:
    present = ~np.isnan(values)
    distinct, codes = np.unique(values[present], return_inverse=True)
    if len(distinct) < 2:
        return 0.0
    counts = np.zeros((len(distinct), y.max() + 1))
    np.add.at(counts, (codes, y[present]), weights[present])
    if not categorical:
        counts = _intervals(counts)
    shares = counts.sum(axis=1) / counts.sum()
    counts += np.outer(shares, np.bincount(y[~present], weights[~present], counts.shape[1]))
    return float(_entropy(counts.sum(axis=0)) - shares @ _entropy(counts))


def _intervals(counts: np.ndarray) -> np.ndarray:
    """Class counts by interval, in any order, from class counts by increasing value."""
    intervals, waiting = [], [counts]
    while waiting:
        part = waiting.pop()
        if cut := _cut(part):
            waiting += [part[:cut], part[cut:]]
        else:
            intervals.append(part.sum(axis=0))
    return np.array(intervals)


def _cut(counts: np.ndarray) -> int:
    """How many values go left of the best cut; 0 if it does not pay for its description."""
    if len(counts) < 2:
        return 0
    whole, lefts = counts.sum(axis=0), counts.cumsum(axis=0)[:-1]
    # Summed, not subtracted, so that rounding leaves no weight in an empty class.
    rights, rows = counts[::-1].cumsum(axis=0)[-2::-1], whole.sum()
    after = (lefts.sum(axis=1) * _entropy(lefts) + rights.sum(axis=1) * _entropy(rights)) / rows
    best = int(after.round(12).argmin())
    parts = np.array([whole, lefts[best], rights[best]])
    classes, entropies = np.count_nonzero(parts, axis=1), _entropy(parts)
    saved = (classes * entropies) @ [1, -1, -1]
    cost = (math.log2(len(lefts)) + math.log2(3 ** int(classes[0]) - 2) - saved) / rows
    return best + 1 if entropies[0] - after[best] > max(cost, 0) else 0


def _entropy(counts: np.ndarray) -> np.ndarray:
    shares = counts / counts.sum(axis=-1, keepdims=True)
    return -(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1)
