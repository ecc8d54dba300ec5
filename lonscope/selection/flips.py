"""The sketch's compiled loops: every flip's and every swap's change in evidence."""

import numpy as np

from lonscope.fitness.compiling import kernel, vectorised


@kernel
def add_changes(
    rows: np.ndarray,
    slots: np.ndarray,
    band: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    starts: np.ndarray,
    touching: np.ndarray,
    penalties: np.ndarray,
    held: np.ndarray,
    places: np.ndarray,
    whitened: np.ndarray,
    solved: np.ndarray,
    left: np.ndarray,
    covariance: np.ndarray,
    weights: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add one output's changes to ``out``, whose rows ``Sketch._changes`` describes.

    With S the subset's columns, V = G_S⁻¹ (``covariance``) and β = V b_S (``weights``):

    - Removing a feature with the columns J changes the evidence by
      −½ β_Jᵀ V_JJ⁻¹ β_J − ½ log det V_JJ.
    - Adding one with the columns B changes it by ½ uᵀC⁻¹u − ½ log det C, where
      C = G_BB − G_BS V G_SB and u = b_B − G_BS β.
    - After a removal, C grows by A V_JJ⁻¹ Aᵀ and u by A V_JJ⁻¹ β_J, where A = (G_BS V)_J.

    For each column outside S, ``left`` has u, ``solved`` has G_BS V, and ``whitened`` has G_BS
    times a root of V. ``places`` numbers the columns of S from 0 up, and the others from −1 down.
    G's ``rows`` are in the ``slots`` of their columns, and ``band`` has each feature's own block.
    Feature j's columns are ``touching[starts[j]:starts[j + 1]]``.
    """
    widest = 0
    for feature in range(len(held)):
        widest = max(widest, starts[feature + 1] - starts[feature])
    matrix, schur = np.empty((widest, widest)), np.empty((widest, widest))
    vector, own, kept = np.empty(widest), np.empty(widest, np.int64), np.empty(widest, np.int64)
    members, ends = np.empty(len(out) - 1, np.int64), np.zeros(len(out), np.int64)
    freed = np.empty((len(left) if len(members) else 0, 2 * len(weights)))
    freed_z, removals, count = np.empty(2 * len(weights)), np.empty(len(members)), 0

    for feature in range(len(held)):
        if not held[feature]:
            continue
        size, change = 0, 0.0
        for column in touching[starts[feature] : starts[feature + 1]]:
            if places[column] >= 0:
                own[size], vector[size] = places[column], weights[places[column]]
                size, change = size + 1, change + penalties[column]
        for a in range(size):
            for b in range(a + 1):
                matrix[a, b] = covariance[own[a], own[b]]
        squares, logarithm = _factorise(matrix, vector, size, 1e-300)
        change -= squares / 2 + logarithm
        out[0, feature] += change
        if len(members):
            start = ends[count]
            members[count], removals[count], ends[count + 1] = feature, change, start + size
            count += 1
            for a in range(size):
                freed_z[start + a] = vector[a]
            for column in range(len(left)):
                for a in range(size):
                    known = dot(matrix[a], freed[column, start:], a)
                    freed[column, start + a] = (solved[column, own[a]] - known) / matrix[a, a]

    for row in range(1, len(out)):
        for feature in range(len(held)):
            out[row, feature] += 0.0 if held[feature] else removals[row - 1]

    for feature in range(len(held)):
        if held[feature] or starts[feature] == starts[feature + 1]:
            continue
        size = 0
        for column in touching[starts[feature] : starts[feature + 1]]:
            if first[column] == second[column] or held[first[column]] or held[second[column]]:
                own[size] = column
                size += 1
        for a in range(size):
            for b in range(a + 1):
                j, k = own[a], own[b]
                entry = rows[slots[j], k] if slots[j] >= 0 else band[k, j - k]
                schur[a, b] = entry - dot(whitened[~places[j]], whitened[~places[k]], len(weights))
        for row in range(len(out)):
            gone, start, stop, change = -1, 0, 0, 0.0
            if row:
                gone, start, stop = members[row - 1], ends[row - 1], ends[row]
            count = 0
            for a in range(size):
                j = ~places[own[a]]
                if first[own[a]] != gone and second[own[a]] != gone:
                    kept[count], vector[count] = a, left[j]
                    for b in range(count + 1):
                        matrix[count, b] = schur[a, kept[b]]
                    if row:
                        vector[count] += dot(freed[j, start:], freed_z[start:], stop - start)
                        for b in range(count + 1):
                            other = freed[~places[own[kept[b]]], start:]
                            matrix[count, b] += dot(freed[j, start:], other, stop - start)
                    count, change = count + 1, change - penalties[own[a]]
            squares, logarithm = _factorise(matrix, vector, count, 1.0)
            out[row, feature] += change + squares / 2 - logarithm


@vectorised
def _factorise(
    matrix: np.ndarray, vector: np.ndarray, size: int, least: float
) -> tuple[float, float]:
    """Replace M by its Cholesky factor L, and v by L⁻¹v. Return vᵀM⁻¹v and ½ log det M.

    Only rounding takes a pivot below ``least``.
    """
    squares = logarithm = 0.0
    for a in range(size):
        for b in range(a):
            matrix[a, b] = (matrix[a, b] - dot(matrix[a], matrix[b], b)) / matrix[b, b]
        matrix[a, a] = np.sqrt(max(matrix[a, a] - dot(matrix[a], matrix[a], a), least))
        vector[a] = (vector[a] - dot(matrix[a], vector, a)) / matrix[a, a]
        squares, logarithm = squares + vector[a] ** 2, logarithm + np.log(matrix[a, a])
    return squares, logarithm


@vectorised
def dot(first: np.ndarray, second: np.ndarray, size: int) -> float:
    total = 0.0
    for index in range(size):
        total += first[index] * second[index]
    return total
