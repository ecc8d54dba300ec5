"""More rows of a table, read as the first ones were."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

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
from lonscope.tables.messages import few
from lonscope.tables.names import fold
from lonscope.tables.reader import row_numbers
from lonscope.tables.roles import named_columns
from lonscope.tables.table import Table
from lonscope.wording import reading


@dataclass(frozen=True, eq=False)
class NewRows:
    #: The features' cells, with NaN in those that are missing.
    written: pd.DataFrame
    #: As ``Dataset.matrix``.
    matrix: np.ndarray
    warnings: list[Notice]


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
    matrix = np.empty(written.shape)
    for column, feature in enumerate(features):
        cells = written[feature.name]
        if isinstance(feature, Number):
            matrix[:, column] = feature.read(cells, texts.get(feature.name, {}), mark)
        elif isinstance(feature, Date):
            matrix[:, column] = feature.read(cells, how.date_order)
        elif isinstance(feature, Category):
            matrix[:, column] = feature.read(cells, warnings)
    if len(matrix) > 1 and len(empty := written.columns[np.isnan(matrix).all(axis=0)]):
        warnings.append(reading.no_values(few(list(map(repr, empty)))))
    return NewRows(written, matrix, warnings)


def _is_text(cells: pd.Series) -> bool:
    return types.is_string_dtype(cells.dtype) and bool(cells.count())


def _columns(
    table: Table, features: Sequence[Feature], missing_values: Sequence[str], warnings: list[Notice]
) -> pd.DataFrame:
    places = named_columns(table, warnings)
    columns = {}
    for feature, name in zip(features, _names_in(list(places), features, table), strict=True):
        cells, is_category = table.frame.iloc[:, places[name]], isinstance(feature, Category)
        if isinstance(cells.dtype, pd.CategoricalDtype):
            cells = cells.astype(object)
        columns[feature.name] = mask_missing(cells, missing_values, verbatim=is_category)
    frame = pd.DataFrame(columns, table.frame.index)
    return frame if table.own_types else frame[_samples(table, places, len(features), warnings)]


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
    table: Table, places: dict[str, Any], needed: int, warnings: list[Notice]
) -> np.ndarray:
    """Which of a file's rows are to be predicted."""
    columns = {
        name: mask_missing(table.frame.iloc[:, place], (), verbatim=True).rename(name)
        for name, place in places.items()
    }
    used = np.any([cells.notna() for cells in columns.values()], axis=0)
    if len(columns) == needed:
        # With no other column to show it, a row may be real though all its cells are missing.
        used[:] = True
    elif len(empty := table.frame.index[~used & np.maximum.accumulate(used[::-1])[::-1]]):
        warnings.append(reading.empty_rows(len(empty), empty[0]))
    return rows.without_notes(columns, next(iter(columns)), used, warnings)
