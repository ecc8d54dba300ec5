"""Columns of text, held and searched by Arrow under every pandas.

``astype("str")`` would write a missing cell as "nan" under pandas 2, and which engine runs the
patterns of ``Series.str`` depends on the version. Patterns here are RE2's.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as arrow
from pandas.api import types

#: Its missing cell is ``pd.NA``, which estimators refuse, so no ``Dataset`` gets it from us.
TEXT = pd.StringDtype("pyarrow")


def is_text(cells: pd.Series) -> bool:
    """Whether the column's type holds nothing but text."""
    return cells.dtype != object and types.is_string_dtype(cells.dtype)


def as_text(cells: pd.Series) -> pd.Series:
    """Each cell as text, except that a missing one stays missing."""
    return cells if cells.dtype == TEXT else cells.astype(TEXT)


def from_arrow(text: pa.Array | pa.ChunkedArray, like: pd.Series) -> pd.Series:
    """A column with the rows and the name of ``like``."""
    return pd.Series(pd.array(text, dtype=TEXT), like.index, name=like.name, copy=False)


def matches(cells: pd.Series, pattern: str) -> np.ndarray:
    """Which cells match from end to end. No missing one does."""
    return _mask(arrow.match_substring_regex(pa.array(as_text(cells)), f"^(?:{pattern})$"))


def contains(cells: pd.Series, part: str) -> np.ndarray:
    """Which cells hold ``part`` letter for letter. No missing one does."""
    return _mask(arrow.match_substring(pa.array(as_text(cells)), part))


def replaced(cells: pd.Series, pattern: str, replacement: str) -> pd.Series:
    text = arrow.replace_substring_regex(pa.array(as_text(cells)), pattern, replacement)
    return from_arrow(text, cells)


def _mask(found: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return found.fill_null(False).to_numpy(zero_copy_only=False)
