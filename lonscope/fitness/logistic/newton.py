"""Newton's method for the log loss, which can stop as soon as no prediction can still change."""

import numpy as np

from lonscope.fitness.compiling import vectorised
from lonscope.fitness.linear.algebra import (
    add_scaled,
    combine,
    dot,
    factorise,
    inverse_diagonal,
    solve,
)
from lonscope.fitness.logistic.log_loss import evaluate, hessian

_MAX_STEPS = 1000
#: Squared Newton decrements: converged; as low as rounding may allow; worth an attempt at proof.
_CONVERGED, _NOISE, _NEAR = 1e-20, 1e-12, 1e-4
#: A Hessian serves up to so many steps, and while each cuts the decrement to this share.
_MEMORY, _PROGRESS = 16, 0.01
#: A Hessian costs about one step for every so many weights.
_WEIGHTS_A_STEP = 8
#: A margin between logits that rounding them cannot close.
_CLEARANCE = 1e-8


@vectorised
def fit(
    train: np.ndarray,
    targets: np.ndarray,
    test: np.ndarray,
    penalty: float,
    weights: np.ndarray,
    early: bool,
) -> bool:
    """Move ``weights`` to the optimum; the terms are those of ``log_loss``.

    With ``early``, stop once the classes predicted for ``test`` are proven to be the optimum's.
    Returns whether they were.
    """
    size, (outputs, rows) = len(weights), targets.shape
    logits, anchor = np.empty((outputs, rows)), np.empty((outputs, rows))
    chances, factor = np.empty((outputs, rows)), np.empty((size, size))
    origin, gradient, step = np.empty(size), np.empty(size), np.empty(size)
    moves, turns = np.empty((_MEMORY, size)), np.empty((_MEMORY, size))
    # The first "step" is the guess itself, so one that is worse than no weights is shortened too.
    for index in range(size):
        origin[index], step[index] = 0.0, -weights[index]
    loss, before, length = rows * np.log(outputs + 1.0), np.inf, 1.0
    age, sound, near = np.int64(-1), False, _NEAR
    for _ in range(_MAX_STEPS):
        ceiling = loss + 1e-11 * rows
        while True:
            for index in range(size):
                weights[index] = origin[index] - length * step[index]
            loss = evaluate(train, targets, penalty, weights, logits, chances, gradient)
            if loss <= ceiling or not length:
                break
            length *= 0.5 if length > 0.1 else 0.1
        if age >= 0:
            for index in range(size):
                moves[age, index] = -length * step[index]
                turns[age, index] += gradient[index]
        age += 1
        decrement = _direction(factor, moves, turns, age, gradient, step) if age else np.inf
        slow = not decrement < _PROGRESS * before and age * _WEIGHTS_A_STEP >= size
        if age in (0, _MEMORY) or slow or not decrement > 0:
            hessian(train, chances, penalty, factor)
            age, sound, anchor, logits = np.int64(0), factorise(factor), logits, anchor
            decrement = _direction(factor, moves, turns, age, gradient, step)
        if early and sound and decrement < near:
            drift = _drift(logits, anchor) if age else 0.0
            if _is_final(train, test, weights, gradient, factor, drift):
                return True
            near = decrement / 20
        if not decrement > _CONVERGED or (not age and _NOISE > decrement > before / 2):
            add_scaled(weights, -1.0, step)
            break
        # A step that promises to gain far more than the whole loss is too long.
        before, length = decrement, min(1.0, 4 * (abs(loss) + 1) / decrement)
        for index in range(size):
            origin[index], turns[age, index] = weights[index], -gradient[index]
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
    """Set the step to subtract from the weights, and return its squared decrement.

    A Hessian that is ``age`` steps old is corrected by how the gradient turned since (L-BFGS).
    """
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
def _is_final(
    train: np.ndarray,
    test: np.ndarray,
    weights: np.ndarray,
    gradient: np.ndarray,
    factor: np.ndarray,
    drift: float,
) -> bool:
    """Whether every test row's predicted class is sure to be the optimum's.

    Lengths are in the norm of the factorised Hessian, since when no logit has moved by more than
    ``drift``. A move of length 1 shifts the gaps between a row's logits by at most its *reach*,
    and a shift of s lowers the row's curvature by at most a factor exp(s). So with
    λ = |gradient| × exp(shift so far) and R the longest reach, the optimum lies within
    λ / (1 − λR) (Bach 2010, "Self-concordant analysis for logistic regression").
    """
    width, outputs = len(train), len(weights) // len(train)
    # Two outputs can move apart, where a single one can only move against the fixed class.
    span = 1.0 if outputs == 1 else 2.0
    newton, spreads = np.empty(len(weights)), np.zeros(width)
    for index, variance in enumerate(inverse_diagonal(factor)):
        newton[index] = gradient[index]
        spreads[index % width] = max(spreads[index % width], span * np.sqrt(variance))
    solve(factor, newton)
    # A fit that counts as converged may be off by the noise, and must predict the same too.
    radius = (np.sqrt(dot(gradient, newton)) + np.sqrt(_NOISE)) * np.exp(span * drift)
    longest = 0.0
    for reach in _reaches(train, spreads):
        longest = max(longest, reach)
    if not radius * longest < 0.9:
        return False
    radius /= 1 - radius * longest
    logits = np.empty((outputs, test.shape[1]))
    combine(weights, test, logits)
    for row, reach in enumerate(_reaches(test, spreads)):
        best, second = 0.0, -np.inf
        for output in range(outputs):
            logit = logits[output, row]
            best, second = max(best, logit), max(second, min(best, logit))
        if not best - second > reach * radius + _CLEARANCE:
            return False
    return True


@vectorised
def _reaches(design: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """A bound on each row's reach by the triangle inequality, from that of each unit column."""
    reaches = np.zeros(design.shape[1])
    for column in range(len(design)):
        spread = spreads[column]
        for row in range(len(reaches)):
            reaches[row] += spread * abs(design[column, row])
    return reaches


@vectorised
def _drift(logits: np.ndarray, anchor: np.ndarray) -> float:
    largest = 0.0
    for output in range(len(logits)):
        for row in range(logits.shape[1]):
            largest = max(largest, abs(logits[output, row] - anchor[output, row]))
    return largest
