"""Logistic regression over the folds of many subsets, in one call that holds no lock."""

from typing import NamedTuple

import numpy as np

from lonscope.fitness.compiling import kernel, vectorised
from lonscope.fitness.formulas import of_confusion
from lonscope.fitness.linear.algebra import combine, dot
from lonscope.fitness.linear.encoding import Encoding, columns_of, design, fold_rows
from lonscope.fitness.logistic import newton

#: In place of a metric's code: run every fit to convergence, for its logits and weights.
CONVERGE = -1
#: Logits are rounded to this grid, so that rounding error does not decide an exact tie.
_GRID = 2.0**-32


class Target(NamedTuple):
    """The classes, and the penalty on the weights: what the kernel needs beside the encoding."""

    y: np.ndarray
    #: By fold and class: its rank among the classes that the fold trains on, else -1.
    ranks: np.ndarray
    #: These average 1, and the penalty is scaled with them.
    row_weights: np.ndarray
    penalty: float


@kernel
def cross_validate(
    encoding: Encoding,
    target: Target,
    code: int,
    blocks: bool | None,
    packed: np.ndarray,
    guide: np.ndarray,
    solved: np.ndarray,
    logits: np.ndarray,
) -> np.ndarray:
    """For each packed subset, each fold's score by a metric of classes, and then their mean.

    ``guide`` holds a similar subset's weights to start from, by fold, output and encoded column;
    each later subset is guided by the one before. A single subset leaves its weights in
    ``solved``, and its logits in ``logits``: the folds' test rows by classes.
    """
    folds = len(guide)
    scores = np.zeros((len(packed), folds + 1))
    for index in range(len(packed)):
        if index:
            guide, solved = solved, guide
        columns = columns_of(encoding, packed[index])
        # A class that stays unproven may depend on the start. Then, as for any other metric, the
        # fits start from nothing and converge, which gives the same bits every time.
        for early in (code != CONVERGE, False):
            proven, start = True, 0
            solved[:] = 0.0
            for fold in range(folds):
                train_rows, test_rows = fold_rows(encoding, fold)
                train = design(encoding, fold, train_rows, columns)
                test = design(encoding, fold, test_rows, columns)
                targets, row_weights = _targets(target, fold, train_rows)
                weights = _guess(guide, solved, fold, columns, len(targets), early)
                if len(targets):
                    proven &= newton.fit(
                        train, targets, row_weights, test, target.penalty, weights, early, blocks
                    )
                _keep(weights, solved[fold], columns)
                held = logits[start : start + len(test_rows)]
                confusion = _predict(target, fold, test_rows, test, weights, held)
                overflowed = not dot(weights, weights) < np.inf
                scores[index, fold] = np.nan if overflowed else of_confusion(code, confusion)
                start += len(test_rows)
            if proven or not early:
                break
        for fold in range(folds):
            scores[index, folds] += scores[index, fold]
        scores[index, folds] /= folds
    return scores


@vectorised
def _targets(target: Target, fold: int, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """These rows' classes as ``log_loss`` takes them, and their weights."""
    ranks, outputs = target.ranks[fold], 0
    for rank in ranks:
        outputs += rank > 0
    targets = np.empty((outputs, len(rows)))
    for output in range(outputs):
        for index, row in enumerate(rows):
            targets[output, index] = ranks[target.y[row]] == output + 1
    row_weights = np.empty(len(rows))
    for index, row in enumerate(rows):
        row_weights[index] = target.row_weights[row]
    return targets, row_weights


@vectorised
def _guess(
    guide: np.ndarray,
    solved: np.ndarray,
    fold: int,
    columns: np.ndarray,
    outputs: int,
    guided: bool,
) -> np.ndarray:
    """The previous fold's solution, moved as the guide moves from that fold to this one."""
    width = len(columns) + 1
    weights = np.empty(outputs * width)
    for index in range(len(weights)):
        output, position = index // width, index % width
        column = columns[position] if position < len(columns) else -1
        move = guide[fold, output, column] - (guide[fold - 1, output, column] if fold else 0.0)
        previous = solved[fold - 1, output, column] if fold else 0.0
        weights[index] = previous + move if guided else previous
    return weights


@vectorised
def _keep(weights: np.ndarray, solved: np.ndarray, columns: np.ndarray) -> None:
    width = len(columns) + 1
    for index, weight in enumerate(weights):
        position = index % width
        solved[index // width, columns[position] if position < len(columns) else -1] = weight


@vectorised
def _predict(
    target: Target,
    fold: int,
    rows: np.ndarray,
    test: np.ndarray,
    weights: np.ndarray,
    logits: np.ndarray,
) -> np.ndarray:
    """Set the logits of these rows, and sum their weights by true and predicted class."""
    ranks = target.ranks[fold]
    by_output = np.empty((len(weights) // len(test), len(rows)))
    combine(weights, test, by_output)
    confusion = np.zeros((len(ranks), len(ranks)))
    for index, row in enumerate(rows):
        best = 0
        for label, rank in enumerate(ranks):
            logit = by_output[rank - 1, index] if rank > 0 else 0.0
            logits[index, label] = np.rint(logit / _GRID) * _GRID if rank >= 0 else -np.inf
            if logits[index, label] > logits[index, best]:
                best = label
        confusion[target.y[row], best] += target.row_weights[row]
    return confusion
