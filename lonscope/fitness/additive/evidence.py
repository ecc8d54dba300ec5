"""What the residuals of a fit say of columns that it lacks, without fitting them.

``residuals`` and ``curvatures`` are a solution's ``slopes``.
"""

import numpy as np

from lonscope.fitness.compiling import kernel, vectorised
from lonscope.fitness.linear.algebra import dot, factorise, weighted_gram

#: The sizes that a term's weights may have, in logits or in standard deviations of the target.
SCALES = tuple(0.02 * 2.5**step for step in range(7))


@kernel
def evidence(
    beside: np.ndarray, block: np.ndarray, residuals: np.ndarray, curvatures: np.ndarray
) -> tuple[float, float]:
    """The log Bayes factor for ``block`` at the best of ``SCALES``, and that scale.

    What the intercept and the columns ``beside`` can express does not count.
    """
    first, rows = len(beside) + 1, block.shape[1]
    width = first + len(block)
    columns, lengths = np.empty((width, rows)), np.zeros(rows)
    for j in range(width):
        for row in range(rows):
            if j >= first:
                columns[j, row] = block[j - first, row]
                lengths[row] += block[j - first, row] ** 2
            else:
                columns[j, row] = beside[j - 1, row] if j else 1.0
    gram, factor = np.empty((width + 2, width + 2)), np.empty((width, width))
    slopes, whitened, totals = np.empty(width), np.empty(width), np.zeros(len(SCALES))
    for output in range(len(residuals)):
        # Outliers and uneven noise make the residuals vary more than the curvature says.
        seen = 0.0
        for row in range(rows):
            seen += lengths[row] * residuals[output, row] ** 2
        inflation = max(1.0, seen / (dot(lengths, curvatures[output]) + 1e-12))
        weighted_gram(columns, curvatures[output], gram)
        for j in range(width):
            slopes[j] = dot(columns[j], residuals[output]) / inflation
        for index, scale in enumerate(SCALES):
            for j in range(width):
                for k in range(j + 1):
                    factor[j, k] = gram[j, k] / inflation
                factor[j, j] += 1e-6 if j < first else scale**-2
            whiten(factor, slopes, whitened)
            for j in range(first, width):
                totals[index] += whitened[j] ** 2 / 2 + np.log(factor[j, j] / scale)
    best = 0
    for index in range(len(SCALES)):
        best = index if totals[index] > totals[best] else best
    return totals[best] * share(len(residuals)), SCALES[best]


@kernel
def share(outputs: int) -> float:
    """Many classes against the rest count one degree of freedom too many."""
    return (outputs - 1) / outputs if outputs > 1 else 1.0


@vectorised
def whiten(matrix: np.ndarray, slopes: np.ndarray, out: np.ndarray) -> None:
    """Factorise ``matrix``, and set ``out`` to each column's z-score beside those before it."""
    factorise(matrix)
    for j in range(len(matrix)):
        rest = slopes[j]
        for k in range(j):
            rest -= matrix[j, k] * out[k]
        out[j] = rest * matrix[j, j]


def products(
    first: np.ndarray, second: np.ndarray, residuals: np.ndarray, curvatures: np.ndarray
) -> np.ndarray:
    """For the product of each column of ``first`` with each of ``second``: its chi-square."""
    squares, total = first * first, np.zeros((len(first), len(second)))
    for slopes, curvature in zip(residuals, curvatures, strict=True):
        # The 1 is the prior, without which a single rare row could pass for a pair.
        total += (first @ (second * slopes).T) ** 2 / (squares @ (second**2 * curvature).T + 1)
    return total * share(len(residuals))
