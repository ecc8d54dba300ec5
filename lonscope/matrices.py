"""A table's cells as a matrix of rows by columns, which is dense or sparse."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

Matrix: TypeAlias = np.ndarray | sparse.csc_array
#: So many cells are quicker dense. A sparse table that has no more is made so.
SMALL = 2**22


def column(matrix: Matrix, position: int) -> np.ndarray:
    """Dense, and not to be changed."""
    if isinstance(matrix, np.ndarray):
        return matrix[:, position]
    cells, filled = np.zeros(matrix.shape[0]), slice(*matrix.indptr[position : position + 2])
    cells[matrix.indices[filled]] = matrix.data[filled]
    return cells


def block(matrix: Matrix, rows: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """A dense copy of these rows of these columns, as columns by rows."""
    if not isinstance(matrix, np.ndarray):
        return dense(matrix[:, positions]).T.take(rows, axis=1)
    return matrix.T[np.ix_(positions, rows)]


def columns(matrix: Matrix) -> Iterator[np.ndarray]:
    return (column(matrix, position) for position in range(matrix.shape[1]))


def blocks(matrix: Matrix) -> Iterator[np.ndarray]:
    """All columns, dense, and few enough at a time for the processor's cache."""
    step = 2**18 // max(matrix.shape[0], 1) + 1
    return (dense(matrix[:, start : start + step]) for start in range(0, matrix.shape[1], step))


def dense(matrix: Any) -> np.ndarray:
    return matrix.toarray(order="F") if sparse.issparse(matrix) else np.asarray(matrix, float)


def rows_of(inputs: Any, rows: np.ndarray) -> Any:
    """Of a matrix or a frame."""
    return inputs[rows] if sparse.issparse(inputs) else inputs.take(rows, axis=0)


def filled(matrix: Matrix) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """By column: the rows whose cells are not zero, in rising order, and those cells."""
    if isinstance(matrix, np.ndarray):
        return ((rows := np.flatnonzero(cells != 0), cells[rows]) for cells in matrix.T)
    matrix.sort_indices()
    rows, cuts = matrix.indices.astype(np.intp), matrix.indptr[1:]
    return zip(np.split(rows, cuts)[:-1], np.split(matrix.data, cuts)[:-1], strict=True)


def digest(rows: np.ndarray, cells: np.ndarray) -> bytes:
    """Of a column as ``filled`` gives it. All gaps are alike."""
    found = hashlib.sha1(np.where(np.isnan(cells), np.inf, cells).data)
    found.update(rows.data)
    return found.digest()


def gapped(matrix: Matrix) -> list[int]:
    """The positions of the columns that have a gap."""
    totals = matrix.min(axis=0, initial=0) if isinstance(matrix, np.ndarray) else matrix.sum(axis=0)
    return np.flatnonzero(np.isnan(totals)).tolist()


def ranges(matrix: Matrix) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By column: the least and the greatest value, and the number of gaps."""
    if isinstance(matrix, np.ndarray):
        gaps = np.zeros(matrix.shape[1], int)
        for position in gapped(matrix):
            gaps[position] = np.isnan(matrix[:, position]).sum()
        return np.fmin.reduce(matrix), np.fmax.reduce(matrix), gaps
    low, high = (each(axis=0).toarray().ravel() for each in (matrix.nanmin, matrix.nanmax))
    return low, high, _by_column(matrix, np.isnan(matrix.data))


def ranked(matrix: Matrix, ranks: np.ndarray) -> np.ndarray:
    """Ranks by columns: the cells that sorting each column would put there. Gaps come last."""
    if isinstance(matrix, np.ndarray):
        return np.hstack([np.sort(each, axis=0)[ranks] for each in blocks(matrix)])
    counts, negatives = np.diff(matrix.indptr), _by_column(matrix, matrix.data < 0)
    ordered = matrix.data[np.lexsort((matrix.data, np.arange(len(counts)).repeat(counts)))]
    is_negative, beyond = ranks[:, None] < negatives, ranks[:, None] - (matrix.shape[0] - counts)
    places = matrix.indptr[:-1] + np.where(is_negative, ranks[:, None], beyond)
    return np.append(ordered, 0)[np.where(is_negative | (beyond >= negatives), places, -1)]


def _by_column(matrix: sparse.csc_array, is_counted: np.ndarray) -> np.ndarray:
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


def joined(columns: Iterable[np.ndarray], shape: tuple[int, int], is_sparse: bool) -> Matrix:
    """The matrix of these columns, which are taken one at a time."""
    if is_sparse:
        return compressed(columns, shape[0])
    matrix = np.empty(shape, order="F")
    for position, cells in enumerate(columns):
        matrix[:, position] = cells
    return matrix


def is_sparse_type(dtype: Any) -> bool:
    """Whether a frame's column of this type holds numbers, and leaves out its zeros."""
    is_sparse = isinstance(dtype, pd.SparseDtype) and dtype.subtype.kind in "fiub"
    return is_sparse and pd.notna(dtype.fill_value) and dtype.fill_value == 0


def has_sparse(frame: pd.DataFrame) -> bool:
    return any(map(is_sparse_type, frame.dtypes.tolist()))


def dense_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """With NumPy's numbers in the place of sparse ones."""
    if not has_sparse(frame):
        return frame
    return pd.DataFrame(
        {name: c.sparse.to_dense() if is_sparse_type(c.dtype) else c for name, c in frame.items()}
    )


def as_frame(matrix: Any) -> pd.DataFrame:
    """Of any of SciPy's sparse matrices, with numbers for names."""
    if matrix.shape[0] * matrix.shape[1] <= SMALL:
        return pd.DataFrame(matrix.toarray(), copy=False)
    matrix = sparse.csc_array(matrix, dtype=float, copy=True)
    matrix.sum_duplicates()
    # pandas 3.0 would take the zeros for gaps in ``DataFrame.sparse.from_spmatrix``.
    dtype = pd.SparseDtype(float, 0.0)
    arrays = (pd.arrays.SparseArray(cells, dtype=dtype) for cells in columns(matrix))
    return pd.DataFrame(dict(enumerate(arrays)), copy=False)
