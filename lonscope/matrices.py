"""A table's cells as a matrix of rows by columns: dense, sparse, or mapped from a file.

Whatever reads a mapped matrix here gives a copy, and releases the pages that it read.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from lonscope.runtime import passes, scratch

Result = TypeVar("Result")
Matrix: TypeAlias = np.ndarray | sparse.csc_array
#: So many cells are quicker dense. A sparse table that has no more is made so.
SMALL = 2**22
#: So many cells fit the processor's cache; and so many rows are quicker taken by column.
_CACHED, _LONG = 2**18, 1000


def column(matrix: Matrix, position: int) -> np.ndarray:
    """Dense, and not to be changed."""
    if isinstance(matrix, np.ndarray):
        return scratch.loaded(matrix[:, position])
    cells, filled = np.zeros(matrix.shape[0]), slice(*matrix.indptr[position : position + 2])
    cells[matrix.indices[filled]] = matrix.data[filled]
    return cells


def block(matrix: Matrix, rows: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """A dense copy of these rows of these columns, as columns by rows."""
    if not isinstance(matrix, np.ndarray):
        return dense(matrix[:, positions][rows]).T
    if len(rows) < _LONG and not scratch.is_mapped(matrix):
        return matrix.T[np.ix_(positions, rows)]
    out = np.empty((len(positions), len(rows)))
    span = slice(rows.min(initial=len(matrix)), rows.max(initial=0) + 1)
    places, room = rows - span.start, np.empty(len(matrix[span]), matrix.dtype)
    is_run = scratch.is_mapped(matrix) and np.array_equal(places, np.arange(len(room)))
    for cells, position in zip(out, positions.tolist(), strict=True):
        own = scratch.loaded(matrix[span, position], cells if is_run else room)
        if not is_run:
            own.take(places, out=cells, mode="clip")
    return out


def part(matrix: Matrix, positions: Sequence[int], rows: np.ndarray | None = None) -> Matrix:
    """These columns, with only these rows if any are given. A large part stays on disk."""
    picked = slice(None) if rows is None else rows
    if rows is None and list(positions) == list(range(matrix.shape[1])):
        return matrix
    if not isinstance(matrix, np.ndarray):
        return sparse.csc_array(matrix[:, list(positions)][picked])
    found = passes.over("Copying", lambda j: column(matrix, j)[picked], positions, len(matrix))
    shape = len(matrix if rows is None else rows), len(positions)
    return joined(found, shape, False, scratch.is_mapped(matrix))


def columns(matrix: Matrix) -> Iterator[np.ndarray]:
    return (column(matrix, position) for position in range(matrix.shape[1]))


def by_column(label: str, function: Callable[[int], Result], matrix: Matrix) -> Iterator[Result]:
    """``function`` of each column's position, in one pass."""
    return passes.over(label, function, range(matrix.shape[1]), matrix.shape[0])


def by_block(
    label: str,
    function: Callable[[np.ndarray], np.ndarray],
    matrix: Matrix,
    rows: np.ndarray | None = None,
) -> np.ndarray:
    """``function`` of a few dense columns at a time, joined along the last axis."""
    step = _CACHED // max(matrix.shape[0] if rows is None else len(rows), 1) + 1

    def of_block(start: int) -> np.ndarray:
        if rows is None:
            return function(scratch.loaded(dense(matrix[:, start : start + step])))
        return function(block(matrix, rows, np.arange(matrix.shape[1])[start : start + step]).T)

    starts = range(0, max(matrix.shape[1], 1), step)
    return np.concatenate(list(passes.over(label, of_block, starts, matrix.shape[0])), axis=-1)


def dense(matrix: Any) -> np.ndarray:
    return matrix.toarray(order="F") if sparse.issparse(matrix) else np.asarray(matrix, float)


def in_memory(matrix: Matrix) -> Matrix:
    return scratch.loaded(matrix) if isinstance(matrix, np.ndarray) else matrix


def rows_of(inputs: Any, rows: np.ndarray) -> Any:
    """A copy of these rows of a matrix or a frame."""
    if scratch.is_mapped(inputs):
        return part(inputs, range(inputs.shape[1]), rows)
    return inputs[rows] if sparse.issparse(inputs) else inputs.take(rows, axis=0)


