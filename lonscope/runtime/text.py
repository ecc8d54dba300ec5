"""The text of a user's file, a few lines at a time, so that it need not fit in memory."""

import io
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from lonscope.errors import InputError
from lonscope.runtime import files, progress

#: In characters: of the whole text, of a piece of it, and of a line.
MAX_LENGTH, PIECE, MAX_LINE = 200 * 10**9, 2**23, 2**25
#: The first that fits every byte wins. UTF-16 fits only after its byte-order mark.
_ENCODINGS = ("utf-8-sig", "utf-16", "cp1252")


class Text:
    """Text whose lines all end in a line feed, from a stream that can be read again.

    A first pass finds its encoding and counts it, but no further than ``most_lines``.
    """

    def __init__(
        self, stream: IO[bytes], name: str, most_lines: float = math.inf, longest: int = MAX_LINE
    ) -> None:
        self._stream, self.name, self._longest = stream, name, longest
        files.check_size(files.size_of(stream), name, MAX_LENGTH)
        for self._encoding in _ENCODINGS:
            with suppress(UnicodeError):
                self._count(most_lines)
                if self.head(100).count("\0", 0, 100) <= 20:
                    return
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")

    def _count(self, most_lines: float) -> None:
        self.length, self.lines, self.is_blank = 0, 0, True
        with progress.passing("Counting rows", None, "row") as bar:
            for piece in self.pieces():
                self.length += len(piece)
                self.lines += piece.count("\n") + (not piece.endswith("\n"))
                self.is_blank = self.is_blank and piece.isspace()
                bar.update(self.lines - bar.n)
                files.check_size(self.length, self.name, MAX_LENGTH)
                if self.lines > most_lines:
                    return

    def pieces(self, size: int | None = None) -> Iterator[str]:
        """Yield the text from its start, in whole lines and ``size`` characters or more."""
        self._stream.seek(0)
        reader = io.TextIOWrapper(self._stream, self._encoding)
        try:
            while piece := reader.read(size or PIECE):
                if len(rest := reader.readline(self._longest)) == self._longest:
                    raise InputError(
                        f"{self.name} has a line of over {self._longest:,} characters. "
                        "Save it with a line for each row."
                    )
                yield piece + rest
        finally:
            with suppress(ValueError):  # The stream is closed already.
                reader.detach()

    def head(self, size: int) -> str:
        return next(self.pieces(size), "")

    def whole(self) -> str:
        files.check_size(self.length, self.name)
        return "".join(self.pieces())


def decode(raw: bytes, name: str) -> str:
    """The whole text of these bytes, however long its lines."""
    return Text(io.BytesIO(raw), name, longest=len(raw) + 1).whole()
