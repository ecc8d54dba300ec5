"""Progress and warnings, on standard error."""

import itertools
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from tqdm import tqdm

from lonscope.runtime.terminal import printable

#: In seconds.
_QUICK = 2
_silent = ContextVar("silent", default=False)
_stage = ContextVar["_Stage | None"]("stage", default=None)
Result = TypeVar("Result")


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


@contextmanager
def stage(label: str) -> Iterator[None]:
    """Inside this block, one line counts the passes over the rows, unless it ends quickly."""
    token = _stage.set(own := _Stage(label))
    try:
        yield
    finally:
        _stage.reset(token)
        own.close()


def of_pass(results: Iterable[Result], blocks: int) -> Iterator[Result]:
    """The results of so many blocks, which the ``stage`` shows as one more pass."""
    own = _stage.get()
    return iter(results) if own is None else own.shown(results, blocks)


class _Stage:
    def __init__(self, label: str) -> None:
        self._label, self._numbers, self._start = label, itertools.count(1), time.monotonic()
        self._bar: tqdm | None = None

    def shown(self, results: Iterable[Result], blocks: int) -> Iterator[Result]:
        number = next(self._numbers)
        for done, result in enumerate(results, 1):
            if time.monotonic() > self._start + _QUICK:
                self._show(f"{self._label}: pass {number:,} over the rows, {done / blocks:4.0%}")
            yield result

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def _show(self, text: str) -> None:
        with tqdm.get_lock():
            if self._bar is None:
                self._bar = bar(text, None, "block", bar_format="{desc}", leave=False, miniters=1)
            self._bar.set_description_str(text, refresh=False)
            self._bar.update()
