"""A design on any number of rows, of which only a block need be in memory."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any, Generic, TypeVar

import numpy as np

from lonscope.selection.design import Design
from lonscope.selection.encoding import Encoding
from lonscope.selection.terms import Term

Made = TypeVar("Made")


class BlockCache(Generic[Made]):
    """Calls ``make`` on a block of rows, and keeps the result if it ``has_room``.

    A pickled copy keeps nothing.
    """

    def __init__(self, make: Callable[[Encoding], Made], has_room: bool) -> None:
        self._make, self.has_room, self._made = make, has_room, dict[Encoding, Made]()

    def __call__(self, block: Encoding) -> Made:
        if self.has_room and block not in self._made:
            self._made[block] = self._make(block)
        return self._made[block] if self.has_room else self._make(block)

    def __reduce__(self) -> tuple[Any, ...]:
        return BlockCache, (self._make, False)


class Blockwise:
    """Some columns on the rows of an encoding. Each product with them is a pass."""

    def __init__(
        self, encoding: Encoding, size: int, make: Callable[[Encoding, np.ndarray], Design]
    ) -> None:
        """``make`` gives, on a block, those of so many columns that are at some places."""
        self.encoding, self.rows, self._size, self._make = encoding, len(encoding.rows), size, make
        #: All the columns on one block.
        self.on = BlockCache(lambda block: make(block, np.arange(size)), encoding.keeps(size))

    @classmethod
    def of(cls, encoding: Encoding, terms: Sequence[Term]) -> "Blockwise":
        """The design Z of these terms."""
        widths = np.array([term.width for term in terms], int)
        owners = np.arange(len(terms)).repeat(widths)

        def make(block: Encoding, places: np.ndarray) -> Design:
            is_needed = np.bincount(owners[places], minlength=len(terms)) > 0
            design = block.design(list(compress(terms, is_needed.tolist())))
            return design.take((is_needed[owners].cumsum() - 1)[places])

        return cls(encoding, len(owners), make)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, places: np.ndarray | slice) -> np.ndarray:
        """These columns, dense and on all rows."""
        own = np.arange(self._size)[places]
        return np.hstack(list(self.encoding.map(lambda b: self.part(b, own)[:], here=True)))

    def __getstate__(self) -> dict[str, Any]:
        """A worker of a cluster brings its own block."""
        return vars(self) | {"encoding": None}

    def take(self, places: np.ndarray, factors: np.ndarray | None = None) -> "Blockwise":
        """The columns at these places, each times its factor if there are any."""

        def make(block: Encoding, own: np.ndarray) -> Design:
            return self.part(block, places[own], None if factors is None else factors[own])

        return Blockwise(self.encoding, len(places), make)

    def part(
        self, block: Encoding, places: np.ndarray, factors: np.ndarray | None = None
    ) -> Design:
        """As ``take``, but on one block of rows only."""
        if self.on.has_room:
            return self.on(block).take(places, factors)
        return self._make(block, places).take(np.arange(len(places)), factors)

    def combined(self, weights: np.ndarray) -> np.ndarray:
        """Zβ, for each row β of the ``weights``."""
        parts = self.encoding.map(lambda b: self.on(b).combined(weights), here=self.on.has_room)
        return np.concatenate(list(parts), axis=1)

    def times(self, vectors: np.ndarray) -> np.ndarray:
        """Zᵀv, for each row v of the ``vectors``; a block is summed in their precision."""

        def of_block(block: Encoding, own: np.ndarray) -> np.ndarray:
            return self.on(block).times(own).astype(float, copy=False)

        return self.encoding.sum(of_block, vectors, here=self.on.has_room)

    def power_sums(self) -> np.ndarray:
        """Σz² and Σz⁴ of each column."""

        def of_block(block: Encoding) -> np.ndarray:
            squares = self.on(block).squared()
            return np.array([squares.sums(), squares.squared().sums()])

        return self.encoding.sum(of_block, here=self.on.has_room)
