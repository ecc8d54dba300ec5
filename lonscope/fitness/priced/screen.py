"""What each feature would add to a fit, from one pass over its residuals (score tests)."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lonscope.fitness.additive.basis import COARSE, Columns
from lonscope.fitness.additive.evidence import products, share, whiten
from lonscope.fitness.additive.solver import Solution
from lonscope.fitness.compiling import kernel
from lonscope.fitness.linear.algebra import weighted_gram

#: Features are screened in stacks of about so many cells, and so many bytes of them are kept.
_CELLS, _ROOM = 2e6, 4e8


class Tests(NamedTuple):
    """Chi-squares with their degrees of freedom, each of shape (2, features)."""

    #: A number's line, or a feature's categories.
    plain: np.ndarray
    #: Beside that: a number's gaps and its smoothest waves.
    smooth: np.ndarray
    #: Beside the line: its gaps and all of its waves.
    curved: np.ndarray
    #: Its simplest product with each feature of the fit.
    paired: np.ndarray
    #: Features by the fit's features: the largest chi-square of any product of the two.
    pairs: np.ndarray


class Duo(NamedTuple):
    """Two features, and chi-squares for what they show together but not alone."""

    positions: tuple[int, int]
    product: float
    difference: float


class Stack(NamedTuple):
    """Some features' columns in one array."""

    columns: np.ndarray
    #: By feature: where its columns start, and where its plain, smooth and other ones end.
    cuts: np.ndarray
    #: ``COARSE`` columns for each feature, padded with zeros.
    coarse: np.ndarray
    has_line: np.ndarray

    @classmethod
    def of(cls, features: Sequence[Columns]) -> "Stack":
        lines, levels, waves = np.array([list(map(len, each)) for each in features]).T
        widths = lines + levels + waves
        ends = [
            0 * lines,
            np.where(lines, lines, levels),
            widths - (waves - COARSE).clip(0),
            widths,
        ]
        columns = np.concatenate([part for each in features for part in each])
        cuts = np.column_stack(ends) + (widths.cumsum() - widths)[:, None]
        return cls(columns, cuts, _coarse(features, columns.shape[1]), lines > 0)


def _coarse(features: Sequence[Columns], rows: int) -> np.ndarray:
    padded = np.zeros((len(features), COARSE, rows))
    for position, each in enumerate(features):
        padded[position, : len(each.coarse)] = each.coarse
    return padded.reshape(-1, rows)


