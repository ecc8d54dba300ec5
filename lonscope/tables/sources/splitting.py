"""Splitting lines of text into cells, by Arrow."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from lonscope.errors import InputError
from lonscope.runtime.text import MAX_LINE

#: Marks a blank line, which Arrow would take for a row of empty cells. No label keeps it.
_BLANK = "\u200b"
_OPEN_QUOTE = 'A quote (") opens a cell and is never closed. Remove it.'


class Block(NamedTuple):
    """Rows of a file."""

    #: Those of the expected width, and their numbers.
    cells: pa.Table
    numbers: np.ndarray
    #: The text of the others by number, except for blank lines.
    odd: dict[int, str]
    #: How many there are in all, and whether a quoted cell may span lines.
    size: int
    may_span: bool

    def below(self, first_row: int) -> "Block":
        """Numbered from ``first_row``, and not from 0."""
        odd = {first_row + number: text for number, text in self.odd.items()}
        return self._replace(numbers=first_row + self.numbers, odd=odd)


def whole_rows(pieces: Iterable[str], separator: str) -> Iterator[str]:
    """The same lines, cut neither inside a quoted cell nor after a blank line."""
    # As in Arrow, a quote means something only at the start of a cell.
    inside = f"(?<=[^{re.escape(separator)}\\n])"
    rows = re.compile(rf'(?:(?:[^"\n]++|{inside}"|"(?:[^"]++|"")*+")*+\n)*+')
    text = ""
    for piece in pieces:
        end = found.end() if '"' in text and (found := rows.match(text)) else len(text)
        while end and text[max(end - 2, 0) : end] in ("\n", "\n\n"):
            end -= 1
        if end:
            yield text[:end]
        elif len(text) > MAX_LINE:
            raise InputError(_OPEN_QUOTE)
        text = text[end:] + piece
    yield text


def split_cells(text: str, separator: str, width: int) -> Block:
    """Rows are numbered from 0. A blank line is no row, except above a cell in a single column."""
    odd: dict[int, str] = {}
    if width == 1:
        text = text.rstrip("\n")
    elif text.startswith("\n") or "\n\n" in text:
        text = re.sub(r"(?m)^(?=\n)", _BLANK, text)

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    positions, raw = [str(position) for position in range(width)], (text or "\n").encode()
    try:
        cells = arrow_csv.read_csv(
            pa.BufferReader(raw),
            # With threads, Arrow does not number the rows that it sets aside.
            arrow_csv.ReadOptions(
                column_names=positions, use_threads=False, block_size=min(len(raw) + 1, 2**28)
            ),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(positions, pa.large_string())),
        )
    except pa.ArrowInvalid:
        raise InputError(_OPEN_QUOTE) from None
    cells = cells if text else cells[:0]
    size = len(cells) + len(odd)
    numbers = np.delete(np.arange(size), list(odd))
    odd = {number: line for number, line in odd.items() if line != _BLANK}
    may_span = '"' in text and len(cells) < text.count("\n") + (not text.endswith("\n"))
    return Block(cells, numbers, odd, size, may_span)
