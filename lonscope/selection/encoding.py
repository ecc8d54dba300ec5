"""Some rows of a table as the columns that a model is made of, a block of rows at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lonscope import matrices
from lonscope.runtime import progress, threads
from lonscope.runtime.stopping import checkpoint
from lonscope.selection.basis import Bases, Categories, ColumnPlan, surface
from lonscope.selection.constants import SMOOTH
from lonscope.selection.design import Design, chunks
from lonscope.selection.terms import Term

Result = TypeVar("Result")
#: A block, and its part of some arrays by rows.
Item = tuple["Encoding", list[np.ndarray]]

#: The rows of a block. Blocks are summed in their order, so threads change no result.
BLOCK = 2**14
#: The cells of a design that is kept from pass to pass.
KEPT = 2**26


def spans(rows: int) -> list[slice]:
    """The blocks of so many rows, all of about one size."""
    count = max(-(-rows // BLOCK), 1)
    return [slice(rows * each // count, rows * (each + 1) // count) for each in range(count)]


class Encoding:
    """Some rows of a matrix as each feature's columns.

    Feature j is the matrix's column ``columns[j]``. A *pass* over the rows is a ``map`` or a
    ``sum``. Only a block is asked for many columns at once, so memory does not follow the rows.
    """

    def __init__(
        self, matrix: matrices.Matrix, columns: ArrayLike, rows: np.ndarray, bases: Bases
    ) -> None:
        self.matrix, self.rows, self.bases = matrix, rows, bases
        self.columns = np.asarray(columns, int)
        own = spans(len(rows))
        self._blocks = [(span, self.of(rows[span])) for span in own] if len(own) > 1 else []

    def of(self, rows: np.ndarray) -> "Encoding":
        """Other rows, by the same bases."""
        return type(self)(self.matrix, self.columns, rows, self.bases)

    def measure(self, categorical: Sequence[bool], pools: bool) -> None:
        """Set the bases from these rows. A linear model has every category, and so ``pools`` none.

        ``categorical`` says which of the matrix's columns hold codes.
        """
        is_category = np.array(categorical, bool)[self.columns]
        for feature in np.flatnonzero(is_category).tolist():
            self.bases.categories[feature] = Categories.of(self.cells(feature), pools)
        self._measure_numbers(np.flatnonzero(~is_category))

    def map(
        self, function: Callable[..., Result], *by_row: np.ndarray, here: bool = False
    ) -> Iterator[Result]:
        """Yield ``function(block, *parts)`` for each block, with its part of each array by rows.

        Unless it is to run ``here``, the function may be sent to a cluster, so it holds no rows.
        """
        if not self._blocks:
            return iter([function(self, *by_row)])
        items = [(block, [each[..., span] for each in by_row]) for span, block in self._blocks]
        results = Encoding._map(self, function, items) if here else self._map(function, items)
        return progress.of_pass(results, len(items))

    def sum(
        self, function: Callable[..., np.ndarray], *by_row: np.ndarray, here: bool = False
    ) -> np.ndarray:
        """The sum over the blocks of what ``map`` yields."""
        return reduce(np.add, self.map(function, *by_row, here=here))

    def keeps(self, columns: int) -> bool:
        """Whether there is room to keep so many columns of every block."""
        return not self._blocks or columns * len(self.rows) <= KEPT

    @property
    def block_rows(self) -> int:
        return min(len(self.rows), BLOCK)

    def cells(self, feature: int) -> np.ndarray:
        return self._cells_of(np.array([feature]))[0]

    def levels(self, feature: int, count: int | None = None) -> np.ndarray:
        """The first so many of a feature's levels."""
        if not self.bases.widths[feature, 1]:
            return np.empty((0, len(self.rows)), np.float32)
        if feature in self.bases.categories:
            return self.bases.categories[feature].levels(self.cells(feature), count)
        return (np.isnan(self.cells(feature)) - self.bases.moments[feature, 2])[None].astype("f")

    def numbers(self, features: np.ndarray, lines: int, cosines: int) -> np.ndarray:
        """By feature, column and row: one or no ``lines``, and then so many cosines.

        A column that a feature lacks is zero. But with no ``lines``, a number that has no cosines
        gives its line as the first.
        """
        out = np.empty((len(features) * (lines + cosines), len(self.rows)), np.float32)
        starts = np.arange(len(features))[:, None] * (lines + cosines) + [0, lines]
        counts = np.full(starts.shape, cosines)
        counts[:, 0] = lines or self.bases.widths[features, 2] == 0
        self._encode(ColumnPlan(features, starts, counts, np.ones(starts.shape)), out)
        return out.reshape(len(features), lines + cosines, len(self.rows))

    def stack(self, features: np.ndarray, lines: int, levels: int, cosines: int) -> np.ndarray:
        """By feature, column and row: the line, levels and cosines of some that have so many."""
        numbers = self.numbers(features, 1, cosines)
        if lines and not levels:
            return numbers
        own = [self.levels(feature) for feature in features.tolist()]
        return np.concatenate([numbers[:, :lines], own, numbers[:, 1:]], axis=1)

    def smooth(self, features: np.ndarray, count: int = SMOOTH - 1) -> np.ndarray:
        """By feature, column and row: so many smooth columns, padded with zeros."""
        out, (lines, levels, _) = self.numbers(features, 0, count), self.bases.widths[features].T
        for place in np.flatnonzero(levels * (lines == 0)).tolist():
            out[place, : levels[place]] = self.levels(int(features[place]), count)
        return out

    def partners(self, pairs: Sequence[tuple[int, ...]]) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each pair: both features' ``smooth`` columns, whose products are its surface."""
        features = sorted({feature for pair in pairs for feature in pair})
        stack, widths = self.smooth(np.array(features, int), SMOOTH), self.bases.smooth_widths
        own = {j: columns[: widths[j]] for j, columns in zip(features, stack, strict=True)}
        return [(own[a], own[b]) for a, b in pairs]

    def screen(self) -> Iterator[Design]:
        """All features' ``smooth`` columns, some features at a time."""
        for some in chunks(np.arange(len(self.columns)), SMOOTH * len(self.rows)):
            yield Design.whole(self.smooth(some).reshape(-1, len(self.rows)))

    def design(self, terms: Sequence[Term]) -> Design:
        """Z: each term's columns times its scale."""
        return Design.of(self._dense(terms))

    def _map(self, function: Callable[..., Result], items: list[Item]) -> Iterator[Result]:
        def of_block(item: Item) -> Result:
            checkpoint()
            return function(item[0], *item[1])

        return threads.in_order(of_block, items)

    def _dense(self, terms: Sequence[Term]) -> np.ndarray:
        """Z as a dense array of columns by rows.

        Where other rows gave a feature fewer columns than its term has, the rest are zero.
        """
        kinds, features, widths, scales, _ = zip(*terms, strict=True) if terms else [()] * 5
        kind, width = np.array(kinds, str), np.array(widths, int)
        out, start = np.empty((width.sum(), len(self.rows)), np.float32), width.cumsum() - width
        is_curve, first = kind == "cosines", np.array([each[0] for each in features], int)
        is_number = is_curve | (kind == "line")
        numbers, places = np.unique(first[is_number], return_inverse=True)
        plan = ColumnPlan(
            numbers, *(np.zeros((len(numbers), 2), each) for each in (int, int, float))
        )
        for part, values in zip(plan[1:], (start, width, np.array(scales)), strict=True):
            part[places, is_curve[is_number].astype(int)] = values[is_number]
        self._encode(plan, out)
        pairs, levels = (np.flatnonzero(kind == each).tolist() for each in ("pair", "levels"))
        for j, both in zip(pairs, self.partners([features[j] for j in pairs]), strict=True):
            surface(*both, float(scales[j]), out[start[j] : start[j] + widths[j]])
        for j in levels:
            own, block = (
                out[start[j] : start[j] + widths[j]],
                self.levels(features[j][0], widths[j]),
            )
            np.multiply(block, np.float32(scales[j]), out=own[: len(block)])
            own[len(block) :] = 0
        return out

    def _encode(self, plan: ColumnPlan, out: np.ndarray) -> None:
        for some in chunks(np.arange(len(plan.features)), 8 * len(self.rows)):
            self.bases.encode(self._cells_of(plan.features[some]), plan.take(some), out)

    def _measure_numbers(self, features: np.ndarray) -> None:
        def measure(some: np.ndarray) -> None:
            self.bases.measure(some, self._cells_of(some))

        list(threads.in_order(measure, chunks(features, len(self.rows))))

    def _cells_of(self, features: np.ndarray) -> np.ndarray:
        """A copy of these features' cells, as features by rows."""
        return matrices.block(self.matrix, self.rows, self.columns[features])
