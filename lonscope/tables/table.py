"""A table as its source holds it, and the limits on its size."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lonscope import matrices
from lonscope.dataset import MAX_CELLS
from lonscope.errors import InputError
from lonscope.notices import Notice

MAX_ROWS = 5_000_000
MAX_COLUMNS = 50_000
#: Of a sparse table: all its cells, and those that are not zero.
MAX_SPARSE = 2_500_000_000, 50_000_000
MAX_CATEGORIES = 1_000
MAX_CLASSES = 200
MAX_TARGETS = 30


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns whose cells may still be text."""

    #: Indexed by the row numbers that messages give. Names may be empty or repeated.
    frame: pd.DataFrame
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

    def positions(self, skipped: Collection[int]) -> np.ndarray:
        """Each row's position among those below the header, of which some were ``skipped``."""
        below = sorted(row for row in skipped if row >= self.first_row)
        return np.arange(len(self.frame)) + np.searchsorted(below, self.frame.index.to_numpy())


def with_names(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """The same cells, not to be changed, under other names. ``set_axis`` copies under pandas 2."""
    named = frame.copy(deep=False)
    named.columns = names
    return named


def without_rows(frame: pd.DataFrame, rows: Collection[int]) -> pd.DataFrame:
    return frame.drop(index=list(rows), errors="ignore") if rows else frame


def check_size(source: Any) -> None:
    """Of a frame, an array or a sparse matrix. What has no shape yet is checked once it has."""
    shape: tuple[int, ...] = getattr(source, "shape", ())
    if len(shape) != 2:
        return
    filled = source.nnz if sparse.issparse(source) else None
    if isinstance(source, pd.DataFrame) and matrices.has_sparse(source):
        filled = sum(getattr(cells.array, "npoints", len(cells)) for _, cells in source.items())
    check_shape(shape[0], shape[1], filled)


def check_shape(rows: int, columns: int, filled: int | None = None) -> None:
    """``filled`` is the number of cells that a sparse table stores."""
    cells, fewer = rows * columns, "Use fewer rows or columns."
    is_sparse = filled is not None and cells > MAX_CELLS
    for count, limit, unit, fix in (
        (rows, MAX_ROWS, "rows", "Use a sample of the rows."),
        (columns, MAX_COLUMNS, "columns", "Leave some out."),
        (cells, MAX_SPARSE[0] if is_sparse else MAX_CELLS, "cells", fewer),
        (filled or 0, MAX_SPARSE[1] if is_sparse else MAX_CELLS, "cells that are not zero", fewer),
    ):
        if count > limit:
            raise InputError(f"The table has {count:,} {unit}, and the limit is {limit:,}. {fix}")
