"""Harrell's concordance of risk scores with censored times."""

import numpy as np

from lonscope.fitness.compiling import kernel

#: Risks this close are tied, as in scikit-survival.
_TIED = 1e-8


def concordance(
    times: np.ndarray, events: np.ndarray, risks: np.ndarray, weights: np.ndarray | None = None
) -> float:
    """The share of comparable pairs whose earlier row has the higher risk; a tie is half.

    A pair is comparable if one row is known to have outlasted the other's event, and it weighs the
    product of its rows' weights. NaN if there is none. It takes O(n log n).
    """
    order = np.lexsort((events, -times))
    risks, ladder = risks[order], np.sort(risks)
    return _sweep(
        times[order],
        events[order],
        np.ones(len(order)) if weights is None else weights[order],
        ladder.searchsorted(risks),
        ladder.searchsorted(risks - _TIED),
        ladder.searchsorted(risks + _TIED, "right"),
    )


@kernel
def _sweep(
    times: np.ndarray,
    events: np.ndarray,
    weights: np.ndarray,
    ranks: np.ndarray,
    lower: np.ndarray,
    not_higher: np.ndarray,
) -> float:
    """Count the pairs from the latest row back, with a Fenwick tree of weights by risk."""
    tree = np.zeros(len(times) + 1)
    entered, outlasting, wins, pairs = 0, 0.0, 0.0, 0.0
    for row in range(len(times)):
        if not events[row]:
            continue
        while times[entered] > times[row] or not events[entered]:
            node = ranks[entered] + 1
            while node < len(tree):
                tree[node] += weights[entered]
                node += node & -node
            outlasting += weights[entered]
            entered += 1
        for node in (lower[row], not_higher[row]):
            while node:
                wins += weights[row] * tree[node] / 2
                node -= node & -node
        pairs += weights[row] * outlasting
    return wins / pairs
