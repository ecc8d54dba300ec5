"""Some rows of a table as the columns that a model is made of."""

from collections.abc import Mapping, Sequence
from threading import Lock

import numpy as np
from cachetools import LRUCache

from lonscope import matrices
from lonscope.selection import terms
from lonscope.selection.basis import Basis, Columns, basis_of, outline
from lonscope.selection.constants import SMOOTH
from lonscope.selection.design import Design

#: The bytes of encoded columns that one set of rows keeps.
_ROOM = 1e8
_KEEPING = Lock()


class Encoding:
    """Some rows of a matrix as each feature's ``Columns``, which it gives when it is called.

    Feature j is the matrix's column ``columns[j]``. The first rows set each feature's basis, which
    ``of`` then applies to other rows; or the ``bases`` are given. A linear model has every
    category, and so ``pools`` none.
    """

    def __init__(
        self,
        matrix: matrices.Matrix,
        categorical: Sequence[bool],
        columns: Sequence[int],
        rows: np.ndarray,
        pools: bool = True,
        training: "Encoding | None" = None,
        bases: Mapping[int, Basis] = {},
    ) -> None:
        self.matrix, self.categorical, self.columns, self.rows = matrix, categorical, columns, rows
        self.pools, self._training, self._bases = pools, training, dict(bases)
        self.forget()

    def __call__(self, feature: int) -> Columns:
        # Not ``cachedmethod``, which builds a wrapper at each call of a special method.
        with _KEEPING:
            columns = self._recent.get(feature)
        if columns is None:
            columns = self.basis(feature).columns(self.cells(feature))
            with _KEEPING:
                self._recent[feature] = columns
        return columns

    def of(self, rows: np.ndarray) -> "Encoding":
        return type(self)(self.matrix, self.categorical, self.columns, rows, self.pools, self)

    def basis(self, feature: int) -> Basis:
        if self._training:
            return self._training.basis(feature)
        if feature not in self._bases:
            self._bases[feature] = self._measured(feature)
        return self._bases[feature]

    def cells(self, feature: int) -> np.ndarray:
        return matrices.column(self.matrix, self.columns[feature])[self.rows]

    def design(self, of: Sequence[terms.Term]) -> Design:
        """Of these terms."""
        return Design.whole(terms.design(of, self, len(self.rows)))

    def outlines(self) -> tuple[Design, Design, np.ndarray]:
        """For all features at once: the lines, and all but the last of the smooth columns.

        The first smooth column of every feature comes before the second of any, and one that is
        lacking is zero. Last, by feature: how many columns its line, its levels and those have.
        """
        out, widths = self._outlines(np.arange(len(self.columns)))
        return Design.whole(out[0]), Design.whole(out[1:].reshape(-1, len(self.rows))), widths

    def forget(self) -> None:
        """Free the columns that are kept."""
        self._recent: LRUCache[int, Columns] = LRUCache(_ROOM, _bytes)

    def _measured(self, feature: int) -> Basis:
        return basis_of(self.cells(feature), self.categorical[self.columns[feature]], self.pools)

    def _outlines(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The line and the smooth columns, by these features by rows; and their widths."""
        out = np.zeros((SMOOTH, len(features), len(self.rows)), np.float32)
        widths, columns = np.zeros((len(features), 3), np.int64), np.take(self.columns, features)
        is_category = np.array(self.categorical, bool)[columns]
        numbers = np.flatnonzero(~is_category)
        for part in np.array_split(numbers, int(8 * len(numbers) * len(self.rows) / _ROOM) + 1):
            outline(self._block(columns[part]), part, out, widths)
        for place in np.flatnonzero(is_category).tolist():
            levels = self(int(features[place])).levels
            out[1 : 1 + len(levels), place], widths[place, 1] = levels[: SMOOTH - 1], len(levels)
        return out, widths

    def _block(self, columns: np.ndarray) -> np.ndarray:
        """These columns of the matrix, by rows."""
        return self.matrix.T[np.ix_(columns, self.rows)]


def _bytes(columns: Columns) -> float:
    """At most half the room, so that the two features of a product are both kept."""
    return min(sum(part.nbytes for part in columns), _ROOM / 2)
