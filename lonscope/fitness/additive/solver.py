"""The weights of a design under a standard normal prior, and what follows from them.

A design is columns by rows, and its last column is the intercept, which has no prior.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from lonscope.fitness.compiling import kernel
from lonscope.fitness.logistic import newton
from lonscope.fitness.logistic.log_loss import evaluate, hessian

#: Of a standardised target. An exact fit would else have no likelihood.
_LEAST_VARIANCE = 1e-6
#: An outlier is off by so many times the usual error, and by more than this share of the rows:
#: what is commoner belongs to the target. It is pulled in over so many rounds.
_REACH, _ORDINARY, _TAMINGS = 3, 0.99, 4


@dataclass(frozen=True, eq=False)
class Solution:
    design: np.ndarray
    #: Outputs by rows: the standardised target, or a 1 at each class but the first.
    targets: np.ndarray
    #: Outputs by columns.
    weights: np.ndarray
    #: Outputs by rows: the fitted values, or the probabilities of each class but the first.
    fitted: np.ndarray
    #: The Hessian of the negated log posterior, by output and then by column.
    precision: np.ndarray
    #: The variance of the noise that the fit assumed; None for classes.
    noise: float | None
    #: For values: ``design @ design.T``, and the target with its outliers as they were.
    gram: np.ndarray | None = None
    raw: np.ndarray | None = None

    @classmethod
    def of_values(
        cls,
        design: np.ndarray,
        targets: np.ndarray,
        noise: float,
        gram: np.ndarray | None = None,
        tame: bool = True,
    ) -> "Solution":
        """With ``tame``, outliers are pulled towards the fit, as in Huber's regression."""
        gram = design @ design.T if gram is None else gram
        precision = gram / noise
        precision.flat[: -1 : len(design) + 1] += 1
        factor, used = cho_factor(precision, check_finite=False), targets
        for last in reversed(range(_TAMINGS if tame else 1)):
            weights = cho_solve(factor, design @ used[0] / noise, check_finite=False)[None]
            fitted = weights @ design
            errors = (targets - fitted)[0]
            sizes, rank = np.abs(errors), int(_ORDINARY * len(errors))
            limit = max(_REACH * np.sqrt(np.mean(errors**2)), np.partition(sizes, rank)[rank])
            if not last or sizes.max() <= limit:
                break
            used = fitted + errors.clip(-limit, limit)
        return cls(design, used, weights, fitted, precision, noise, gram, targets if tame else None)

    @classmethod
    def of_classes(cls, design: np.ndarray, targets: np.ndarray, guess: np.ndarray) -> "Solution":
        weights = guess.copy()
        fitted, precision = _logistic(design, targets, weights.reshape(-1))
        return cls(design, targets, weights, fitted, precision, None)

    def stretched(self, factor: float) -> "Solution":
        """Fitted again with a prior so many times as wide."""
        stretch = np.append(np.full(len(self.design) - 1, factor), 1)
        design = self.design * stretch[:, None]
        if self.gram is None:
            return self.of_classes(design, self.targets, self.weights / stretch)
        gram = self.gram * np.outer(stretch, stretch)
        return self._refitted(design, gram)

    def extended(self, added: np.ndarray) -> "Solution":
        """Fitted again with the columns of another design too."""
        old = len(self.design) - 1
        design = np.concatenate([self.design[:old], added])
        if self.gram is None:
            guess = np.insert(self.weights, [old] * (len(added) - 1), 0, axis=1)
            return self.of_classes(design, self.targets, guess)
        gram = np.empty((len(design), len(design)))
        gram[:old, :old], gram[old:] = self.gram[:old, :old], added @ design.T
        gram[:old, old:] = gram[old:, :old].T
        return self._refitted(design, gram)

    def _refitted(self, design: np.ndarray, gram: np.ndarray) -> "Solution":
        targets = self.targets if self.raw is None else self.raw
        return self.of_values(design, targets, self.variance, gram, tame=self.raw is not None)

    @cached_property
    def covariance(self) -> np.ndarray:
        return np.linalg.inv(self.precision)

    @cached_property
    def freedom(self) -> float:
        """How many of the weights beside the intercepts the rows have settled."""
        outputs, width = self.weights.shape
        blocks = self.covariance.reshape(outputs, width, outputs, width)[:, :-1, :, :-1]
        traces = np.trace(blocks, axis1=1, axis2=3)
        return float(outputs * (width - 1) - np.trace(traces) + self._coupling * traces.sum())

    def wald(self, own: np.ndarray) -> float:
        """How far the weights of these columns lie from zero, in squared standard errors."""
        own = np.tile(own, len(self.weights))
        weights = self.weights.reshape(-1)[own]
        return float(weights @ np.linalg.solve(self.covariance[own][:, own], weights))

    @property
    def norm(self) -> float:
        """The weights' squared length, as the prior measures it."""
        weights = self.weights[:, :-1]
        return float((weights**2).sum() - self._coupling * (weights.sum(axis=0) ** 2).sum())

    @property
    def _coupling(self) -> float:
        """As in ``log_loss``: no class is special, though the first has no weights."""
        return 1 / (len(self.weights) + 1) if len(self.weights) > 1 else 0.0

    @cached_property
    def variance(self) -> float:
        """The variance of the noise that the fit leaves; 1 for classes."""
        if self.noise is None:
            return 1.0
        errors = self.targets[0] - self.fitted[0]
        return max(errors @ errors / max(len(errors) - 1 - self.freedom, 1), _LEAST_VARIANCE)

    @cached_property
    def slopes(self) -> tuple[np.ndarray, np.ndarray]:
        """The slope and the curvature of each row's log-likelihood, by output and row.

        Of many classes, each is taken against the rest, the first included.
        """
        residuals, fitted = self.targets - self.fitted, self.fitted
        if self.noise is not None:
            return residuals / self.variance, np.full(fitted.shape, 1 / self.variance)
        if len(fitted) > 1:
            residuals = np.vstack([-residuals.sum(axis=0), residuals])
            fitted = all_classes(fitted)
        return residuals, fitted * (1 - fitted)

    def left_out(self) -> np.ndarray:
        """Each row's outputs from a fit without that row.

        One Newton step gives them: exactly for values, and closely for classes (Rahnama Rad and
        Maleki 2020, "A scalable estimate of the out-of-sample prediction error").
        """
        (outputs, width), design = self.weights.shape, self.design
        blocks = self.covariance.reshape(outputs, width, outputs, width)
        reach = np.empty((design.shape[1], outputs, outputs))
        for a, b in zip(*np.tril_indices(outputs), strict=True):
            reach[:, a, b] = reach[:, b, a] = np.einsum(
                "ij,ij->j", blocks[a, :, b] @ design, design
            )
        own, residuals, chances = self.weights @ design, self.targets - self.fitted, self.fitted
        if outputs == 1:
            curvature = 1 / self.noise if self.noise else chances * (1 - chances)
            rest = np.maximum(1 - reach[:, 0, 0] * curvature, 1e-9)
            return own - reach[:, 0, 0] * residuals / (self.noise or 1) / rest
        curvature = chances.T[:, :, None] * (np.eye(outputs) - chances.T[:, None, :])
        moves = np.linalg.solve(np.eye(outputs) - reach @ curvature, reach @ residuals.T[..., None])
        return own - moves[..., 0].T


def all_classes(shares: np.ndarray) -> np.ndarray:
    """With a row for the first class, which has what the others leave."""
    return np.vstack([np.maximum(1 - shares.sum(axis=0), 0), shares])


@kernel
def _logistic(
    design: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Move ``weights`` to the optimum, and return the probabilities and the Hessian there."""
    ones = np.ones(targets.shape[1])
    # For a literal False, numba would compile the solver a second time.
    newton.fit(design, targets, ones, design, 1.0, weights, len(weights) < 0, None)
    logits, chances = np.empty(targets.shape), np.empty(targets.shape)
    evaluate(design, targets, ones, 1.0, weights, logits, chances, np.empty(len(weights)))
    precision = np.empty((len(weights), len(weights)))
    hessian(design, ones, chances, 1.0, precision)
    for j in range(len(weights)):
        for k in range(j):
            precision[k, j] = precision[j, k]
    return chances, precision
