"""L2 logistic regression by Newton's method, which stops once no prediction can change.

The first class has logit 0 and each other class has a run of weights: the *outputs*. The penalty
is written so that the fit is that of scikit-learn's model with weights for every class.
"""

import numpy as np

from lonscope.fitness.algebra import (
    add_scaled,
    combine,
    dot,
    factorise,
    inverse_diagonal,
    solve,
    vectorised,
    weighted_gram,
)

_MAX_STEPS = 500
#: Squared Newton decrements: converged; as far as rounding may allow; worth an attempt at proof.
_CONVERGED, _NOISE, _NEAR = 1e-20, 1e-12, 1e-3
#: A logit margin that no rounding error in a converged fit can close.
_CLEARANCE = 1e-6
K1, K2 = 0.05, 8.0
_MEMORY = 12


@vectorised
def fit(
    train: np.ndarray,
    targets: np.ndarray,
    test: np.ndarray,
    penalty: float,
    weights: np.ndarray,
    early: bool,
) -> bool:
    """Move ``weights`` to the optimum. ``targets`` is outputs by rows, with a 1 at a row's class.

    With ``early``, stop when the classes predicted for ``test`` are proven to be the optimum's.
    Returns whether that is why it stopped.
    """
    size, outputs, rows = len(weights), len(targets), train.shape[1]
    logits, anchor = np.empty((outputs, rows)), np.empty((outputs, rows))
    chances, factor = np.empty((outputs, rows)), np.empty((size, size))
    gradient, step = np.empty(size), np.empty(size)
    moves, turns = np.empty((_MEMORY, size)), np.empty((_MEMORY, size))
    loss = _evaluate(train, targets, penalty, weights, logits, chances, gradient)
    if not loss <= rows * np.log(outputs + 1.0):
        weights[:] = 0.0
        loss = _evaluate(train, targets, penalty, weights, logits, chances, gradient)
    age, decrement, before, sound = 0, np.inf, np.inf, False
    for _ in range(_MAX_STEPS):
        if age:
            before, decrement = decrement, _direction(factor, moves, turns, age, gradient, step)
            if age == _MEMORY or (decrement > K1 * before and age >= size / K2):
                age = 0
        if not age:
            _hessian(train, chances, penalty, factor)
            sound = factorise(factor)
            anchor, logits = logits, anchor
            decrement = _direction(factor, moves, turns, age, gradient, step)
        if early and sound and decrement < _NEAR:
            drift = _distance(logits, anchor) if age else 0.0
            if _is_settled(train, test, weights, gradient, factor, drift):
                return True
        if not decrement > _CONVERGED or (not age and _NOISE > decrement > before / 2):
            break
        for index in range(size):
            turns[age, index] = -gradient[index]
        length, start = 1.0, loss
        add_scaled(weights, -length, step)
        while True:
            loss = _evaluate(train, targets, penalty, weights, logits, chances, gradient)
            if loss <= start + 1e-11 * rows or length < 1e-12:
                break
            length /= 2
            add_scaled(weights, length, step)
        for index in range(size):
            turns[age, index] += gradient[index]
            moves[age, index] = -length * step[index]
        age += 1
    return False


@vectorised
def _direction(
    factor: np.ndarray,
    moves: np.ndarray,
    turns: np.ndarray,
    age: int,
    gradient: np.ndarray,
    step: np.ndarray,
) -> float:
    """Set the Newton step, correcting an old Hessian by the moves since (BFGS); its decrement."""
    for index in range(len(step)):
        step[index] = gradient[index]
    shares = np.empty(age)
    for past in range(age - 1, -1, -1):
        shares[past] = dot(moves[past], step) / dot(moves[past], turns[past])
        add_scaled(step, -shares[past], turns[past])
    solve(factor, step)
    for past in range(age):
        share = dot(turns[past], step) / dot(moves[past], turns[past])
        add_scaled(step, shares[past] - share, moves[past])
    return dot(gradient, step)


@vectorised
def _exp(x: float) -> float:
    """``exp(x)`` for x <= 0 to 13 digits, flat below -64. Unlike the library's, it vectorises."""
    small = (x if x > -64.0 else -64.0) / 256
    power = 1.0
    for order in range(11, 0, -1):
        power = 1.0 + power * (small * (1.0 / order))
    for _ in range(8):
        power *= power
    return power


