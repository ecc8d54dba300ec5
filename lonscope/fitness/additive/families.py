"""The kinds of target: values, counts, classes and times to an event.

A family holds the training rows' target. A model's *outputs* are outputs by rows: standardised
values, logarithms of a rate or a hazard, or logits.
"""

import copy
from abc import ABC, abstractmethod
from typing import NamedTuple, Self

import numpy as np
from scipy.special import xlogy

from lonscope.fitness.compiling import kernel, vectorised

#: No logit or logarithm counts beyond this, so that single precision holds all that follows.
_LARGEST = 30
#: An error of so many times the usual one is an outlier: normal noise has one in 16,000 rows.
_OUTLYING = 4


class Rows(NamedTuple):
    """The weighted loss, and by output and row its negated slope and its curvature."""

    loss: float
    residuals: np.ndarray
    curvatures: np.ndarray
    #: Values, rates or probabilities.
    fitted: np.ndarray


class Family(ABC):
    outputs = 1
    #: Whether the size of the noise is for the rows to tell.
    is_dispersed = False
    _predicts_by: tuple[str, ...] = ()

    def __init__(self, weights: np.ndarray | None, errors: np.ndarray) -> None:
        """Weights are scaled so that a likelihood claims no more than the rows know (Kish).

        ``errors`` are the squares that a constant leaves in each row.
        """
        #: What a weight of 1 became.
        self.worth = 1.0
        if weights is not None:
            self.worth = (weights @ errors / (weights**2 @ errors)) if errors.any() else 1.0
        scaled = np.ones(len(errors)) if weights is None else weights * self.worth
        self.weights = scaled.astype(np.float32)

    @property
    def contrasts(self) -> int:
        """How many weights of one column the rows can settle."""
        return max(self.outputs - 1, 1)

    def without_rows(self) -> Self:
        """A copy that can only make ``predictions``, and knows nothing of any one row."""
        bare = copy.copy(self)
        bare.__dict__ = {name: vars(self)[name] for name in self._predicts_by}
        return bare

    @abstractmethod
    def rows(self, outputs: np.ndarray) -> Rows: ...

    @abstractmethod
    def predictions(self, outputs: np.ndarray) -> np.ndarray:
        """Values, risks, or rows by classes of probabilities."""

    @abstractmethod
    def losses(self, predictions: np.ndarray, tested: np.ndarray) -> np.ndarray:
        """Each row's unweighted loss, where the ``tested`` rows have held-out predictions."""

    @abstractmethod
    def errors(self, predictions: np.ndarray) -> np.ndarray:
        """What predictions miss, by output and row."""


class Values(Family):
    is_dispersed = True
    _predicts_by = ("centre", "spread")

    def __init__(self, y: np.ndarray, weights: np.ndarray | None) -> None:
        super().__init__(weights, np.ones(len(y)))
        self.centre, self.spread = y.mean(), y.std() or 1
        self.y = (y - self.centre) / self.spread

    def rows(self, outputs: np.ndarray) -> Rows:
        errors = self.y - outputs
        residuals = errors * self.weights
        return Rows(float(np.vdot(errors, residuals)) / 2, residuals, self.weights[None], outputs)

    def predictions(self, outputs: np.ndarray) -> np.ndarray:
        return outputs[0] * self.spread + self.centre

    def losses(self, predictions: np.ndarray, tested: np.ndarray) -> np.ndarray:
        return _tamed(self.errors(predictions)[0] ** 2 / 2, tested)

    def errors(self, predictions: np.ndarray) -> np.ndarray:
        return self.y[None] - (predictions - self.centre) / self.spread


class Counts(Family):
    """Poisson's likelihood, for counts that may vary more or less than Poisson's do."""

    is_dispersed = True
    _predicts_by = ("mean",)

    def __init__(self, y: np.ndarray, weights: np.ndarray | None) -> None:
        super().__init__(weights, np.ones(len(y)))
        self.mean = np.average(y, weights=weights) or 1
        self.y = (y / self.mean).astype(np.float32)

    def rows(self, outputs: np.ndarray) -> Rows:
        rates = np.exp(outputs.clip(-_LARGEST, _LARGEST))
        loss = ((rates - self.y * np.log(rates)) * self.weights).sum(dtype=float)
        return Rows(loss, (self.y - rates) * self.weights, rates * self.weights, rates)

    def predictions(self, outputs: np.ndarray) -> np.ndarray:
        return self.mean * np.exp(outputs[0].clip(-_LARGEST, _LARGEST), dtype=float)

    def losses(self, predictions: np.ndarray, tested: np.ndarray) -> np.ndarray:
        rates = np.where(tested, predictions / self.mean, 1)
        halved = xlogy(self.y, self.y / rates) - self.y + rates
        # A rare count is no outlier, though its loss is many times the mean.
        return _tamed(halved, tested, least=_OUTLYING**2 * float(self.y @ self.y) / len(rates))

    def errors(self, predictions: np.ndarray) -> np.ndarray:
        return self.y[None] - predictions / self.mean


