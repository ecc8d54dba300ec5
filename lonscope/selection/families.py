"""The likelihoods of the kinds of target: values, counts, classes and times to an event.

A family holds the training rows' target. A model's *predictor* is outputs by rows: standardised
values, logarithms of a rate or a hazard, or logits.
"""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import xlogy

from lonscope.dataset import Dataset
from lonscope.selection.constants import OUTLYING

#: No logit or logarithm counts beyond this, so that nothing overflows.
LARGEST = 30
#: Of a standardised target. An exact fit would else have no likelihood.
_LEAST_NOISE = 1e-6


class Derivatives(NamedTuple):
    """The negated log-likelihood; and by output and row, its gradient r and its curvature w."""

    loss: float
    gradients: np.ndarray
    curvatures: np.ndarray


class Family(ABC):
    """A likelihood, with the target of the training rows."""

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
        self.weights = np.ones(len(errors)) if weights is None else weights * self.worth

    def constant(self) -> np.ndarray:
        """The predictor that fits best without any feature."""
        return np.zeros((self.outputs, len(self.weights)))

    def noise(self, predictor: np.ndarray, freedom: float, before: float = np.inf) -> float:
        """Pearson's estimate of the dispersion, after a fit of so many degrees of freedom."""
        if not self.is_dispersed:
            return 1.0
        _, gradients, curvatures = self.derivatives(predictor, before)
        count, squares = self.weights.sum(), (gradients**2 / self.weights).sum()
        left = max(count - 1 - freedom, 1) / count
        return max(squares / curvatures.sum() / left, _LEAST_NOISE)

    def centred(self, predictor: np.ndarray, intercepts: np.ndarray) -> np.ndarray:
        """The intercepts to predict with, of a fit that has these."""
        return intercepts

    def without_rows(self) -> Self:
        """A copy that can only make ``predictions``, and knows nothing of any one row."""
        return self.predicting_by({name: vars(self)[name] for name in self._predicts_by})

    @classmethod
    def predicting_by(cls, values: dict[str, Any]) -> Self:
        """A family that can only predict, from the attributes that ``without_rows`` keeps."""
        bare = cls.__new__(cls)
        vars(bare).update(values)
        return bare

    @abstractmethod
    def derivatives(self, predictor: np.ndarray, noise: float = np.inf) -> Derivatives:
        """The loss and its derivatives at this predictor, not yet divided by the dispersion.

        ``noise`` only sets the size from which an error counts as an outlier.
        """

    @abstractmethod
    def predictions(self, predictor: np.ndarray) -> np.ndarray:
        """Values, risks, or rows by classes of probabilities."""


class Gaussian(Family):
    """Least squares, but an error beyond ``OUTLYING`` deviations pulls no harder (Huber)."""

    is_dispersed = True
    _predicts_by = ("centre", "spread")

    def __init__(self, y: np.ndarray, weights: np.ndarray | None) -> None:
        super().__init__(weights, np.ones(len(y)))
        self.centre, self.spread = np.average(y, weights=weights), y.std() or 1
        self.y = (y - self.centre) / self.spread

    def derivatives(self, predictor: np.ndarray, noise: float = np.inf) -> Derivatives:
        errors = self.y - predictor
        clipped = errors.clip(-(limit := OUTLYING * noise**0.5), limit)
        gradients = clipped * self.weights
        return Derivatives(
            float(np.vdot(errors - clipped / 2, gradients)), gradients, self.weights[None]
        )

    def centred(self, predictor: np.ndarray, intercepts: np.ndarray) -> np.ndarray:
        """The errors sum to zero, as without that a skewed target would be put too low."""
        return intercepts + np.average(self.y - predictor[0], weights=self.weights)

    def predictions(self, predictor: np.ndarray) -> np.ndarray:
        return predictor[0] * self.spread + self.centre


class Poisson(Family):
    """Poisson's likelihood, for counts that may vary more or less than Poisson's do."""

    is_dispersed = True
    _predicts_by = ("mean",)

    def __init__(self, y: np.ndarray, weights: np.ndarray | None) -> None:
        super().__init__(weights, np.ones(len(y)))
        self.mean = np.average(y, weights=weights) or 1
        self.y = y / self.mean
        self._saturated = xlogy(self.y, self.y) - self.y

    def derivatives(self, predictor: np.ndarray, noise: float = np.inf) -> Derivatives:
        rates = np.exp(logarithms := predictor.clip(-LARGEST, LARGEST))
        loss = (rates - self.y * logarithms + self._saturated)[0] @ self.weights
        return Derivatives(loss, (self.y - rates) * self.weights, rates * self.weights)

    def predictions(self, predictor: np.ndarray) -> np.ndarray:
        return self.mean * np.exp(predictor[0].clip(-LARGEST, LARGEST))


