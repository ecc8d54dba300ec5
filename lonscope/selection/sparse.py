"""The encoding of a sparse table, which never has many columns dense at once."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, cast

import numpy as np
from scipy import sparse

from lonscope import matrices
from lonscope.selection import terms
from lonscope.selection.basis import FARTHEST, Basis, Numbers
from lonscope.selection.constants import KNOTS, SMOOTH
from lonscope.selection.design import Design
from lonscope.selection.encoding import Encoding

#: A column is held sparse if under one cell in so many is off its floor.
_SPARSE = 3
_NONE = np.empty(0)


def encoding_of(matrix: matrices.Matrix, *arguments: Any, **keywords: Any) -> Encoding:
    """The ``Encoding`` that suits the matrix."""
    kind = Encoding if isinstance(matrix, np.ndarray) else SparseEncoding
    return kind(matrix, *arguments, **keywords)


class SparseEncoding(Encoding):
    """A *rare* number has no gap, and is zero at all quantiles but the ends.

    So it has no curve, and its line takes no more work than the cells that are not zero.
    """

    def design(self, of: Sequence[terms.Term]) -> Design:
        is_line = np.array([term.kind == "line" for term in of], bool)
        lines = self._lines([term.features[0] for term in of if term.kind == "line"])
        parts = [lines.take(np.arange(len(lines)), np.array([t.scale for t in of], "f")[is_line])]
        for some in lines.parts(np.flatnonzero(~is_line)):
            columns = terms.design([of[place] for place in some], self, len(self.rows))
            parts.append(Design.of(columns, _SPARSE))
        order = np.argsort(~is_line.repeat([term.width for term in of]), kind="stable")
        return Design.stacked(parts).take(np.argsort(order))

    def outlines(self) -> tuple[Design, Design, np.ndarray]:
        count, rare = len(self.columns), np.flatnonzero(self._is_rare)
        widths, lines = np.zeros((count, 3), np.int64), self._lines(rare.tolist())
        widths[rare, 0] = np.diff(self._cells.indptr)[rare] > 0
        lacking = Design.of_sparse(np.zeros(len(rare)), sparse.csr_array((len(rare), lines.rows)))
        parts, features = [[lines, lines, *[lacking] * (SMOOTH - 2)]], [rare]
        for some in lines.parts(np.flatnonzero(~self._is_rare)):
            out, widths[some] = self._outlines(some)
            parts.append([Design.of(columns, _SPARSE) for columns in out])
            features.append(some)
        order = np.argsort(np.concatenate(features))
        lines, *smooth = (Design.stacked(each).take(order) for each in zip(*parts, strict=True))
        return lines, Design.stacked(smooth), widths

    @cached_property
    def _cells(self) -> sparse.csr_array:
        """Features by rows."""
        return sparse.csr_array(self.matrix[self.rows][:, self.columns].T)

    @cached_property
    def _is_rare(self) -> np.ndarray:
        is_number = ~np.array(self.categorical, bool)[self.columns] & ~np.isnan(self._moments[0])
        return is_number & (np.diff(self._cells.indptr) * KNOTS < len(self.rows))

    @cached_property
    def _moments(self) -> tuple[np.ndarray, np.ndarray]:
        """Each feature's mean and standard deviation, which are exact enough for a rare one."""
        means, squares = (
            each.sum(axis=1) / len(self.rows) for each in (self._cells, self._cells**2)
        )
        return means, np.sqrt((squares - means**2).clip(0))

    def _measured(self, feature: int) -> Basis:
        if not self._is_rare[feature]:
            return super()._measured(feature)
        centre, spread = (float(each[feature]) for each in self._moments)
        return Numbers(centre, spread, 0.0, _NONE, _NONE, _NONE)

    def _block(self, columns: np.ndarray) -> np.ndarray:
        return matrices.dense(self.matrix[:, columns]).T.take(self.rows, axis=1)

    def _lines(self, features: list[int]) -> Design:
        """As ``Numbers.columns`` has them: standardised, and zero in a gap."""
        bases = (cast(Numbers, self.basis(feature)) for feature in features)
        centres, spreads = np.reshape([each[:2] for each in bases], (-1, 2)).T
        factors = np.divide(1, spreads, np.zeros(len(spreads)), where=spreads > 0)
        excess = self._cells[features] if features else self._cells[:0]
        centre, factor = (each.repeat(np.diff(excess.indptr)) for each in (centres, factors))
        values = np.nan_to_num((excess.data - centre) * factor).clip(-FARTHEST, FARTHEST)
        excess.data = values + centre * factor
        return Design.of_sparse(-centres * factors, excess)
