"""Whether some features carry the same information as another, whatever a fit makes of them."""

import numpy as np

from lonscope.fitness.priced.likelihood import Likelihood


def overlap(likelihood: Likelihood, feature: int, others: int, beside: int) -> float:
    """The share of a feature's effect that ``others`` predict, of what ``beside`` leaves open."""
    solution = likelihood.fit(beside).solution
    own, theirs = (
        np.concatenate(
            [p for each in likelihood.encoded(subset) for p in each.tested], dtype=float
        ).T
        for subset in (feature, others)
    )
    known = solution.design.T.astype(float)
    own, theirs = (columns - _fitted(known, columns) for columns in (own, theirs))
    effect = _fitted(own, solution.slopes[0].T)
    return float((_fitted(theirs, effect) ** 2).sum() / ((effect**2).sum() or np.inf))


def _fitted(columns: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """By least squares, with a little ridge, as a feature's categories sum to nothing."""
    gram = columns.T @ columns + 1e-6 * np.eye(columns.shape[1])
    return columns @ np.linalg.solve(gram, columns.T @ targets)