class Logistic(Family):
    """Logistic regression. Of two classes the second has the one output; of more, each has one."""

    _predicts_by = ("count", "seen", "outputs")

    def __init__(self, y: np.ndarray, weights: np.ndarray | None, count: int) -> None:
        """``count`` is the table's number of classes, which these rows may not all have."""
        shares = np.bincount(y, weights)
        self.count, self.seen = count, np.flatnonzero(shares)
        shares = shares / shares.sum()
        super().__init__(weights, 1 - 2 * shares[y] + shares @ shares)
        self.outputs = len(self.seen) if len(self.seen) > 2 else 1
        self._hot = (y == self.seen[-self.outputs :, None]).astype(float)
        self._logits = np.log(shares[self.seen[-self.outputs :]] / shares[self.seen[0]])

    def constant(self) -> np.ndarray:
        return super().constant() + self._logits[:, None]

    def derivatives(self, predictor: np.ndarray, noise: float = np.inf) -> Derivatives:
        if self.outputs == 1:
            odds = np.exp(logits := predictor.clip(-LARGEST, LARGEST))
            sums = odds[0] + 1
        else:
            odds = np.exp(logits := np.maximum(predictor - predictor.max(axis=0), -2 * LARGEST))
            sums = odds.sum(axis=0)
        loss = (np.log(sums) - (logits * self._hot).sum(axis=0)) @ self.weights
        chances = odds / sums
        weighted = chances * self.weights
        return Derivatives(loss, self._hot * self.weights - weighted, weighted * (1 - chances))

    def predictions(self, predictor: np.ndarray) -> np.ndarray:
        logits = np.full((self.count, predictor.shape[1]), -np.inf)
        logits[self.seen[0]] = 0
        if len(self.seen) > 1:
            logits[self.seen[-self.outputs :]] = predictor
        odds = np.exp(logits - logits.max(axis=0))
        return (odds / odds.sum(axis=0)).T


class Cox(Family):
    """Cox's partial likelihood, with Breslow's rule for ties.

    It is Poisson's for each row's event, with the baseline hazard that suits the predictor best.
    The curvatures take that baseline for known.
    """

    def __init__(self, times: np.ndarray, weights: np.ndarray | None, events: np.ndarray) -> None:
        super().__init__(weights, events.astype(float))
        self._ranks = np.unique(times, return_inverse=True)[1]
        self._deaths = self.weights * events
        self._rows_at_risk = self._at_risk(self.weights)

    def derivatives(self, predictor: np.ndarray, noise: float = np.inf) -> Derivatives:
        hazards = np.exp((predictor[0] - predictor.mean()).clip(-LARGEST, LARGEST))
        at_risk = self._at_risk(hazards * self.weights)
        baseline = (np.bincount(self._ranks, self._deaths) / at_risk).cumsum()
        expected = hazards * baseline[self._ranks] * self.weights
        relative = hazards * (self._rows_at_risk / at_risk)[self._ranks]
        loss = self._deaths @ (1 - np.log(relative))
        return Derivatives(loss, (self._deaths - expected)[None], expected[None])

    def predictions(self, predictor: np.ndarray) -> np.ndarray:
        return predictor[0]

    def centred(self, predictor: np.ndarray, intercepts: np.ndarray) -> np.ndarray:
        """Zero intercepts, as only differences of risk matter."""
        return 0 * intercepts

    def _at_risk(self, values: np.ndarray) -> np.ndarray:
        """For each time, the sum over the rows that last until then."""
        return np.bincount(self._ranks, values)[::-1].cumsum()[::-1]


def family_of(
    dataset: Dataset, rows: np.ndarray, weights: np.ndarray | None, counts: bool
) -> Family:
    """The likelihood of these rows of a table. ``counts`` asks for Poisson's."""
    if dataset.events is not None:
        return Cox(dataset.y[rows], weights, dataset.events[rows])
    if dataset.classes:
        return Logistic(dataset.y[rows], weights, len(dataset.classes))
    return (Poisson if counts else Gaussian)(dataset.y[rows], weights)
