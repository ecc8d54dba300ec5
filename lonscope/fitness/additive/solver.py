"""The weights of a design under a standard normal prior, and what follows from them.

A design is columns by rows, and its last column is the intercept, which has no prior.
"""

from typing import Self

import numpy as np
from scipy.linalg import get_blas_funcs, lapack

from lonscope.fitness.additive.algebra import gram, lower_factor
from lonscope.fitness.additive.descent import minimised
from lonscope.fitness.additive.families import Family
from lonscope.runtime.remembering import lazy

#: Of a standardised target. An exact fit would else have no likelihood.
LEAST_VARIANCE = 1e-6
#: Keeps the intercept finite where the rows have a single class.
FLAT = 1e-6


class Solution:
    """Of a family with one output. ``noise`` is the dispersion that the fit assumes."""

    def __init__(
        self, family: Family, design: np.ndarray, weights: np.ndarray, noise: float = 1.0
    ) -> None:
        self.family, self.design, self.noise = family, design, noise
        #: Outputs by columns.
        self.weights = weights
        self.outputs = weights.astype(design.dtype) @ design
        self.rows = family.rows(self.outputs)
        #: The weights' squared length, as the prior measures it.
        self.norm = float(np.vdot(weights[:, :-1], weights[:, :-1]))
        self.loss = self.rows.loss / noise + self.norm / 2

    @classmethod
    def of(cls, family: Family, design: np.ndarray) -> Self:
        start = cls(family, design, np.zeros((family.outputs, len(design))))
        return start._refitted(design, start.weights)

    def stretched(self, factor: float) -> Self:
        """Fitted again with a prior so many times as wide."""
        stretch = np.append(np.full(len(self.design) - 1, factor), 1).astype(np.float32)
        return self._refitted(self.design * stretch[:, None], self.weights / stretch)

    def extended(self, added: np.ndarray) -> Self:
        """Fitted again with the columns of another design too."""
        old = len(self.design) - 1
        guess = np.zeros((len(self.weights), old + len(added)))
        guess[:, :old], guess[:, -1] = self.weights[:, :old], self.weights[:, -1]
        return self._refitted(np.concatenate([self.design[:old], added]), guess)

    def _refitted(self, design: np.ndarray, guess: np.ndarray) -> Self:
        return minimised(type(self)(self.family, design, guess, self.variance))

    def at(self, weights: np.ndarray) -> Self:
        return type(self)(self.family, self.design, weights, self.noise)

    @property
    def nbytes(self) -> int:
        """About what it holds, once all that follows from it is computed."""
        blocks = min(len(self.weights) ** 2, 25 + len(self.weights))
        return self.design.nbytes + 32 * self.outputs.size + 24 * blocks * len(self.design) ** 2

    def gradient(self) -> np.ndarray:
        gradient = (self.rows.residuals @ self.design.T).astype(float) / -self.noise
        gradient[:, :-1] += self.weights[:, :-1]
        return gradient

    def newton(self, gradient: np.ndarray) -> np.ndarray:
        """The inverse of the Hessian here, times a gradient."""
        return lapack.dpotrs(self._factor, gradient.ravel(), lower=True)[0].reshape(gradient.shape)

    def _information(self) -> np.ndarray:
        """The Hessian of the rows' loss, by output and then by column."""
        return gram(self.design, self.rows.curvatures[0]) / self.noise

    @lazy
    def _factor(self) -> np.ndarray:
        prior = np.ones(self.weights.shape)
        prior[:, -1] = FLAT
        return lower_factor(self._information(), prior.ravel())

    @lazy
    def root(self) -> np.ndarray:
        """A matrix R, with ``R.T @ R`` the covariance of the weights."""
        return lapack.dtrtri(self._factor, lower=True)[0]

    def root_for(self, output: int) -> np.ndarray:
        """The same for one output's weights, with the others held still."""
        return self.root

    @lazy
    def freedom(self) -> float:
        """How many of the weights beside the intercepts the rows have settled."""
        variances = (self.root**2).sum(axis=0).reshape(self.weights.shape)[:, :-1]
        return float(variances.size - variances.sum())

    def wald(self, own: np.ndarray) -> float:
        """How far the weights of these columns lie from zero, in squared standard errors."""
        own = np.tile(own, len(self.weights))
        weights, root = self.weights.reshape(-1)[own], self.root[:, own]
        return float(weights @ np.linalg.solve(root.T @ root, weights))

    @lazy
    def variance(self) -> float:
        """The dispersion that the fit leaves: for values, the variance of the noise."""
        if not self.family.is_dispersed:
            return 1.0
        weights, rows = self.family.weights, self.rows
        count, squares = weights.sum(dtype=float), (rows.residuals**2 / weights).sum(dtype=float)
        left = max(count - 1 - (self.freedom if self.norm else 0), 1) / count
        return max(squares / rows.curvatures.sum(dtype=float) / left, LEAST_VARIANCE)

    @lazy
    def slopes(self) -> tuple[np.ndarray, np.ndarray]:
        """The slope and the curvature of each row's log-likelihood, by output and row.

        Of many classes, each is taken against the rest.
        """
        residuals, curvatures = self.rows.residuals, self.rows.curvatures
        variance = np.float32(self.variance)
        return (residuals / variance).astype(np.float32, copy=False), curvatures / variance

    def left_out(self) -> np.ndarray:
        """Each row's outputs from a fit without that row.

        One Newton step gives them: exactly for values, and closely for the rest (Rahnama Rad and
        Maleki 2020, "A scalable estimate of the out-of-sample prediction error").
        """
        reach = reaches(self.root, self.design) / self.noise
        rest = np.maximum(1 - reach * self.rows.curvatures, 1e-9)
        return self.outputs - reach * self.rows.residuals / rest


def reaches(root: np.ndarray, design: np.ndarray) -> np.ndarray:
    """The variance of each row's output."""
    times = get_blas_funcs("trmm", [design])
    whitened = times(1, root, design.T, side=True, lower=True, trans_a=True)
    return np.einsum("ij,ij->i", whitened, whitened).astype(float)
