"""Files without a header row: telling them, and naming their columns."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from lonscope.errors import InputError
from lonscope.runtime.counting import counted
from lonscope.spelling import option
from lonscope.tables.cells.missing import mask_missing
from lonscope.tables.names import fold, spell
from lonscope.tables.table import Table

#: A table's columns in their order, and the name of its target, or those of several.
Layout = tuple[tuple[str, ...], str | Sequence[str]]

_NUMBER = re.compile(r"[-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?")
#: So many rows and columns are looked at.
_SAMPLE = 100


def numbered(table: Table) -> Table:
    """The table with its columns named x0, x1 and so on, except for empty ones at the end."""
    width = filled = len(table.names)
    while filled and not mask_missing(table.column(filled - 1), (), verbatim=True).count():
        filled -= 1
    names = [f"x{position}" * (position < filled) for position in range(width)]
    return replace(table, names=names, target=names[filled - 1] or None, header_row=None)


def check_header(table: Table, target: str | None) -> None:
    """Refuse a row of data that was taken for the header because a cell of it is the target."""
    names = table.names
    if target is None or not _looks_like_data(table):
        return
    places = [place for place, name in enumerate(names) if fold(name) == fold(target)]
    values = [p for p in places if _is_value(names[p], table.column(p).drop_duplicates())]
    if values:
        raise InputError(
            f"The file seems to have no header row: {target!r} is a value in row "
            f"{table.header_row}, which holds data ({_shown(names)}). Pass "
            f"{option('no_header', True)}, and as {option('target')} one of x0 to "
            f"x{len(names) - 1}, such as x{values[-1]} for that column. If the row is the header, "
            "give the target a name unlike its values."
        )


def hint(table: Table) -> str:
    """A sentence to follow an error about a column's name, if the header may be a row of data."""
    if not _looks_like_data(table):
        return ""
    return (
        f" Row {table.header_row} looks like data ({_shown(table.names)}). If "
        f"the file has no header row, pass {option('no_header', True)}: its columns are then x0, "
        "x1 and so on."
    )


def named_as(table: Table, layout: Layout, features: Sequence[str]) -> Table:
    """New rows, with the names of the study's columns: all, all but the target, or the model's."""
    width, filled = len(table.names), sum(map(bool, table.names))
    whole, targets = list(layout[0]), [layout[1]] if isinstance(layout[1], str) else layout[1]
    layouts = [whole, [name for name in whole if name not in targets]]
    fits = [names for names in layouts if filled <= len(names) <= width]
    fits = fits or [list(features)] * (filled <= len(features) <= width)
    # Empty cells at the end may be a column or a trailing separator, which can shift the others.
    if not fits or fits[0][: len(fits[-1])] != fits[-1]:
        raise InputError(
            f"The new rows have {counted(filled, 'column')}{' and an empty one' * bool(fits)}, so "
            f"it is not clear which is which. Give them the study's {len(whole)}, with or without "
            f"the target, or a header row that names {', '.join(map(repr, features))}."
        )
    return replace(table, names=fits[0])


def _looks_like_data(table: Table) -> bool:
    """Whether half of the header is like the cells below it, and no word of it heads numbers."""
    if table.header_row is None:
        return False
    names, heads = table.names[:_SAMPLE], []
    for position, name in enumerate(names):
        heads.append(cells := table.column(position).iloc[:_SAMPLE].astype(object))
        if name and not _NUMBER.fullmatch(name) and _is_word_above_numbers(name, cells):
            return False
    sample = pd.concat(heads, axis=1)
    # A repeated header would show every name to be a value.
    sample = sample[~sample.map(spell).eq(names).all(axis=1)] if len(sample) else sample
    values = [str(name) for name, cells in sample.items() if _is_value(str(name), cells)]
    return 2 * len(values) >= max(1, sum(map(bool, names))) and not _count_columns(values)


def _is_word_above_numbers(name: str, cells: pd.Series) -> bool:
    is_missing = mask_missing(pd.Series([name], dtype=object), (), verbatim=False).hasnans
    return not is_missing and _holds_numbers(cells) and not _is_value(name, cells)


def _holds_numbers(cells: pd.Series) -> bool:
    filled = [text for text in map(spell, cells.iloc[:_SAMPLE]) if text]
    return 2 * sum(bool(_NUMBER.fullmatch(text)) for text in filled) > len(filled)


def _is_value(name: str, cells: pd.Series) -> bool:
    if _NUMBER.fullmatch(name):
        return _holds_numbers(cells)
    return bool(name) and name in map(spell, cells)


def _count_columns(names: list[str]) -> bool:
    """Whether these are numbers as they name columns: 0, 1, 2, or years, or wavelengths."""
    if len(names) < 2 or not all(name.isdecimal() for name in names):
        return False
    steps = np.diff(list(map(float, names)))
    is_even = len(set(steps)) == 1 and (steps[0] == 1 or (len(steps) > 1 and steps[0] != 0))
    return bool(is_even or (len(steps) > 2 and (steps > 0).all()))


def _shown(names: list[str]) -> str:
    return ", ".join(name[:20] for name in names[:5]) + ", …" * (len(names) > 5)
