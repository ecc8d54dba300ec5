"""Progress and warnings, on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from tqdm import tqdm

from lonscope.runtime.terminal import printable

#: In seconds.
_QUICK = 2
_silent = ContextVar("silent", default=False)


@contextmanager
def silenced() -> Iterator[None]:
    """Show nothing inside this block."""
    token = _silent.set(True)
    try:
        yield
    finally:
        _silent.reset(token)


def say(message: str) -> None:
    """Print a line without breaking a running bar."""
    if not _silent.get():
        tqdm.write(printable(message, keep="\n\t"), file=sys.stderr)


def bar(label: str, total: int | None, unit: str, **options: Any) -> tqdm:
    """A bar with the time left. It redraws rarely when it goes to a log."""
    return tqdm(
        desc=label,
        total=total,
        unit=unit,
        file=sys.stderr,
        disable=_silent.get(),
        mininterval=0.2 if sys.stderr.isatty() else 10,
        **options,
    )


def passing(label: str, total: int | None, unit: str) -> tqdm:
    """A bar for one pass over a table, which a quick pass never shows."""
    return bar(label, total, unit, delay=_QUICK, leave=False, unit_scale=unit != "column")
