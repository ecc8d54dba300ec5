"""Work on a Dask cluster."""

import asyncio
import logging
import pickle
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cached_property
from queue import Empty, SimpleQueue
from typing import Any

from lonscope.errors import InputError, LonscopeError
from lonscope.runtime.progress import say
from lonscope.runtime.stopping import is_abandoned
from lonscope.spelling import option

_CONNECT_SECONDS = 5
#: After so long without a result, the scheduler is asked whether it has workers.
_SILENT_SECONDS = 2


def connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            f"{option('scheduler')} needs the dask extra: pip install '.[dask]'."
        ) from error
    logging.getLogger("distributed.client").addFilter(_is_news)
    try:
        return Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r} ({error}). Give the address that `dask "
            f"scheduler` prints, such as tcp://127.0.0.1:8786, or leave out {option('scheduler')}."
        ) from error


def threads(client: Any, scheduler: str) -> int:
    """How many the cluster's workers have now."""
    with _explained(scheduler):
        return sum(client.nthreads().values())


def stream(client: Any, scheduler: str, payload: bytes, items: list) -> Generator:
    """The results of the pickled task for each item, in the order in which they end."""
    with _explained(scheduler):
        # Scattered data dies with the workers that hold it, but a task's result is made again.
        parcel = client.submit(_Parcel, payload, pure=False)
        futures = client.map(_call, items, parcel=parcel, pure=False)
        ended: SimpleQueue = SimpleQueue()
        try:
            for future in futures:
                future.add_done_callback(ended.put)
            for _ in futures:
                future = _next(ended, client, scheduler)
                yield future.result()
                future.release()
        finally:
            for future in (*futures, parcel):
                future.release()


def _next(ended: SimpleQueue, client: Any, scheduler: str) -> Any:
    had_workers = True
    while True:
        try:
            return ended.get(timeout=_SILENT_SECONDS)
        except Empty:
            has_workers = threads(client, scheduler) > 0
        if had_workers and not has_workers:
            say(f"The Dask cluster at {scheduler} has no workers; the work waits for one.")
        had_workers = has_workers


@contextmanager
def _explained(scheduler: str) -> Iterator[None]:
    from distributed import KilledWorker
    from distributed.client import ClosedClientError

    try:
        yield
    except (KilledWorker, ClosedClientError, CancelledError, ModuleNotFoundError, OSError) as error:
        raise LonscopeError(
            f"The Dask cluster at {scheduler} could not do the work: {error}\n"
            "See that it is up and that its workers have enough memory and the same packages "
            "as here, then run the same command again; it goes on where it stopped."
        ) from error


def _is_news(record: logging.LogRecord) -> bool:
    """Dask logs the tracebacks of its attempts to reach a lost scheduler, which we report."""
    return not (
        record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError | OSError)
    )


class _Parcel:
    """A task that goes from worker to worker as bytes, and is unpickled once by each."""

    def __init__(self, payload: bytes) -> None:
        self.payload = payload

    def __reduce__(self) -> tuple:
        return _Parcel, (self.payload,)

    @cached_property
    def task(self) -> Callable[[Any], Any]:
        return pickle.loads(self.payload)


def _call(item: Any, parcel: _Parcel) -> Any:
    from distributed import Reschedule, get_worker

    # Dask lets a released task run to its end, and only marks it.
    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    token = is_abandoned.set(lambda: state.state == "cancelled")
    try:
        return parcel.task(item)
    except CancelledError:
        # The scheduler also cancels tasks while it recovers from a death, and wants them back.
        raise Reschedule from None
    finally:
        is_abandoned.reset(token)
