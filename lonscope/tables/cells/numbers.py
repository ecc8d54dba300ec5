"""Numbers as people write them, read to the nearest float."""

import re
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from numbers import Real

import numpy as np
import pandas as pd
import pyarrow as pa

from lonscope.tables.cells.text import as_text, contains, matches, replaced

MARKS = ".,"
_SPACES = " '’\u00a0\u202f\u2009"
_CURRENCY = "[$€£¥₹]"
#: A currency sign, a percent sign, any unit after a space, or a common one without.
_UNIT = re.compile(
    rf"{_CURRENCY}|%$|(?<=\d\s)[^\W\d][^\s\d]*$|(?<=\d)(?:°[CF]?|[kcm]?[gml]|lbs?|ms|min|h)$"
)
_RESPELLINGS = (("^[−–]", "-"), (r"^\((.*)\)$", r"-\1"), (r"^([^-]+)-$", r"-\1"))


def readings(cells: pd.Series, marks: str) -> dict[str, pd.Series]:
    """A column's numbers, NaN where a cell is none, by the decimal marks that fit it best.

    Two readings mean that the column is ambiguous. The key is empty if no cell shows a mark.
    """
    if cells.dtype == object:
        typed = cells.map(lambda c: isinstance(c, Real | Decimal) and not isinstance(c, bool))
        found = readings(as_text(cells.mask(typed)), marks)
        return {mark: read.fillna(cells[typed].astype(float)) for mark, read in found.items()}
    if (whole := _cast(cells, pa.int64())) is not None:
        return {"": whole}
    for mark in marks:
        if (plain := _plain(cells, mark)) is not None:
            return {mark: plain}
    codes, spellings = pd.factorize(cells)
    undressed, exponent = _undress(pd.Series(spellings))
    found = {
        mark: pd.Series(np.append(_parse(undressed, mark, exponent), np.nan)[codes], cells.index)
        for mark in marks
    }
    most = max(read.count() for read in found.values())
    best = {mark: read for mark, read in found.items() if read.count() == most}
    return {"": best["."]} if len(best) == 2 and best["."].equals(best[","]) else best


def _cast(cells: pd.Series, kind: pa.DataType) -> pd.Series | None:
    text = pa.array(cells)
    with suppress(pa.ArrowInvalid):
        text[:50].cast(kind)  # A cast that fails is slow, so let it fail on a few cells.
        return pd.Series(text.cast(kind).to_numpy(zero_copy_only=False), cells.index)
    return None


def _plain(cells: pd.Series, mark: str) -> pd.Series | None:
    """The quick way, for bare numbers that prove ``mark`` to be their decimal mark."""
    proof = rf"^[-+]?(?:0?|\d{{4,}})[{mark}]\d|[{mark}](?:\d\d?|\d{{4,}})$"
    if not any(re.search(proof, cell) for cell in pa.array(cells).drop_null()[:200].to_pylist()):
        return None
    if mark == ",":
        if contains(cells, ".").any():
            return None
        cells = cells.str.replace(",", ".")
    return _cast(cells, pa.float64())


def unit_of(cells: pd.Series) -> str:
    """The unit that most of the first cells share, if there is one."""
    first = [cell for cell in cells.array[:20].tolist() if isinstance(cell, str)]
    units = Counter(unit for cell in first for unit in _UNIT.findall(cell))
    return next((unit for unit, n in units.most_common(1) if 2 * n > len(first)), "")


def _undress(text: pd.Series) -> tuple[pd.Series, str]:
    """The text without its unit and with plain minus signs; and ``e-2`` if the unit is %."""
    if shared := unit_of(text):
        unit, space = re.escape(shared), f"[{_SPACES}]*"
        bare = replaced(text, rf"^([-−(]?){unit}{space}|{space}{unit}(\)?)$", r"\1\2")
        text = bare.where(bare != text)
    for pattern, replacement in _RESPELLINGS:
        text = replaced(text, pattern, replacement)
    return text, "e-2" if shared == "%" else ""


def _parse(text: pd.Series, mark: str, exponent: str) -> np.ndarray:
    group = f"[{MARKS.replace(mark, '')}{_SPACES}]"
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+)"
    digits = rf"(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    pattern = digits if exponent else rf"(?:{digits}(?:e[-+]?[0-9]+)?|inf|infinity)"
    numbers = text.where(matches(text, f"(?i)[-+]?{pattern}"))
    numbers = replaced(numbers, group, "").str.replace(",", ".") + exponent
    return pa.array(numbers).cast(pa.float64()).to_numpy(zero_copy_only=False)


def is_whole(values: np.ndarray) -> bool:
    """Whether all that are not missing are whole numbers."""
    if len(values) and values[0] % 1 > 0:
        return False
    return not any((np.floor(part) < part).any() for part in (values[:100], values))