@vectorised
def _softmax(logits: np.ndarray, chances: np.ndarray) -> float:
    """Set each output's probability, and return the sum of the rows' log normalisers."""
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
        for output in range(outputs):
            for row in range(rows):
                chances[output, row] /= sums[row]
    # One logarithm serves as many rows as can be multiplied without overflow.
    total, run = 0.0, int(700 / np.log(outputs + 1.0))
    for start in range(0, rows, run):
        product = 1.0
        for row in range(np.uint64(start), np.uint64(min(start + run, rows))):
            product *= sums[row]
            total += tops[row]
        total += np.log(product)
    return total


@vectorised
def _coupling(outputs: int) -> float:
    """The penalty on each column's weights is ``|w|² − coupling × sum(w)²``."""
    return 1 / (outputs + 1) if outputs > 1 else 0.0


@vectorised
def _evaluate(
    train: np.ndarray,
    targets: np.ndarray,
    penalty: float,
    weights: np.ndarray,
    logits: np.ndarray,
    chances: np.ndarray,
    gradient: np.ndarray,
) -> float:
    """Set the logits, probabilities and gradient at these weights, and return the loss."""
    (width, rows), outputs = train.shape, len(targets)
    combine(weights, train, logits)
    loss = _softmax(logits, chances)
    errors = np.empty(rows)
    for output in range(outputs):
        for row in range(rows):
            errors[row] = chances[output, row] - targets[output, row]
            loss -= logits[output, row] * targets[output, row]
        for column in range(width):
            total = 0.0
            for row in range(rows):
                total += train[column, row] * errors[row]
            gradient[output * width + column] = total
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
def _hessian(train: np.ndarray, chances: np.ndarray, penalty: float, out: np.ndarray) -> None:
    (width, rows), outputs = train.shape, len(chances)
    curvatures, block = np.empty(rows), np.empty((width + 2, width + 2))
    for a in range(outputs):
        for b in range(a + 1):
            same = 1.0 if a == b else 0.0
            for row in range(rows):
                curvatures[row] = chances[a, row] * (same - chances[b, row])
            weighted_gram(train, curvatures, block)
            for j in range(width):
                if j < width - 1:
                    block[j, j] += penalty * (same - _coupling(outputs))
                for k in range(j + 1):
                    out[a * width + j, b * width + k] = block[j, k]
                    out[a * width + k, b * width + j] = block[j, k]


@vectorised
def _distance(logits: np.ndarray, anchor: np.ndarray) -> float:
    largest = 0.0
    for output in range(len(logits)):
        for row in range(logits.shape[1]):
            largest = max(largest, abs(logits[output, row] - anchor[output, row]))
    return largest


@vectorised
def _reaches(design: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    reaches = np.zeros(design.shape[1])
    for column in range(len(design)):
        spread = spreads[column]
        for row in range(len(reaches)):
            reaches[row] += spread * abs(design[column, row])
    return reaches


@vectorised
def _is_settled(
    train: np.ndarray,
    test: np.ndarray,
    weights: np.ndarray,
    gradient: np.ndarray,
    factor: np.ndarray,
    drift: float,
) -> bool:
    width = len(train)
    outputs = len(weights) // width
    span = 1.0 if outputs == 1 else 2.0
    newton = gradient.copy()
    solve(factor, newton)
    distance = np.sqrt(dot(gradient, newton)) * np.exp(span * drift)
    spreads = np.zeros(width)
    for index, variance in enumerate(inverse_diagonal(factor)):
        spreads[index % width] = max(spreads[index % width], span * np.sqrt(variance))
    farthest = 0.0
    for reach in _reaches(train, spreads):
        farthest = max(farthest, reach)
    if not distance * farthest < 0.9:
        return False
    distance /= 1 - distance * farthest
    logits = np.empty((outputs, test.shape[1]))
    combine(weights, test, logits)
    for row, reach in enumerate(_reaches(test, spreads)):
        best, second = 0.0, -np.inf
        for output in range(outputs):
            best, second = (
                max(best, logits[output, row]),
                max(second, min(best, logits[output, row])),
            )
        if not best - second > reach * distance + _CLEARANCE:
            return False
    return True
