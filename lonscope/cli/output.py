"""Results on standard output."""

import hashlib
import io
import json
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from lonscope.report.sheets import write_csv
from lonscope.runtime.plain import plain
from lonscope.runtime.terminal import printable

#: File systems allow a name 255 bytes, and a character may take four.
_LONGEST_FOLDER = 255


def default_folder(name: str) -> Path:
    """A study's name is any text, of which only letters and digits go into a path."""
    folder = re.sub(r"[^\w.-]+", "_", name).strip(".") or "study"
    if len(folder.encode()) > _LONGEST_FOLDER:
        folder = f"{folder[:50]}-{hashlib.sha256(folder.encode()).hexdigest()[:8]}"
    return Path("lonscope-out", folder)


def as_json(value: Any) -> str:
    return json.dumps(plain(value), indent=2, default=str)


def print_json(value: Any) -> None:
    print(as_json(value))


def print_paragraphs(paragraphs: Iterable[str]) -> None:
    for paragraph in paragraphs:
        print(*wrapped(paragraph), sep="\n")


def wrapped(paragraph: str) -> list[str]:
    """A paragraph's lines, as wide as the terminal but no wider than 100."""
    width = min(shutil.get_terminal_size((100, 0)).columns, 100)
    return textwrap.wrap(_printable(paragraph), width, break_on_hyphens=False)


def print_pairs(values: Mapping[str, Any]) -> None:
    width = max(map(len, values))
    for name, value in values.items():
        print(f"  {_cell(name):{width}}  {_cell(value)}")


def print_rows(rows: pd.DataFrame, format: str) -> None:
    if format == "json":
        print_json(rows.to_dict("records"))
    elif format == "csv":
        _print_csv(rows)
    else:
        print_table(rows)


def print_table(table: pd.DataFrame) -> None:
    for line in table_lines(table):
        print(line)


def table_lines(table: pd.DataFrame) -> list[str]:
    """The header and the rows, with numbers aligned on the right and text on the left."""
    columns = []
    for name, values in table.astype(object).items():
        cells = [_cell(name), *map(_cell, values)]
        is_number = all(isinstance(each, int | float | None) or each is pd.NA for each in values)
        align, width = str.rjust if is_number else str.ljust, max(map(len, cells))
        columns.append([align(cell, width) for cell in cells])
    return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]


def _print_csv(rows: pd.DataFrame) -> None:
    write_csv(rows, text := io.StringIO())
    print_lines([text.getvalue()])


def print_lines(pieces: Iterable[str]) -> None:
    """Print text that a program may read, such as CSV."""
    if sys.stdout.isatty():
        pieces = (_printable(piece, keep="\n") for piece in pieces)
    elif isinstance(sys.stdout, io.TextIOWrapper):
        # An escape for what the console lacks would be another name.
        sys.stdout.reconfigure(encoding="utf-8")
    for piece in pieces:
        print(piece, end="")


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    if plain(value) is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.6g}" if isinstance(value, float) else _printable(str(value))


def _printable(text: str, keep: str = "") -> str:
    """Escaped here, and not by the stream, so that columns and lines keep their width."""
    encoding = sys.stdout.encoding or "utf-8"
    return printable(text, keep).encode(encoding, "backslashreplace").decode(encoding)
