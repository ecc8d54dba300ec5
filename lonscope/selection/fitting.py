"""Exact fits: the weights that maximise the likelihood times a standard normal prior."""

import math
from collections.abc import Callable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from lonscope.selection.blockwise import Blockwise
from lonscope.selection.encoding import Encoding
from lonscope.selection.families import Family
from lonscope.selection.reference import Reference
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
        """Only the terms that a subset holds, with the weights that they have here."""
        is_held = [subset.issuperset(term.features) for term in self.terms]
        columns = np.append(np.repeat(is_held, [term.width for term in self.terms]), True)
        terms = tuple(compress(self.terms, is_held))
        return self._replace(terms=terms, weights=self.weights[:, columns])

    def predictor(self, encoding: Encoding) -> np.ndarray:
        """Outputs by rows. Rows that are alike get the same to the last bit, so ties stay ties."""
        weights = self.weights[:, :-1]
        parts = encoding.map(lambda block: block.design(self.terms).combined(weights))
        return np.hstack(list(parts)) + self.weights[:, -1:]


def fitted_weights(
    columns: Blockwise,
    family: Family,
    noise: float,
    reference: Reference,
    ratio: float,
    roots: np.ndarray | None,
    converged: float,
) -> np.ndarray:
    """Return the β that minimises loss(Zβ + intercept) / noise + ½ |β|², as ``Fit`` has weights.

    The method is L-BFGS (Nocedal 1980), from the sketch's own solution, and with the sketch's G as
    the first guess of the Hessian: for least squares both are exact. ``roots`` are ``Tuned.roots``
    of the ``columns`` Z, or None to do without. ``ratio`` is the noise over the reference's. It
    stops where a Newton step promises to gain less than ``converged`` nats.
    """
    curvatures = reference.curvatures / ratio
    sizes = curvatures.sum(axis=1, keepdims=True)
    # Single precision is twice as quick, and errs by far less than a posterior deviation.
    precision = np.float32 if converged > 1e-6 else float
    means = columns.times(curvatures.astype(precision)) / sizes

    def predictor(weights: np.ndarray) -> np.ndarray:
        return columns.combined(weights[:, :-1].astype(precision)) + weights[:, -1:]

    def spread(rows: np.ndarray) -> np.ndarray:
        return np.hstack([columns.times(rows.astype(precision)), rows.sum(axis=1, keepdims=True)])

    def newton(gradient: np.ndarray) -> np.ndarray:
        step = gradient[:, :-1] - means * gradient[:, -1:]
        if roots is not None:
            step = ((roots @ step[..., None]).transpose(0, 2, 1) @ roots)[:, 0]
        intercept = gradient[:, -1:] / sizes - (means * step).sum(axis=1, keepdims=True)
        step = np.concatenate([step, intercept], axis=1)
        # Moving all classes alike changes no chance, and the prior is best served by not doing so.
        return step - step.mean(axis=0) if len(step) > 1 else step

    def loss_at(weights: np.ndarray, outputs: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradients, _ = family.slopes(outputs, noise)
        return loss / noise + float(np.vdot(weights[:, :-1], weights[:, :-1])) / 2, gradients

    def gradient_at(weights: np.ndarray, gradients: np.ndarray) -> np.ndarray:
        gradient = spread(gradients) / -noise
        gradient[:, :-1] += weights[:, :-1]
        return gradient

    constant = np.concatenate([0 * means, family.constant()[:, :1]], axis=1)
    starts = [(constant, family.constant())]
    if roots is not None:
        solution = newton(spread(curvatures * reference.target))
        starts.append((solution, predictor(solution)))
    tried = [(*loss_at(*start), *start) for start in starts]
    loss, gradients, weights, outputs = min(tried, key=lambda each: each[0])
    gradient, past = gradient_at(weights, gradients), list[_Step]()
    for _ in range(_MOST_STEPS):
        step = _direction(past, gradient, newton)
        if not (promise := float(np.vdot(step, gradient))) > 2 * converged:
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
