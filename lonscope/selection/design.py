"""Products with a design Z, which are quick also if most of its columns are nearly constant."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from lonscope.fitness.compiling import kernel, vectorised
from lonscope.selection.flips import dot

#: Sparse products pay for more than so many columns, each off its floor in one row of so many.
MANY = 64
#: So many cells are made dense at a time.
_CELLS = 2**21
#: The Grams of at most so many columns are quicker by our kernel than by BLAS.
_NARROW = 32
#: So many rows go into a Gram at a time, by the kernel and by BLAS; so many show a floor.
_CACHED, _MULTIPLIED, _LOOK = 256, 2048, 63


def chunks(places: np.ndarray, cells_each: int) -> list[np.ndarray]:
    """Split these positions into parts of about ``_CELLS`` cells, at ``cells_each`` apiece."""
    step = _CELLS // max(cells_each, 1) + 1
    return [places[start : start + step] for start in range(0, len(places), step)]


def alike(shapes: np.ndarray, beside: int = 0) -> Iterator[tuple[np.ndarray, list[int]]]:
    """Groups of columns for one pass: the places of some that have one shape, and that.

    A shape is some numbers of columns, which add up to the group's. There is room for their
    products with each other, and with so many columns ``beside`` them.
    """
    distinct, kinds = np.unique(shapes, axis=0, return_inverse=True)
    for kind, shape in enumerate(distinct.tolist()):
        places, width = np.flatnonzero(kinds == kind), sum(shape)
        for some in chunks(places, width * (width + beside)) if width else ():
            yield some, shape


def stacks(groups: np.ndarray, width: int, rows: int) -> list[np.ndarray]:
    """Split these groups of ``width`` columns into parts that ``Design.grams`` can take."""
    return chunks(groups, width * rows if width <= _NARROW else _CELLS + 1)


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
        """A design in which every column is dense."""
        return cls(np.ones(len(columns), bool), columns)

    @classmethod
    def of(cls, columns: np.ndarray, many: int = MANY) -> "Design":
        """Sparse where over so ``many`` columns leave their floor in under one row of so many."""
        if len(columns) > many:
            # A value that most rows have is the median of a few.
            look = np.sort(columns[:, :: columns.shape[1] // _LOOK + 1])
            floors = look[:, look.shape[1] // 2].astype(float)
            is_likely = (look == floors[:, None]).mean(axis=1) > 1 / 2
            counts = np.full(len(columns), columns.shape[1])
            for some in chunks(np.flatnonzero(is_likely), 8 * columns.shape[1]):
                is_off = columns[some] != floors[some, None].astype(columns.dtype)
                counts[some] = is_off.sum(axis=1, dtype=np.uint32)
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

    def take(self, places: np.ndarray, factors: np.ndarray | None = None) -> "Design":
        """The columns at these places, each times its factor if there are any."""
        if factors is None and np.array_equal(places, np.arange(len(self))):
            return self
        is_dense = self.is_dense[places]
        dense = self.dense[(self.is_dense.cumsum() - 1)[places[is_dense]]]
        if factors is not None:
            dense *= factors[is_dense, None].astype(dense.dtype)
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
        """Zβ, for each row β of the ``weights``.

        In double precision, rows that are alike get the same to the last bit, so ties stay ties.
        """
        own = weights if self.excess is None else weights[:, self.is_dense]
        if weights.dtype == float and self.dense.dtype != float:
            return _combined(np.ascontiguousarray(own), self.dense) + self._of_excess(weights)
        return own @ self.dense + self._of_excess(weights)

    def _of_excess(self, weights: np.ndarray) -> np.ndarray | float:
        """The part of Zβ that the sparse columns make."""
        if self.excess is None:
            return 0.0
        others = weights[:, ~self.is_dense]
        return others @ self.excess + (others @ self.floors)[:, None]

    def times(self, vectors: np.ndarray) -> np.ndarray:
        """Zᵀv, for each row v of the ``vectors``; in single precision only if both are."""
        if not (len(self) and len(vectors)):
            return np.zeros((len(vectors), len(self)))
        is_mixed = self.dense.dtype != float and vectors.dtype == float and len(vectors) <= 4
        own = (
            _products(np.ascontiguousarray(vectors), self.dense)
            if is_mixed
            else vectors @ self.dense.T
        )
        if self.excess is None:
            return own
        out = np.empty((len(self), len(vectors)), own.dtype)
        out[self.is_dense] = own.T
        others = self.excess.astype(own.dtype, copy=False) @ vectors.T
        others += np.outer(self.floors.astype(own.dtype), vectors.sum(axis=1))
        out[~self.is_dense] = others
        return out.T

    def sums(self) -> np.ndarray:
        """The sum of each column."""
        return self.times(np.ones((1, self.rows)))[0]

    def grams(self, weights: np.ndarray, groups: int = 1) -> np.ndarray:
        """Zᵀ diag(w) Z, by each row w of the ``weights`` and by so many equal groups of columns.

        Groups of over ``_NARROW`` columns must come one at a time.
        """
        width = len(self) // groups
        out = np.zeros((len(weights), groups, width, width))
        if width <= _NARROW:
            stack = self[:].reshape(groups, width, self.rows)
            _add_grams(stack, np.ascontiguousarray(weights), out)
            return out
        for (gram,), own in zip(out, weights, strict=True):
            if self.excess is None:
                for start in range(0, self.rows, _MULTIPLIED):
                    rows = slice(start, start + _MULTIPLIED)
                    rooted = self.dense[:, rows] * np.sqrt(own[rows])
                    gram += rooted @ rooted.T
                continue
            gram[self.is_dense] = self.times(self.dense * own)
            gram[:, self.is_dense] = gram[self.is_dense].T
            others = (self.excess * own @ self.excess.T).toarray()
            shared = np.outer(self.floors, self.excess @ own + self.floors * own.sum() / 2)
            gram[np.ix_(~self.is_dense, ~self.is_dense)] = others + shared + shared.T
        return out

    def summed(self, members: sparse.csr_array) -> np.ndarray:
        """Units by columns: sums with the weights that each unit gives the rows."""
        out = np.empty((members.shape[0], len(self.is_dense)))
        out[:, self.is_dense] = members @ self.dense.T
        if self.excess is not None:
            floors = np.outer(members.sum(axis=1), self.floors)
            out[:, ~self.is_dense] = (members @ self.excess.T).toarray() + floors
        return out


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


@kernel
def _combined(weights: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """``weights @ columns`` in double precision, with each row's sum in the same order."""
    out = np.zeros((len(weights), columns.shape[1]))
    for output in range(len(weights)):
        for column in range(len(columns)):
            weight = weights[output, column]
            for row in range(columns.shape[1]):
                out[output, row] += weight * columns[column, row]
    return out


