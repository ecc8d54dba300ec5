"""Some rows of a table as the columns that a model is made of, a block of rows at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import compress
from threading import Lock
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache
from numpy.typing import ArrayLike

from lonscope import matrices
from lonscope.runtime import threads
from lonscope.runtime.stopping import checkpoint
from lonscope.selection.basis import Bases, Categories, Columns
from lonscope.selection.constants import SMOOTH
from lonscope.selection.design import Design, chunks
from lonscope.selection.terms import Term

Result = TypeVar("Result")

#: The rows of a block. Blocks are summed in their order, so threads change no result.
BLOCK = 2**14
#: The cells of a design that is kept from pass to pass, and the bytes of recent features' columns.
KEPT, _RECENT = 2**26, 1e8
_KEEPING = Lock()


def spans(rows: int) -> list[slice]:
    """The blocks of so many rows, all of about one size."""
    count = max(-(-rows // BLOCK), 1)
    return [slice(rows * each // count, rows * (each + 1) // count) for each in range(count)]


class Encoding:
    """Some rows of a matrix as each feature's ``Columns``, which it gives when it is called.

    Feature j is the matrix's column ``columns[j]``. A *pass* over the rows is a ``map`` or a
    ``sum``. Only a block is asked for many columns at once, so memory does not follow the rows.
    """

    def __init__(
        self, matrix: matrices.Matrix, columns: ArrayLike, rows: np.ndarray, bases: Bases
    ) -> None:
        self.matrix, self.columns, self.rows, self.bases = (
            matrix,
            np.asarray(columns, int),
            rows,
            bases,
        )
        own = spans(len(rows))
        self._blocks = [(span, self.of(rows[span])) for span in own] if len(own) > 1 else []
        self.forget()

    def __call__(self, feature: int) -> Columns:
        # Not ``cachedmethod``, which builds a wrapper at each call of a special method.
        with _KEEPING:
            columns = self._recent.get(feature)
        if columns is None:
            lines, _, cosines = self.bases.widths[feature].tolist()
            own = self.numbers(np.array([feature]), 1, cosines)[0]
            columns = Columns(own[:lines], self.levels(feature), own[1:])
            with _KEEPING:
                self._recent[feature] = columns
        return columns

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

    def map(self, function: Callable[..., Result], *by_row: Any) -> Iterator[Result]:
        """Yield ``function(block, *parts)`` for each block, with its part of each array by rows."""
        if not self._blocks:
            return iter([function(self, *by_row)])

        def of_block(item: tuple[slice, Encoding]) -> Result:
            checkpoint()
            span, block = item
            result = function(block, *(each[..., span] for each in by_row))
            block.forget()
            return result

        return threads.in_order(of_block, self._blocks)

    def sum(self, function: Callable[..., np.ndarray], *by_row: np.ndarray) -> np.ndarray:
        """Of what ``map`` yields."""
        return reduce(np.add, self.map(function, *by_row))

    def keeps(self, columns: int) -> bool:
        """Whether there is room to keep so many columns of every block."""
        return not self._blocks or columns * len(self.rows) <= KEPT

    @property
    def block_rows(self) -> int:
        return min(len(self.rows), BLOCK)

    def cells(self, feature: int) -> np.ndarray:
        return self._cells_of(np.array([feature]))[0]

    def levels(self, feature: int, count: int | None = None) -> np.ndarray:
        """The first so many of a feature's ``Columns.levels``."""
        if not self.bases.widths[feature, 1]:
            return np.empty((0, len(self.rows)), np.float32)
        if feature in self.bases.categories:
            return self.bases.categories[feature].levels(self.cells(feature), count)
        return (np.isnan(self.cells(feature)) - self.bases.moments[feature, 2])[None].astype("f")

    def numbers(self, features: np.ndarray, lines: int, cosines: int) -> np.ndarray:
        """As ``Bases.encoded`` gives them."""
        return self.bases.encoded(features, self._cells_of(features), lines, cosines)

    def smooth(self, features: np.ndarray, count: int = SMOOTH - 1) -> np.ndarray:
        """By feature, column and row: so many of ``Columns.smooth``, padded with zeros."""
        out, (lines, levels, _) = self.numbers(features, 0, count), self.bases.widths[features].T
        for place in np.flatnonzero(levels * (lines == 0)).tolist():
            out[place, : levels[place]] = self.levels(int(features[place]), count)
        return out

    def outline(self) -> Iterator[Design]:
        """All features' ``smooth`` columns, some features at a time."""
        for some in chunks(np.arange(len(self.columns)), SMOOTH * len(self.rows)):
            yield Design.whole(self.smooth(some).reshape(-1, len(self.rows)))

    def design(self, terms: Sequence[Term]) -> Design:
        """Z: each term's columns times its scale."""
        return Design.of(self._dense(terms))

    def forget(self) -> None:
        """Free the columns that are kept."""
        self._recent: LRUCache[int, Columns] = LRUCache(_RECENT, _bytes)

    def _dense(self, terms: Sequence[Term]) -> np.ndarray:
        """Where other rows gave a feature fewer columns than its term has, the rest are zero."""
        widths = np.array([term.width for term in terms], int)
        out, starts = np.zeros((widths.sum(), len(self.rows)), "f"), widths.cumsum() - widths
        is_line = np.array([term.kind == "line" for term in terms], bool)
        lines = list(compress(terms, is_line))
        features = np.array([term.features[0] for term in lines], int)
        scales, places = np.array([term.scale for term in lines], "f"), starts[is_line]
        for some in chunks(np.arange(len(lines)), SMOOTH * len(self.rows)):
            out[places[some]] = self.numbers(features[some], 1, 0)[:, 0] * scales[some, None]
        for term, start in zip(compress(terms, ~is_line), starts[~is_line].tolist(), strict=True):
            block = term.block(self)[: term.width]
            np.multiply(block, np.float32(term.scale), out=out[start : start + len(block)])
        return out

    def _measure_numbers(self, features: np.ndarray) -> None:
        def measure(some: np.ndarray) -> None:
            self.bases.measure(some, self._cells_of(some))

        list(threads.in_order(measure, chunks(features, len(self.rows))))

    def _cells_of(self, features: np.ndarray) -> np.ndarray:
        """A copy, as features by rows."""
        return matrices.block(self.matrix, self.rows, self.columns[features])


def _bytes(columns: Columns) -> float:
    """At most half the room, so that the two features of a product are both kept."""
    return min(sum(part.nbytes for part in columns), _RECENT / 2)
