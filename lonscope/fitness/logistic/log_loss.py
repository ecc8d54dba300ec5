"""The penalised log loss of logistic regression, with its gradient and Hessian.

The first class has logit 0, and each other class, an *output*, has a run of weights with its
intercept last. ``train`` is encoded columns by rows; ``targets`` is outputs by rows, with a 1 at
each row's class; ``row_weights`` average about 1; ``penalty`` is 1 / C.
"""

import math

import numpy as np

from lonscope.fitness.compiling import vectorised
from lonscope.fitness.linear.algebra import combine, correlate, weighted_gram

_TAYLOR = tuple(1 / math.factorial(order) for order in range(11, -1, -1))
_LOG_2 = math.log(2)
#: Keeps the Hessian positive when probabilities saturate or rounding swallows the penalty.
_DAMPING = 1e-14


@vectorised
def _exp(x: float) -> float:
    """``exp(x)`` for x <= 0, to 14 digits. Unlike the C library's, it vectorises."""
    x = x if x > -700.0 else -700.0
    doublings = np.rint(x * (1 / _LOG_2))
    rest, power = x - doublings * _LOG_2, 0.0
    for coefficient in _TAYLOR:
        power = power * rest + coefficient
    # Two to a whole power is written straight into a float's exponent bits.
    return power * np.int64((np.int64(np.int32(doublings)) + 1023) << 52).view(np.float64)


@vectorised
def _softmax(logits: np.ndarray, row_weights: np.ndarray, chances: np.ndarray) -> float:
    """Set each output's probability, and return the weighted sum of the rows' log normalisers."""
    outputs, rows = logits.shape
    tops, sums = np.zeros(rows), np.empty(rows)
    if outputs == 1:
        for row in range(rows):
            logit = logits[0, row]
            odds = _exp(-abs(logit))
            tops[row], sums[row] = (logit if logit > 0 else 0.0), 1 + odds
            chances[0, row] = (1.0 if logit > 0 else odds) / (1 + odds)
    else:
        for output in range(outputs):
            for row in range(rows):
                tops[row] = logits[output, row] if logits[output, row] > tops[row] else tops[row]
        for row in range(rows):
            sums[row] = _exp(-tops[row])
        for output in range(outputs):
            for row in range(rows):
                chances[output, row] = _exp(logits[output, row] - tops[row])
                sums[row] += chances[output, row]
        shares = np.empty(rows)
        for row in range(rows):
            shares[row] = 1 / sums[row]
        for output in range(outputs):
            for row in range(rows):
                chances[output, row] *= shares[row]
    # One logarithm serves as many rows of weight 1 as can be multiplied without overflow.
    total, uneven, run = 0.0, 0.0, int(700 / np.log(outputs + 1.0))
    for start in range(0, rows, run):
        product = 1.0
        for row in range(np.uint64(start), np.uint64(min(start + run, rows))):
            product *= sums[row]
            total += tops[row] * row_weights[row]
            uneven += abs(row_weights[row] - 1)
        total += np.log(product)
    for row in range(rows if uneven else 0):
        total += (row_weights[row] - 1) * np.log(sums[row])
    return total


@vectorised
def _coupling(outputs: int) -> float:
    """The penalty on one column's weights w is ``|w|² − coupling × sum(w)²``.

    That is the least penalty of scikit-learn's equivalent models with weights for every class.
    """
    return 1 / (outputs + 1) if outputs > 1 else 0.0


@vectorised
def evaluate(
    train: np.ndarray,
    targets: np.ndarray,
    row_weights: np.ndarray,
    penalty: float,
    weights: np.ndarray,
    logits: np.ndarray,
    chances: np.ndarray,
    gradient: np.ndarray,
) -> float:
    """Set the logits, probabilities and gradient at these weights, and return the loss."""
    (width, rows), outputs = train.shape, len(targets)
    combine(weights, train, logits)
    loss = _softmax(logits, row_weights, chances)
    # Three outputs at a time, so that their errors stay in the processor's cache.
    errors = np.empty((min(outputs, 3), rows))
    for output in range(outputs):
        place = output % 3
        for row in range(rows):
            errors[place, row] = (chances[output, row] - targets[output, row]) * row_weights[row]
            loss -= logits[output, row] * targets[output, row] * row_weights[row]
        if place == 2 or output == outputs - 1:
            correlate(errors[: place + 1], train, gradient[(output - place) * width :])
    for column in range(width - 1):
        shared = 0.0
        for index in range(column, len(weights), width):
            shared += _coupling(outputs) * weights[index]
        for index in range(column, len(weights), width):
            pull = penalty * (weights[index] - shared)
            gradient[index] += pull
            loss += pull * weights[index] / 2
    return loss


@vectorised
def hessian(
    train: np.ndarray, row_weights: np.ndarray, chances: np.ndarray, penalty: float, out: np.ndarray
) -> None:
    """Set the lower triangle of ``out`` to the Hessian at these probabilities."""
    (width, rows), outputs = train.shape, len(chances)
    curvatures, block = np.empty(rows), np.empty((width + 2, width + 2))
    for a in range(outputs):
        for b in range(a + 1):
            same = 1.0 if a == b else 0.0
            for row in range(rows):
                share = row_weights[row] * chances[a, row]
                curvatures[row] = share * (same * (1 + _DAMPING) - chances[b, row])
            weighted_gram(train, curvatures, block)
            for j in range(width):
                block[j, j] += same * _DAMPING * (1 + block[j, j])
                if j < width - 1:
                    block[j, j] += penalty * (same - _coupling(outputs))
                for k in range(j + 1):
                    out[a * width + j, b * width + k] = block[j, k]
                    out[a * width + k, b * width + j] = block[j, k]
