"""The rows of a text file, each with the place that a message gives for it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from lonscope.errors import InputError

_NOTE = re.compile(r"# |```\w*$")


def read_rows(text: str, name: str, separator: str) -> Iterator[tuple[str, list[str]]]:
    """The rows that hold something. A space as ``separator`` stands for any spaces or tabs."""
    for number, line in enumerate(text.split("\n"), 1):
        place = f"Line {number} of {name}"
        if _NOTE.match(line):
            continue
        if '"' in line:
            cells = _quoted(
                line.strip().replace("\t", " ") if separator == " " else line, separator, place
            )
        else:
            cells = line.split(None if separator == " " else separator)
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield place, cells


def check_width(cells: Sequence[str], columns: Sequence[str], place: str) -> None:
    if len(cells) != len(columns):
        raise InputError(
            f"{place} has {len(cells)} values where {len(columns)} belong: "
            f"{' '.join(columns)[:100]}. Mend or remove it."
        )


def is_heading(cells: Sequence[str]) -> bool:
    """Whether a row has words only, none of which stands for a number."""
    return not any(re.fullmatch(r"[-+.\d].*|nan?|inf", cell, re.IGNORECASE) for cell in cells)


def write_rows(rows: Iterable[Sequence[object]], separator: str) -> bytes:
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, lineterminator="\n").writerows(rows)
    return stream.getvalue().encode()


def _quoted(line: str, separator: str, place: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise InputError(f"{place} cannot be read ({error}). Check its quotes.") from None
