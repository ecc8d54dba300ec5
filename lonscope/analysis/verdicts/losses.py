"""Each held-out row's loss, and the blocks of rows that tests count as independent.

Predictions are recalibrated first. Otherwise a copy of a feature seems to help a penalised model,
whose penalty it halves, and an overconfident model seems worse than chance.
"""

import numpy as np

from lonscope.dataset import Dataset

_MOST_BLOCKS = 1000
#: No single row can cost more than the log of this, and so decide a test alone.
_LEAST_PROBABILITY = 1e-3
_SHARPEST = 4.0


def independent_units(dataset: Dataset) -> np.ndarray:
    """For each row, the number of its group, its stretch of time, or else itself."""
    rows = len(dataset.y)
    if dataset.groups is not None:
        codes = dataset.groups
    elif dataset.times is not None:
        earlier = np.searchsorted(np.sort(dataset.times), dataset.times)
        codes = earlier // round(rows ** (1 / 3))
    else:
        return np.arange(rows)
    return np.unique(codes, return_inverse=True)[1]


def blocks_of(dataset: Dataset) -> np.ndarray:
    """The same, with units merged until a subset's losses take little memory."""
    return independent_units(dataset) % _MOST_BLOCKS


def squared_losses(truth: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """Squared error, of values or of probabilities, around the best rising line."""
    if predictions.ndim == 1:
        wanted, predictions = truth[:, None], predictions[:, None]
    else:
        wanted = np.eye(predictions.shape[1])[truth]
    wanted, predictions = wanted - wanted.mean(axis=0), predictions - predictions.mean(axis=0)
    spread = np.vdot(predictions, predictions)
    slope = max(0.0, np.vdot(wanted, predictions) / spread) if spread else 0.0
    return np.square(wanted - slope * predictions).sum(axis=1)


def log_losses(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Log loss at the best sharpness, where 0 is the class shares and 1 the model as it is."""
    rows = np.arange(len(truth))
    shares = np.bincount(truth, minlength=probabilities.shape[1])[:, None] / len(truth)
    by_class = np.maximum(np.ascontiguousarray(probabilities.T), 1e-12)
    lifts = np.log(by_class / by_class.mean(axis=1, keepdims=True))
    observed, sharpness = lifts[truth, rows].sum(), 1.0
    for _ in range(8):
        adjusted = shares * np.exp(sharpness * lifts)
        adjusted /= adjusted.sum(axis=0)
        weighted = adjusted * lifts
        expected = weighted.sum(axis=0)
        curvature = np.vdot(weighted, lifts) - expected @ expected
        step = (observed - expected.sum()) / max(curvature, 1e-12)
        moved = min(max(sharpness + min(max(step, -0.5), 1.0), 0.0), _SHARPEST)
        if abs(moved - sharpness) < 0.005:
            break
        sharpness = moved
    return -np.log(np.maximum(adjusted[truth, rows], _LEAST_PROBABILITY))
