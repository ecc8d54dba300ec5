"""A stand-in for the Hessian of many classes: one block for each class, the first included.

The whole Hessian has a block for each pair of classes, and would take nearly all the time.
"""

import numpy as np

from lonscope.fitness.compiling import vectorised
from lonscope.fitness.linear.algebra import add_scaled, factorise, solve, weighted_gram

#: A row is left out of a block if it adds less than this share of what the average row adds.
_SLIGHT = 0.8
#: A row that is surely wrong has no curvature, and would send the step far past its cure. So it
#: counts with at least this share of its error.
_OF_ERROR = 0.3
#: A heavier penalty makes up for the rows that are left out; the intercept's keeps a block regular.
_OF_PENALTY, _FOR_INTERCEPT = 1.5, 1e-3


@vectorised
def factorise_blocks(
    train: np.ndarray,
    targets: np.ndarray,
    lengths: np.ndarray,
    row_weights: np.ndarray,
    chances: np.ndarray,
    penalty: float,
    blocks: np.ndarray,
) -> None:
    """Set ``blocks`` to each class's factor, one below another. ``lengths`` are the rows' norms."""
    (width, rows), outputs = train.shape, len(chances)
    curvatures, gram = np.empty(rows), np.empty((width + 2, width + 2))
    picked, first = np.empty(rows, np.uint32), np.empty((2, rows))
    for row in range(rows):
        first[0, row] = first[1, row] = 1.0
    for output in range(outputs):
        add_scaled(first[0], -1.0, chances[output])
        add_scaled(first[1], -1.0, targets[output])
    for label in range(outputs + 1):
        shares = chances[label] if label < outputs else first[0]
        truth, total = targets[label] if label < outputs else first[1], 0.0
        for row in range(rows):
            own, least = shares[row] * (1 - shares[row]), _OF_ERROR * abs(shares[row] - truth[row])
            curvatures[row] = (own if own > least else least) * row_weights[row]
            total += curvatures[row] * lengths[row] ** 2
        count, slight = 0, _SLIGHT * total / rows
        for row in range(rows):
            curvature = curvatures[row]
            picked[count], curvatures[count] = row, curvature
            count += curvature * lengths[row] ** 2 >= slight
        design = np.empty((width, count))
        for column in range(width):
            for index in range(count):
                design[column, index] = train[column, picked[index]]
        weighted_gram(design, curvatures, gram)
        block = blocks[label * width : (label + 1) * width]
        for j in range(width):
            for k in range(j + 1):
                block[j, k] = gram[j, k]
            block[j, j] += penalty * (_OF_PENALTY if j < width - 1 else _FOR_INTERCEPT)
        factorise(block)


@vectorised
def solve_blocks(blocks: np.ndarray, vector: np.ndarray) -> None:
    """Turn a gradient into a step: every class takes its own, and then the first is put back."""
    width = blocks.shape[1]
    first = np.zeros(width)
    for start in range(0, len(vector), width):
        for column in range(width):
            first[column] -= vector[start + column]
        solve(blocks[start : start + width], vector[start : start + width])
    solve(blocks[len(vector) :], first)
    for start in range(0, len(vector), width):
        for column in range(width):
            vector[start + column] -= first[column]
