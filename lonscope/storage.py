"""Where a table's features are kept, in memory or on disk: as a frame, and as a matrix."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from lonscope import matrices
from lonscope.runtime import passes, scratch

#: A column's values: a NumPy array, or one of pandas' for the types that NumPy lacks.
Values = Any


class Entry(NamedTuple):
    name: str
    values: Values
    is_category: bool


class Storage:
    """The columns of a ``Dataset``, with what has been computed of them alone.

    If it ``is_mapped``, the frame's columns are views of temporary files. Going over them would
    then fill the memory, which ``values`` and the functions of ``matrices`` do not.
    """

    def __init__(
        self, frame: pd.DataFrame, categorical: tuple[bool, ...], is_mapped: bool = False
    ) -> None:
        self.frame, self.categorical, self.is_mapped = frame, categorical, is_mapped

    @classmethod
    def of(
        cls, entries: Iterable[Entry], shape: tuple[int, int], may_map: bool, is_sparse: bool
    ) -> Self:
        """Copy the entries, one at a time. There may be fewer than ``shape`` has columns.

        A column of float64 is kept once, as the frame's is a view of the matrix's. On disk, a
        column of float32 becomes one.
        """
        if is_sparse:
            return cls._framed([e._replace(values=_copy(e.values)) for e in entries], shape[0])
        cells, kept = matrices.Filling(shape, may_map), []
        shelf = scratch.Shelf(8 * (shape[0] + 1) * shape[1]) if cells.is_mapped else None
        for entry in entries:
            numbers = cells.add(_coded(entry.values, entry.is_category))
            floats = (np.float64, np.float32) if cells.is_mapped else (np.float64,)
            is_same = entry.values.dtype in floats and not entry.is_category
            kept.append(entry._replace(values=numbers if is_same else _copy(entry.values, shelf)))
        storage = cls._framed(kept, shape[0], cells.is_mapped, cells.matrix)
        storage.cells = cells.matrix
        return storage

    @classmethod
    def _framed(
        cls, entries: list[Entry], rows: int, is_mapped: bool = False, cells: Any = None
    ) -> Self:
        categorical, index = tuple(each.is_category for each in entries), pd.RangeIndex(rows)
        are_floats = all(each.values.dtype == np.float64 for each in entries)
        if cells is not None and are_floats and not any(categorical):
            frame = pd.DataFrame(cells, index, [each.name for each in entries], copy=False)
            return cls(frame, categorical, is_mapped)
        # Left to itself, pandas would infer a type for objects.
        columns = {
            name: pd.Series(values, index, object, copy=False) if values.dtype == object else values
            for name, values, _ in entries
        }
        # A copy joins the columns of one type, which makes a small frame quicker to use.
        is_small = rows * len(entries) <= matrices.SMALL and not is_mapped
        return cls(pd.DataFrame(columns, index, copy=is_small), categorical, is_mapped)

    @cached_property
    def is_sparse(self) -> bool:
        return matrices.has_sparse(self.frame)

    @cached_property
    def cells(self) -> matrices.Matrix:
        if self._is_plain and not self.is_mapped:
            matrix = np.asfortranarray(self.frame.to_numpy(float)).view()
            # numba would compile each kernel again for the read-only view that pandas gives.
            with suppress(ValueError):
                matrix.flags.writeable = True
            return matrix
        columns = (
            values if matrices.is_sparse_type(values.dtype) else _coded(values, is_category)
            for _, values, is_category in self._each(lambda _, values: values)
        )
        return matrices.joined(columns, self.frame.shape, self.is_sparse, self.is_mapped)

    @cached_property
    def ranges(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return matrices.ranges(self.cells)

    @cached_property
    def digests(self) -> list[bytes]:
        return matrices.digests(self.cells)

    def series(self, position: int) -> pd.Series:
        """A column of the frame, in memory, and not to be changed."""
        cells = self.frame.iloc[:, position]
        if not self.is_mapped:
            return cells
        return pd.Series(_loaded(values_of(cells)), name=cells.name, copy=False)

    def take(self, rows: np.ndarray) -> Self:
        if self.is_mapped:
            return self._copied(lambda _, values: values[rows], len(self.frame.index[rows]))
        frame = self.frame.iloc[rows]
        frame.index = pd.RangeIndex(len(frame))  # ``reset_index`` copies under pandas 2
        return type(self)(frame, self.categorical)

    def select(self, positions: Sequence[int]) -> Self:
        if (positions := list(positions)) == list(range(len(self.categorical))):
            return self
        if self.is_mapped:
            return self._framed([self._entries[j] for j in positions], len(self.frame), True)
        categorical = tuple(self.categorical[position] for position in positions)
        return type(self)(self.frame.iloc[:, positions], categorical)

    def changed(self, changes: Mapping[int, Callable[[Values], Values]]) -> Self:
        """A copy with each of the functions applied to the column at its position."""
        if not changes:
            return self
        return self._copied(
            lambda j, values: changes[j](values) if j in changes else values, len(self.frame)
        )

    def _copied(self, change: Callable[[int, Values], Values], rows: int) -> Self:
        shape = rows, len(self.categorical)
        return self.of(self._each(change), shape, self.is_mapped, self.is_sparse)

    def _each(self, change: Callable[[int, Values], Values]) -> Iterator[Entry]:
        entries = self._entries

        def changed(j: int) -> Entry:
            return entries[j]._replace(values=change(j, _loaded(entries[j].values)))

        return passes.over("Copying", changed, range(len(entries)), len(self.frame))

    @cached_property
    def _entries(self) -> list[Entry]:
        pairs = zip(self.frame.items(), self.categorical, strict=True)
        return [Entry(str(name), values_of(cells), is_it) for (name, cells), is_it in pairs]

    @property
    def _is_plain(self) -> bool:
        return not any(self.categorical) and all(map(is_plain_type, self.frame.dtypes.tolist()))

    def __reduce__(self) -> tuple[Any, ...]:
        cells = vars(self).get("cells")
        known: dict[str, Any] = {
            name: vars(self)[name] for name in ("ranges", "digests") if name in vars(self)
        }
        if not self.is_mapped:
            # A dense matrix is quickly made again, and may be a mere view of the frame.
            known |= {"cells": cells} if cells is not None and self.is_sparse else {}
            return type(self), (self.frame, self.categorical), known
        known |= {} if cells is None else {"cells": scratch.Shared(cells)}
        entries = [each._replace(values=_Shared(each.values)) for each in self._entries]
        return self._framed, (entries, len(self.frame), True), known


def is_plain_type(dtype: Any) -> bool:
    """Whether a frame's column of this type holds NumPy's numbers."""
    return isinstance(dtype, np.dtype) and dtype.kind in "fiu"


def values_of(cells: pd.Series) -> Values:
    return cells.to_numpy() if isinstance(cells.dtype, np.dtype) else cells.array


def _coded(values: Values, is_category: bool) -> np.ndarray:
    if is_category:
        codes = pd.Categorical(values).codes
        return np.where(codes < 0, np.nan, codes)
    if is_plain_type(values.dtype):
        return values
    return pd.Series(values, copy=False).to_numpy(float, na_value=np.nan)


def _labelled(codes: np.ndarray, dtype: pd.CategoricalDtype) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)


def _copy(values: Values, shelf: scratch.Shelf | None = None) -> Values:
    """The columns of a file, which alone go on a shelf, hold NumPy's numbers or are categorical."""
    if shelf is None:
        return values if matrices.is_sparse_type(values.dtype) else values.copy()
    if isinstance(values, pd.Categorical):
        return _labelled(shelf.add(values.codes), values.dtype)
    return shelf.add(values)


def _loaded(values: Values) -> Values:
    if isinstance(values, pd.Categorical):
        return _labelled(scratch.loaded(values.codes), values.dtype)
    return scratch.loaded(values)


class _Shared(scratch.Shared):
    def __reduce__(self) -> tuple[Any, ...]:
        if isinstance(self.array, pd.Categorical):
            return _labelled, (scratch.Shared(self.array.codes), self.array.dtype)
        return super().__reduce__()
