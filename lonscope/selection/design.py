"""Products with a design Z, which are quick also if most of its columns are nearly constant."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from lonscope.fitness.compiling import kernel
from lonscope.selection.flips import dot

#: Sparse products pay for more than so many columns, each off its floor in one row of so many.
MANY = 64
#: So many cells are made dense at a time.
_CELLS = 2**22


@dataclass(frozen=True, eq=False)
class Design:
    """Columns by rows: the dense ones as they are, and the others as a floor and its excess.

    A floor is the value that most rows have, such as that of a count of zero.
    """

    is_dense: np.ndarray
    dense: np.ndarray
    floors: np.ndarray = field(default_factory=lambda: np.empty(0))
    excess: sparse.csr_array | None = None

    @classmethod
    def whole(cls, columns: np.ndarray) -> "Design":
        """With every column dense."""
        return cls(np.ones(len(columns), bool), columns)

    @classmethod
    def of(cls, columns: np.ndarray, many: int = MANY) -> "Design":
        """Sparse where over so ``many`` columns leave their floor in under one row of so many."""
        if len(columns) > many:
            floors, counts = _floors(columns)
            is_dense = counts * many >= columns.shape[1]
            if len(places := np.flatnonzero(~is_dense)) > many:
                starts = np.append(0, counts[places].cumsum())
                cells = *_excess(columns, places, floors, starts[-1]), starts
                excess = sparse.csr_array(cells, (len(places), columns.shape[1]))
                return cls(is_dense, columns[is_dense], floors[places], excess)
        return cls.whole(columns)

    @classmethod
    def of_sparse(cls, floors: np.ndarray, excess: sparse.csr_array) -> "Design":
        return cls(np.zeros(len(floors), bool), np.empty((0, excess.shape[1]), "f"), floors, excess)

    @classmethod
    def stacked(cls, designs: Sequence["Design"]) -> "Design":
        """The columns of each in turn."""
        parts = [each.excess for each in designs if each.excess is not None]
        names = "is_dense", "dense", "floors"
        arrays = {name: np.concatenate([getattr(each, name) for each in designs]) for name in names}
        return cls(**arrays, excess=sparse.vstack(parts, "csr") if parts else None)

    def __len__(self) -> int:
        return len(self.is_dense)

    @property
    def rows(self) -> int:
        return self.dense.shape[1]

    def __getitem__(self, places: np.ndarray | slice) -> np.ndarray:
        """These columns, dense."""
        if self.excess is None:
            return self.dense[places]
        part = self.take(np.arange(len(self))[places])
        out = np.empty((len(part), self.rows), self.dense.dtype)
        out[part.is_dense] = part.dense
        if part.excess is not None:
            filled = part.excess.astype(out.dtype).toarray()
            out[~part.is_dense] = np.add(filled, part.floors[:, None].astype(out.dtype), filled)
        return out

    def parts(self, places: np.ndarray) -> Iterator[np.ndarray]:
        """These places, as few at a time as there is room to make dense."""
        step = _CELLS // self.rows + 1
        return (places[start : start + step] for start in range(0, len(places), step))

    def take(self, places: np.ndarray, factors: np.ndarray | None = None) -> "Design":
        """The columns at these places, each times its factor if there are any."""
        is_dense = self.is_dense[places]
        dense = self.dense[(self.is_dense.cumsum() - 1)[places[is_dense]]]
        dense = dense if factors is None else dense * factors[is_dense, None]
        if self.excess is None or is_dense.all():
            return Design(is_dense, dense)
        others = ((~self.is_dense).cumsum() - 1)[places[~is_dense]]
        floors, excess = self.floors[others], self.excess[others]
        if factors is not None:
            excess.data = excess.data * factors[~is_dense].repeat(np.diff(excess.indptr))
            floors = floors * factors[~is_dense]
        return Design(is_dense, dense, floors, excess)

    def squared(self) -> "Design":
        """Cell by cell."""
        if self.excess is None:
            return Design(self.is_dense, self.dense**2)
        excess = self.excess.copy()
        excess.data *= excess.data + 2 * self.floors.repeat(np.diff(excess.indptr))
        return Design(self.is_dense, self.dense**2, self.floors**2, excess)

    def combined(self, weights: np.ndarray) -> np.ndarray:
        """Zβ, for each row β of the ``weights``."""
        if self.excess is None:
            return weights @ self.dense
        return weights[:, self.is_dense] @ self.dense + self.of_excess(weights)

    def of_excess(self, weights: np.ndarray) -> np.ndarray | float:
        """The part of Zβ that the sparse columns make."""
        if self.excess is None:
            return 0.0
        others = weights[:, ~self.is_dense]
        return others @ self.excess + (others @ self.floors)[:, None]

    def times(self, vectors: np.ndarray) -> np.ndarray:
        """Zᵀv, for each row v of the ``vectors``; in single precision only if both are."""
        is_mixed = self.dense.dtype != float and vectors.dtype == float
        own = _products(vectors, self.dense) if is_mixed else vectors @ self.dense.T
        if self.excess is None:
            return own
        out = np.empty((len(self), len(vectors)), own.dtype)
        out[self.is_dense] = own.T
        others = self.excess.astype(own.dtype, copy=False) @ vectors.T
        others += np.outer(self.floors.astype(own.dtype), vectors.sum(axis=1))
        out[~self.is_dense] = others
        return out.T

    def sums(self) -> np.ndarray:
        """Of each column's cells."""
        return self.times(np.ones((1, self.rows)))[0]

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
    """Each column's floor, and how many of its cells differ from that.

    The floor is the winner of a majority vote (Boyer and Moore 1991).
    """
    floors, counts = np.empty(len(columns)), np.zeros(len(columns), np.int64)
    for k in range(len(columns)):
        floor, lead = columns[k, 0], 0
        for cell in columns[k]:
            floor = floor if lead else cell
            lead += 1 if cell == floor else -1
        floors[k] = floor
        for cell in columns[k]:
            counts[k] += cell != floor
    return floors, counts


@kernel
def _excess(
    columns: np.ndarray, places: np.ndarray, floors: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """By how much these columns' cells differ from their floors, where they do; and their rows."""
    values, rows, filled = np.empty(count), np.empty(count, np.int64), 0
    for k in places:
        for row in range(columns.shape[1]):
            if columns[k, row] != floors[k]:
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
