"""The solution for values, which needs no descent, and which pulls outliers in as Huber's does."""

from typing import Self

import numpy as np

from lonscope.fitness.additive.families import Family, Values
from lonscope.fitness.additive.solver import Solution

#: An outlier is off by so many times the usual error, and by more than this share of the rows:
#: what is commoner belongs to the target. It is pulled in over so many rounds.
_REACH, _ORDINARY, _TAMINGS = 3, 0.99, 4


class LeastSquares(Solution):
    """Its design is in double precision, as the noise may be next to nothing."""

    rounds = _TAMINGS

    def __init__(self, family: Family, design: np.ndarray, gram: np.ndarray, noise: float) -> None:
        """``gram`` is the weighted ``design @ design.T``."""
        assert isinstance(family, Values)
        self.design, self.gram, self.noise = design, gram, noise
        self.weights, used = np.zeros((1, len(design))), family.y
        for last in reversed(range(self.rounds)):
            weights = self.newton(design @ (used * family.weights) / noise)[None]
            super().__init__(family, design, weights, noise)
            errors = family.y - self.outputs[0]
            sizes, rank = np.abs(errors), int(_ORDINARY * len(errors))
            usual = np.sqrt(2 * self.rows.loss / family.weights.sum())
            limit = max(_REACH * usual, np.partition(sizes, rank)[rank])
            if not last or sizes.max() <= limit:
                break
            used = self.outputs[0] + errors.clip(-limit, limit)
        self.rows = self.rows._replace(residuals=(used - self.outputs) * family.weights)

    @classmethod
    def of(cls, family: Family, design: np.ndarray) -> Self:
        design = design.astype(float)
        return cls(family, design, (design * family.weights) @ design.T, 1.0)

    def stretched(self, factor: float) -> Self:
        stretch = np.append(np.full(len(self.design) - 1, factor), 1)
        gram = self.gram * np.outer(stretch, stretch)
        return type(self)(self.family, self.design * stretch[:, None], gram, self.variance)

    def extended(self, added: np.ndarray) -> Self:
        old = len(self.design) - 1
        design = np.concatenate([self.design[:old], added])
        gram = np.empty((len(design), len(design)))
        gram[:old, :old] = self.gram[:old, :old]
        gram[old:] = (design[old:] * self.family.weights) @ design.T
        gram[:old, old:] = gram[old:, :old].T
        return type(self)(self.family, design, gram, self.variance)

    def _information(self) -> np.ndarray:
        return self.gram / self.noise


class Ridge(LeastSquares):
    """Leaves outliers as they are."""

    rounds = 1
