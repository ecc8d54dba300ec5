"""More rows of a table, read as the first ones were."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, cast

import numpy as np
import pandas as pd
from pandas.api import types

from lonscope import matrices
from lonscope.errors import InputError, suggest
from lonscope.notices import Notice
from lonscope.runtime import passes
from lonscope.runtime.counting import counted
from lonscope.settings import Reading
from lonscope.tables import headless, rows, sources
from lonscope.tables.cells.marks import Marks
from lonscope.tables.cells.missing import mask_missing
from lonscope.tables.cells.text import is_text
from lonscope.tables.features import Category, Date, Feature, Number
from lonscope.tables.headless import Layout
from lonscope.tables.messages import few, first_cell
from lonscope.tables.names import find, fold
from lonscope.tables.reader import row_numbers
from lonscope.tables.roles import named_columns
from lonscope.tables.table import Table
from lonscope.tables.written import Masked, Places, cells_at
from lonscope.wording import reading


@dataclass(frozen=True, eq=False)
class NewRows:
    #: By row number: the cells of the categorical features, with NaN in those that are missing.
    written: pd.DataFrame
    #: As ``Dataset.cells``.
    matrix: matrices.Matrix
    warnings: list[Notice]
    #: The numbers of all the rows, also of those that hold nothing to predict from.
    rows: Sequence[int] = ()
    #: Those of the matrix's columns.
    names: tuple[str, ...] = ()

    def part(self, names: Sequence[str], rows: np.ndarray) -> "NewRows":
        """These columns, in the rows at these positions."""
        places = {name: place for place, name in enumerate(self.names)}
        matrix = matrices.part(self.matrix, [places[name] for name in names], rows)
        return NewRows(self.written.iloc[rows], matrix, [], names=tuple(names))

    def blocks(self, size: int) -> Iterator["NewRows"]:
        """Yield the rows in blocks that fit in memory, each with ``size`` rows to predict from."""
        numbers, columns = self.written.index, np.arange(self.matrix.shape[1])
        starts = range(0, max(len(numbers), 1), size)
        cuts = [0, *(numbers[start] - self.rows[0] for start in starts[1:]), None]
        for start, (first, last) in zip(starts, pairwise(cuts), strict=True):
            written = self.written.iloc[start : start + size]
            matrix = matrices.block(self.matrix, start + np.arange(len(written)), columns).T
            yield NewRows(written, matrix, [], self.rows[first:last], self.names)


class Lacking(InputError):
    """New rows lack the columns of these ``names``."""

    names: list[str]


class NewTable:
    """A path, a frame or an array of new rows, for a model whose features have these ``names``."""

    def __init__(
        self, source: Any, names: Sequence[str], how: Reading, layout: Layout = ((), "")
    ) -> None:
        if isinstance(source, np.ndarray | list) and np.shape(source)[1:] == (len(names),):
            source = pd.DataFrame(source, columns=list(names))
        skipped, first = row_numbers(how.skip_rows), next(iter(names), None)
        table = sources.load(source, first, how.sheet, skipped, how.no_header)
        self.table = headless.named_as(table, layout, list(names)) if how.no_header else table
        self.how, self._warnings = how, list(table.warnings)
        self._places = named_columns(self.table, self._warnings)

    def has(self, features: Sequence[Feature]) -> bool:
        """Whether it has a column for each of them."""
        return None not in _columns_of(list(self._places), features)

    def name_of(self, name: str) -> str | None:
        """The name of the column that is spelled so, or nearly so; None if there is none."""
        return _columns_of(list(self._places), [Feature(name, False, None, False, None)])[0]

    def cells(self, name: str, purpose: str) -> pd.Series:
        """Any column, by row number and with no value in its missing cells."""
        cells = cells_at(self.table, self._places, find(name, self._places, purpose))
        return mask_missing(cells, self.how.missing_values or (), verbatim=False)

    def read(self, features: Sequence[Feature]) -> NewRows:
        """Read these features. What a file shows of its notation overrules the study's."""
        return _read(self.table, self._places, features, self.how, list(self._warnings))


def _read(
    table: Table, places: Places, features: Sequence[Feature], how: Reading, warnings: list[Notice]
) -> NewRows:
    needed = dict(zip(_names_in(list(places), features, table), features, strict=True))
    used = None if table.own_types else _samples(table, places, needed, warnings)
    reader = _Reader(table, places, needed, used, how)
    numbers = table.rows if used is None else table.rows[used]
    labels, said, empty = {}, list[Notice](), list[str]()

    def columns() -> Iterator[np.ndarray]:
        found = passes.over("Reading", reader.read, features, len(numbers))
        for feature, (cells, values) in zip(features, found, strict=True):
            if (is_unseen := feature.are_unseen(values)).any():
                is_number = isinstance(feature, Number)
                kind = reading.far_values if is_number else reading.unseen_categories
                said.append(kind(feature.name, int(is_unseen.sum()), first_cell(cells[is_unseen])))
            if len(values) > 1 and np.isnan(values).all():
                empty.append(repr(feature.name))
            if isinstance(feature, Category):
                labels[feature.name] = cells.astype("category") if is_text(cells) else cells
            yield values

    shape, may_map = (len(numbers), len(features)), not table.own_types
    matrix = matrices.joined(columns(), shape, reader.is_sparse, may_map)
    warnings += reader.warnings + said + ([reading.no_values(few(empty))] if empty else [])
    every = range(table.first_row, _last_row(table, numbers) + 1)
    names = tuple(feature.name for feature in features)
    return NewRows(pd.DataFrame(labels, numbers), matrix, warnings, every, names)


