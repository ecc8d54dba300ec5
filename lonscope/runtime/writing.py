"""Writing files whole or not at all, and never over one that is not lonscope's own."""

import errno
import filecmp
import os
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from lonscope.errors import InputError
from lonscope.spelling import option

File = str | os.PathLike[str]
#: Whether lonscope wrote the file that is there.
IsOwn = Callable[[Path], bool]
#: A file's bytes, or a function that writes them to the path that it is given.
Content = bytes | Callable[[Path], object]

_SCRATCH = ".lonscope-"


def is_same(file: File, other: object) -> bool:
    """Whether ``other``, which may be a frame or nothing, is a path to the same file."""
    if not isinstance(other, str | os.PathLike):
        return False
    try:
        return Path(file).expanduser().samefile(Path(other).expanduser())
    except (OSError, ValueError):
        return False


def check(path: File, is_own: IsOwn, inputs: Collection[object] = ()) -> None:
    """Refuse a path that cannot be written, is one of ``inputs``, or holds another's file."""
    file = Path(path).expanduser()
    if any(is_same(file, each) for each in inputs):
        raise InputError(
            f"Writing {file} would replace a file that this command reads, or that the study was "
            f"made from. Choose another {option('out')}."
        )
    with _explained(file):
        if _is_stream(file):
            return
        _try_place(file)
        if file.exists() and file.stat().st_size and not is_own(file):
            raise InputError(
                f"{file} exists, and lonscope did not write it, or it was changed since. Choose "
                f"another {option('out')}, or move the file away."
            )


def write(
    contents: Mapping[Path, Content],
    is_own: IsOwn,
    inputs: Collection[object],
    enter: Callable[[Path, Path], None],
) -> None:
    """Write the files. None takes its place until all are whole on the disk.

    ``enter`` gets each file and its draft before that, so that no kill leaves a file unknown.
    """
    with ExitStack() as stack:
        drafts = {}
        for path, content in contents.items():
            file = path.expanduser()
            check(file, lambda _: True, inputs)
            with _explained(file):
                if _is_stream(file):
                    _fill(file, content)
                else:
                    drafts[file] = stack.enter_context(_draft(file, content))
        for file, draft in drafts.items():
            # To replace a file by the same bytes loses nothing, whoever wrote it.
            if not (file.exists() and filecmp.cmp(file, draft, shallow=False)):
                check(file, is_own)
        for file, draft in drafts.items():
            with _explained(file):
                enter(file.resolve(), draft)
        for file, draft in drafts.items():
            with _explained(file):
                draft.replace(file.resolve())


@contextmanager
def _draft(file: Path, content: Content) -> Iterator[Path]:
    """The new file, on the disk of the old one, since only a rename there is a single step."""
    folder = file.resolve().parent
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=_SCRATCH, dir=folder) as scratch:
        _fill(draft := Path(scratch, file.name), content)
        with draft.open("rb+") as stream:
            os.fsync(stream.fileno())
        if file.exists():
            shutil.copymode(file, draft)
        yield draft


def _fill(file: Path, content: Content) -> None:
    if isinstance(content, bytes):
        file.write_bytes(content)
    else:
        content(file)


def _is_stream(file: Path) -> bool:
    """Such as /dev/stdout, which holds nothing to lose and must not be renamed over."""
    return file.is_char_device() or file.is_fifo()


def _try_place(file: Path) -> None:
    """Make the same path in a scratch folder, since only the file system knows its own rules."""
    file = file.resolve()
    if file.is_dir():
        raise IsADirectoryError(errno.EISDIR, "It is a folder")
    if file.exists() and not os.access(file, os.W_OK):
        raise PermissionError(errno.EACCES, "It is read-only")
    nearest = next(folder for folder in file.parents if folder.exists())
    if not nearest.is_dir():
        raise NotADirectoryError(errno.ENOTDIR, f"{nearest} is a file, where a folder must be")
    with TemporaryDirectory(prefix=_SCRATCH, dir=nearest) as scratch:
        trial = scratch / file.relative_to(nearest)
        trial.parent.mkdir(parents=True, exist_ok=True)
        trial.touch()


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        fix = "Free some space, or choose" if error.errno == errno.ENOSPC else "Choose"
        raise InputError(
            f"Cannot write {file}: {error.strerror or error}. {fix} another {option('out')}."
        ) from None
