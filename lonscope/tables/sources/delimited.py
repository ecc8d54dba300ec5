"""CSV and its kin, as columns of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from lonscope.errors import InputError
from lonscope.runtime import progress, scratch, threads
from lonscope.runtime.text import Text
from lonscope.tables.cells.text import TEXT
from lonscope.tables.names import tidy
from lonscope.tables.sources import aligned
from lonscope.tables.sources.fitting import Header, fit
from lonscope.tables.sources.header import FIRST_ROWS, find_header, names_target
from lonscope.tables.sources.spill import Spill
from lonscope.tables.sources.splitting import split_cells, whole_rows
from lonscope.tables.table import MAX_ROWS, Table, check_shape

#: On a tie the earlier wins, since decimal commas can make any file look comma-separated.
_SEPARATORS = "\t;|,"
#: The first rows are looked for in so many characters, once those of the head have been tidied.
_SAMPLE, HEAD = 2**21, 2**23
#: A file with more lines is refused without being counted to its end.
MOST_LINES = MAX_ROWS + FIRST_ROWS
#: So many pieces of text are split at a time.
_AT_ONCE = 4


def read_delimited(
    text: Text, target: object, skip_rows: Collection[int], no_header: bool, on_disk: bool
) -> Table:
    """The first rows tell how the file is written. Then it is split in blocks."""
    head = text.head(HEAD)
    if no_header and re.match(r"(?i)sep=.\n", head):  # Excel's hint, which is no row
        skip_rows = {1, *skip_rows}
    tidied, separator = _separated(head, target)
    rows, ends = _first_rows(head := tidied(head), separator)
    rows = [[] if number in skip_rows else row for number, row in enumerate(rows, 1)]
    position = find_header(rows, target)
    if position is None:
        raise InputError(f"There is no header in the first {FIRST_ROWS} rows. Move the table up.")
    names, start = [tidy(name) for name in rows[position]], ends[position]
    if no_header:
        position, names, start = -1, _stand_in_names(rows), 0
    elif _has_row_names(names, rows[position + 1 :], head[start:]):
        names = ["", *names]
    lines = text.lines - head.count("\n", 0, start)
    check_shape(lines, len(names), on_disk=on_disk, about="at least " * (text.lines > MOST_LINES))
    # A cell's length waits beside its text, and its number is stored before they go.
    scratch.require_room(text.length + 12 * lines * len(names))

    width = max(_usual_width(rows[position + 1 :])[0], 1)
    header = Header(names, separator, "table" if no_header else "header")
    pieces = whole_rows(_from(start, map(tidied, text.pieces())), separator)
    split = partial(split_cells, separator=separator, width=width)
    spill, numbers, row = Spill(), [], position + 2
    with progress.passing("Splitting rows", lines, "row") as bar:
        while some := list(islice(pieces, _AT_ONCE)):
            for block in threads.in_order(split, some):
                cells, own = fit(block.below(row), header, skip_rows)
                spill.add(cells)
                numbers.append(own)
                row += block.size
                bar.update(block.size)
    return Table(
        names,
        pd.Index(np.concatenate(numbers)),
        lambda at: pd.Series(pd.array(spill.column(at), TEXT), copy=False),
        semicolons=separator == ";",
        first_row=position + 2,
        header_row=position + 1,
    )


def _from(start: int, pieces: Iterable[str]) -> Iterator[str]:
    """The pieces without their first ``start`` characters."""
    for piece in pieces:
        yield piece[start:]
        start = max(start - len(piece), 0)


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


def _separated(head: str, target: object) -> tuple[Callable[[str], str], str]:
    """A function that leaves lines with one separator between their cells, and that separator."""
    separator = find_separator(head, target)
    is_padded = "  " in head[: head.find("\n")]

    def plain(text: str) -> str:
        if separator == " ":  # Spaces may line columns up.
            return re.sub(r"(?m)^ +| +$|(?<= ) +", "", text) if is_padded else text
        # Arrow sees a quote only at the very start of a cell.
        return text.replace(f'{separator} "', f'{separator}"') if '"' in text else text

    rows = _first_rows(plain(head), separator)[0]
    for gap in aligned.GAPS:
        if _is_aligned(head, gap, rows, separator, target):
            return partial(aligned.with_tabs, gap=gap), "\t"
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
