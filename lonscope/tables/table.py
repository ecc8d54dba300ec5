"""A table as its source holds it, and the limits on its size."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lonscope import matrices
from lonscope.dataset import MAX_CELLS
from lonscope.errors import InputError
from lonscope.notices import Notice
from lonscope.storage import is_plain_type

MAX_ROWS = 20_000_000
MAX_COLUMNS = 50_000
#: Of a Parquet or CSV file whose cells stay on disk. Any other table has ``MAX_CELLS`` at most.
MAX_ON_DISK = 10_000_000_000
#: Of a sparse table: all its cells, and those that are not zero.
MAX_SPARSE = 2_500_000_000, 50_000_000
MAX_CATEGORIES = 1_000
MAX_CLASSES = 200
MAX_TARGETS = 30


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns whose cells may still be text. Those of a file are read one at a time."""

    #: They may be empty or repeated.
    names: list[str]
    #: The row numbers that messages give.
    rows: pd.Index
    #: Gives the column at a position, under any name and index, and not to be changed.
    read: Callable[[int], pd.Series]
    #: The positions of the columns whose type says that they are numbers.
    numbers: frozenset[int] = frozenset()
    is_sparse: bool = False
    #: The target when the user names none.
    target: str | None = None
    #: Whether the columns have the user's own types, which are then kept.
    own_types: bool = False
    #: The columns that the file declares to hold categories, and so means as features, or numbers.
    nominal: frozenset[str] = frozenset()
    numeric: frozenset[str] = frozenset()
    #: Semicolons separate cells where 1.234 may well mean 1234.
    semicolons: bool = False
    warnings: tuple[Notice, ...] = ()
    #: The number of the row below the header.
    first_row: int = 0
    #: The number of the row that was taken for the header, where a file's rows are all alike.
    header_row: int | None = None
    #: The column of the weights that the file itself gives its rows.
    weight: str | None = None

    @classmethod
    def of(cls, frame: pd.DataFrame, **about: Any) -> "Table":
        """The table of a frame that is indexed by the row numbers."""
        columns, is_large = [cells for _, cells in frame.items()], frame.size > matrices.SMALL
        numbers = frozenset(
            position
            for position, dtype in enumerate(frame.dtypes.tolist())
            if is_plain_type(dtype) or (is_large and matrices.is_sparse_type(dtype))
        )
        names, is_sparse = frame.columns.tolist(), matrices.has_sparse(frame)
        return cls(names, frame.index, columns.__getitem__, numbers, is_sparse, **about)

    def column(self, position: int, name: str | None = None) -> pd.Series:
        cells = self.read(position).copy(deep=False)
        cells.index, cells.name = self.rows, self.names[position] if name is None else name
        return cells

    def without(self, rows: Collection[int]) -> "Table":
        """The table without the rows of these numbers."""
        if not rows:
            return self
        is_kept = ~self.rows.isin(list(rows))
        return replace(self, rows=self.rows[is_kept], read=lambda at: self.read(at)[is_kept])

    def positions(self, skipped: Collection[int]) -> np.ndarray:
        """Each row's position among those below the header, of which some were ``skipped``."""
        below = sorted(row for row in skipped if row >= self.first_row)
        return np.arange(len(self.rows)) + np.searchsorted(below, self.rows.to_numpy())


def with_names(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """The same cells, not to be changed, under other names. ``set_axis`` copies under pandas 2."""
    named = frame.copy(deep=False)
    named.columns = names
    return named


def check_size(source: Any) -> None:
    """Refuse a frame, array or sparse matrix that is too large. Anything else is checked later."""
    shape: tuple[int, ...] = getattr(source, "shape", ())
    if len(shape) != 2:
        return
    filled = source.nnz if sparse.issparse(source) else None
    if isinstance(source, pd.DataFrame) and matrices.has_sparse(source):
        filled = sum(getattr(cells.array, "npoints", len(cells)) for _, cells in source.items())
    check_shape(shape[0], shape[1], filled)


def check_shape(
    rows: int, columns: int, filled: int | None = None, on_disk: bool = False, about: str = ""
) -> None:
    """Refuse a table of this shape if it is past a limit.

    ``filled`` is the number of cells that a sparse table stores.

    ``about`` goes before a count that is not exact.
    """
    cells, fewer = rows * columns, "Use fewer rows or columns."
    is_sparse = filled is not None and cells > MAX_CELLS
    most, fix = MAX_SPARSE[0] if is_sparse else MAX_ON_DISK, fewer
    if not (is_sparse or on_disk):
        most = MAX_CELLS
        fix += " Only the default model of select takes more, from Parquet or CSV."
    for count, limit, unit, advice in (
        (rows, MAX_ROWS, "rows", "Use a sample of the rows."),
        (columns, MAX_COLUMNS, "columns", "Leave some out."),
        (cells, most, "cells", fix),
        (filled or 0, MAX_SPARSE[1] if is_sparse else MAX_CELLS, "cells that are not zero", fewer),
    ):
        if count > limit:
            raise InputError(
                f"The table has {about}{count:,} {unit}, and the limit is {limit:,}. {advice}"
            )
