"""Fitting a file's rows under its header, and refusing those that do not fit."""

import csv
import io
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as arrow

from lonscope.errors import InputError
from lonscope.runtime.counting import counted
from lonscope.spelling import option
from lonscope.tables.messages import first_cell
from lonscope.tables.names import tidy
from lonscope.tables.sources.splitting import Block

_NOTES = ("#", "```")


class Header(NamedTuple):
    names: list[str]
    separator: str
    #: What messages call it: the header, or in a file without one the table.
    called: str

    @property
    def needed(self) -> int:
        """How many cells every row must have."""
        return next((n for n in range(len(self.names), 0, -1) if self.names[n - 1]), 0)


def fit(block: Block, header: Header, skip_rows: Collection[int]) -> tuple[pa.Table, np.ndarray]:
    """The rows and their numbers. Only empty cells at a row's end may be more or fewer."""
    cells, numbers, width = block.cells, block.numbers, len(header.names)
    if not (is_kept := ~np.isin(numbers, list(skip_rows))).all():
        cells, numbers = cells.filter(is_kept), numbers[is_kept]
    if not header.needed <= cells.num_columns <= width:
        beyond = cells.columns[0 if cells.num_columns < header.needed else width :]
        filled = [arrow.not_equal(arrow.utf8_trim_whitespace(c), "").to_numpy() for c in beyond]
        for row in np.flatnonzero(np.any(filled, axis=0))[:1]:
            _fitted(numbers[row], [column[row].as_py() for column in cells.columns], header)
    mended = {
        number: _fitted(number, _cells_of(line, number, header.separator), header)
        for number, line in block.odd.items()
        if number not in skip_rows
        and tidy(line).strip(header.separator + ' "')
        and not line.startswith(_NOTES)
    }
    empty = pa.repeat(pa.scalar("", pa.large_string()), len(numbers))
    cells = pa.table((cells.columns + [empty] * width)[:width], header.names)
    if mended:
        more = [
            pa.array(column, pa.large_string()) for column in zip(*mended.values(), strict=True)
        ]
        order = (numbers := np.append(numbers, list(mended))).argsort()
        cells = pa.concat_tables([cells, pa.table(more, header.names)]).take(order)
        numbers = numbers[order]
    if block.may_span:
        _check_quotes(cells, numbers, header)
    return cells, numbers


def _fitted(number: int, row: list[str], header: Header) -> list[str]:
    width = len(header.names)
    if len(row) < header.needed or "".join(row[width:]).strip():
        cause = "Quote cells that hold the separator, and name every column"
        raise InputError(
            f"Row {number} has {counted(len(row), 'cell')}, but the {header.called} has "
            f"{width}. {cause if len(row) > header.needed else 'Complete it'}, or pass "
            f"{option('skip_rows', number)}."
        )
    return (row + [""] * width)[:width]


def _cells_of(line: str, number: int, separator: str) -> list[str]:
    unpaired = line.count('"') % 2 == 1
    try:
        return next(csv.reader(io.StringIO(line), delimiter=separator, strict=unpaired))
    except csv.Error:
        raise InputError(f'Row {number} has a quote (") that is never closed. Remove it.') from None


def _check_quotes(cells: pa.Table, numbers: np.ndarray, header: Header) -> None:
    """Refuse a cell whose stray quote has swallowed the rows below it."""
    for name, column in zip(header.names, cells.columns, strict=True):
        for row in np.flatnonzero(arrow.match_substring(column, "\n").to_numpy()):
            if _holds_row(cell := column[row].as_py(), header.separator, len(header.names)):
                raise InputError(
                    f'Column {name!r} has a quote (") that is not closed on its line '
                    f"({first_cell(pd.Series([cell], [numbers[row]]))}). Remove it, or pass "
                    f"{option('skip_rows', numbers[row])}."
                )


def _holds_row(cell: str, separator: str, width: int) -> bool:
    first, *whole, last = (line.count(separator) for line in cell.split("\n"))
    return first + last in (0, width - 1) and set(whole or [first + last]) == {width - 1}
