"""The built-in metrics, equal to scikit-learn's, losses negated. Kernels can call the first two."""

import numpy as np
from scipy.special import xlogy

from lonscope.fitness.compiling import kernel
from lonscope.spelling import option

#: The first six need only the predicted classes, the next two need probabilities.
ACCURACY, BALANCED_ACCURACY, F1, F1_MACRO, MCC, KAPPA, ROC_AUC, LOG_LOSS, R2, RMSE = range(10)
#: No kernel of a model computes these.
POISSON, D2_POISSON, CONCORDANCE = range(10, 13)

#: scikit-learn keeps probabilities this far from 0 and 1 before it takes their logarithm.
EPSILON = float(np.finfo(float).eps)


@kernel
def of_confusion(code: int, confusion: np.ndarray) -> float:
    """A metric up to ``KAPPA``, from float counts of true (rows) by predicted classes."""
    total = correct = chance = true_squares = predicted_squares = 0.0
    recalls = true_classes = f1s = seen_classes = predicted_classes = f1 = 0.0
    for label in range(len(confusion)):
        hits, true, predicted = confusion[label, label], 0.0, 0.0
        for other in range(len(confusion)):
            true += confusion[label, other]
            predicted += confusion[other, label]
        total += true
        correct += hits
        chance += true * predicted
        true_squares += true * true
        predicted_squares += predicted * predicted
        f1 = 2 * hits / (true + predicted) if hits else 0.0
        f1s += f1
        seen_classes += true + predicted > 0
        recalls += hits / true if true else 0.0
        true_classes += true > 0
        predicted_classes += predicted > 0
    if code == ACCURACY:
        return correct / total
    if code == BALANCED_ACCURACY:
        return recalls / true_classes
    if code == F1:
        return f1
    if code == F1_MACRO:
        return f1s / seen_classes
    if code == KAPPA:
        return (correct * total - chance) / (total * total - chance)
    # Rounding keeps sums of weights from cancelling, so the spread cannot tell this.
    if true_classes < 2 or predicted_classes < 2:
        return 0.0
    spread = (total * total - true_squares) * (total * total - predicted_squares)
    return (correct * total - chance) / np.sqrt(spread)


@kernel
def of_squares(code: int, error: float, spread: float, rows: float) -> float:
    """``R2`` or ``RMSE``, from the summed squares of the errors and of the centred target."""
    if code == RMSE:
        return -np.sqrt(error / rows)
    if rows < 2:
        return np.nan
    return 1 - error / spread if spread else 1.0 - (error != 0)


def of_values(
    code: int, truth: np.ndarray, predictions: np.ndarray, weights: np.ndarray | None = None
) -> float:
    """A regression metric."""
    mean = truth.mean() if weights is None else np.average(truth, weights=weights)
    if code in (POISSON, D2_POISSON):
        if predictions.min() <= 0:
            raise ValueError(
                f"A Poisson metric needs predictions above 0. Pass {option('model', 'additive')}, "
                "or another model with a Poisson loss."
            )
        deviance = _deviance(truth, predictions, weights)
        if code == POISSON:
            return -deviance
        return 1 - deviance / _deviance(truth, mean, weights) if np.ptp(truth) else np.nan
    errors, centred = truth - predictions, truth - mean
    if weights is not None:
        roots = np.sqrt(weights / weights.mean())
        errors, centred = errors * roots, centred * roots
    return of_squares(code, float(errors @ errors), float(centred @ centred), float(len(truth)))


def of_probabilities(
    code: int, truth: np.ndarray, probabilities: np.ndarray, weights: np.ndarray | None = None
) -> float:
    """A classification metric, from class codes and rows by classes."""
    rows, classes = probabilities.shape
    if code == LOG_LOSS:
        logs = np.log(probabilities[np.arange(rows), truth].clip(EPSILON, 1 - EPSILON))
        return float(logs.sum() / rows if weights is None else weights @ logs / weights.sum())
    if code == ROC_AUC:
        labels = [1] if classes == 2 else np.unique(truth).tolist()
        return sum(_area(truth == y, probabilities[:, y], weights) for y in labels) / len(labels)
    pairs = np.bincount(truth * classes + probabilities.argmax(axis=1), weights, classes**2)
    return of_confusion(code, pairs.reshape(classes, classes).astype(float))


def _deviance(counts: np.ndarray, means: np.ndarray, weights: np.ndarray | None) -> float:
    return 2 * float(np.average(xlogy(counts, counts / means) - counts + means, weights=weights))


def _area(is_positive: np.ndarray, scores: np.ndarray, weights: np.ndarray | None) -> float:
    """The share of pairs of a positive and a negative row in the right order; a tie is half."""
    positives, negatives = scores[is_positive], np.sort(scores[~is_positive])
    if not (pairs := len(positives) * len(negatives)):
        return np.nan
    # Searching is many times as quick for values that are in order.
    positives = np.sort(positives) if weights is None else positives
    lower, not_higher = (negatives.searchsorted(positives, side) for side in ("left", "right"))
    if weights is None:
        return int((lower + not_higher).sum()) / 2 / pairs
    below = np.append(0, weights[~is_positive][scores[~is_positive].argsort()].cumsum())
    wins = np.average(below[lower] + below[not_higher], weights=weights[is_positive])
    return float(wins / 2 / below[-1])
