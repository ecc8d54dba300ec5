"""Rows that come in blocks, as CSV or JSON. None is given out until all have come."""

import codecs
import io
import shutil
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Self

import pandas as pd

from lonscope.cli import output
from lonscope.report.sheets import write_csv
from lonscope.runtime import scratch

#: So many bytes are printed at a time.
_PIECE = 2**16


class Spooled:
    """The text that one frame of all the blocks would give, in a temporary file."""

    def __init__(self, blocks: Iterable[pd.DataFrame], format: str) -> None:
        self._pieces = _as_json(blocks) if format == "json" else _as_csv(blocks)
        self._file, self._is_ascii = scratch.spool(), True

    def __enter__(self) -> Self:
        for piece in self._pieces:
            self._is_ascii &= piece.isascii()
            with scratch.explained():
                self._file.write(piece.encode())
                self._file.flush()
        self._file.seek(0)
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def print(self) -> None:
        pieces = iter(partial(self._file.read, _PIECE), b"")
        output.print_lines(codecs.iterdecode(pieces, "utf-8"))

    def save(self, file: Path) -> None:
        with file.open("wb") as stream:
            # Excel needs the byte-order mark to read accents. JSON escapes them.
            stream.write(b"" if self._is_ascii else codecs.BOM_UTF8)
            shutil.copyfileobj(self._file, stream)


def _as_csv(blocks: Iterable[pd.DataFrame]) -> Iterator[str]:
    for number, block in enumerate(blocks):
        write_csv(block, text := io.StringIO(), has_header=not number)
        yield text.getvalue()


def _as_json(blocks: Iterable[pd.DataFrame]) -> Iterator[str]:
    before = "[\n"
    for block in filter(len, blocks):
        yield before + output.as_json(block.to_dict("records"))[2:-2]
        before = ",\n"
    yield "[]\n" if before == "[\n" else "\n]\n"
