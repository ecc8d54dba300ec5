"""Dates as people write them."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
from pandas.api import types

from lonscope.errors import InputError
from lonscope.spelling import option
from lonscope.tables.cells.text import as_text, matches, replaced
from lonscope.tables.messages import first_cell

#: In seconds, since dividing by it takes the finer unit, and nanoseconds span only 292 years.
DAY = pd.Timedelta(days=1).as_unit("s")
ORDERS = {"dmy": r"\3-\2-\1\4", "mdy": r"\3-\1-\2\4"}
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
_YEAR_LAST = r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)($|[ T,].*)"
#: SAS's, as in 05MAR20:08:30:00.
_UNSPACED = rf"(\d\d?)({_MONTH})(\d{{4}}|\d\d)(?::(\d\d?:.*))?"
_DATE = "|".join(
    (
        r"\d{4}[-/.]\d\d?[-/.]\d\d?(?:$|[ T,].*)",
        r"(?:19|20)\d\d(?:-0[1-9]|-1[0-2]|-?Q[1-4])",
        _YEAR_LAST,
        rf"(?:[a-z]+,? )?(?:\d\d?(?:st|nd|rd|th|\.)?[- ]?)?{_MONTH}[- ]?(?:\d\d?\w*,? )?\d{{4}}.*",
        rf"\d\d?[- ]{_MONTH}[- ]\d\d(?: \d\d?:.*)?",
        _UNSPACED,
    )
)
_IS_DATE = re.compile(_DATE, re.IGNORECASE).fullmatch


def holds_dates(cells: pd.Series) -> bool:
    """Whether the column's type says so, or most of its first cells look like dates."""
    if types.is_datetime64_any_dtype(cells) or isinstance(cells.dtype, pd.PeriodDtype):
        return True
    if not types.is_string_dtype(cells.dtype):
        return False
    first = [str(cell) for cell in (cells.dropna() if cells.hasnans else cells).array[:30].tolist()]
    return sum(bool(_IS_DATE(cell)) for cell in first) > 0.8 * len(first)


def readings(cells: pd.Series, order: str | None) -> list[pd.Series]:
    """Days since 1970, under each order of day and month that makes dates of the most cells."""
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.to_timestamp()
    if types.is_datetime64_any_dtype(cells):
        return [_days(pd.to_datetime(cells, utc=True))]
    text = as_text(cells)
    spaced = replaced(text, f"(?i)^{_UNSPACED}$", r"\1-\2-\3 \4").str.rstrip()
    year_last = matches(text, _YEAR_LAST).any()
    found = [
        _parse(spaced, each) for each in ([order or "dmy"] if order or not year_last else ORDERS)
    ]
    most = max(days.count() for days in found)
    return [days for days in found if days.count() == most]


def to_days(cells: pd.Series, order: str | None) -> pd.Series:
    """Days since 1970. Whether 01/02/2024 is in January is told from the other cells."""
    days, *others = readings(cells, order)
    if len(bad := cells[days.isna() & cells.notna()]):
        raise InputError(
            f"Column {cells.name!r} has a cell that is not a date ({first_cell(bad)}). "
            f"Write it as 2024-01-31, or pass {option('skip_rows', bad.index[0])}."
        )
    if others and not days.equals(others[0]):
        unclear = cells[days.notna() & (days != others[0])]
        raise InputError(
            f"The dates in column {cells.name!r} may have the day or the month first "
            f"({first_cell(unclear)}). Pass {option('date_order', 'dmy')} or "
            f"{option('date_order', 'mdy')}."
        )
    return days


def order_of(cells: pd.Series) -> str | None:
    """Whether the day or the month comes first, if some cell shows it."""
    parts = as_text(cells.drop_duplicates()).str.extract(f"^{_YEAR_LAST}")[[0, 1]]
    is_day = (parts.astype(float) > 12).any()
    return "dmy" if is_day[0] else "mdy" if is_day[1] else None


def _parse(text: pd.Series, order: str) -> pd.Series:
    year_last = matches(text, _YEAR_LAST)
    turned = replaced(text[year_last], f"^{_YEAR_LAST}", ORDERS[order])
    # The century is chosen as POSIX does: 69 is 1969 and 68 is 2068.
    turned = replaced(turned, r"^(69|[7-9]\d)-", r"19\1-")
    text = text.mask(year_last, replaced(turned, r"^(\d\d)-", r"20\1-"))
    # Read together, a time without an offset would get that of the row above under pandas 2.
    has_offset = matches(text, r".*[ T].*[-+]\d.*")
    days = _iso_days(text.mask(has_offset)).fillna(_iso_days(text[has_offset]))
    # The lenient parser would swap day and month to fit, and take today for what is left out.
    impossible = matches(text, r"\d{4}[-/.](?:1[3-9]|[2-9]\d).*")
    rest = text[days.isna() & ~impossible & matches(text, f"(?i){_DATE}")]
    codes, spellings = pd.factorize(rest)
    moments = np.array(list(map(_moment, spellings.tolist())), "datetime64[us]")
    return days.fillna(_days(pd.Series(moments[codes], rest.index).dt.tz_localize("UTC")))


def _iso_days(text: pd.Series) -> pd.Series:
    return _days(pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True))


def _moment(text: str) -> np.datetime64:
    """One date in UTC. Parsing a whole column, pandas 2 reads only the years 1678 to 2261."""
    with suppress(ValueError, OverflowError):
        return pd.Timestamp(text).asm8
    return np.datetime64("NaT")


def _days(moments: pd.Series) -> pd.Series:
    moments = moments.astype("datetime64[us, UTC]")
    return (moments - pd.Timestamp(0, unit="s", tz="UTC")) / DAY
