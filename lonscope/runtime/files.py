"""The bytes of a user's file, within the limit on size."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from lonscope.errors import InputError, suggest

#: Of a file that is read into memory whole.
MAX_BYTES = 2 * 10**9
ZIP_SIGNATURE = b"PK\x03\x04"
#: What ``zipfile`` raises for an archive that is damaged, encrypted or oddly compressed.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """A file's content, unpacked if it is gzipped."""
    with opened(path) as stream:
        raw = whole(stream, Path(path).name)
    if not raw or raw.isspace():
        raise empty(Path(path).name)
    return raw


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A file, unpacked if gzipped, as a stream that can be read again. A pipe is held in memory."""
    file = Path(path).expanduser()
    with explained(path), file.open("rb") as own:
        stream = own if own.seekable() else io.BytesIO(whole(own, file.name))
        is_packed = stream.read(2) == b"\x1f\x8b"
        stream.seek(0)
        yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if is_packed else stream


@contextmanager
def explained(path: str | os.PathLike[str]) -> Iterator[None]:
    """Around the reading of a file."""
    file = Path(path).expanduser()
    try:
        yield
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


def empty(name: str) -> InputError:
    return InputError(f"{name} is empty. Save or export it again.")


def open_zip(raw: bytes, name: str) -> zipfile.ZipFile:
    """An archive whose members are within the limit when unpacked."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(raw))
    except ZIP_ERRORS as error:
        raise InputError(f"{name} is damaged ({error}). Save or download it again.") from None
    check_size(sum(member.file_size for member in archive.infolist()), name)
    return archive


def whole(stream: IO[bytes], name: str) -> bytes:
    """What is left of the stream."""
    check_size(size_of(stream), name)
    content = io.BytesIO()
    while chunk := stream.read(2**24):
        check_size(content.tell() + len(chunk), name)
        content.write(chunk)
    return content.getvalue()


def size_of(stream: IO[bytes]) -> int:
    """The size of a plain file in bytes; 0 for a gzipped one or a pipe, where it is not known."""
    return os.fstat(stream.fileno()).st_size if isinstance(stream, io.BufferedReader) else 0


def check_size(size: int, name: str, limit: int | None = None) -> None:
    if size > (limit := limit or MAX_BYTES):
        raise InputError(
            f"{name} holds more than {limit / 1e9:g} GB, the limit for a file of its kind once "
            "unpacked. Use a part of it."
        )
