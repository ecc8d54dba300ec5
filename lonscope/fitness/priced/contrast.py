"""Whether the rows can tell two subsets apart."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from lonscope.fitness.priced.likelihood import Likelihood
from lonscope.fitness.priced.luck import RISK, noise_price


class Contrast(NamedTuple):
    """By how many held-out nats one subset beats another."""

    nats: float
    #: What luck gives at the risk: from the choice among features, and from the draw of the rows.
    choice: float
    draw: float

    @property
    def is_clear(self) -> bool:
        return self.nats > max(self.choice, self.draw)

    @property
    def growth(self) -> float:
        """How many times as many rows would make a lead of this size clear."""
        if self.nats <= 0:
            return math.inf
        return max(self.choice / self.nats, (self.draw / self.nats) ** 2)


def contrast(
    likelihood: Likelihood, first: int, second: int, rows: np.ndarray | None = None
) -> Contrast:
    """Over all held-out rows, or over these. A group, or a stretch of time, counts as one draw."""
    gaps = likelihood.held_out(second)[0] - likelihood.held_out(first)[0]
    total = likelihood.loss(second) - likelihood.loss(first) if rows is None else gaps[rows].sum()
    rows = np.flatnonzero(likelihood.tested) if rows is None else rows
    sizes = np.bincount(likelihood.units[rows])
    sums = np.bincount(likelihood.units[rows], gaps[rows] - gaps[rows].mean())
    count, unit = np.count_nonzero(sizes), likelihood.unit(first)
    draw = math.inf
    if count > 1:
        draw = -stdtrit(count - 1, RISK) * math.sqrt(sums @ sums * count / (count - 1))
    return Contrast(total / unit, noise_price(len(likelihood.flips)), draw / unit)