def filled_in(matrix: Matrix, position: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows in which a column is not zero, in rising order, and its cells there."""
    if isinstance(matrix, np.ndarray):
        rows = np.flatnonzero((cells := column(matrix, position)) != 0)
        return rows, cells if len(rows) == len(cells) else cells[rows]
    matrix.sort_indices()
    stored = slice(*matrix.indptr[position : position + 2])
    return matrix.indices[stored].astype(np.intp), matrix.data[stored]


def filled(matrix: Matrix) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    return (filled_in(matrix, position) for position in range(matrix.shape[1]))


def spelled(cells: np.ndarray) -> np.ndarray:
    """Contiguous, and with the same bytes in every gap, to be hashed."""
    gaps = np.isnan(cells)
    return np.where(gaps, np.inf, cells) if gaps.any() else np.ascontiguousarray(cells, float)


def digest(rows: np.ndarray, cells: np.ndarray) -> bytes:
    """A hash of a column as ``filled`` gives it. All gaps are alike."""
    found = hashlib.sha1(spelled(cells).data)
    found.update(rows.data)
    return found.digest()


def digests(matrix: Matrix) -> list[bytes]:
    return list(by_column("Comparing columns", lambda j: digest(*filled_in(matrix, j)), matrix))


def _ranges(cells: np.ndarray) -> np.ndarray:
    ends = [each.reduce(cells, initial=np.nan) for each in (np.fmin, np.fmax)]
    gaps = np.isnan(cells)
    return np.array([*ends, gaps.sum(axis=0) if gaps.any() else np.zeros(cells.shape[1])])


def ranges(matrix: Matrix) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By column: the least and the greatest value, and the number of gaps."""
    if isinstance(matrix, np.ndarray):
        low, high, gaps = by_block("Finding ranges", _ranges, matrix)
        return low, high, gaps.astype(int)
    low, high = (each(axis=0).toarray().ravel() for each in (matrix.nanmin, matrix.nanmax))
    return low, high, _counts(matrix, np.isnan(matrix.data))


def _ranked(ranks: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """The cells at these ranks. Only the two ends that hold them are sorted."""
    is_low = 2 * ranks < len(cells)
    low, high = ranks[is_low].max(initial=0), ranks[~is_low].min(initial=len(cells) - 1)
    cells = np.partition(cells, low, axis=0)
    if high > low:
        cells[low + 1 :].partition(high - low - 1, axis=0)
    cells[: low + 1].sort(axis=0)
    cells[high:].sort(axis=0)
    return cells[ranks]


def ranked(matrix: Matrix, ranks: np.ndarray) -> np.ndarray:
    """Ranks by columns: the cells that sorting each column would put there. Gaps come last."""
    if isinstance(matrix, np.ndarray):
        return by_block("Sorting", partial(_ranked, ranks), matrix)
    counts, negatives = np.diff(matrix.indptr), _counts(matrix, matrix.data < 0)
    ordered = matrix.data[np.lexsort((matrix.data, np.arange(len(counts)).repeat(counts)))]
    is_negative, beyond = ranks[:, None] < negatives, ranks[:, None] - (matrix.shape[0] - counts)
    places = matrix.indptr[:-1] + np.where(is_negative, ranks[:, None], beyond)
    return np.append(ordered, 0)[np.where(is_negative | (beyond >= negatives), places, -1)]


def _counts(matrix: sparse.csc_array, is_counted: np.ndarray) -> np.ndarray:
    """How many of each column's stored cells are counted."""
    return np.diff(np.append(0, is_counted.cumsum())[matrix.indptr])


def compressed(
    columns: Iterable[np.ndarray | pd.arrays.SparseArray], rows: int
) -> sparse.csc_array:
    """The sparse matrix of these columns."""
    places, values = [np.empty(0, np.int32)], [np.empty(0)]
    for cells in columns:
        if isinstance(cells, np.ndarray):
            places.append(np.flatnonzero(cells != 0).astype(np.int32))
            values.append(cells[places[-1]])
        else:
            places.append(cells.sp_index.to_int_index().indices)
            values.append(cells.sp_values)
    starts = np.cumsum(list(map(len, places)), dtype=np.int32)
    parts = np.concatenate(values, dtype=float), np.concatenate(places), starts
    matrix = sparse.csc_array(parts, (rows, len(starts) - 1))
    matrix.eliminate_zeros()
    return matrix


class Filling:
    """A dense matrix that gets its columns one at a time. If it ``may_map``, a large one does."""

    def __init__(self, shape: tuple[int, int], may_map: bool) -> None:
        size, self._count = 8 * shape[0] * shape[1], 0
        self.is_mapped = may_map and size > scratch.LARGE
        if self.is_mapped:
            scratch.require_room(size)
            self._shelf = scratch.Shelf(size)
        buffer = self._shelf.buffer if self.is_mapped else None
        self._room: np.ndarray = np.ndarray(shape, float, buffer, order="F")

    def add(self, cells: np.ndarray) -> np.ndarray:
        """Return the view of the new column."""
        place, self._count = self._room[:, self._count], self._count + 1
        if self.is_mapped:
            self._shelf.add(np.asarray(cells, float))
        else:
            place[:] = cells
        return place

    @property
    def matrix(self) -> np.ndarray:
        return self._room[:, : self._count]


def joined(
    columns: Iterable[np.ndarray], shape: tuple[int, int], is_sparse: bool, may_map: bool = False
) -> Matrix:
    """The matrix of these columns, which are taken one at a time."""
    if is_sparse:
        return compressed(columns, shape[0])
    filling = Filling(shape, may_map)
    for cells in columns:
        filling.add(cells)
    return filling.matrix


def is_sparse_type(dtype: Any) -> bool:
    """Whether a frame's column of this type holds numbers, and leaves out its zeros."""
    is_sparse = isinstance(dtype, pd.SparseDtype) and dtype.subtype.kind in "fiub"
    return is_sparse and pd.notna(dtype.fill_value) and dtype.fill_value == 0


def has_sparse(frame: pd.DataFrame) -> bool:
    return any(map(is_sparse_type, frame.dtypes.tolist()))


def dense_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its sparse columns made dense."""
    if not has_sparse(frame):
        return frame
    return pd.DataFrame(
        {name: c.sparse.to_dense() if is_sparse_type(c.dtype) else c for name, c in frame.items()}
    )


def as_frame(matrix: Any) -> pd.DataFrame:
    """Any of SciPy's sparse matrices as a frame, whose columns are named by number."""
    if matrix.shape[0] * matrix.shape[1] <= SMALL:
        return pd.DataFrame(matrix.toarray(), copy=False)
    matrix = sparse.csc_array(matrix, dtype=float, copy=True)
    matrix.sum_duplicates()
    # pandas 3.0 would take the zeros for gaps in ``DataFrame.sparse.from_spmatrix``.
    dtype = pd.SparseDtype(float, 0.0)
    arrays = (pd.arrays.SparseArray(cells, dtype=dtype) for cells in columns(matrix))
    return pd.DataFrame(dict(enumerate(arrays)), copy=False)
