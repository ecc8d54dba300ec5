"""The encoding of a sparse table, which never has many columns dense at once."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from lonscope import matrices
from lonscope.selection.basis import FARTHEST, Bases
from lonscope.selection.constants import KNOTS, SMOOTH
from lonscope.selection.design import Design, chunks
from lonscope.selection.encoding import Encoding
from lonscope.selection.terms import Term

#: A column is held sparse if under one cell in so many is off its floor.
_SPARSE = 3


def encoding_of(
    matrix: matrices.Matrix, columns: Sequence[int], rows: np.ndarray, bases: Bases | None = None
) -> Encoding:
    """The ``Encoding`` that suits the matrix. Without ``bases``, it has yet to ``measure``."""
    kind = Encoding if isinstance(matrix, np.ndarray) else SparseEncoding
    return kind(matrix, columns, rows, bases or Bases(len(columns)))


class SparseEncoding(Encoding):
    """A *rare* number has no gap, and is zero at all quantiles but the ends.

    So it has no curve, and its line takes no more work than the cells that are not zero.
    """

    def keeps(self, columns: int) -> bool:
        return True

    def design(self, terms: Sequence[Term]) -> Design:
        is_line = np.array([term.kind == "line" for term in terms], bool)
        lines = self._lines(np.array([t.features[0] for t in terms if t.kind == "line"], int))
        parts = [lines.take(np.arange(len(lines)), np.array([t.scale for t in terms])[is_line])]
        for some in chunks(np.flatnonzero(~is_line), len(self.rows)):
            parts.append(Design.of(self._dense([terms[place] for place in some]), _SPARSE))
        order = np.argsort(~is_line.repeat([term.width for term in terms]), kind="stable")
        return Design.stacked(parts).take(np.argsort(order))

    def screen(self) -> Iterator[Design]:
        widths, rows, count = self.bases.widths, len(self.rows), SMOOTH - 1
        is_line = ~widths[:, 1:].any(axis=1) & ~np.isin(
            range(len(widths)), [*self.bases.categories]
        )
        plain, others = np.flatnonzero(is_line), np.flatnonzero(~is_line)
        lacking = Design.of_sparse(np.zeros(len(plain)), sparse.csr_array((len(plain), rows)))
        parts = [self._lines(plain), *[lacking] * (count - 1)]
        for some in chunks(others, rows):
            parts.append(Design.of(self.smooth(some).reshape(-1, rows), _SPARSE))
        places = np.arange(len(widths) * count).reshape(-1, count)
        yield Design.stacked(parts).take(np.argsort(np.append(places[plain].T, places[others])))

    @cached_property
    def _cells(self) -> sparse.csr_array:
        """Features by rows."""
        return sparse.csr_array(self.matrix[self.rows][:, self.columns].T)

    def _cells_of(self, features: np.ndarray) -> np.ndarray:
        return self._cells[features].toarray()

    def _measure_numbers(self, features: np.ndarray) -> None:
        """Plain sums are exact enough for a rare one."""
        cells, rows = self._cells[features], len(self.rows)
        means, squares = (each.sum(axis=1) / rows for each in (cells, cells**2))
        is_rare = ~np.isnan(means) & (np.diff(cells.indptr) * KNOTS < rows)
        spreads = np.sqrt((squares - means**2).clip(0))
        self.bases.moments[features[is_rare], :2] = np.column_stack([means, spreads])[is_rare]
        super()._measure_numbers(features[~is_rare])

    def _lines(self, features: np.ndarray) -> Design:
        """These features' lines as a sparse design: standardised, and zero in a gap."""
        (centres, spreads, _), excess = self.bases.moments[features].T, self._cells[features]
        factors = np.divide(1, spreads, np.zeros(len(spreads)), where=spreads > 0)
        centre, factor = (each.repeat(np.diff(excess.indptr)) for each in (centres, factors))
        values = np.nan_to_num((excess.data - centre) * factor).clip(-FARTHEST, FARTHEST)
        excess.data = values + centre * factor
        return Design.of_sparse(-centres * factors, excess)
