"""How a piece of work learns that nobody waits for it any more."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from contextvars import ContextVar

#: Whoever starts the work sets this.
is_abandoned: ContextVar[Callable[[], bool]] = ContextVar("is_abandoned", default=bool)


def checkpoint() -> None:
    """End this piece of work if its stream was closed. A thread cannot be stopped from outside."""
    if is_abandoned.get()():
        raise CancelledError
