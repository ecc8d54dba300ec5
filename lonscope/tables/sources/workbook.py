"""Excel and OpenDocument workbooks."""

import io
import re
from collections.abc import Collection

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from lonscope.errors import InputError, suggest
from lonscope.runtime import files
from lonscope.tables.messages import flag
from lonscope.tables.names import fold, spell
from lonscope.tables.sources.header import FIRST_ROWS, find_header, names_target
from lonscope.tables.table import MAX_CELLS, Table, check_shape, without_rows

SIGNATURES = (files.ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d+)"[^>/]*><(?!/c>)')


def read_workbook(
    raw: bytes, name: str, target: object, sheet: object, skip_rows: Collection[int]
) -> Table:
    """The table on the named sheet, or else on the first whose header names the target."""
    try:
        if raw.startswith(files.ZIP_SIGNATURE):
            _check_extent(raw, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        titles = book.sheet_names if sheet is None else [_find_sheet(sheet, book.sheet_names)]
        sheets = {title: book.get_sheet_by_name(title) for title in titles}
    except InputError:
        raise
    except (CalamineError, *files.ZIP_ERRORS) as error:
        raise InputError(
            f"{name} is not a workbook that can be read ({error}). "
            "Unpack it if it is a zip file, or save it as .xlsx without a password."
        ) from None

    headers, matches = {}, []
    for title, content in sheets.items():
        first = enumerate(content.to_python(skip_empty_area=False, nrows=FIRST_ROWS), 1)
        rows = [[] if number in skip_rows else list(map(spell, row)) for number, row in first]
        if (position := find_header(rows, target)) is not None:
            headers[title] = position, rows[position]
            matches += [title] * names_target(rows[position], target)
    if not headers:
        raise InputError(f"{name} has no table on {', '.join(map(repr, titles))}.")

    title = matches[0] if matches else max(headers, key=lambda title: sheets[title].height)
    position, names = headers[title]
    check_shape(sheets[title].height, len(names))
    frame = pd.DataFrame(
        sheets[title].to_python(skip_empty_area=False)[position + 1 :], columns=names, dtype=object
    )
    frame.index += position + 2
    warnings = tuple(
        f"Read sheet {title!r}. Pass {flag('sheet', other)} to read that one instead."
        for other in matches[1:2]
    )
    return Table(without_rows(frame, skip_rows), warnings=warnings, first_row=position + 2)


def _find_sheet(sheet: object, titles: list[str]) -> str:
    by_number = {str(number): title for number, title in enumerate(titles, 1)}
    known = by_number | {fold(title): title for title in titles}
    if fold(sheet) not in known:
        raise InputError(f"There is no sheet {sheet!r} for --sheet. {suggest(str(sheet), titles)}")
    return known[fold(sheet)]


def _check_extent(raw: bytes, name: str) -> None:
    """Calamine allocates a sheet's whole rectangle, so one far-off cell would end the process."""
    archive = files.open_zip(raw, name)
    for member in archive.namelist():
        if member.startswith("xl/worksheets/"):
            columns, last_row = {b"A"}, b"1"
            for cell in _FILLED_CELL.finditer(archive.read(member)):
                columns.add(cell[1])
                last_row = cell[2]
            last = max(columns, key=lambda letters: (len(letters), letters))
            width = sum((letter - 64) * 26**place for place, letter in enumerate(last[::-1]))
            # A cell costs calamine and Python together about ten times what a number does.
            if width * int(last_row) > MAX_CELLS // 10:
                raise InputError(
                    f"{name} has cells as far out as column {last.decode()} and row "
                    f"{last_row.decode()}, and the limit for a sheet is {MAX_CELLS // 10:,} cells. "
                    "Delete stray cells, or save the table as CSV."
                )
