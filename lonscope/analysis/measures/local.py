"""Measures of pairs and of squares of neighbours.

Each follows from sums, so an enumeration adds its terms up part by part, and walks weight theirs.
"""

import numpy as np

from lonscope.analysis.measures.values import EPISTASIS, FLAT, Empty, Measures
from lonscope.fitness.objective import FAILED

#: A slope under this share of the roughness is rounding error.
_NO_SLOPE = 1e-12


def pair_terms(levels: np.ndarray, centre: int, values: np.ndarray | None = None) -> np.ndarray:
    """The terms that ``of_pairs`` sums, from the levels at the two ends of each pair.

    The fitness is the ``values``, or else the levels themselves.

    A ``centre`` among them keeps the squares small.
    """
    first, second = ((levels if values is None else values) - centre).astype(float)
    terms = [first + second, first**2 + second**2, (first - second) ** 2, levels[0] == levels[1]]
    return np.array([np.ones_like(first), *terms]) * (levels != FAILED).all(axis=0)


def of_pairs(sums: np.ndarray) -> Measures:
    count, total, squares, steps, ties = sums.tolist()
    if not count:
        return dict.fromkeys(("autocorrelation", "neutrality"), Empty("No two neighbours scored."))
    spread = squares - total**2 / (2 * count)
    autocorrelation = 1 - steps / spread if ties < count else FLAT
    return {"autocorrelation": autocorrelation, "neutrality": ties / count}


def square_terms(levels: np.ndarray) -> np.ndarray:
    """Whether neither, one or both of two flips change sign with the other, from four rows."""
    neither, first, second, both = levels
    counts = (neither != first) & (neither != second) & (both != first) & (both != second)
    counts &= levels.min(axis=0) != FAILED
    one, other = (first > neither) != (both > second), (second > neither) != (both > first)
    return np.array([~(one | other), one ^ other, one & other]) & counts


def of_squares(sums: np.ndarray) -> Measures:
    if not sums.any():
        return dict.fromkeys(
            EPISTASIS, Empty("No two flips change the fitness, alone and together.")
        )
    return dict(zip(EPISTASIS, (sums / sums.sum()).tolist(), strict=True))


def of_fit(residuals: np.ndarray, slopes: np.ndarray) -> float | Empty:
    """The roughness of a linear fit over its slope."""
    roughness, slope = residuals.std(), np.abs(slopes).mean()
    return roughness / slope if slope > _NO_SLOPE * roughness else Empty("There is no slope.")
