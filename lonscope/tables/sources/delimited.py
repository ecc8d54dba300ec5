"""CSV and its kin, as columns of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from lonscope.errors import InputError
from lonscope.runtime.counting import counted
from lonscope.spelling import option
from lonscope.tables.cells.text import TEXT, contains
from lonscope.tables.messages import first_cell
from lonscope.tables.names import tidy
from lonscope.tables.sources import aligned
from lonscope.tables.sources.header import FIRST_ROWS, find_header, names_target
from lonscope.tables.table import Table, check_shape, with_names, without_rows

#: On a tie the earlier wins, since decimal commas can make any file look comma-separated.
_SEPARATORS = "\t;|,"
_NOTES = ("#", "```")
#: Marks a blank line, which Arrow would take for a row of empty cells. No label keeps it.
_BLANK = "\u200b"
#: The first rows are looked for in so many characters.
_SAMPLE = 2**21


def read_delimited(text: str, target: object, skip_rows: Collection[int], no_header: bool) -> Table:
    if no_header and re.match(r"(?i)sep=.\n", text):  # Excel's hint, which is no row
        skip_rows = {1, *skip_rows}
    text, separator = _separated(text, target)
    rows, ends = _first_rows(text, separator)
    rows = [[] if number in skip_rows else row for number, row in enumerate(rows, 1)]
    position = find_header(rows, target)
    if position is None:
        raise InputError(f"There is no header in the first {FIRST_ROWS} rows. Move the table up.")
    names = [tidy(name) for name in rows[position]]
    if no_header:
        position, names = -1, _stand_in_names(rows)
    body = text if no_header else text[ends[position] :]
    if not no_header and _has_row_names(names, rows[position + 1 :], body):
        names = ["", *names]
    lines = body.count("\n") + (not body.endswith("\n"))
    check_shape(lines, len(names))
    width = _usual_width(rows[position + 1 :])[0]
    frame, odd = split_cells(body, separator, max(width, 1), position + 2)
    frame = _fit(frame, odd, names, separator, skip_rows, "table" if no_header else "header")
    if len(frame) < lines and '"' in body:
        _check_quotes(frame, separator)
    return Table(
        frame, semicolons=separator == ";", first_row=position + 2, header_row=position + 1
    )


def _has_row_names(names: list[str], rows: Sequence[Sequence[str]], body: str) -> bool:
    """R's ``write.table`` starts each row with its name in quotes, and gives that no heading."""
    rows = [row for row in rows[: FIRST_ROWS // 2] if row]
    if len(rows) < 2 or any(len(row) != len(names) + 1 for row in rows):
        return False
    if not any(row[-1].strip() for row in rows):
        return False
    if body.startswith('"') and len({row[0] for row in rows}) == len(rows):
        return True
    raise InputError(
        f"The rows have {len(names) + 1} cells, but the header has {len(names)}. Name every "
        "column, that of any row names too, and quote cells that hold the separator."
    )


def _separated(text: str, target: object) -> tuple[str, str]:
    """The text with one separator between its cells, and that separator."""
    separator = find_separator(text, target)
    if separator == " " and "  " in text[: text.find("\n")]:
        plain = re.sub(r"(?m)^ +| +$|(?<= ) +", "", text)  # Columns that spaces line up.
    elif separator == " ":
        plain = text
    else:
        # Arrow sees a quote only at the very start of a cell.
        plain = text.replace(f'{separator} "', f'{separator}"')
    rows = _first_rows(plain, separator)[0]
    for gap in aligned.GAPS:
        if _is_aligned(text, gap, rows, separator, target):
            return aligned.with_tabs(text, gap), "\t"
    return plain, separator


def _is_aligned(
    text: str, gap: str, rows: Sequence[list[str]], separator: str, target: object
) -> bool:
    """Whether the gaps make a better table of the text than the ``rows`` that a separator gave."""
    width, count = _usual_width(rows)
    has_target = any(len(row) == width > 1 and names_target(row, target) for row in rows)
    is_unsplit = width < 2 or 2 * sum(map(aligned.is_unsplit, rows)) > count
    if separator != " " and has_target and not (is_unsplit and separator == "\t"):
        return False
    split = _first_rows(aligned.with_tabs(text[:_SAMPLE], gap), "\t")[0]
    split_width, split_count = _usual_width(split)
    headers = [row for row in split if names_target(row, target)]
    if split_width < 2 or (headers and split_width not in map(len, headers)):
        return False
    if separator == " ":
        return split_count > count or not has_target
    filled = sum(bool("".join(row).strip()) for row in split)
    is_better = bool(headers) or (is_unsplit and not has_target)
    return is_better and split_width > width and 2 * split_count > filled


def _stand_in_names(rows: Sequence[Sequence[str]]) -> list[str]:
    """A name for each column that every row must have; those of trailing separators are empty."""
    width = _usual_width(rows)[0]
    usual = [row for row in rows if len(row) == width]
    needed = max(place for row in usual for place, cell in enumerate(row) if cell.strip()) + 1
    return [f"x{place}" * (place < needed) for place in range(width)]


def find_separator(text: str, target: object = None) -> str:
    """The separator that gives a header with the target, and most rows of one width."""

    def merit(separator: str) -> tuple[bool, int]:
        rows = [row for row in _first_rows(text, separator)[0] if len(row) > 1]
        return any(names_target(row, target) for row in rows), _usual_width(rows)[1]

    merits = {separator: merit(separator) for separator in _SEPARATORS}
    best = max(merits, key=merits.__getitem__)
    return best if merits[best][1] or not merit(" ")[0] else " "


def split_cells(
    body: str, separator: str, width: int, first_row: int
) -> tuple[pd.DataFrame, dict[int, str]]:
    """The rows that have ``width`` cells, and the text of the others, both by row number.

    A blank line is no row, except above a cell in a single column.
    """
    odd: dict[int, str] = {}
    if width == 1:
        body = body.rstrip("\n")
    elif body.startswith("\n") or "\n\n" in body:
        body = re.sub(r"(?m)^(?=\n)", _BLANK, body)

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd[row.number + first_row - 1] = row.text
        return "skip"

    positions = [str(position) for position in range(width)]
    try:
        cells = arrow_csv.read_csv(
            pa.BufferReader((body or "\n").encode()),
            # With threads, Arrow does not number the rows that it sets aside.
            arrow_csv.ReadOptions(column_names=positions, use_threads=False, block_size=2**25),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(positions, pa.large_string())),
        )
    except pa.ArrowInvalid:
        raise InputError('A quote (") opens a cell and is never closed. Remove it.') from None
    numbers = np.arange(first_row, first_row + len(cells) + len(odd))
    frame = cells.to_pandas(types_mapper={pa.large_string(): TEXT}.get)
    frame.index, frame.columns = numbers[~np.isin(numbers, list(odd))], range(width)
    odd = {number: text for number, text in odd.items() if text != _BLANK}
    return frame if body else frame[:0], odd


def _first_rows(text: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the offset in ``text`` at which each ends."""
    stream = io.StringIO(text[:_SAMPLE])
    reader = csv.reader(stream, delimiter=separator)
    rows, ends = [], []
    try:
        for row in islice(reader, FIRST_ROWS):
            rows.append(row)
            ends.append(stream.tell())
    except csv.Error:
        pass  # An overlong cell ends the sample: the separator is wrong, or a quote is open.
    return rows, ends


def _usual_width(rows: Sequence[Sequence[str]]) -> tuple[int, int]:
    """The commonest number of cells in a row, and how many rows have it."""
    widths = Counter(len(row) for row in rows if "".join(row).strip())
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


def _fit(
    frame: pd.DataFrame,
    odd: dict[int, str],
    names: list[str],
    separator: str,
    skip_rows: Collection[int],
    standard: str,
) -> pd.DataFrame:
    """All rows under the header's names. Only empty cells at a row's end may be more or fewer."""
    needed = max((position + 1 for position, name in enumerate(names) if name), default=0)

    def fitted(number: int, row: list[str]) -> list[str]:
        if len(row) < needed or "".join(row[len(names) :]).strip():
            cause = "Quote cells that hold the separator, and name every column"
            raise InputError(
                f"Row {number} has {counted(len(row), 'cell')}, but the {standard} has "
                f"{len(names)}. {cause if len(row) > needed else 'Complete it'}, or pass "
                f"{option('skip_rows', number)}."
            )
        return (row + [""] * len(names))[: len(names)]

    frame = without_rows(frame, skip_rows)
    if not needed <= frame.shape[1] <= len(names):
        beyond = frame if frame.shape[1] < needed else frame.iloc[:, len(names) :]
        is_blank = np.all([cells.str.strip() == "" for _, cells in beyond.items()], axis=0)
        for number in frame.index[~is_blank][:1]:
            fitted(number, frame.loc[number].tolist())
    mended = {
        number: fitted(number, _cells_of(line, number, separator))
        for number, line in odd.items()
        if number not in skip_rows
        and tidy(line).strip(separator + ' "')
        and not line.startswith(_NOTES)
    }
    frame = frame.reindex(columns=range(len(names)), fill_value="")
    if mended:
        frame = pd.concat([frame, pd.DataFrame.from_dict(mended, "index", TEXT)]).sort_index()
    return with_names(frame, names)


def _cells_of(line: str, number: int, separator: str) -> list[str]:
    unpaired = line.count('"') % 2 == 1
    try:
        return next(csv.reader(io.StringIO(line), delimiter=separator, strict=unpaired))
    except csv.Error:
        raise InputError(f'Row {number} has a quote (") that is never closed. Remove it.') from None


def _check_quotes(frame: pd.DataFrame, separator: str) -> None:
    """Refuse a cell whose stray quote has swallowed the rows below it."""
    for name, cells in frame.items():
        broken = cells[contains(cells, "\n")]
        swallowed = broken[broken.map(lambda cell: _holds_row(cell, separator, frame.shape[1]))]
        if len(swallowed):
            raise InputError(
                f'Column {name!r} has a quote (") that is not closed on its line '
                f"({first_cell(swallowed)}). Remove it, or pass "
                f"{option('skip_rows', swallowed.index[0])}."
            )


def _holds_row(cell: str, separator: str, width: int) -> bool:
    first, *whole, last = (line.count(separator) for line in cell.split("\n"))
    return first + last in (0, width - 1) and set(whole or [first + last]) == {width - 1}
