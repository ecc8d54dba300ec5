"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Collection

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from lonscope.errors import InputError, suggest
from lonscope.notices import Notice
from lonscope.runtime import files
from lonscope.spelling import option
from lonscope.tables.names import fold, spell
from lonscope.tables.sources.header import FIRST_ROWS, find_header, names_target
from lonscope.tables.sources.strays import without_strays
from lonscope.tables.table import Table, check_shape
from lonscope.wording import reading

SIGNATURES = (files.ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")


def read_workbook(
    raw: bytes,
    name: str,
    target: object,
    sheet: object,
    skip_rows: Collection[int],
    no_header: bool,
) -> Table:
    """The table on the named sheet, or else on the first whose header names the target."""
    sheets, hidden, warnings = _open(raw, name, sheet)
    headers, matches = {}, []
    for title, content in sheets.items():
        first = enumerate(content.to_python(skip_empty_area=False, nrows=FIRST_ROWS), 1)
        rows = [[] if number in skip_rows else list(map(spell, row)) for number, row in first]
        if (position := find_header(rows, target)) is not None:
            headers[title] = position, rows[position]
            matches += [title] * names_target(rows[position], target)
    if not headers:
        raise InputError(f"{name} has no table on {', '.join(map(repr, sheets))}.")

    ranked = matches or sorted(headers, key=lambda title: -sheets[title].height)
    if ranked[0] in hidden:
        ranked.sort(key=hidden.__contains__)
    title, others = ranked[0], ranked[1:2] if matches or no_header else []
    warnings += [reading.other_sheet(title, other, other in hidden) for other in others]
    if title in hidden and sheet is None:
        warnings.append(reading.hidden_sheet(title))

    position, names = headers[title]
    check_shape(sheets[title].height, len(names))
    top, left = (sheets[title].start or (0, 0)) if no_header else (position + 1, 0)
    cells = sheets[title].to_python(skip_empty_area=False)[top:]
    frame = pd.DataFrame(cells, columns=names, dtype=object).iloc[:, left:]
    frame.index += top + 1
    table = Table.of(frame, warnings=tuple(warnings), first_row=top + 1, header_row=top)
    return table.without(skip_rows)


def _open(
    raw: bytes, name: str, sheet: object
) -> tuple[dict[str, CalamineSheet], set[str], list[Notice]]:
    """The named sheet or else all, by title; the titles of the hidden ones; and any warning."""
    try:
        raw, warnings = (
            without_strays(raw, name) if raw.startswith(files.ZIP_SIGNATURE) else (raw, [])
        )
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
    hidden = {s.name for s in book.sheets_metadata if s.visible != SheetVisibleEnum.Visible}
    return sheets, hidden, warnings


def _find_sheet(sheet: object, titles: list[str]) -> str:
    by_number = {str(number): title for number, title in enumerate(titles, 1)}
    known = by_number | {fold(title): title for title in titles}
    if fold(sheet) not in known:
        raise InputError(
            f"There is no sheet {sheet!r} for {option('sheet')}. {suggest(str(sheet), titles)}"
        )
    return known[fold(sheet)]
