"""Sums of products of single-precision columns, and their factors."""

import numpy as np
from scipy.linalg import lapack

from lonscope.fitness.compiling import kernel, vectorised

#: Rows that are summed at a time: they stay in the cache, and their sum loses few digits.
_CHUNK = 1024
#: The share of a sum of squares that its rounding may amount to.
ROUNDING = 2e-6
#: Past so many columns BLAS is quicker.
_NARROW = 150


def gram(columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The lower triangle of ``(columns * weights) @ columns.T``, raised by its rounding."""
    if len(columns) <= _NARROW and columns.flags.c_contiguous:
        return _narrow_gram(columns, weights)
    weighted = columns * np.sqrt(weights)
    products = (weighted @ weighted.T).astype(float)
    products.flat[:: len(products) + 1] *= 1 + ROUNDING
    return products


def lower_factor(information: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Cholesky's factor of a lower triangle with this added to its diagonal."""
    diagonal = information.diagonal()
    for rounding in (0, 1e-10, 1e-5, 1e-3, 1):
        matrix = information.copy("F")
        matrix.flat[:: len(matrix) + 1] += prior + rounding * diagonal
        factor, failed = lapack.dpotrf(matrix, lower=True, overwrite_a=True)
        if not failed:
            break
    return factor


@kernel
def _narrow_gram(columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    out = np.empty((len(columns) + 2, len(columns) + 2))
    fill_gram(columns, weights, out)
    return out[: len(columns), : len(columns)]


@vectorised
def fill_gram(columns: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """As ``gram``, in tiles of three by three; ``out`` needs two spare rows and columns."""
    width, rows = columns.shape
    for j in range(width + 2):
        for k in range(width + 2):
            out[j, k] = 0.0
    for start in range(0, rows, _CHUNK):
        chunk = range(np.uint64(start), np.uint64(min(start + _CHUNK, rows)))
        for j in range(0, width, 3):
            j1, j2 = min(j + 1, width - 1), min(j + 2, width - 1)
            for k in range(0, j + 1, 3):
                k1, k2 = min(k + 1, width - 1), min(k + 2, width - 1)
                ax = ay = az = bx = by = bz = cx = cy = cz = np.float32(0)
                for row in chunk:
                    a, b, c, w = columns[j, row], columns[j1, row], columns[j2, row], weights[row]
                    x, y, z = columns[k, row] * w, columns[k1, row] * w, columns[k2, row] * w
                    ax, ay, az = ax + a * x, ay + a * y, az + a * z
                    bx, by, bz = bx + b * x, by + b * y, bz + b * z
                    cx, cy, cz = cx + c * x, cy + c * y, cz + c * z
                for cell, total in enumerate((ax, ay, az, bx, by, bz, cx, cy, cz)):
                    out[j + cell // 3, k + cell % 3] += total
    for j in range(width):
        out[j, j] *= 1 + ROUNDING


@vectorised
def inner(first: np.ndarray, second: np.ndarray) -> np.float32:
    total = np.float32(0)
    for row in range(len(first)):
        total += first[row] * second[row]
    return total


@vectorised
def whiten(
    matrix: np.ndarray, priors: np.ndarray, slopes: np.ndarray, width: int, z: np.ndarray
) -> None:
    """Set ``z`` to each column's z-score beside those before it.

    ``matrix`` becomes the Cholesky factor of itself plus ``priors``, with the diagonal inverted.
    """
    for j in range(width):
        rest, pivot = slopes[j], matrix[j, j]
        for k in range(j):
            entry = matrix[j, k]
            for m in range(k):
                entry -= matrix[j, m] * matrix[k, m]
            entry = matrix[j, k] = entry * matrix[k, k]
            rest, pivot = rest - entry * z[k], pivot - entry * entry
        # Only rounding takes a pivot below zero, and it is then as likely to be that far above.
        matrix[j, j] = 1 / np.sqrt(abs(pivot) + priors[j])
        z[j] = rest * matrix[j, j]