@kernel
def _add_grams(stack: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """``Design.grams`` of a stack of groups by columns by rows."""
    groups, width, rows = stack.shape
    columns, sums = np.zeros((width + 3, _CACHED)), np.empty(width + 3)
    for group in range(groups):
        for start in range(0, rows, _CACHED):
            count = min(_CACHED, rows - start)
            for j in range(width):
                own = stack[group, j, start:]
                for row in range(count):
                    columns[j, row] = own[row]
            for output in range(len(weights)):
                for j in range(width):
                    _lower_row(columns, weights[output, start:], j, count, sums)
                    for k in range(j + 1):
                        out[output, group, j, k] += sums[k]
                        out[output, group, k, j] = out[output, group, j, k]


@vectorised
def _lower_row(
    columns: np.ndarray, weights: np.ndarray, j: int, rows: int, out: np.ndarray
) -> None:
    """Column j's weighted products with those up to it; four at a time, which share its loads."""
    for k in range(0, j + 1, 4):
        a = b = c = d = 0.0
        for row in range(rows):
            own = columns[j, row] * weights[row]
            a += own * columns[k, row]
            b += own * columns[k + 1, row]
            c += own * columns[k + 2, row]
            d += own * columns[k + 3, row]
        out[k], out[k + 1], out[k + 2], out[k + 3] = a, b, c, d
