"""Products with a design Z, which are quick also if it has a column for each of many categories."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from lonscope.fitness.compiling import kernel
from lonscope.selection.flips import dot

#: Sparse products pay for more than so many columns, each above its floor in one row of so many.
MANY = 64


class Design(NamedTuple):
    """Columns by rows: the dense ones as they are, and the others as a floor and its excess."""

    is_dense: np.ndarray
    dense: np.ndarray
    floors: np.ndarray = np.empty(0)
    excess: sparse.csr_array | None = None

    @classmethod
    def of(cls, columns: np.ndarray) -> "Design":
        if len(columns) > MANY:
            floors, counts = _floors(columns)
            is_dense = counts * MANY >= columns.shape[1]
            if len(places := np.flatnonzero(~is_dense)) > MANY:
                starts = np.append(0, counts[places].cumsum())
                cells = *_excess(columns, places, floors, starts[-1]), starts
                excess = sparse.csr_array(cells, (len(places), columns.shape[1]))
                return cls(is_dense, columns[is_dense], floors[places], excess)
        return cls(np.ones(len(columns), bool), columns)

    def take(self, places: np.ndarray, factors: np.ndarray) -> "Design":
        """The columns at these rising places, each times its factor."""
        is_dense = self.is_dense[places]
        dense = self.dense[(self.is_dense.cumsum() - 1)[places[is_dense]]] * factors[is_dense, None]
        if self.excess is None or is_dense.all():
            return Design(is_dense, dense)
        others, factors = ((~self.is_dense).cumsum() - 1)[places[~is_dense]], factors[~is_dense]
        excess = sparse.diags_array(factors) @ self.excess[others]
        return Design(is_dense, dense, self.floors[others] * factors, excess)

    def combined(self, weights: np.ndarray) -> np.ndarray:
        """Zβ, for each row β of the ``weights``."""
        if self.excess is None:
            return weights @ self.dense
        own, others = weights[:, self.is_dense], weights[:, ~self.is_dense]
        return own @ self.dense + others @ self.excess + (others @ self.floors)[:, None]

    def times(self, vectors: np.ndarray) -> np.ndarray:
        """Zᵀv, for each row v of the ``vectors``."""
        own = (
            vectors @ self.dense.T if self.dense.dtype == float else _products(vectors, self.dense)
        )
        if self.excess is None:
            return own
        out = np.empty((len(vectors), len(self.is_dense)))
        out[:, self.is_dense] = own
        out[:, ~self.is_dense] = vectors @ self.excess.T + np.outer(vectors.sum(1), self.floors)
        return out

    def rooted(self, roots: np.ndarray) -> "Design":
        """Each row times its root, and without the floors, which an intercept makes up for."""
        if self.excess is None:
            return Design(self.is_dense, self.dense * roots)
        excess = self.excess @ sparse.diags_array(roots)
        return Design(self.is_dense, self.dense * roots, 0 * self.floors, excess)

    def gram(self) -> np.ndarray:
        """ZᵀZ, of a design without floors."""
        if self.excess is None:
            return self.dense @ self.dense.T
        out, is_sparse = np.empty((len(self.is_dense),) * 2), ~self.is_dense
        out[self.is_dense] = self.times(self.dense)
        out[:, self.is_dense] = out[self.is_dense].T
        out[np.ix_(is_sparse, is_sparse)] = (self.excess @ self.excess.T).toarray()
        return out

    def summed(self, members: sparse.csr_array) -> np.ndarray:
        """Units by columns: sums with the weights that each unit gives the rows. Without floors."""
        out = np.empty((members.shape[0], len(self.is_dense)))
        out[:, self.is_dense] = members @ self.dense.T
        if self.excess is not None:
            out[:, ~self.is_dense] = (members @ self.excess.T).toarray()
        return out


@kernel
def _floors(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's least value, and how many of its cells exceed that."""
    floors, counts = np.empty(len(columns)), np.zeros(len(columns), np.int64)
    for k in range(len(columns)):
        floors[k] = floor = columns[k].min()
        for cell in columns[k]:
            counts[k] += cell > floor
    return floors, counts


@kernel
def _excess(
    columns: np.ndarray, places: np.ndarray, floors: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """By how much the cells of these columns exceed their floors, where they do; and their rows."""
    values, rows, filled = np.empty(count), np.empty(count, np.int64), 0
    for k in places:
        for row in range(columns.shape[1]):
            if columns[k, row] > floors[k]:
                values[filled], rows[filled] = columns[k, row] - floors[k], row
                filled += 1
    return values, rows


@kernel
def _products(vectors: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """``vectors @ columns.T``, without a copy of the columns in double precision."""
    out = np.empty((len(vectors), len(columns)))
    for k in range(len(columns)):
        for j in range(len(vectors)):
            out[j, k] = dot(vectors[j], columns[k], columns.shape[1])
    return out
