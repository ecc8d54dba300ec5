"""One set of training rows, on which any subset of a table's features can be fitted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lonscope.fitness.additive import fitting
from lonscope.fitness.additive.basis import Basis, Columns


@dataclass(frozen=True, eq=False)
class Outcome:
    """What the training rows say of the target: its classes, or its centre and spread."""

    #: The table's number of classes; 0 for values.
    count: int
    seen: np.ndarray
    centre: float
    spread: float

    @classmethod
    def of(cls, y: np.ndarray, count: int) -> "Outcome":
        if count:
            return cls(count, np.unique(y), 0, 1)
        return cls(0, np.empty(0), y.mean(), y.std() or 1)

    def targets(self, y: np.ndarray) -> np.ndarray:
        if self.count:
            # Rows of a single class get an output that is never on.
            return (y == (self.seen[1:, None] if len(self.seen) > 1 else [[-1]])).astype(float)
        return (y[None] - self.centre) / self.spread

    def predictions(self, outputs: np.ndarray) -> np.ndarray:
        """Values, or rows by classes of probabilities."""
        if not self.count:
            return outputs[0] * self.spread + self.centre
        logits = np.full((self.count, outputs.shape[1]), -np.inf)
        logits[self.seen[0]], logits[self.seen[1:]] = 0, outputs[: len(self.seen) - 1]
        odds = np.exp(logits - logits.max(axis=0))
        return (odds / odds.sum(axis=0)).T


class Training:
    """Encodes a feature when it is first fitted, and keeps as many as ``room`` bytes hold."""

    def __init__(
        self,
        matrix: np.ndarray,
        categorical: Sequence[bool],
        y: np.ndarray,
        classes: int,
        fold: tuple[np.ndarray, np.ndarray],
        room: float,
    ) -> None:
        self.matrix, self.categorical, (self.train, self.test) = matrix, categorical, fold
        self.outcome = Outcome.of(y[self.train], classes)
        self.targets = self.outcome.targets(y[self.train])
        self._room = room
        self._bases: dict[int, Basis] = {}
        self._kept: dict[tuple[int, bool], Columns] = {}

    def columns(self, feature: int, held_out: bool = False) -> Columns:
        if (columns := self._kept.get((feature, held_out))) is None:
            cells = self.matrix[:, feature]
            if feature not in self._bases:
                self._bases[feature] = Basis.of(cells[self.train], self.categorical[feature])
            columns = self._bases[feature].columns(cells[self.test if held_out else self.train])
            if self._room > 0:
                self._room -= sum(part.nbytes for part in columns)
                self._kept[feature, held_out] = columns
        return columns

    def fit(self, features: Sequence[int], penalty: float | None = None) -> fitting.Fit:
        columns = [self.columns(feature) for feature in features]
        if penalty:
            return fitting.linear(columns, self.targets, bool(self.outcome.count), penalty)
        return fitting.fit(columns, self.targets, bool(self.outcome.count))

    def predictions(self, features: Sequence[int], penalty: float | None = None) -> np.ndarray:
        """For the held-out rows, as ``Outcome.predictions``."""
        columns = [self.columns(feature, held_out=True) for feature in features]
        outputs = self.fit(features, penalty).outputs(columns, len(self.test))
        return self.outcome.predictions(outputs)
