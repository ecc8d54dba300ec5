"""Which cells are missing."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as arrow
from pandas.api import types

#: "None" and "-" are not among them, since they often mean zero or are a label.
_WORDS = (
    *("NA", "na", "N/A", "n/a", "NaN", "nan", "NAN", "NaT", "NULL", "null", "Null", "<NA>", "?"),
    ".",  # of SAS, Stata and SPSS
    *("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"),
)


def mask_missing(cells: pd.Series, missing_values: Sequence[str], verbatim: bool) -> pd.Series:
    """The column with its text trimmed and NaN in every missing cell.

    Of a ``verbatim`` column, only empty cells and the user's ``missing_values`` are missing.
    """
    words = [""] if verbatim else ["", *_WORDS]
    if cells.dtype == object:
        cells = cells.map(lambda cell: cell.strip() if isinstance(cell, str) else cell)
        cells = cells.astype(object).mask(cells.map(lambda c: isinstance(c, str) and c in words))
        cells = cells.infer_objects()
    elif is_text(cells):
        cells = _mask_text(cells, words)
    if not missing_values:
        return cells
    if types.is_numeric_dtype(cells):
        return cells.mask(cells.isin(_numbers(missing_values)))
    pattern = "|".join(re.escape(word.strip()) + "(?:[.,]0+)?" for word in missing_values)
    if np.inf in _numbers(missing_values):
        pattern += "|[-+]?inf(?:inity)?"
    return cells.mask(cells.astype("str").str.fullmatch(f"(?:{pattern})", case=False))


def is_text(cells: pd.Series) -> bool:
    return cells.dtype != object and types.is_string_dtype(cells.dtype)


def _mask_text(cells: pd.Series, words: list[str]) -> pd.Series:
    """Done in Arrow, since pandas' cost for each call adds up to seconds in a wide table."""
    text = pa.array(cells).cast(pa.large_string())
    trimmed = arrow.utf8_trim_whitespace(text)
    masked = arrow.if_else(arrow.is_in(trimmed, pa.array(words)), None, trimmed)
    # An unchanged column shares its memory with the table.
    values = pd.array(text if masked.equals(text) else masked, dtype="str")
    return pd.Series(values, cells.index, name=cells.name, copy=False)


def _numbers(words: Sequence[str]) -> list[float]:
    numbers = []
    for word in words:
        with suppress(ValueError):
            number = float(word.replace(",", "."))
            numbers += [number, -number] if np.isinf(number) else [number]
    return numbers
