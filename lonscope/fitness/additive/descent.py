"""Newton's method, with each Hessian serving for several steps (L-BFGS)."""

from typing import TYPE_CHECKING, TypeVar

import numpy as np

from lonscope.fitness.compiling import kernel
from lonscope.fitness.linear.algebra import add_scaled, dot

if TYPE_CHECKING:
    from lonscope.fitness.additive.solver import Solution

Point = TypeVar("Point", bound="Solution")

#: The squared decrement at which the loss is within a fortieth of a nat of its least.
CONVERGED = 0.05
#: A Hessian costs about one step for every so many columns. It serves up to so many steps.
_COLUMNS_A_STEP, _MEMORY = 4, 20
_MOST_HESSIANS, _MOST_SHORTENINGS = 50, 12


def minimised(here: Point, tolerance: float | None = None) -> Point:
    gradient, tolerance = here.gradient(), tolerance or CONVERGED * here.family.contrasts
    # Single precision leaves the loss so uncertain.
    rounding = 1e-7 * (abs(here.loss) + here.design.shape[1])
    memory = min(2 + len(here.design) // _COLUMNS_A_STEP, _MEMORY)
    past = np.empty((memory, 3, gradient.size))
    for _ in range(_MOST_HESSIANS):
        anchor, newton = here, here.newton(gradient)
        for age in range(memory):
            step, decrement = _direction(past[:age], gradient.ravel(), newton.ravel())
            if not decrement > tolerance:
                return here
            # A step that promises to gain far more than the whole loss is too long.
            step = step.reshape(gradient.shape) * min(1, 4 * (abs(here.loss) + 1) / decrement)
            for _ in range(_MOST_SHORTENINGS):
                if (moved := here.at(here.weights - step)).loss <= here.loss + rounding:
                    break
                step /= 4
            else:
                return here
            turn = gradient - (gradient := moved.gradient())
            turned = newton - (newton := anchor.newton(gradient))
            here, past[age] = moved, (step.ravel(), turn.ravel(), turned.ravel())
            if not np.vdot(step, turn) > 0:
                break
    return here


@kernel
def _direction(
    past: np.ndarray, gradient: np.ndarray, newton: np.ndarray
) -> tuple[np.ndarray, float]:
    """Newton's step by an old Hessian, corrected for the steps since; and its squared decrement.

    ``past`` has each of those steps, how the gradient turned, and how ``newton`` did.
    """
    rest, step, shares = gradient.copy(), newton.copy(), np.empty(len(past))
    for age in range(len(past) - 1, -1, -1):
        shares[age] = dot(past[age, 0], rest) / dot(past[age, 0], past[age, 1])
        add_scaled(rest, -shares[age], past[age, 1])
        add_scaled(step, -shares[age], past[age, 2])
    if len(past):
        scale = dot(past[-1, 0], past[-1, 1]) / dot(past[-1, 1], past[-1, 2])
        add_scaled(step, scale - 1, step)
    for age in range(len(past)):
        share = dot(past[age, 1], step) / dot(past[age, 0], past[age, 1])
        add_scaled(step, shares[age] - share, past[age, 0])
    return step, dot(step, gradient)
