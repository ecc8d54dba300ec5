"""The files that lonscope wrote in a folder, which are the only ones that it replaces there.

A manifest beside them has a line for each, with its SHA-256 and its name. So a file that was
changed since is the user's. Lines are only appended, so commands in one folder lose none.
"""

import hashlib
import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from lonscope.runtime import writing
from lonscope.runtime.home import home_folder

MANIFEST = ".lonscope-manifest"
REPORT = ("report.html", "lon.html", "summary.json", "optima.csv", "edges.csv", "features.csv")
#: The file of a study that is not stored.
STUDY = "study.json"
#: The seconds within which an earlier release wrote all the files of a report.
_TOGETHER = 60


def check(path: writing.File, inputs: Collection[object] = ()) -> None:
    """Refuse a path that cannot be written, is one of ``inputs``, or holds another's file."""
    writing.check(path, is_own, inputs)


def write(contents: Mapping[Path, writing.Content], inputs: Collection[object] = ()) -> None:
    """Write the files whole, or else none of them."""
    writing.write(contents, is_own, inputs, _enter)


def is_own(file: Path) -> bool:
    file = file.resolve()
    digest = _digest(file)
    return _line(file, digest) in _lines(file) or _has_receipt(digest) or _is_old_report(file)


def _enter(file: Path, draft: Path) -> None:
    if (line := _line(file, _digest(draft))) not in _lines(file):
        with file.with_name(MANIFEST).open("ab") as manifest:
            manifest.write(line + b"\n")


def _digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _line(file: Path, digest: str) -> bytes:
    return f"{digest}  {quote(file.name, errors='surrogateescape')}".encode()


def _lines(file: Path) -> list[bytes]:
    manifest = file.with_name(MANIFEST)
    return manifest.read_bytes().splitlines() if manifest.exists() else []


def _has_receipt(digest: str) -> bool:
    """Release 2 kept the digests of its predictions and traces in its home."""
    return (home_folder() / "written" / digest).exists()


def _is_old_report(file: Path) -> bool:
    """Releases 1 and 2 wrote no manifest. Their summary vouches for the files written with it."""
    with suppress(OSError, ValueError, TypeError):
        summary = file.with_name("summary.json")
        keys, written = set(json.loads(summary.read_bytes())), summary.stat().st_mtime
        is_old = {"study", "sampler", "metrics", "verdicts"} <= keys and "subsets" not in keys
        is_as_old = abs(file.stat().st_mtime - written) < _TOGETHER
        return is_old and is_as_old and file.name in REPORT
    return False