class _Reader:
    """Reads each of the ``needed`` features, which are given by their names in the table."""

    def __init__(
        self,
        table: Table,
        places: Places,
        needed: dict[str, Feature],
        used: np.ndarray | None,
        how: Reading,
    ) -> None:
        self._table, self._how = table, how
        self._used = None if used is None or used.all() else used
        self._places = {feature.name: places[name] for name, feature in needed.items()}
        numbers = {each.name: each for each in needed.values() if isinstance(each, Number)}
        self._marks = Marks(
            table, list(numbers), lambda name: _if_text(self._cells(numbers[name])), how.decimal
        )
        # Columns that the model does not use may show the decimal mark.
        every = Masked(table, places, (), verbatim=())
        self._others = Marks(table, every.may_be_text, lambda name: _if_text(every[name]), None)
        self._has_asked_others = False

    @property
    def is_sparse(self) -> bool:
        table, places = self._table, self._places.values()
        return table.is_sparse and any(matrices.is_sparse_type(table.read(p).dtype) for p in places)

    @property
    def warnings(self) -> list[Notice]:
        return self._marks.warnings + (self._others.warnings if self._has_asked_others else [])

    def read(self, feature: Feature) -> tuple[pd.Series, np.ndarray]:
        """A feature's cells as written, and as values."""
        cells = self._cells(feature)
        if isinstance(feature, Number):
            found = self._marks.readings(feature.name, _if_text(cells))
            return cells, feature.read(cells, found, self._mark() if len(found) == 2 else None)
        if isinstance(feature, Date):
            return cells, feature.read(cells, self._how.date_order)
        return cells, cast(Category, feature).read(cells)

    def _mark(self) -> str | None:
        if mark := self._marks.agreed:
            return mark
        self._has_asked_others = True
        return self._others.agreed

    def _cells(self, feature: Feature) -> pd.Series:
        cells = cells_at(self._table, self._places, feature.name)
        if isinstance(cells.dtype, pd.CategoricalDtype):
            cells = cells.astype(object)
        cells = mask_missing(cells, self._how.missing_values or (), isinstance(feature, Category))
        cells = cells.sparse.to_dense() if matrices.is_sparse_type(cells.dtype) else cells
        return cells if self._used is None else cells[self._used]


def _last_row(table: Table, predicted: pd.Index) -> int:
    """The number of the file's last row. Empty rows at the end do not count, but a total does."""
    last = predicted.max() if len(predicted) else table.first_row - 1
    for position in range(len(table.names)):
        if not (is_below := table.rows > last).any():
            break
        below = table.column(position)[is_below].dropna()
        last = max((row for row, cell in below.items() if str(cell).strip()), default=last)
    return last


def doubts(new: NewRows, features: Sequence[Feature]) -> np.ndarray:
    """For each row of the matrix: why its prediction is doubtful, or else nothing."""
    found = pd.Series("", new.written.index, dtype=object)
    for feature, values in zip(features, new.matrix.T, strict=True):
        found[feature.are_unseen(values)] += reading.doubt(
            feature.name, isinstance(feature, Number)
        )
    if features:
        found[np.isnan(new.matrix).all(axis=1)] = reading.NO_VALUE
    return found.str.rstrip().to_numpy(object)


def _if_text(cells: pd.Series) -> pd.Series | None:
    return cells if types.is_string_dtype(cells.dtype) and cells.count() else None


def _columns_of(columns: list[str], features: Sequence[Feature]) -> list[str | None]:
    """For each feature: the column of its name, or else the only one that is spelled alike."""
    alike: dict[str, list[str]] = {}
    for name in columns:
        alike.setdefault(fold(name), []).append(name)

    def column(feature: Feature) -> str | None:
        if feature.name in (near := alike.get(fold(feature.name), [])):
            return feature.name
        return near[0] if len(near) == 1 and not feature.has_namesake else None

    return list(map(column, features))


def _names_in(columns: list[str], features: Sequence[Feature], table: Table) -> list[str]:
    found = _columns_of(columns, features)
    if absent := [each.name for each, name in zip(features, found, strict=True) if name is None]:
        hint = suggest(absent[0], [name for name in columns if name not in found])
        error = Lacking(
            f"The new rows lack {counted(len(absent), 'column')} that the model needs: "
            f"{', '.join(map(repr, absent))}. {f'{hint} ' * hint.endswith('?')}"
            "Pass a file or frame with such columns, or ask for a model of other features."
            f"{headless.hint(table)}"
        )
        error.names = absent
        raise error
    return cast(list[str], found)


def _samples(
    table: Table, places: Places, needed: dict[str, Feature], warnings: list[Notice]
) -> np.ndarray:
    """Which of a file's rows are to be predicted."""
    columns, used = Masked(table, places, (), verbatim=places), np.ones(len(table.rows), bool)
    # With no other column to show it, a row may be real though all its cells are missing.
    if len(columns) > len(needed):
        used = rows.are_filled(columns, used)
    labelled = {name for name in columns if not isinstance(needed.get(name), Number | Date)}
    return rows.without_notes(columns, next(iter(columns)), used, warnings, labelled=labelled)
