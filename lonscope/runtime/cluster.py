"""Work on a Dask cluster."""

import asyncio
import logging
import pickle
import sys
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import cached_property
from queue import Empty, SimpleQueue
from typing import Any

from lonscope.errors import InputError, LonscopeError
from lonscope.runtime.progress import say
from lonscope.runtime.stopping import checkpoint, is_abandoned
from lonscope.spelling import option

_CONNECT_SECONDS = 5
#: After so long without a result, the scheduler is asked whether it has workers.
_SILENT_SECONDS = 2
_current = ContextVar["Cluster | None"]("cluster", default=None)


def current() -> "Cluster | None":
    """The one that is ``in_use``."""
    return _current.get()


def default_address() -> str | None:
    """The address of the scheduler that the user's own Dask code works on, if there is one."""
    client = _default_client()
    return client and client.scheduler.address


def _default_client() -> Any:
    with suppress(ValueError):
        return (distributed := sys.modules.get("distributed")) and distributed.default_client()
    return None


@contextmanager
def in_use(scheduler: str) -> Iterator["Cluster"]:
    """The user's own client serves if it can, as it holds their credentials and their data."""
    is_theirs = scheduler == default_address()
    with nullcontext(_default_client()) if is_theirs else closing(_connect(scheduler)) as client:
        token = _current.set(own := Cluster(client, scheduler))
        try:
            yield own
        finally:
            _current.reset(token)
            own.tables.clear()


def _connect(scheduler: str) -> Any:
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


class Cluster:
    def __init__(self, client: Any, scheduler: str) -> None:
        self.client, self.scheduler = client, scheduler
        #: What the workers hold of each table, by the table's ``id``.
        self.tables: dict[int, Any] = {}

    def threads(self) -> dict[str, int]:
        """How many each worker has now, by its address."""
        with self.explained():
            return self.client.nthreads()

    def workers(self) -> list[str]:
        """Their addresses, once there is one."""
        if not self.threads():
            self._say_that_it_waits()
        while not (found := self.threads()):
            checkpoint()
            time.sleep(_SILENT_SECONDS / 10)
        return sorted(found)

    def parcel(self, payload: bytes) -> Any:
        """The future of a pickled task, which each worker unpickles once."""
        # Scattered data dies with the workers that hold it, but a task's result is made again.
        return self.client.submit(Parcel, payload, pure=False)

    def stream(self, payload: bytes, items: list) -> Generator:
        """The results of the pickled task for each item, in the order in which they end."""
        with self.explained():
            parcel = self.parcel(payload)
            futures = self.client.map(_call, items, parcel=parcel, pure=False)
            ended: SimpleQueue = SimpleQueue()
            try:
                for future in futures:
                    future.add_done_callback(ended.put)
                for _ in futures:
                    future = self._next(ended)
                    yield future.result()
                    future.release()
            finally:
                for future in (*futures, parcel):
                    future.release()

    @contextmanager
    def explained(self) -> Iterator[None]:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        try:
            yield
        except (KilledWorker, ClosedClientError, CancelledError, ImportError, OSError) as error:
            raise LonscopeError(
                f"The Dask cluster at {self.scheduler} could not do the work: {error}\n"
                "See that it is up and that its workers have enough memory and the same packages "
                "as here, then run the same command again; it goes on where it stopped."
            ) from error

    def _next(self, ended: SimpleQueue) -> Any:
        had_workers = True
        while True:
            try:
                return ended.get(timeout=_SILENT_SECONDS)
            except Empty:
                has_workers = bool(self.threads())
            if had_workers and not has_workers:
                self._say_that_it_waits()
            had_workers = has_workers

    def _say_that_it_waits(self) -> None:
        say(f"The Dask cluster at {self.scheduler} has no workers; the work waits for one.")


def _is_news(record: logging.LogRecord) -> bool:
    """Dask logs the tracebacks of its attempts to reach a lost scheduler, which we report."""
    return not (
        record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError | OSError)
    )


class Parcel:
    """A task that goes from worker to worker as bytes, and is unpickled once by each."""

    def __init__(self, payload: bytes) -> None:
        self.payload = payload

    def __reduce__(self) -> tuple:
        return Parcel, (self.payload,)

    @cached_property
    def task(self) -> Callable[[Any], Any]:
        return pickle.loads(self.payload)


def _call(item: Any, parcel: Parcel) -> Any:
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
