"""The least that an answer could take: the time of reading, and of the products with a design."""

import threading
import time
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from lonscope import tables
from lonscope.selection.design import Design


@contextmanager
def limit():
    """Yield a list that gets the CPU seconds of each such call, by any thread."""
    seconds, inside = [], threading.local()

    def timed(function, clock):
        def call(*arguments, **keywords):
            if getattr(inside, "is_timed", False):
                return function(*arguments, **keywords)
            inside.is_timed, start = True, clock()
            try:
                return function(*arguments, **keywords)
            finally:
                inside.is_timed = False
                seconds.append(clock() - start)

        return call

    with ExitStack() as stack:
        stack.enter_context(patch.object(tables, "read", timed(tables.read, time.process_time)))
        for name in ("grams", "times", "combined"):
            product = timed(getattr(Design, name), time.thread_time)
            stack.enter_context(patch.object(Design, name, product))
        yield seconds
