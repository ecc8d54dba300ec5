"""Cells far from a sheet's table, for which calamine would allocate the whole rectangle."""

import io
import re
import zipfile
from collections import Counter
from itertools import pairwise

from lonscope.errors import InputError
from lonscope.notices import Notice
from lonscope.runtime import files
from lonscope.tables.messages import few
from lonscope.tables.table import MAX_CELLS
from lonscope.wording import reading

_OPENING = rb'<(?:\w+:)?c (?:[^>]*? )?r="([A-Z]{1,3})(\d+)"[^>/]*>(?!\s*</)'
_FILLED_CELL = re.compile(_OPENING)
_WHOLE_CELL = re.compile(_OPENING + rb".*?</(?:\w+:)?c>", re.DOTALL)
#: A rectangle of so many cells costs too little to matter.
_SMALL = 10**6
#: At most so many cells are strays, beyond so many empty rows or columns.
_FEW, _FAR_ROWS, _FAR_COLUMNS = 100, 1000, 50


def without_strays(raw: bytes, name: str) -> tuple[bytes, list[Notice]]:
    """An xlsx file without such cells, and a warning if it had any."""
    archive, cleaned, strays = files.open_zip(raw, name), {}, []
    for member in archive.namelist():
        if member.startswith("xl/worksheets/"):
            sheet, removed = _cleaned(archive.read(member), name)
            if removed:
                cleaned[member] = sheet
                strays += removed
    if not strays:
        return raw, []
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as copy:
        for member in dict.fromkeys(archive.namelist()):
            copy.writestr(member, cleaned.get(member) or archive.read(member))
    return stream.getvalue(), [reading.stray_cells(few(strays), name)]


def _cleaned(sheet: bytes, name: str) -> tuple[bytes, list[str]]:
    rows, columns = _counts(sheet)
    removed: list[str] = []
    if max(rows) * max(columns) > _SMALL:
        height, width = _reach(rows, _FAR_ROWS), _reach(columns, _FAR_COLUMNS)

        def unless_stray(cell: re.Match[bytes]) -> bytes:
            if int(cell[2]) <= height and _position(cell[1]) <= width:
                return cell[0]
            removed.append((cell[1] + cell[2]).decode())
            return b""

        if (height, width) != (max(rows), max(columns)):
            sheet = _WHOLE_CELL.sub(unless_stray, sheet)
            rows, columns = _counts(sheet)
    _check_extent(max(rows), max(columns), rows.total(), name)
    return sheet, removed


def _counts(sheet: bytes) -> tuple[Counter[int], Counter[int]]:
    """The number of filled cells in each row and in each column."""
    rows: Counter[bytes] = Counter({b"1": 0})
    columns: Counter[bytes] = Counter({b"A": 0})
    for cell in _FILLED_CELL.finditer(sheet):
        columns[cell[1]] += 1
        rows[cell[2]] += 1
    return (
        Counter({int(row): count for row, count in rows.items()}),
        Counter({_position(letters): count for letters, count in columns.items()}),
    )


def _reach(counts: Counter[int], far: int) -> int:
    """The last row or column before a wide gap, beyond which lie a few cells at most."""
    places, beyond = sorted(counts, reverse=True), 0
    reach, most = places[0], min(_FEW, (counts.total() - 1) // 2)
    for place, before in pairwise(places):
        if (beyond := beyond + counts[place]) > most:
            break
        if place - before > far:
            reach = before
    return reach


def _check_extent(height: int, width: int, filled: int, name: str) -> None:
    # A cell costs calamine and Python together about ten times what a number does.
    if height * width > MAX_CELLS // 10:
        cause = f"the limit for a sheet is {MAX_CELLS // 10:,} cells"
    elif height * width > max(5 * _SMALL, 100 * filled):
        cause = "nearly all before them are empty"
    else:
        return
    raise InputError(
        f"{name} has cells as far out as column {_letters(width)} and row {height}, and {cause}. "
        "Delete stray cells, or save the table as CSV."
    )


def _position(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def _letters(position: int) -> str:
    before, last = divmod(position - 1, 26)
    return (_letters(before) if before else "") + chr(65 + last)
