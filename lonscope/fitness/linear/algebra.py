"""Dense linear algebra on matrices so small that a call to BLAS would cost more than the work."""

import numpy as np

from lonscope.fitness.compiling import vectorised
from lonscope.fitness.lanes import LANES, add, load_from, spread, store_from, times

#: Rows that are multiplied out at a time, so that they stay in the processor's cache.
_CHUNK = 1024


@vectorised
def dot(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for index in range(len(first)):
        total += first[index] * second[index]
    return total


@vectorised
def add_scaled(target: np.ndarray, factor: float, source: np.ndarray) -> None:
    for index in range(len(target)):
        target[index] += factor * source[index]


@vectorised
def combine(weights: np.ndarray, design: np.ndarray, out: np.ndarray) -> None:
    """Set ``out`` to ``weights @ design``; ``weights`` holds one run of columns for each output."""
    width, rows = design.shape
    tiled = len(out) - len(out) % 3 if rows >= LANES else 0
    # Three outputs by 32 rows stay in registers. The last rows overlap those before them.
    for run in range(0, rows if tiled else 0, LANES):
        start = min(run, rows - LANES)
        for output in range(0, tiled, 3):
            x = y = z = spread(0.0)
            for j in range(width):
                cells, first = load_from(design, j * rows + start), output * width + j
                x = add(x, times(cells, spread(weights[first])))
                y = add(y, times(cells, spread(weights[first + width])))
                z = add(z, times(cells, spread(weights[first + 2 * width])))
            store_from(out, output * rows + start, x)
            store_from(out, (output + 1) * rows + start, y)
            store_from(out, (output + 2) * rows + start, z)
    for output in range(tiled, len(out)):
        first = output * width
        for row in range(rows):
            out[output, row] = 0.0
        for j in range(0, width - 3, 4):
            a, b = weights[first + j], weights[first + j + 1]
            c, d = weights[first + j + 2], weights[first + j + 3]
            for row in range(rows):
                out[output, row] += (a * design[j, row] + b * design[j + 1, row]) + (
                    c * design[j + 2, row] + d * design[j + 3, row]
                )
        for j in range(width - width % 4, width):
            a = weights[first + j]
            for row in range(rows):
                out[output, row] += a * design[j, row]


@vectorised
def correlate(errors: np.ndarray, design: np.ndarray, out: np.ndarray) -> None:
    """Set ``out`` to ``errors @ design.T``, as one run of columns for each output."""
    (width, rows), tiled = design.shape, len(errors) - len(errors) % 3
    for j in range(0, tiled, 3):
        for k in range(0, width, 3):
            k1, k2 = min(k + 1, width - 1), min(k + 2, width - 1)
            ax = ay = az = bx = by = bz = cx = cy = cz = 0.0
            for row in range(rows):
                a, b, c = errors[j, row], errors[j + 1, row], errors[j + 2, row]
                x, y, z = design[k, row], design[k1, row], design[k2, row]
                ax, ay, az = ax + a * x, ay + a * y, az + a * z
                bx, by, bz = bx + b * x, by + b * y, bz + b * z
                cx, cy, cz = cx + c * x, cy + c * y, cz + c * z
            for cell, total in enumerate((ax, ay, az, bx, by, bz, cx, cy, cz)):
                out[(j + cell // 3) * width + min(k + cell % 3, width - 1)] = total
    for j in range(tiled, len(errors)):
        for k in range(width):
            total = 0.0
            for row in range(rows):
                total += errors[j, row] * design[k, row]
            out[j * width + k] = total


@vectorised
def weighted_gram(design: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """Set the lower triangle of ``out`` to ``(design * weights) @ design.T``.

    Tiles of three by three columns keep nine sums in registers; ``out`` needs two spare rows and
    columns for the last tiles.
    """
    width, rows = design.shape
    last = width - 1
    out[:] = 0.0
    for start in range(0, rows, _CHUNK):
        for j in range(0, width, 3):
            j1, j2 = min(j + 1, last), min(j + 2, last)
            for k in range(0, j + 1, 3):
                k1, k2 = min(k + 1, last), min(k + 2, last)
                ax = ay = az = bx = by = bz = cx = cy = cz = 0.0
                for row in range(np.uint64(start), np.uint64(min(start + _CHUNK, rows))):
                    weight = weights[row]
                    a, b, c = design[j, row], design[j1, row], design[j2, row]
                    x, y, z = design[k, row], design[k1, row], design[k2, row]
                    x, y, z = x * weight, y * weight, z * weight
                    ax, ay, az = ax + a * x, ay + a * y, az + a * z
                    bx, by, bz = bx + b * x, by + b * y, bz + b * z
                    cx, cy, cz = cx + c * x, cy + c * y, cz + c * z
                for cell, total in enumerate((ax, ay, az, bx, by, bz, cx, cy, cz)):
                    out[j + cell // 3, k + cell % 3] += total


@vectorised
def factorise(matrix: np.ndarray) -> bool:
    """Overwrite the lower triangle with its Cholesky factor, the diagonal being inverted.

    Returns whether every pivot stood clear of rounding error. One that did not is raised.
    """
    sound = True
    for j in range(len(matrix)):
        for k in range(j + 1):
            rest = matrix[j, k]
            for m in range(k):
                rest -= matrix[j, m] * matrix[k, m]
            if k < j:
                matrix[j, k] = rest * matrix[k, k]
            else:
                sound &= rest > 1e-10 * matrix[j, j]
                matrix[j, j] = 1 / np.sqrt(max(rest, 1e-14 * matrix[j, j] + 1e-100))
    return sound


@vectorised
def solve(factor: np.ndarray, vector: np.ndarray) -> None:
    """Overwrite ``vector`` with the solution of the factorised system."""
    for j in range(len(vector)):
        rest = vector[j]
        for k in range(j):
            rest -= factor[j, k] * vector[k]
        vector[j] = rest * factor[j, j]
    for j in range(len(vector) - 1, -1, -1):
        known = vector[j] = vector[j] * factor[j, j]
        for k in range(j):
            vector[k] -= factor[j, k] * known


@vectorised
def inverse_diagonal(factor: np.ndarray) -> np.ndarray:
    """The diagonal of the inverse of the factorised matrix."""
    size = len(factor)
    inverse, diagonal = np.zeros((size, size)), np.zeros(size)
    for j in range(size):
        inverse[j, j] = 1.0
        for k in range(j):
            entry = factor[j, k]
            for m in range(k + 1):
                inverse[j, m] -= entry * inverse[k, m]
        for m in range(j + 1):
            inverse[j, m] *= factor[j, j]
            diagonal[m] += inverse[j, m] ** 2
    return diagonal
