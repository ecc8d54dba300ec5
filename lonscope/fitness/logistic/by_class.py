"""A stand-in for the Hessian of many classes: one block for each class, the first included.

The whole Hessian has a block for each pair of classes, and would take nearly all the time.
"""

import numpy as np

from lonscope.fitness.compiling import vectorised
from lonscope.fitness.linear.algebra import factorise, solve, weighted_gram

#: A row is left out of a block if it adds less than this share of what the average row adds.
_SLIGHT = 0.4


@vectorised
def factorise_blocks(
    train: np.ndarray,
    lengths: np.ndarray,
    row_weights: np.ndarray,
    chances: np.ndarray,
    penalty: float,
    blocks: np.ndarray,
) -> None:
    """Set ``blocks`` to each class's factor, one below another. ``lengths`` are the rows' norms."""
    (width, rows), outputs = train.shape, len(chances)
    rest, curvatures, gram = np.empty(rows), np.empty(rows), np.empty((width + 2, width + 2))
    picked = np.empty(rows, np.uint32)
    for row in range(rows):
        rest[row] = 1.0
    for label in range(outputs + 1):
        shares, total = chances[label] if label < outputs else rest, 0.0
        for row in range(rows):
            curvatures[row] = abs(shares[row] * (1 - shares[row])) * row_weights[row]
            total += curvatures[row] * lengths[row] ** 2
        for row in range(rows if label < outputs else 0):
            rest[row] -= shares[row]
        count, least = 0, _SLIGHT * total / rows
        for row in range(rows):
            curvature = curvatures[row]
            picked[count], curvatures[count] = row, curvature
            count += curvature * lengths[row] ** 2 >= least
        design = np.empty((width, count))
        for column in range(width):
            for index in range(count):
                design[column, index] = train[column, picked[index]]
        weighted_gram(design, curvatures, gram)
        block = blocks[label * width : (label + 1) * width]
        for j in range(width):
            for k in range(j + 1):
                block[j, k] = gram[j, k]
            block[j, j] += penalty if j < width - 1 else 1e-3 * penalty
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
