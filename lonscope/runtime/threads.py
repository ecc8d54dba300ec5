"""Sharing the parts of one computation among threads, whose number changes no result."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_count = ContextVar("threads", default=1)


@contextmanager
def using(count: int) -> Iterator[None]:
    """Let ``in_order`` use so many threads inside this block. Outside any, it uses one."""
    token = _count.set(count)
    try:
        yield
    finally:
        _count.reset(token)


def in_order(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield ``function(item)`` for each item in turn, while threads work a few items ahead.

    It pays if the function releases the GIL. Inside that, only threads that are left over are used.
    """
    todo, available = list(items), _count.get()
    if (count := min(available, len(todo))) < 2:
        yield from map(function, todo)
        return

    def alone(item: Item) -> Result:
        _count.set(available // count)
        return function(item)

    pool, ahead = ThreadPoolExecutor(count), deque[Future[Result]]()
    try:
        for item in todo:
            ahead.append(pool.submit(copy_context().run, alone, item))
            if len(ahead) > count:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
