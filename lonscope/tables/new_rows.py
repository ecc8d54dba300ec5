"""More rows of a table, read as the first ones were."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd
from pandas.api import types

from lonscope import matrices
from lonscope.errors import InputError, suggest
from lonscope.notices import Notice
from lonscope.runtime.counting import counted
from lonscope.settings import Reading
from lonscope.tables import headless, rows, sources
from lonscope.tables.cells import numbers
from lonscope.tables.cells.columns import table_mark
from lonscope.tables.cells.missing import mask_missing
from lonscope.tables.features import Category, Date, Feature, Number
from lonscope.tables.headless import Layout
from lonscope.tables.messages import few, first_cell
from lonscope.tables.names import fold
from lonscope.tables.reader import row_numbers
from lonscope.tables.roles import named_columns
from lonscope.tables.table import Table
from lonscope.wording import reading


@dataclass(frozen=True, eq=False)
class NewRows:
    #: The features' cells, with NaN in those that are missing.
    written: pd.DataFrame
    #: As ``Dataset.cells``.
    matrix: matrices.Matrix
    warnings: list[Notice]
    #: The numbers of all the rows, also of those that hold nothing to predict from.
    rows: Sequence[int] = ()


def read_new_rows(
    source: Any,
    features: Sequence[Feature],
    how: Reading,
    layout: Layout = ((), ""),
) -> NewRows:
    """From a path, a frame or an array. What a file shows of its notation overrules the study's."""
    names = [feature.name for feature in features]
    if isinstance(source, np.ndarray | list) and np.shape(source)[1:] == (len(names),):
        source = pd.DataFrame(source, columns=names)
    skipped = row_numbers(how.skip_rows)
    table = sources.load(source, next(iter(names), None), how.sheet, skipped, how.no_header)
    if how.no_header:
        table = headless.named_as(table, layout, names)
    warnings = list(table.warnings)
    written = _columns(table, features, how.missing_values or (), warnings)
    texts = {
        feature.name: numbers.readings(written[feature.name], how.decimal or numbers.MARKS)
        for feature in features
        if isinstance(feature, Number) and _is_text(written[feature.name])
    }
    mark = table_mark(dict(written.items()), texts, table, warnings)
    if not mark and any(len(found) == 2 for found in texts.values()):
        mark = _mark_of_all(table, warnings)
    empty: list[str] = []

    def read(feature: Feature) -> np.ndarray:
        cells = written[feature.name]
        cells = cells.sparse.to_dense() if matrices.is_sparse_type(cells.dtype) else cells
        if isinstance(feature, Number):
            values = feature.read(cells, texts.get(feature.name, {}), mark)
        elif isinstance(feature, Date):
            values = feature.read(cells, how.date_order)
        else:
            values = cast(Category, feature).read(cells)
        if (is_unseen := feature.are_unseen(values)).any():
            kind = reading.far_values if isinstance(feature, Number) else reading.unseen_categories
            warnings.append(kind(feature.name, int(is_unseen.sum()), first_cell(cells[is_unseen])))
        if len(values) > 1 and np.isnan(values).all():
            empty.append(feature.name)
        return values

    matrix = matrices.joined(map(read, features), written.shape, matrices.has_sparse(written))
    if empty:
        warnings.append(reading.no_values(few(list(map(repr, empty)))))
    return NewRows(written, matrix, warnings, range(table.first_row, _last_row(table, written) + 1))


def _last_row(table: Table, written: pd.DataFrame) -> int:
    """Empty rows at the end of a file are none of its rows, but a total is."""
    last = written.index.max() if len(written) else table.first_row - 1
    if not (is_below := table.frame.index > last).any():
        return last
    below = table.frame[is_below]
    filled = [any(pd.notna(c) and str(c).strip() for c in row) for row in below.to_numpy(object)]
    return max(below.index[filled], default=last)


def doubts(new: NewRows, features: Sequence[Feature]) -> pd.Series:
    """For each of ``new.rows``: why it has no prediction, or a doubtful one; or else nothing."""
    found = pd.Series("", new.written.index, dtype=object)
    for feature, values in zip(features, new.matrix.T, strict=True):
        found[feature.are_unseen(values)] += reading.doubt(
            feature.name, isinstance(feature, Number)
        )
    if features:
        found[np.isnan(new.matrix).all(axis=1)] = reading.NO_VALUE
    return found.str.rstrip().reindex(new.rows, fill_value=reading.NO_SAMPLE)


def _mark_of_all(table: Table, warnings: list[Notice]) -> str | None:
    """Columns that the model does not use may show the decimal mark."""
    columns = {
        name: mask_missing(table.frame.iloc[:, place], (), verbatim=False)
        for name, place in named_columns(table, []).items()
    }
    found = {n: numbers.readings(c, numbers.MARKS) for n, c in columns.items() if _is_text(c)}
    return table_mark(columns, found, table, warnings)


def _is_text(cells: pd.Series) -> bool:
    return types.is_string_dtype(cells.dtype) and bool(cells.count())


def _columns(
    table: Table, features: Sequence[Feature], missing_values: Sequence[str], warnings: list[Notice]
) -> pd.DataFrame:
    places = named_columns(table, warnings)
    columns, names = {}, dict(zip(_names_in(list(places), features, table), features, strict=True))
    for name, feature in names.items():
        cells, is_category = table.frame.iloc[:, places[name]], isinstance(feature, Category)
        if isinstance(cells.dtype, pd.CategoricalDtype):
            cells = cells.astype(object)
        columns[feature.name] = mask_missing(cells, missing_values, verbatim=is_category)
    frame = pd.DataFrame(columns, table.frame.index)
    return frame if table.own_types else frame[_samples(table, places, names, warnings)]


def _names_in(columns: list[str], features: Sequence[Feature], table: Table) -> list[str]:
    alike: dict[str, list[str]] = {}
    for name in columns:
        alike.setdefault(fold(name), []).append(name)
    found, absent = [], []
    for feature in features:
        near = alike.get(fold(feature.name), [])
        if feature.name in near or (len(near) == 1 and not feature.has_namesake):
            found.append(feature.name if feature.name in near else near[0])
        else:
            absent.append(feature.name)
    if absent:
        hint = suggest(absent[0], [name for name in columns if name not in found])
        raise InputError(
            f"The new rows lack {counted(len(absent), 'column')} that the model needs: "
            f"{', '.join(map(repr, absent))}. {f'{hint} ' * hint.endswith('?')}"
            "Pass a file or frame with such columns, or ask for a model of other features."
            f"{headless.hint(table)}"
        )
    return found


def _samples(
    table: Table, places: dict[str, Any], needed: dict[str, Feature], warnings: list[Notice]
) -> np.ndarray:
    """Which of a file's rows are to be predicted."""
    columns = {
        name: mask_missing(table.frame.iloc[:, place], (), verbatim=True).rename(name)
        for name, place in places.items()
    }
    used = np.any([cells.notna() for cells in columns.values()], axis=0)
    if len(columns) == len(needed):
        # With no other column to show it, a row may be real though all its cells are missing.
        used[:] = True
    labelled = {name for name in columns if not isinstance(needed.get(name), Number | Date)}
    return rows.without_notes(columns, next(iter(columns)), used, warnings, labelled=labelled)
