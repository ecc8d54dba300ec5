"""The built-in metrics, equal to scikit-learn's, losses negated. Kernels can call the first two."""

import numpy as np

from lonscope.fitness.compiling import kernel

#: The first six need only the predicted classes, the next two need probabilities.
ACCURACY, BALANCED_ACCURACY, F1, F1_MACRO, MCC, KAPPA, ROC_AUC, LOG_LOSS, R2, RMSE = range(10)

#: scikit-learn keeps probabilities this far from 0 and 1 before it takes their logarithm.
EPSILON = float(np.finfo(float).eps)


@kernel
def of_confusion(code: int, confusion: np.ndarray) -> float:
    """A metric up to ``KAPPA``, from float counts of true (rows) by predicted classes."""
    total = correct = chance = true_squares = predicted_squares = 0.0
    recalls = true_classes = f1s = seen_classes = f1 = 0.0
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
    spread = (total * total - true_squares) * (total * total - predicted_squares)
    return (correct * total - chance) / np.sqrt(spread) if spread else 0.0


@kernel
def of_squares(code: int, error: float, spread: float, rows: float) -> float:
    """``R2`` or ``RMSE``, from the summed squares of the errors and of the centred target."""
    if code == RMSE:
        return -np.sqrt(error / rows)
    if rows < 2:
        return np.nan
    return 1 - error / spread if spread else 1.0 - (error != 0)


def of_probabilities(code: int, truth: np.ndarray, probabilities: np.ndarray) -> float:
    """A classification metric, from class codes and rows by classes."""
    rows, classes = probabilities.shape
    if code == LOG_LOSS:
        chances = probabilities[np.arange(rows), truth]
        return float(np.log(chances.clip(EPSILON, 1 - EPSILON)).sum()) / rows
    if code == ROC_AUC:
        labels = [1] if classes == 2 else np.unique(truth).tolist()
        return sum(_area(truth == y, probabilities[:, y]) for y in labels) / len(labels)
    pairs = np.bincount(truth * classes + probabilities.argmax(axis=1), minlength=classes**2)
    return of_confusion(code, pairs.reshape(classes, classes).astype(float))


def _area(is_positive: np.ndarray, scores: np.ndarray) -> float:
    """The share of pairs of a positive and a negative row in the right order; a tie is half."""
    positives, negatives = scores[is_positive], np.sort(scores[~is_positive])
    wins = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    pairs = len(positives) * len(negatives)
    return int(wins.sum()) / 2 / pairs if pairs else np.nan
