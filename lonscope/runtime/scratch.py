"""Arrays that are too large for memory, in temporary files that have no name.

The system frees such a file when the last process lets go of it, however that ends. An array is a
view of the file's mapping. The pages that are read count as memory until they are released.
"""

import mmap
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from lonscope.errors import InputError

#: Up to so many bytes stay in memory.
LARGE = 2**27
#: To read one cell, the system may map so many bytes around it.
AROUND = 2**21
_FOR_LARGE_FILES = "/var/tmp"


class _Mapping(mmap.mmap):
    address: int
    descriptor: int
    #: The path by which other processes can open the file, and the inode that they must find.
    link: tuple[Path, int]


_OPEN = weakref.WeakValueDictionary[tuple[Path, int], _Mapping]()


def folder() -> str:
    """``TMPDIR``, or else the folder for large files, since /tmp is often held in memory."""
    is_usual = "TMPDIR" not in os.environ and os.access(_FOR_LARGE_FILES, os.W_OK)
    return _FOR_LARGE_FILES if is_usual else tempfile.gettempdir()


def require_room(size: int) -> None:
    """Refuse a table that needs more bytes than the disk has free."""
    if size > LARGE and size > (free := shutil.disk_usage(folder()).free):
        raise _no_room(f"it needs {size / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB are free")


@contextmanager
def explained() -> Iterator[None]:
    """Around the writing of a temporary file."""
    try:
        yield
    except OSError as error:
        raise _no_room(error.strerror or str(error)) from None


def _no_room(cause: str) -> InputError:
    return InputError(
        f"A table this large is kept in a temporary file, and {folder()} cannot hold it: {cause}. "
        "Free some space, or set the environment variable TMPDIR to a folder on a larger disk."
    )


def spool() -> IO[bytes]:
    """A temporary file that stays in memory until it is large."""
    return tempfile.SpooledTemporaryFile(LARGE, dir=folder())


class Shelf:
    """Room on disk for ``size`` bytes of arrays, which are added one after the other."""

    def __init__(self, size: int) -> None:
        with explained():
            self._file = tempfile.TemporaryFile(dir=folder())  # noqa: SIM115
            self._file.truncate(size)
        self.buffer = _mapped(self._file)

    def add(self, values: np.ndarray) -> np.ndarray:
        """Return the view of their copy. Unlike a mapping, ``write`` reports a full disk."""
        start = self._file.seek(-self._file.tell() % values.itemsize, os.SEEK_CUR)
        with explained():
            self._file.write(np.ascontiguousarray(values).view(np.uint8).data)
            self._file.flush()
        return np.ndarray(values.shape, values.dtype, self.buffer, start)


def _mapped(file: IO[bytes]) -> _Mapping:
    mapping = _Mapping(file.fileno(), 0)
    mapping.address = np.ndarray(1, np.uint8, mapping).ctypes.data
    mapping.descriptor = file.fileno()
    mapping.link = Path(f"/proc/{os.getpid()}/fd/{file.fileno()}"), os.fstat(file.fileno()).st_ino
    weakref.finalize(mapping, file.close)
    return mapping


def _mapping_of(array: Any) -> _Mapping | None:
    while isinstance(array, np.ndarray):
        array = array.base
    return array if isinstance(array, _Mapping) else None


def is_mapped(array: Any) -> bool:
    return _mapping_of(array) is not None


def loaded(array: np.ndarray, room: np.ndarray | None = None) -> np.ndarray:
    """The array itself if it is in memory, or else a copy that is: in ``room``, if given."""
    if (mapping := _mapping_of(array)) is None:
        return array
    copy = np.empty_like(array) if room is None else room
    first = array.__array_interface__["data"][0] - mapping.address
    # To map pages and release them would halt the other threads each time.
    is_plain = array.flags.forc and hasattr(os, "preadv")
    if (
        is_plain
        and os.preadv(mapping.descriptor, [copy.ravel("K").view(np.uint8).data], first)
        == array.nbytes
    ):
        return copy
    copy[...] = array
    if hasattr(mapping, "madvise"):
        last = first + int(np.dot(np.subtract(array.shape, 1), array.strides))
        start = max(first // AROUND - 1, 0) * AROUND
        mapping.madvise(mmap.MADV_DONTNEED, start, max(last - start, 0) + AROUND)
    return copy


class Shared:
    """Is unpickled as the array. A mapped one is not copied, but opened by the other process."""

    def __init__(self, array: np.ndarray) -> None:
        self.array = array

    def __reduce__(self) -> tuple[Any, ...]:
        array, mapping = self.array, _mapping_of(self.array)
        if mapping is None or not mapping.link[0].exists():
            return np.asarray, (array,)
        start = array.ctypes.data - mapping.address
        return _opened, (mapping.link, array.shape, array.dtype, start, array.strides)


def _opened(
    link: tuple[Path, int], shape: tuple[int, ...], dtype: np.dtype, start: int, strides: Any
) -> np.ndarray:
    if (mapping := _OPEN.get(link)) is None:
        if not link[0].exists() or link[0].stat().st_ino != link[1]:
            raise InputError(
                "A table this large is kept in a temporary file, which workers on another machine "
                "cannot open. Run without a scheduler."
            )
        mapping = _OPEN[link] = _mapped(link[0].open("r+b"))
    return np.ndarray(shape, dtype, mapping, start, strides)
