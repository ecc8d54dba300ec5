"""Newton's method, with each Hessian serving for several steps (L-BFGS)."""

from typing import TYPE_CHECKING, TypeVar

import numpy as np

if TYPE_CHECKING:
    from lonscope.fitness.additive.solver import Solution

Point = TypeVar("Point", bound="Solution")

#: The squared decrement at which the weights are within 0.03 standard errors of the best.
CONVERGED = 1e-3
#: A Hessian costs about one step for every so many columns. It serves up to so many steps.
_COLUMNS_A_STEP, _MEMORY = 4, 20
_MOST_HESSIANS, _MOST_SHORTENINGS = 50, 12


def minimised(here: Point, tolerance: float | None = None) -> Point:
    gradient, tolerance = here.gradient(), tolerance or CONVERGED * here.family.contrasts
    # Single precision leaves the loss so uncertain.
    rounding = 1e-7 * (abs(here.loss) + here.design.shape[1])
    for _ in range(_MOST_HESSIANS):
        anchor, scale = here, 1.0
        history: list[tuple[np.ndarray, np.ndarray, float]] = []
        for _ in range(min(2 + len(here.design) // _COLUMNS_A_STEP, _MEMORY)):
            step = _direction(anchor, scale, history, gradient)
            if not (decrement := np.vdot(step, gradient)) > tolerance:
                return here
            # A step that promises to gain far more than the whole loss is too long.
            step *= min(1, 4 * (abs(here.loss) + 1) / decrement)
            for _ in range(_MOST_SHORTENINGS):
                if (moved := here.at(here.weights - step)).loss <= here.loss + rounding:
                    break
                step /= 4
            else:
                return here
            turn = gradient - (gradient := moved.gradient())
            if (length := np.vdot(step, turn)) > 0:
                history.append((step, turn, length))
                scale = length / np.vdot(turn, anchor.newton(turn))
            here = moved
    return here


def _direction(
    anchor: "Solution",
    scale: float,
    history: list[tuple[np.ndarray, np.ndarray, float]],
    gradient: np.ndarray,
) -> np.ndarray:
    """Newton's step by the anchor's Hessian, corrected by how the gradient has turned since."""
    step, shares = gradient.copy(), []
    for move, turn, length in reversed(history):
        shares.append(np.vdot(move, step) / length)
        step -= shares[-1] * turn
    step = scale * anchor.newton(step)
    for (move, turn, length), share in zip(history, reversed(shares), strict=True):
        step += (share - np.vdot(turn, step) / length) * move
    return step
