"""Single cells that lie so far from the rest that even a heavy tail would not put them there."""

import numpy as np

from lonscope import matrices

#: The tail is estimated from so many cells, or from a quarter of the cells if that is fewer.
_TAIL = 30
#: With fewer cells, any of them may lie far from the rest by chance.
_ENOUGH_ROWS = 20


def may_have_far(matrix: matrices.Matrix, most: int) -> np.ndarray:
    """Whether each column may have up to ``most`` far cells. It clears most columns at one go."""
    if (rows := matrix.shape[0]) < _ENOUGH_ROWS:
        return np.zeros(matrix.shape[1], bool)
    ranks = np.append(np.arange(most + 1), rows - 1 - rows // 10)
    cells = matrices.ranked(matrix, np.append(ranks, rows - 1 - ranks)).reshape(2, len(ranks), -1)
    distances = abs(cells[:, :-1] - cells[:, -1:])
    outer, inner = distances[:, :-1], distances[:, 1:]
    # Gaps are sorted last, and compare as false.
    return ~((outer <= 2 * inner) | (inner == 0)).all(axis=(0, 1))


def limits(cells: np.ndarray, most: int, rate: float) -> tuple[float, float]:
    """The least and the greatest value, once up to ``most`` far cells at each end are set aside.

    At most the share ``rate`` of the ends that have Pareto's tail are taken to have far cells.
    """
    ordered = np.sort(cells[~np.isnan(cells)])
    if len(ordered) < _ENOUGH_ROWS:
        return -np.inf, np.inf
    return ordered[_far(-ordered, most, rate)], ordered[-1 - _far(ordered[::-1], most, rate)]


def _far(falling: np.ndarray, most: int, rate: float) -> int:
    """Return how many of the first of these falling values lie beyond a gap that is too wide.

    Let dᵢ be the distance of the i-th from the decile at the other end. Under Pareto's tail, the
    spacings i·log(dᵢ / dᵢ₊₁) are independent and exponential (Rényi 1953), and under a lighter tail
    the first ones are smaller. A gap is too wide if it doubles the distance, and if the F-test of
    its spacing against the mean of the next ones says so. Tied values are first spread over the
    step below them, as if they had been rounded up.
    """
    distances = falling - falling[len(falling) - 1 - len(falling) // 10]
    starts = np.flatnonzero(np.diff(distances, prepend=np.inf))
    ranks = np.arange(min(most + 1 + _TAIL, int((distances > 0).sum())))
    logarithms = np.log(np.interp(ranks, starts, distances[starts]))
    spacings = -np.diff(logarithms) * ranks[1:]
    for count in range(min(most, len(spacings) - 1), 0, -1):
        following = spacings[count:][: min(_TAIL, len(falling) // 4)]
        if distances[count - 1] > 2 * distances[count]:
            gap = count * np.log(distances[count - 1] / distances[count])
            # The rate is shared out among the counts as 1/2, 1/6, 1/12, …
            if (1 + gap / following.sum()) ** -len(following) < rate / count / (count + 1):
                return count
    return 0
