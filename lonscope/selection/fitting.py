"""Exact fits: the weights that maximise the likelihood times a standard normal prior."""

import math
from collections.abc import Callable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from lonscope.selection.blockwise import Blockwise
from lonscope.selection.encoding import Encoding
from lonscope.selection.families import Family
from lonscope.selection.reference import Start
from lonscope.selection.shrinkage import Tuned
from lonscope.selection.terms import Term

#: A descent gives up after so many steps, and a step after so many shortenings.
_MOST_STEPS, _MOST_SHORTENINGS = 500, 30
#: How many earlier steps correct the Hessian.
_MEMORY = 20


class Fit(NamedTuple):
    terms: tuple[Term, ...]
    #: Outputs by the columns of the terms, with the intercept last.
    weights: np.ndarray
    #: The dispersion that it assumed, and how many of one output's weights the rows settled.
    noise: float = 1.0
    freedom: float = math.nan

    def part(self, subset: frozenset[int]) -> "Fit":
        """The fit with only the terms that a subset holds. Their weights stay as they are."""
        is_held = [subset.issuperset(term.features) for term in self.terms]
        columns = np.append(np.repeat(is_held, [term.width for term in self.terms]), True)
        terms = tuple(compress(self.terms, is_held))
        return self._replace(terms=terms, weights=self.weights[:, columns])

    def predictor(self, encoding: Encoding) -> np.ndarray:
        """Outputs by rows. Rows that are alike get the same to the last bit, so ties stay ties."""
        weights, is_few = self.weights[:, :-1], encoding.keeps(self.weights.shape[1])
        parts = encoding.map(lambda b: b.design(self.terms).combined(weights), here=is_few)
        return np.hstack(list(parts)) + self.weights[:, -1:]


def fitted_weights(
    columns: Blockwise,
    family: Family,
    noise: float,
    start: Start,
    tuned: Tuned,
    converged: float,
) -> np.ndarray:
    """Return the β that minimises loss(Zβ + intercept) / noise + ½ |β|², as ``Fit`` has weights.

    Z is the ``columns``, each times its ``tuned`` stretch. The method is L-BFGS (Nocedal 1980),
    from the sketch's own solution, and with the sketch's G as the first guess of the Hessian: for
    least squares both are exact. It stops where a Newton step promises less than ``converged``
    nats, or than a thousandth of that for each nat gained, if that is more.
    """
    curvatures, (stretch, _, roots, _) = start.curvatures / noise, tuned
    sizes = curvatures.sum(axis=1, keepdims=True)
    # Single precision is twice as quick, and errs by far less than a posterior deviation.
    precision = np.float32 if converged > 1e-6 else float

    def predictor(weights: np.ndarray) -> np.ndarray:
        return columns.combined((weights[:, :-1] * stretch).astype(precision)) + weights[:, -1:]

    def spread(rows: np.ndarray) -> np.ndarray:
        out = np.empty((len(rows), len(columns) + 1))
        out[:, :-1], out[:, -1] = columns.times(rows.astype(precision)) * stretch, rows.sum(axis=1)
        return out

    means, weighted_target = np.split(
        spread(np.concatenate([curvatures, start.weighted_target / noise])), 2
    )
    means = means[:, :-1] / sizes

    def newton(gradient: np.ndarray) -> np.ndarray:
        step = gradient[:, :-1] - means * gradient[:, -1:]
        if roots is not None:
            step = ((roots @ step[..., None]).transpose(0, 2, 1) @ roots)[:, 0]
        intercept = gradient[:, -1:] / sizes - (means * step).sum(axis=1, keepdims=True)
        step = np.concatenate([step, intercept], axis=1)
        # Moving all classes alike changes no chance, and the prior is best served by not doing so.
        return step - step.mean(axis=0) if len(step) > 1 else step

    def loss_at(weights: np.ndarray, outputs: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradients, _ = family.derivatives(outputs, noise)
        return loss / noise + float(np.vdot(weights[:, :-1], weights[:, :-1])) / 2, gradients

    def gradient_at(weights: np.ndarray, gradients: np.ndarray) -> np.ndarray:
        gradient = spread(gradients) / -noise
        gradient[:, :-1] += weights[:, :-1]
        return gradient

    weights, outputs = np.hstack([0 * means, family.constant()[:, :1]]), family.constant()
    loss, gradients = constant = loss_at(weights, outputs)
    if roots is not None:
        solution = newton(weighted_target)
        if (found := loss_at(solution, fitted := predictor(solution)))[0] < loss:
            (loss, gradients), weights, outputs = found, solution, fitted
    gradient, past = gradient_at(weights, gradients), list[_Step]()
    for _ in range(_MOST_STEPS):
        step = _direction(past, gradient, newton)
        slight = converged * max(1, (constant[0] - loss) / 1000)
        if not (promise := float(np.vdot(step, gradient))) > 2 * slight:
            break
        moved = predictor(step)
        for length in 0.25 ** np.arange(_MOST_SHORTENINGS):
            lower, gradients = loss_at(weights - length * step, outputs - length * moved)
            if lower <= loss - 1e-4 * length * promise:
                break
        else:
            break
        loss, weights, outputs = lower, weights - length * step, outputs - length * moved
        turn = gradient - (gradient := gradient_at(weights, gradients))
        if (curvature := length * float(np.vdot(step, turn))) > 0:
            past = [*past[1 - _MEMORY :], _Step(length * step, turn, curvature)]
    weights[:, -1] = family.centred(outputs, weights[:, -1])
    return weights


class _Step(NamedTuple):
    step: np.ndarray
    #: How the gradient changed over it, and the product of the two.
    turn: np.ndarray
    curvature: float


def _direction(
    past: Sequence[_Step], gradient: np.ndarray, newton: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """The inverse Hessian times the gradient, by the two loops of L-BFGS."""
    rest, shares = gradient.copy(), []
    for step, turn, curvature in reversed(past):
        shares.append(np.vdot(step, rest) / curvature)
        rest -= shares[-1] * turn
    direction = newton(rest)
    if past:
        direction *= past[-1].curvature / np.vdot(past[-1].turn, newton(past[-1].turn))
    for step, turn, curvature in past:
        direction += (shares.pop() - np.vdot(turn, direction) / curvature) * step
    return direction
