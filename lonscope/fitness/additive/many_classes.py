"""The solution for many classes, at a cost that grows only in step with their number.

The whole Hessian has a block for every two classes. Here each class keeps its own block alone.
That leads to the same weights, and to a rougher idea of how far they could be off.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import lapack

from lonscope.fitness.additive.solver import Solution, all_classes

#: From so many classes on, the whole Hessian would take nearly all of a search's time.
MANY = 6
#: The squared decrement at which the loss is within about a hundredth of a nat of its least.
_CONVERGED = 1e-2
#: The blocks are computed again after so many steps, and so many times at most.
_MEMORY, _ROUNDS = 20, 50


@dataclass(frozen=True, eq=False)
class ManyClasses(Solution):
    """Its ``precision`` is empty."""

    @classmethod
    def of_classes(cls, design: np.ndarray, targets: np.ndarray, guess: np.ndarray) -> Self:
        weights, chances = _minimised(design, all_classes(targets), _centred(guess))
        return cls(design, targets, weights[1:] - weights[0], chances[1:], np.empty((0, 0)), None)

    @cached_property
    def freedom(self) -> float:
        return max(float(np.vdot(self.slopes[1], self._reach)) - len(self.weights), 0)

    def wald(self, own: np.ndarray) -> float:
        weights, roots = _centred(self.weights)[:, own, None], self._roots[:, :, own]
        return float(np.vdot(weights, np.linalg.solve(np.swapaxes(roots, 1, 2) @ roots, weights)))

    def left_out(self) -> np.ndarray:
        rest = np.maximum(1 - self._reach * _curvatures(all_classes(self.fitted)), 1e-3)
        moves = self._reach * self.slopes[0] / rest
        return self.weights @ self.design - (moves[1:] - moves[0])

    @cached_property
    def _reach(self) -> np.ndarray:
        """The variance of each class's logit in each row."""
        return np.array([np.square(root @ self.design).sum(axis=0) for root in self._roots])

    @cached_property
    def _roots(self) -> np.ndarray:
        return _inverse_roots(self.design, all_classes(self.fitted))


def _centred(weights: np.ndarray) -> np.ndarray:
    """With weights for the first class too, so that each column's sum to zero."""
    whole = np.vstack([0 * weights[:1], weights])
    return whole - whole.mean(axis=0)


def _minimised(
    design: np.ndarray, hot: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The best weights and their probabilities, by L-BFGS with the blocks as its first Hessian."""
    loss, gradient, chances = _evaluated(design, hot, weights)
    for _ in range(_ROUNDS):
        roots = _inverse_roots(design, chances)
        history: list[tuple[np.ndarray, np.ndarray, float]] = []
        for _ in range(_MEMORY):
            step = _direction(roots, history, gradient)
            if not (decrement := np.vdot(step, gradient)) > _CONVERGED:
                return weights, chances
            # A step that promises to gain far more than the whole loss is too long.
            step *= min(1, 4 * (loss + 1) / decrement)
            while (moved := _evaluated(design, hot, weights - step))[0] > loss:
                step /= 4
            if (length := np.vdot(step, turn := gradient - moved[1])) > 0:
                history.append((step, turn, length))
            weights, (loss, gradient, chances) = weights - step, moved
    return weights, chances


def _evaluated(
    design: np.ndarray, hot: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The negated log posterior, its gradient, and each class's probability in each row."""
    logits = weights @ design
    logits -= logits.max(axis=0)
    chances = np.exp(logits)
    chances /= (sums := chances.sum(axis=0))
    gradient, slopes = (chances - hot) @ design.T, weights[:, :-1]
    gradient[:, :-1] += slopes
    return np.log(sums).sum() - np.vdot(logits, hot) + (slopes**2).sum() / 2, gradient, chances


def _curvatures(chances: np.ndarray) -> np.ndarray:
    """Each class's curvature in each row, raised for the blocks that are left out.

    The m classes that contest a row settle only m - 1 contrasts. The root of m / (m - 1) brings the
    held-out losses closest to those of the whole Hessian.
    """
    own = chances * (1 - chances) + 1e-12
    contestants = np.maximum(own.sum(axis=0) ** 2 / (own**2).sum(axis=0), 2)
    return own * np.sqrt(contestants / (contestants - 1))


def _inverse_roots(design: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """For each class a matrix R, with ``R.T @ R`` the covariance of its weights."""
    prior = np.diag(np.append(np.ones(len(design) - 1), 1e-3))
    roots, by_row = np.empty((len(chances), *prior.shape)), np.ascontiguousarray(design.T)
    for root, curvature in zip(roots, _curvatures(chances), strict=True):
        # Where classes lie apart, most rows have no say in a given one.
        rows = np.flatnonzero(curvature > 1e-2 * curvature.mean())
        weighted = by_row[rows] * np.sqrt(curvature[rows, None])
        root[:] = lapack.dtrtri(np.linalg.cholesky(weighted.T @ weighted + prior), lower=True)[0]
    return roots


def _direction(
    roots: np.ndarray, history: list[tuple[np.ndarray, np.ndarray, float]], gradient: np.ndarray
) -> np.ndarray:
    step, shares = gradient.copy(), []
    for move, turn, length in reversed(history):
        shares.append(np.vdot(move, step) / length)
        step -= shares[-1] * turn
    step = (np.swapaxes(roots @ step[:, :, None], 1, 2) @ roots)[:, 0]
    step -= step.mean(axis=0)
    for (move, turn, length), share in zip(history, reversed(shares), strict=True):
        step += (share - np.vdot(turn, step) / length) * move
    return step
