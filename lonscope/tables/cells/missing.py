"""Which cells are missing."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as arrow
from pandas.api import types

from lonscope.tables.cells.text import as_text, from_arrow, is_text, matches

#: "None" and "-" are not among them, since they often mean zero or are a label.
WORDS = (
    *("NA", "na", "N/A", "n/a", "NaN", "nan", "NAN", "NaT", "NULL", "null", "Null", "<NA>", "?"),
    ".",  # of SAS, Stata and SPSS
    *("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"),
)


def mask_missing(cells: pd.Series, missing_values: Sequence[str], verbatim: bool) -> pd.Series:
    """The column with its text trimmed and no value in any missing cell.

    Of a ``verbatim`` column, only empty cells and the user's ``missing_values`` are missing.
    """
    words = [""] if verbatim else ["", *WORDS]
    if is_text(cells) or (cells.dtype == object and types.infer_dtype(cells) == "string"):
        cells = _mask_text(cells, words)
    elif cells.dtype == object:
        cells = _mask_objects(cells, set(words))
    if not missing_values:
        return cells
    if types.is_numeric_dtype(cells):
        return cells.mask(cells.isin(_numbers(missing_values)))
    pattern = "|".join(re.escape(word.strip()) + "(?:[.,]0+)?" for word in missing_values)
    if np.inf in _numbers(missing_values):
        pattern += "|[-+]?inf(?:inity)?"
    return cells.mask(matches(cells, f"(?i){pattern}"))


def _mask_objects(cells: pd.Series, words: set[str]) -> pd.Series:
    def masked(cell: object) -> object:
        if not isinstance(cell, str):
            return cell
        return np.nan if (trimmed := cell.strip()) in words else trimmed

    values = np.fromiter(map(masked, cells.to_numpy()), object, len(cells))
    return pd.Series(values, cells.index, object, cells.name).infer_objects()


def _mask_text(cells: pd.Series, words: list[str]) -> pd.Series:
    """Trim text and blank the ``words``. Arrow does it, as pandas takes seconds on a wide table."""
    text = pa.array(as_text(cells))
    trimmed = arrow.utf8_trim_whitespace(text)
    masked = arrow.if_else(arrow.is_in(trimmed, pa.array(words)), None, trimmed)
    # An unchanged column shares its memory with the table.
    return from_arrow(text if masked.equals(text) else masked, cells)


def _numbers(words: Sequence[str]) -> list[float]:
    numbers = []
    for word in words:
        with suppress(ValueError):
            number = float(word.replace(",", "."))
            numbers += [number, -number] if np.isinf(number) else [number]
    return numbers
