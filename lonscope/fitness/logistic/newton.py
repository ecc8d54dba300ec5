"""Newton's method for the log loss, which can stop as soon as no prediction can still change."""

import numpy as np

from lonscope.fitness.compiling import vectorised
from lonscope.fitness.linear.algebra import add_scaled, dot, factorise, solve
from lonscope.fitness.logistic import proofs
from lonscope.fitness.logistic.by_class import factorise_blocks, solve_blocks
from lonscope.fitness.logistic.log_loss import evaluate, hessian

_MAX_STEPS = 1000
#: Squared Newton decrements: converged; worth an attempt at proof; near enough for one Hessian.
_CONVERGED, _NEAR, _SETTLED = 1e-20, 1e-4, 1e-8
#: A Hessian serves up to so many steps, and while each cuts the decrement to this share.
_MEMORY, _PROGRESS = 16, 0.01
#: A Hessian costs about one step for every so many weights.
_WEIGHTS_A_STEP = 8
#: From so many outputs and weights on, a fit begins with a block for each class.
MANY_OUTPUTS, MANY_WEIGHTS = 3, 64
#: The steps that the first blocks serve, which are far from the optimum's, and later ones.
_FIRST_BLOCKS, _LATER_BLOCKS = 7, 24


@vectorised
def fit(
    train: np.ndarray,
    targets: np.ndarray,
    row_weights: np.ndarray,
    test: np.ndarray,
    penalty: float,
    weights: np.ndarray,
    early: bool,
    blocks: bool | None,
) -> bool:
    """Move ``weights`` to the optimum; the terms are those of ``log_loss``.

    With ``early``, stop once the classes predicted for ``test`` are proven to be the optimum's.
    Returns whether they were. Only the whole Hessian can tell that a fit has converged.

    ``blocks`` is None, not False, to do without them: numba then leaves their code uncompiled.
    """
    size, (outputs, rows) = len(weights), targets.shape
    by_class = blocks is not None and outputs >= MANY_OUTPUTS and size >= MANY_WEIGHTS
    logits, anchor = np.empty((outputs, rows)), np.empty((outputs, rows))
    chances = np.empty((outputs, rows))
    factor = np.empty((size + len(train), len(train)) if by_class else (size, size))
    origin, gradient, step = np.empty(size), np.empty(size), np.empty(size)
    memory = _LATER_BLOCKS if by_class else _MEMORY
    moves, turns = np.empty((memory, size)), np.empty((memory, size))
    lengths = step if blocks is None else proofs.row_lengths(train)
    # The first "step" is the guess itself, so one that is worse than no weights is shortened too.
    for index in range(size):
        origin[index], step[index] = 0.0, -weights[index]
    loss, before, length = 0.0, np.inf, 1.0
    for row in range(rows):
        loss += row_weights[row]
    loss *= np.log(outputs + 1.0)
    age, sound, near = np.int64(-1), False, _NEAR
    for count in range(_MAX_STEPS):
        ceiling = loss + 1e-11 * rows
        while True:
            for index in range(size):
                weights[index] = origin[index] - length * step[index]
            loss = evaluate(
                train, targets, row_weights, penalty, weights, logits, chances, gradient
            )
            if loss <= ceiling or not length:
                break
            length *= 0.5 if length > 0.1 else 0.1
        if age >= 0:
            for index in range(size):
                moves[age, index] = -length * step[index]
                turns[age, index] += gradient[index]
        age += 1
        decrement = _direction(factor, moves, turns, age, gradient, step, blocks) if age else np.inf
        is_stale = age in (0, memory) or not decrement > 0 or (by_class and count == _FIRST_BLOCKS)
        if blocks is not None and by_class:
            if early and decrement < near:
                if proofs.by_penalty(
                    train, lengths, row_weights, test, chances, penalty, weights, gradient
                ):
                    return True
                near = decrement / 4
            # Blocks that make slow progress must not cost more than a few Hessians would.
            if not decrement > (proofs.NOISE if early else _SETTLED) or 2 * count > size:
                by_class, is_stale, near, before = False, True, _NEAR, np.inf
                factor, memory = np.empty((size, size)), _MEMORY
        slow = not decrement < _PROGRESS * before and age * _WEIGHTS_A_STEP >= size
        if is_stale or (slow and not by_class):
            if blocks is not None and by_class:
                factorise_blocks(train, targets, lengths, row_weights, chances, penalty, factor)
            else:
                hessian(train, row_weights, chances, penalty, factor)
                sound, anchor, logits = factorise(factor), logits, anchor
            age = np.int64(0)
            decrement = _direction(factor, moves, turns, age, gradient, step, blocks)
        if early and sound and decrement < near:
            drift = _drift(logits, anchor) if age else 0.0
            if proofs.by_hessian(train, test, weights, gradient, factor, drift):
                return True
            near = decrement / 20
        stalled = not age and proofs.NOISE > decrement > before / 2
        if not by_class and (stalled or not decrement > _CONVERGED):
            add_scaled(weights, -1.0, step)
            break
        # A step that promises to gain far more than the whole loss is too long.
        before, length = decrement, min(1.0, 4 * (abs(loss) + 1) / decrement)
        for index in range(size):
            origin[index], turns[age, index] = weights[index], -gradient[index]
    return False


@vectorised
def _direction(
    factor: np.ndarray,
    moves: np.ndarray,
    turns: np.ndarray,
    age: int,
    gradient: np.ndarray,
    step: np.ndarray,
    blocks: bool | None,
) -> float:
    """Set the step to subtract from the weights, and return its squared decrement.

    A Hessian that is ``age`` steps old is corrected by how the gradient turned since (L-BFGS).
    """
    for index in range(len(step)):
        step[index] = gradient[index]
    shares = np.empty(age)
    for past in range(age - 1, -1, -1):
        shares[past] = dot(moves[past], step) / dot(moves[past], turns[past])
        add_scaled(step, -shares[past], turns[past])
    if blocks is None or len(factor) == len(step):
        solve(factor, step)
    else:
        solve_blocks(factor, step)
    for past in range(age):
        share = dot(turns[past], step) / dot(moves[past], turns[past])
        add_scaled(step, shares[past] - share, moves[past])
    return dot(gradient, step)


@vectorised
def _drift(logits: np.ndarray, anchor: np.ndarray) -> float:
    largest = 0.0
    for output in range(len(logits)):
        for row in range(logits.shape[1]):
            largest = max(largest, abs(logits[output, row] - anchor[output, row]))
    return largest
