"""The bytes and text of a user's file, within the limit on size."""

import gzip
import io
import math
import os
import zipfile
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from lonscope.errors import InputError, suggest

MAX_BYTES = 2 * 10**9
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
ZIP_SIGNATURE = b"PK\x03\x04"
#: What ``zipfile`` raises for an archive that is damaged, encrypted or oddly compressed.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """A file's content, unpacked if it is gzipped."""
    file = Path(path).expanduser()
    try:
        _check_size(file.stat().st_size, file.name)
        with file.open("rb") as stream:
            raw = _read_within_limit(stream, file.name)
        if raw.startswith(b"\x1f\x8b"):
            raw = _read_within_limit(gzip.GzipFile(fileobj=io.BytesIO(raw)), file.name)
    except FileNotFoundError:
        near = sorted(entry.name for entry in file.parent.glob(f"*{file.suffix}"))
        hint = suggest(file.name, near) if near else "Check the path."
        raise InputError(f"There is no file {str(path)!r}. {hint}") from None
    except IsADirectoryError:
        raise InputError(f"{str(path)!r} is a folder. Name a file in it.") from None
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{file.name} is a damaged gzip file ({error}). Pack it again.") from None
    except OSError as error:
        raise InputError(f"Cannot read {str(path)!r}: {error.strerror}.") from None
    if not raw or raw.isspace():
        raise InputError(f"{file.name} is empty. Save or export it again.")
    return raw


def decode(raw: bytes, name: str) -> str:
    """Text whose lines all end in a line feed."""
    # With no sample to judge, the first encoding that fits every byte wins. Left to judge, the
    # library takes UTF-8 with a minus sign or a euro for Windows-1252.
    match = from_bytes(
        raw, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=_ENCODINGS
    ).best()
    if match is None or str(match).count("\0", 0, 100) > 20:
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def open_zip(raw: bytes, name: str) -> zipfile.ZipFile:
    """An archive whose members are within the limit when unpacked."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(raw))
    except ZIP_ERRORS as error:
        raise InputError(f"{name} is damaged ({error}). Save or download it again.") from None
    _check_size(sum(member.file_size for member in archive.infolist()), name)
    return archive


def _read_within_limit(stream: io.BufferedIOBase, name: str) -> bytes:
    content = io.BytesIO()
    while chunk := stream.read(2**24):
        _check_size(content.tell() + len(chunk), name)
        content.write(chunk)
    return content.getvalue()


def _check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{name} holds more than {MAX_BYTES / 1e9:g} GB, the limit for a file once unpacked. "
            "Use a part of it."
        )