class Classes(Family):
    """Of two classes the second has the one output; of more, each has its own."""

    _predicts_by = ("count", "seen", "outputs")

    def __init__(self, y: np.ndarray, weights: np.ndarray | None, count: int) -> None:
        """``count`` is the table's number of classes, which these rows may not all have."""
        shares = np.bincount(y, weights)
        self.y, self.count, self.seen = y, count, np.flatnonzero(shares)
        shares = shares / shares.sum()
        super().__init__(weights, 1 - 2 * shares[y] + shares @ shares)
        self.outputs = len(self.seen) if len(self.seen) > 2 else 1
        self._hot = (y == self.seen[:, None]).astype(np.float32)

    def rows(self, outputs: np.ndarray) -> Rows:
        if self.outputs == 1:
            odds = np.exp(-np.minimum(np.abs(outputs[0]), _LARGEST))
            return Rows(*_binary(outputs[0], odds, np.log(odds + 1), self._hot[0], self.weights))
        logits = outputs - outputs.max(axis=0)
        chances = np.exp(np.maximum(logits, -_LARGEST))
        chances /= (sums := chances.sum(axis=0))
        loss = ((np.log(sums) - (logits * self._hot).sum(axis=0)) * self.weights).sum(dtype=float)
        curvatures = chances * (1 - chances) * self.weights
        return Rows(loss, (self._hot - chances) * self.weights, curvatures, chances)

    def predictions(self, outputs: np.ndarray) -> np.ndarray:
        logits = np.full((self.count, outputs.shape[1]), -np.inf)
        logits[self.seen[0]] = 0
        if len(self.seen) > 1:
            logits[self.seen[-self.outputs :]] = outputs
        odds = np.exp(logits - logits.max(axis=0))
        return (odds / odds.sum(axis=0)).T

    def losses(self, predictions: np.ndarray, tested: np.ndarray) -> np.ndarray:
        # No row is more surprising than one that all others would have ruled out ten times.
        least = 0.1 * self.weights.min() / self.weights.sum(dtype=float)
        return -np.log(np.maximum(predictions[np.arange(len(self.y)), self.y], least))

    def errors(self, predictions: np.ndarray) -> np.ndarray:
        return (np.eye(self.count)[self.y] - predictions).T


@kernel
def _binary(
    logits: np.ndarray,
    odds: np.ndarray,
    logs: np.ndarray,
    is_first: np.ndarray,
    weights: np.ndarray,
) -> tuple:
    """``Rows``, from the less likely class's odds and ``log(1 + odds)``, as NumPy's are quicker."""
    out = np.empty((3, 1, len(logits)), np.float32)
    loss = _fill_binary(logits, odds, logs, is_first, weights, out[0, 0], out[1, 0], out[2, 0])
    return loss, out[0], out[1], out[2]


@vectorised
def _fill_binary(
    logits: np.ndarray,
    odds: np.ndarray,
    logs: np.ndarray,
    is_first: np.ndarray,
    weights: np.ndarray,
    residuals: np.ndarray,
    curvatures: np.ndarray,
    chances: np.ndarray,
) -> float:
    loss, one = 0.0, np.float32(1)
    for row in range(len(logits)):
        larger = one / (one + odds[row])
        smaller, sign = odds[row] * larger, one - is_first[row] - is_first[row]
        is_wrong = logits[row] * sign < 0
        loss += weights[row] * (logs[row] + (abs(logits[row]) if is_wrong else np.float32(0)))
        residuals[row] = weights[row] * sign * (larger if is_wrong else smaller)
        curvatures[row] = weights[row] * larger * smaller
        chances[row] = larger if logits[row] > 0 else smaller
    return loss


class Hazards(Family):
    """Cox's partial likelihood, with Breslow's rule for ties.

    It is Poisson's for each row's event, with the baseline hazard that suits the outputs best.
    The curvatures take that baseline for known, which is close enough to guide a fit.
    """

    def __init__(self, times: np.ndarray, weights: np.ndarray | None, events: np.ndarray) -> None:
        super().__init__(weights, events.astype(float))
        self.events, self._ranks = events, np.unique(times, return_inverse=True)[1]
        self._deaths = self.weights * events

    def rows(self, outputs: np.ndarray) -> Rows:
        risks = outputs[0].astype(float)
        losses, expected = self._poisson(risks, self.weights)
        residuals = self._deaths - expected * self.weights
        # Only differences of risk matter, so their mean is held at zero.
        mean, pull = risks.mean(), max(self._deaths.sum(), 1)
        by_row = residuals - mean * pull / len(risks), expected * self.weights + 1e-9, risks
        loss = losses @ self.weights + pull * mean**2 / 2
        return Rows(loss, *np.array(by_row, np.float32)[:, None])

    def predictions(self, outputs: np.ndarray) -> np.ndarray:
        return outputs[0].astype(float)

    def losses(self, predictions: np.ndarray, tested: np.ndarray) -> np.ndarray:
        return self._poisson(predictions, self.weights * tested)[0]

    def errors(self, predictions: np.ndarray) -> np.ndarray:
        return self.events[None] - self._poisson(predictions, self.weights)[1]

    def _poisson(self, risks: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's loss, and the events that it was expected to have by its time."""
        hazards = np.exp(risks.clip(-_LARGEST, _LARGEST))
        at_risk, rows = (
            np.bincount(self._ranks, each)[::-1].cumsum()[::-1] + 1e-300
            for each in (hazards * weights, weights)
        )
        baseline = np.bincount(self._ranks, weights * self.events) / at_risk
        expected = hazards * baseline.cumsum()[self._ranks]
        relative = hazards * (rows / at_risk)[self._ranks]
        return expected - self.events * np.log(relative), expected


def family_of(
    y: np.ndarray, weights: np.ndarray | None, events: np.ndarray | None, classes: int, counts: bool
) -> Family:
    if events is not None:
        return Hazards(y, weights, events)
    if classes:
        return Classes(y, weights, classes)
    return (Counts if counts else Values)(y, weights)


def _tamed(losses: np.ndarray, tested: np.ndarray, least: float = 0) -> np.ndarray:
    """An outlier's loss grows only by its logarithm, so that no feature pays for one odd row."""
    limit = max(_OUTLYING**2 * losses[tested].mean(), least)
    return np.minimum(losses, limit) + limit * np.log(np.maximum(losses / (limit or 1), 1))