class Screen:
    def __init__(self, columns: Callable[[int], Columns], features: Sequence[int], rows: int):
        self._columns, self._rows = columns, rows
        step = max(1, int(_CELLS / rows / 10))
        self._parts = [features[start : start + step] for start in range(0, len(features), step)]
        self._kept: list[Stack] = []

    def _stacks(self) -> Iterator[Stack]:
        yield from self._kept
        for part in self._parts[len(self._kept) :]:
            stack = Stack.of([self._columns(feature) for feature in part])
            if len(self._kept) * _CELLS * 8 < _ROOM:
                self._kept.append(stack)
            yield stack

    def tests(self, solution: Solution, members: Sequence[int]) -> Tests:
        residuals, curvatures = solution.slopes
        axes = [_projection(solution, curvature) for curvature in curvatures]
        partners = _coarse([self._columns(member) for member in members], self._rows)
        parts = []
        for stack in self._stacks():
            count = len(stack.cuts)
            sums = np.zeros((3, 2, count))
            for slopes, curvature, known in zip(residuals, curvatures, axes, strict=True):
                shared, slope = stack.columns @ known[0] @ known[1], stack.columns @ slopes
                _add_tests(
                    stack.columns, stack.cuts, stack.has_line, curvature, shared, slope, sums
                )
            sums *= share(len(residuals))
            squares = products(stack.coarse, partners, residuals, curvatures)
            squares = squares.reshape(count, COARSE, len(members), COARSE)
            freedom = np.full(count, len(members) * len(solution.weights))
            paired = np.array([squares[:, 0, :, 0].sum(axis=1), freedom])
            parts.append((*sums, paired, squares.max(axis=(1, 3)).T))
        tests = Tests(*(np.hstack(each) for each in zip(*parts, strict=True)))
        return tests._replace(pairs=tests.pairs.T)

    def leading(self) -> tuple[np.ndarray, np.ndarray]:
        """Features by rows, twice: each one's first column, and its first coarse one."""
        firsts, coarse = [], []
        for stack in self._stacks():
            has_column = stack.cuts[:, 3] > stack.cuts[:, 0]
            first = np.zeros((len(stack.cuts), self._rows), np.float32)
            first[has_column] = stack.columns[stack.cuts[has_column, 0]]
            firsts.append(first)
            coarse.append(stack.coarse[::COARSE].astype(np.float32))
        return np.concatenate(firsts), np.concatenate(coarse)

    def duos(self, solution: Solution) -> Iterator[Duo]:
        """Each feature with its best later partner."""
        lines, coarse = self.leading()
        residuals, curvatures = solution.slopes
        step = max(1, int(_CELLS / len(lines)))
        for start in range(0, len(lines) - 1, step):
            here, later = slice(start, start + step), slice(start, None)
            narrow = residuals.astype(np.float32), curvatures.astype(np.float32)
            product = np.triu(products(coarse[here], coarse[later], *narrow), 1)
            difference = sum(
                _differences(lines[later], len(product), slopes, curvature)
                for slopes, curvature in zip(residuals, curvatures, strict=True)
            )
            difference = np.triu(difference * share(len(residuals)), 1)
            for row, column in enumerate(np.maximum(product, difference).argmax(axis=1)):
                pair = start + row, start + int(column)
                if column > row:
                    yield Duo(pair, product[row, column], difference[row, column])


def _differences(
    lines: np.ndarray, count: int, slopes: np.ndarray, curvature: np.ndarray
) -> np.ndarray:
    """What each of the first lines shows with each line, beyond what the two show apart."""
    weighted = lines * np.sqrt(curvature)
    lengths = np.sqrt(np.einsum("ij,ij->i", weighted, weighted) + 1e-3)
    weighted /= lengths[:, None]
    z, correlation = lines @ slopes / lengths, weighted[:count] @ weighted.T
    beside = (z - correlation * z[:count, None]) ** 2 / (1 - correlation**2)
    return beside - z**2


def _projection(solution: Solution, curvature: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A column times these two, squared and summed, is what the design explains of it."""
    weighted = solution.design * curvature
    gram = weighted @ solution.design.T if solution.gram is None else solution.gram * curvature[0]
    precision = gram + np.eye(len(gram))
    return weighted.T, np.linalg.inv(np.linalg.cholesky(precision)).T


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
    for feature in range(len(cuts)):
        start, width = cuts[feature, 0], cuts[feature, 3] - cuts[feature, 0]
        gram, matrix = np.empty((width + 2, width + 2)), np.empty((width, width))
        weighted_gram(columns[start : start + width], curvature, gram)
        priors, z = np.empty(width), np.empty(width)
        for j in range(width):
            for k in range(j + 1):
                matrix[j, k] = gram[j, k]
                for axis in range(shared.shape[1]):
                    matrix[j, k] -= shared[start + j, axis] * shared[start + k, axis]
            # A line may be as steep as it likes; the rest have the prior of a large effect.
            priors[j] = 1e-3 if has_line[feature] and j == 0 else 0.2
            matrix[j, j] += priors[j]
        whiten(matrix, slopes[start : start + width], z)
        for j in range(width):
            is_plain, is_smooth = start + j < cuts[feature, 1], start + j < cuts[feature, 2]
            for kind in range(0 if is_plain else 1 if is_smooth else 2, 1 if is_plain else 3):
                sums[kind, 0, feature] += z[j] ** 2
                sums[kind, 1, feature] += 1 - priors[j] * matrix[j, j] ** 2
