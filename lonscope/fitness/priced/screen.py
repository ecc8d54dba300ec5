"""What each feature would add to a fit, from one pass over its residuals (score tests)."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lonscope.fitness.additive.algebra import fill_gram, whiten
from lonscope.fitness.additive.basis import COARSE, Columns
from lonscope.fitness.additive.evidence import products, share
from lonscope.fitness.additive.solver import Solution
from lonscope.fitness.compiling import kernel, vectorised

#: Features are screened in stacks of about so many cells, and so many bytes of them are kept.
_CELLS, _ROOM = 1e6, 5e8


class Tests(NamedTuple):
    """Chi-squares with their degrees of freedom, each of shape (2, features)."""

    #: A number's line, or a feature's categories.
    plain: np.ndarray
    #: Beside that: a number's gaps and its smoothest waves.
    smooth: np.ndarray
    #: Beside the line: its gaps and all the waves that are tested.
    curved: np.ndarray
    #: Its simplest product with each feature of the fit.
    paired: np.ndarray
    #: Features by the fit's features: the largest chi-square of any product of the two.
    pairs: np.ndarray


class Stack(NamedTuple):
    """Some features' columns in one array."""

    columns: np.ndarray
    #: By feature: where its columns start, and where its plain, smooth and other ones end.
    cuts: np.ndarray
    #: Each feature's first coarse column, then each one's second, and so on; padded with zeros.
    coarse: np.ndarray
    has_line: np.ndarray

    @classmethod
    def of(cls, features: Sequence[Columns]) -> "Stack":
        parts = [part for each in features for part in each.tested]
        lines, levels, waves = np.fromiter(map(len, parts), int).reshape(-1, 3).T
        widths = lines + levels + waves
        ends = [
            0 * lines,
            np.where(lines, lines, levels),
            widths - (waves - COARSE).clip(0),
            widths,
        ]
        columns = np.concatenate(parts)
        cuts = np.column_stack(ends) + (widths.cumsum() - widths)[:, None]
        return cls(columns, cuts, _coarse(features, columns.shape[1]), lines > 0)


def _coarse(features: Sequence[Columns], rows: int) -> np.ndarray:
    padded = np.zeros((COARSE, len(features), rows), np.float32)
    for position, each in enumerate(features):
        coarse = each.coarse
        padded[: len(coarse), position] = coarse
    return padded.reshape(-1, rows)


class Screen:
    def __init__(self, columns: Callable[[int], Columns], features: Sequence[int], rows: int):
        self._columns, self._rows = columns, rows
        step = max(10, int(_CELLS / rows / 10))
        self._parts = [features[start : start + step] for start in range(0, len(features), step)]
        self._kept: dict[int, Stack] = {}
        self._room = _ROOM

    def _stacks(self) -> Iterator[Stack]:
        for number, part in enumerate(self._parts):
            stack = self._kept.get(number) or Stack.of(list(map(self._columns, part)))
            if number not in self._kept and self._room > 0:
                self._room -= stack.columns.nbytes + stack.coarse.nbytes
                self._kept[number] = stack
            yield stack

    def tests(self, solution: Solution, members: Sequence[int]) -> Tests:
        (residuals, curvatures), sides = solution.slopes, sides_of(solution)
        partners = _coarse([self._columns(member) for member in members], self._rows)
        parts = []
        for stack in self._stacks():
            count = len(stack.cuts)
            sums = np.zeros((3, 2, count))
            for side, curvature in zip(sides, curvatures, strict=True):
                _add_tests(*stack[:2], stack.has_line, curvature, *side.of(stack.columns), sums)
            sums *= share(len(residuals))
            squares = products(stack.coarse, partners, residuals, curvatures)
            squares = squares.reshape(COARSE, count, COARSE, len(members))
            freedom = np.full(count, len(members) * solution.family.contrasts)
            paired = np.array([squares[0, :, 0].sum(axis=1), freedom])
            parts.append((*sums, paired, squares.max(axis=0).max(axis=1).T))
        tests = Tests(*(np.hstack(each) for each in zip(*parts, strict=True)))
        return tests._replace(pairs=tests.pairs.T)


class Side(NamedTuple):
    """What one output of a fit knows, in the form that a column is tested against."""

    #: Rows by the design's columns times the curvature, and then by the residuals.
    rows: np.ndarray
    root: np.ndarray
    #: The slopes that the descent left in the design itself, whitened.
    rest: np.ndarray

    def of(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What the design explains of each column, whitened, and each one's own slope."""
        crossed = (columns @ self.rows).astype(float)
        shared = crossed[:, :-1] @ self.root
        return shared, crossed[:, -1] - shared @ self.rest


def sides_of(solution: Solution) -> list[Side]:
    design, sides = solution.design.astype(np.float32, copy=False), []
    # The slopes assume the noise that the fit left, and the rest the noise that it began with.
    ratio = solution.variance / solution.noise
    for output, parts in enumerate(zip(*solution.slopes, solution.gradient(), strict=True)):
        (residuals, curvature, gradient), root = parts, solution.root_for(output).T * ratio**0.5
        rows = np.empty((len(design) + 1, len(residuals)), np.float32)
        np.multiply(design, curvature, out=rows[:-1])
        rows[-1] = residuals
        sides.append(Side(rows.T, root, gradient @ root / -ratio))
    return sides


@kernel
def _add_tests(
    columns: np.ndarray,
    cuts: np.ndarray,
    has_line: np.ndarray,
    curvature: np.ndarray,
    shared: np.ndarray,
    slopes: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add one output's plain, smooth and curved tests to ``sums``."""
    widest = 0
    for feature in range(len(cuts)):
        widest = max(widest, cuts[feature, 3] - cuts[feature, 0])
    matrix, priors, z = np.empty((widest + 2, widest + 2)), np.empty(widest), np.empty(widest)
    for feature in range(len(cuts)):
        start, width = cuts[feature, 0], cuts[feature, 3] - cuts[feature, 0]
        fill_gram(columns[start : start + width], curvature, matrix)
        _explain(matrix, shared[start : start + width])
        for j in range(width):
            # A line may be as steep as it likes; the rest have the prior of a large effect.
            priors[j] = 1e-3 if has_line[feature] and j == 0 else 0.2
        whiten(matrix, priors, slopes[start : start + width], width, z)
        for j in range(width):
            is_plain, is_smooth = start + j < cuts[feature, 1], start + j < cuts[feature, 2]
            for kind in range(0 if is_plain else 1 if is_smooth else 2, 1 if is_plain else 3):
                sums[kind, 0, feature] += z[j] ** 2
                sums[kind, 1, feature] += 1 - priors[j] * matrix[j, j] ** 2


@vectorised
def _explain(matrix: np.ndarray, shared: np.ndarray) -> None:
    for j in range(len(shared)):
        for k in range(j + 1):
            total = 0.0
            for axis in range(shared.shape[1]):
                total += shared[j, axis] * shared[k, axis]
            matrix[j, k] -= total
