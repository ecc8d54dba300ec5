"""Each held-out row's share in a score's error, from which every interval is made.

The shares of a fold sum to zero, and the sum of their squares estimates the score's variance.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import xlogy

from lonscope.fitness import formulas

#: The metrics whose shares have a formula. The others take the ``jackknife``.
SMOOTH_METRICS = (
    *(formulas.ROC_AUC, formulas.LOG_LOSS, formulas.R2),
    *(formulas.RMSE, formulas.POISSON, formulas.D2_POISSON),
)


def shares(
    formula: int, truth: np.ndarray, predictions: np.ndarray, weights: np.ndarray | None
) -> np.ndarray:
    """Return each row's weight times the metric's derivative by that weight.

    This is the infinitesimal jackknife (Jaeckel 1972), and for ROC AUC DeLong's method (1988).
    """
    weights = np.full(len(truth), 1 / len(truth)) if weights is None else weights / weights.sum()
    if formula == formulas.ROC_AUC:
        labels = [1] if predictions.shape[1] == 2 else np.unique(truth).tolist()
        areas = [_of_area(truth == label, predictions[:, label], weights) for label in labels]
        return np.mean(areas, axis=0)
    if formula == formulas.LOG_LOSS:
        chances = predictions[np.arange(len(truth)), truth]
        losses = -np.log(chances.clip(formulas.EPSILON, 1 - formulas.EPSILON))
    else:
        is_squared = formula in (formulas.R2, formulas.RMSE)
        losses, constant = (
            (truth - fit) ** 2 if is_squared else 2 * (xlogy(truth, truth / fit) - truth + fit)
            for fit in (predictions, weights @ truth)
        )
    loss = weights @ losses
    if formula in (formulas.R2, formulas.D2_POISSON):
        spread = weights @ constant or np.inf
        return weights * (constant * loss / spread - losses) / spread
    return weights * (loss - losses) / (2 * np.sqrt(loss) or 1 if formula == formulas.RMSE else 1)


def jackknife(
    measure: Callable[[np.ndarray], float], score: float, blocks: np.ndarray
) -> np.ndarray:
    """Return the rows' shares in any metric, from leaving out each of their ``blocks`` in turn.

    A block with the part h of the rows has the share (1 − h)(score − the score without it), which
    its rows divide evenly. ``measure`` gives the metric of the rows at some positions.
    """
    out = np.zeros(len(blocks))
    for block in np.unique(blocks) if np.ptp(blocks) else ():
        is_out = blocks == block
        # Without the only row of a class, a metric may have no value.
        shift = np.nan_to_num(score - measure(np.flatnonzero(~is_out)))
        out[is_out] = (1 - is_out.mean()) * shift / is_out.sum()
    return out - out.mean()


def _of_area(is_positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A row's placement is the share of the other class that it is rightly ordered with."""
    ranks = np.unique(scores, return_inverse=True)[1]
    positive, negative = (weights * side / (weights @ side) for side in (is_positive, ~is_positive))
    above, below = (np.bincount(ranks, side) for side in (positive, negative))
    wins, losses = ((side.cumsum() - side / 2)[ranks] for side in (below, above))
    area = positive @ wins
    return positive * (wins - area) + negative * (1 - losses - area)
