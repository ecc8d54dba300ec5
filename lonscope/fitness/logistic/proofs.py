"""Proofs that a fit which has not converged already predicts the optimum's classes.

Lengths are in the norm of a matrix that the Hessian is at least. A move of length 1 shifts the gaps
between a row's logits by at most its *reach*, and a shift of s lowers the row's curvature by at
most a factor exp(s). So with λ the length of the gradient and R the longest reach, the optimum lies
within λ / (1 − λR) (Bach 2010, "Self-concordant analysis for logistic regression").
"""

import numpy as np

from lonscope.fitness.compiling import vectorised
from lonscope.fitness.linear.algebra import (
    combine,
    correlate,
    dot,
    factorise,
    inverse_diagonal,
    solve,
)

#: The squared Newton decrement that rounding may leave. A fit that counts as converged may be off
#: by so much, and must predict the same too.
NOISE = 1e-12
#: A margin between logits that rounding them cannot close.
_CLEARANCE = 1e-8
#: About how much the intercepts add to a bound that ignores them.
_FOR_INTERCEPTS = 3.0


@vectorised
def by_hessian(
    train: np.ndarray,
    test: np.ndarray,
    weights: np.ndarray,
    gradient: np.ndarray,
    factor: np.ndarray,
    drift: float,
) -> bool:
    """Try the proof with a factorised Hessian, since which no logit has moved by over ``drift``."""
    width, outputs = len(train), len(weights) // len(train)
    # Two outputs can move apart, where a single one can only move against the fixed class.
    span = 1.0 if outputs == 1 else 2.0
    newton, spreads = np.empty(len(weights)), np.zeros(width)
    for index, variance in enumerate(inverse_diagonal(factor)):
        newton[index] = gradient[index]
        spreads[index % width] = max(spreads[index % width], span * np.sqrt(variance))
    solve(factor, newton)
    length = (np.sqrt(dot(gradient, newton)) + np.sqrt(NOISE)) * np.exp(span * drift)
    longest = _largest(_reaches(train, spreads))
    return _stand_clear(test, weights, _reaches(test, spreads), length, longest)


@vectorised
def by_penalty(
    train: np.ndarray,
    lengths: np.ndarray,
    row_weights: np.ndarray,
    test: np.ndarray,
    chances: np.ndarray,
    penalty: float,
    weights: np.ndarray,
    gradient: np.ndarray,
) -> bool:
    """Try the proof with the penalty, and the Hessian's rows for the unpenalised intercepts b.

    With A their own block and B = A⁻¹ × their block with the other weights u, the Hessian's norm is
    at least that of penalty × |u|² + |b + Bu|² under A. ``lengths`` are the training rows' norms.
    """
    width, outputs = len(train), len(chances)
    slope, longest = np.sqrt(2 / penalty), _largest(lengths)
    reaches = row_lengths(test)
    for row in range(len(reaches)):
        reaches[row] *= slope
    guess = _FOR_INTERCEPTS * _against_penalty(gradient, width, penalty)
    if not _stand_clear(test, weights, reaches, guess, slope * longest):
        return False

    coupling = _intercept_rows(train, row_weights, chances)
    own, column = np.empty((outputs, outputs)), np.empty(outputs)
    for a in range(outputs):
        for b in range(outputs):
            own[a, b] = coupling[a, b * width + width - 1]
    if not factorise(own):
        return False
    rest = np.empty(len(gradient))
    for index in range(len(gradient)):
        for a in range(outputs):
            column[a] = coupling[a, index]
        solve(own, column)
        rest[index] = gradient[index]
        for a in range(outputs):
            coupling[a, index] = column[a]
            rest[index] -= column[a] * gradient[a * width + width - 1]
    added, squared = 0.0, _against_penalty(rest, width, penalty) ** 2
    for a, variance in enumerate(inverse_diagonal(own)):
        added = max(added, 2 * (np.sqrt(variance) + _against_penalty(coupling[a], width, penalty)))
        column[a] = gradient[a * width + width - 1]
    solve(own, column)
    for a in range(outputs):
        squared += column[a] * gradient[a * width + width - 1]
    for row in range(len(reaches)):
        reaches[row] += added
    length = np.sqrt(abs(squared)) + np.sqrt(NOISE)
    return _stand_clear(test, weights, reaches, length, slope * longest + added)


@vectorised
def row_lengths(design: np.ndarray) -> np.ndarray:
    lengths = np.zeros(design.shape[1])
    for column in range(len(design)):
        for row in range(len(lengths)):
            lengths[row] += design[column, row] ** 2
    for row in range(len(lengths)):
        lengths[row] = np.sqrt(lengths[row])
    return lengths


@vectorised
def _intercept_rows(train: np.ndarray, row_weights: np.ndarray, chances: np.ndarray) -> np.ndarray:
    (width, rows), outputs = train.shape, len(chances)
    pairs = outputs * (outputs + 1) // 2
    curvatures, sums, pair = np.empty((3, rows)), np.empty(pairs * width), 0
    for a in range(outputs):
        for b in range(a + 1):
            same, place = 1.0 if a == b else 0.0, pair % 3
            for row in range(rows):
                share = row_weights[row] * chances[a, row]
                curvatures[place, row] = share * (same - chances[b, row])
            if place == 2 or pair == pairs - 1:
                correlate(curvatures[: place + 1], train, sums[(pair - place) * width :])
            pair += 1
    hessian = np.empty((outputs, outputs * width))
    for a in range(outputs):
        for b in range(outputs):
            pair = max(a, b) * (max(a, b) + 1) // 2 + min(a, b)
            for column in range(width):
                hessian[a, b * width + column] = sums[pair * width + column]
    return hessian


@vectorised
def _against_penalty(gradient: np.ndarray, width: int, penalty: float) -> float:
    """A gradient's length without its intercepts. The first class has minus the others' sum."""
    squared = 0.0
    for column in range(width - 1):
        first = 0.0
        for index in range(column, len(gradient), width):
            squared += gradient[index] ** 2
            first -= gradient[index]
        squared += first**2
    return np.sqrt(squared / penalty)


@vectorised
def _stand_clear(
    test: np.ndarray, weights: np.ndarray, reaches: np.ndarray, length: float, longest: float
) -> bool:
    """Whether each test row's best class leads by more than the way to the optimum can change."""
    if not length * longest < 0.9:
        return False
    radius = length / (1 - length * longest)
    logits = np.empty((len(weights) // len(test), test.shape[1]))
    combine(weights, test, logits)
    for row, reach in enumerate(reaches):
        best, second = 0.0, -np.inf
        for output in range(len(logits)):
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
def _largest(values: np.ndarray) -> float:
    largest = 0.0
    for value in values:
        largest = max(largest, value)
    return largest
