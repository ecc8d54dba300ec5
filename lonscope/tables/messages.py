"""The parts that messages about a table are made of."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import pandas as pd

from lonscope.wording import reading

_MOST_LISTED = 8
_are_whole = ContextVar("are_whole", default=False)


def first_cell(cells: pd.Series) -> str:
    """The place and content of the first of these cells."""
    text = str(cells.iloc[0])
    return f"row {cells.index[0]}: {text[:60] + '…' * (len(text) > 60)!r}"


def few(items: Sequence[str]) -> reading.Few:
    """As many of the items as a message names."""
    first = items if _are_whole.get() else items[:_MOST_LISTED]
    return {"first": list(first), "count": len(items)}


def listed(items: Sequence[str]) -> str:
    return reading.listed(few(items), hint="")


@contextmanager
def whole_lists() -> Iterator[None]:
    token = _are_whole.set(True)
    try:
        yield
    finally:
        _are_whole.reset(token)
