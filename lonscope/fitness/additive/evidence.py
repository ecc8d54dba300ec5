"""What the residuals of a fit say of columns that it lacks, without fitting them.

``residuals`` and ``curvatures`` are a solution's ``slopes``.
"""

import numpy as np

from lonscope.fitness.additive.algebra import fill_gram, inner, whiten
from lonscope.fitness.compiling import kernel, vectorised

#: The sizes that a term's weights may have, in logits or in standard deviations of the target.
SCALES = tuple(0.02 * 2.5**step for step in range(7))


@kernel
def evidence(
    beside: np.ndarray, block: np.ndarray, residuals: np.ndarray, curvatures: np.ndarray
) -> np.ndarray:
    """By scale and n: the log Bayes factor for the first n columns of ``block``.

    What the intercept and the columns ``beside`` can express does not count.
    """
    first, rows = len(beside) + 1, block.shape[1]
    width = first + len(block)
    columns, lengths = np.empty((width, rows), np.float32), np.zeros(rows, np.float32)
    _stack(beside, block, columns, lengths)
    gram, factor = np.empty((width + 2, width + 2)), np.empty((width, width))
    slopes, z, priors = np.empty(width), np.empty(width), np.full(width, 1e-6)
    totals = np.zeros((len(SCALES), len(block) + 1))
    for output in range(len(residuals)):
        # Outliers and uneven noise make the residuals vary more than the curvature says.
        seen = _weighted_squares(residuals[output], lengths)
        inflation = max(1.0, seen / (inner(lengths, curvatures[output]) + 1e-12))
        fill_gram(columns, curvatures[output], gram)
        for j in range(width):
            slopes[j] = inner(columns[j], residuals[output]) / inflation
        for index, scale in enumerate(SCALES):
            for j in range(width):
                priors[j] = priors[j] if j < first else scale**-2
                for k in range(j + 1):
                    factor[j, k] = gram[j, k] / inflation
            whiten(factor, priors, slopes, width, z)
            total = 0.0
            for j in range(first, width):
                total += z[j] ** 2 / 2 + np.log(factor[j, j] / scale)
                totals[index, j - first + 1] += total * share(len(residuals))
    return totals


@vectorised
def _stack(beside: np.ndarray, block: np.ndarray, out: np.ndarray, lengths: np.ndarray) -> None:
    """Ones, ``beside`` and ``block`` in turn, and each row's squared length in the block."""
    for row in range(len(lengths)):
        out[0, row] = 1.0
    for j in range(len(beside)):
        for row in range(len(lengths)):
            out[1 + j, row] = beside[j, row]
    for j in range(len(block)):
        for row in range(len(lengths)):
            out[1 + len(beside) + j, row] = block[j, row]
            lengths[row] += block[j, row] * block[j, row]


@vectorised
def _weighted_squares(values: np.ndarray, weights: np.ndarray) -> np.float32:
    total = np.float32(0)
    for row in range(len(values)):
        total += values[row] * values[row] * weights[row]
    return total


@kernel
def share(outputs: int) -> float:
    """Many classes against the rest count one degree of freedom too many."""
    return (outputs - 1) / outputs if outputs > 1 else 1.0


def products(
    first: np.ndarray,
    second: np.ndarray,
    residuals: np.ndarray,
    curvatures: np.ndarray,
    squares: np.ndarray | None = None,
) -> np.ndarray:
    """For the product of each column of ``first`` with each of ``second``: its chi-square.

    ``squares`` are those of ``first``, if they are at hand.
    """
    squares = first * first if squares is None else squares
    total = np.zeros((len(first), len(second)), np.float32)
    for slopes, curvature in zip(residuals, curvatures, strict=True):
        crossed = first @ (second * slopes).T, squares @ (second * second * curvature).T
        _add_squares(total.ravel(), *map(np.ravel, crossed), share(len(residuals)))
    return total


@kernel
def _add_squares(total: np.ndarray, slopes: np.ndarray, variances: np.ndarray, part: float) -> None:
    for pair, slope in enumerate(slopes):
        # The 1 is the prior, without which a single rare row could pass for a pair.
        total[pair] += np.float32(part) * slope * slope / (variances[pair] + np.float32(1))
