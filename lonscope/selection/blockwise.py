"""A design on any number of rows, of which only a block need be in memory."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress
from typing import TypeVar

import numpy as np

from lonscope.selection.design import Design
from lonscope.selection.encoding import Encoding
from lonscope.selection.terms import Term

Made = TypeVar("Made")


def kept(
    make: Callable[[Encoding], Made], encoding: Encoding, columns: int
) -> Callable[[Encoding], Made]:
    """``make``, which keeps what it makes of each block if there is room for so many columns."""
    return cache(make) if encoding.keeps(columns) else make


class Blockwise:
    """Some columns on the rows of an encoding. Each product with them is a pass."""

    def __init__(
        self, encoding: Encoding, size: int, make: Callable[[Encoding, np.ndarray], Design]
    ) -> None:
        """``make`` gives, on a block, those of so many columns that are at some places."""
        self.encoding, self.rows, self._size, self._make = encoding, len(encoding.rows), size, make
        #: All the columns on one block.
        self.on = kept(lambda block: make(block, np.arange(size)), encoding, size)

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
        return np.hstack(list(self.encoding.map(lambda block: self._part(block, own)[:])))

    def take(self, places: np.ndarray, factors: np.ndarray | None = None) -> "Blockwise":
        """The columns at these places, each times its factor if there are any."""

        def make(block: Encoding, own: np.ndarray) -> Design:
            return self._part(block, places[own], None if factors is None else factors[own])

        return Blockwise(self.encoding, len(places), make)

    def combined(self, weights: np.ndarray) -> np.ndarray:
        """Zβ, for each row β of the ``weights``."""
        return np.hstack(list(self.encoding.map(lambda block: self.on(block).combined(weights))))

    def times(self, vectors: np.ndarray) -> np.ndarray:
        """Zᵀv, for each row v of the ``vectors``; a block is summed in their precision."""
        return self.encoding.sum(lambda b, own: self.on(b).times(own).astype(float), vectors)

    def power_sums(self) -> np.ndarray:
        """Σz² and Σz⁴ of each column."""

        def of_block(block: Encoding) -> np.ndarray:
            squares = self.on(block).squared()
            return np.array([squares.sums(), squares.squared().sums()])

        return self.encoding.sum(of_block)

    def _part(
        self, block: Encoding, places: np.ndarray, factors: np.ndarray | None = None
    ) -> Design:
        if self.encoding.keeps(self._size):
            return self.on(block).take(places, factors)
        return self._make(block, places).take(np.arange(len(places)), factors)
