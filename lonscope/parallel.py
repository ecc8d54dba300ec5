"""Where independent pieces of work run: threads, processes or a Dask cluster."""

import os
import pickle
import signal
import threading
import time
import weakref
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, CancelledError, as_completed
from contextlib import suppress
from contextvars import ContextVar
from functools import cached_property, lru_cache, partial
from multiprocessing import current_process
from multiprocessing.pool import ThreadPool
from typing import Any, Self, TypeVar

from lonscope.errors import InputError, LonscopeError
from lonscope.progress import say

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")
Task = Callable[[Any], Any]

#: Each worker has one core, so the libraries inside it must not take all of them.
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
_CONNECT_SECONDS = 5
_is_abandoned: ContextVar[Callable[[], bool]] = ContextVar("is_abandoned", default=bool)


def checkpoint() -> None:
    """End this piece of work if its stream was closed. A thread cannot be stopped from outside."""
    if _is_abandoned.get()():
        raise CancelledError


class Workers:
    """``jobs`` local cores (all of them when None), or the Dask cluster at ``scheduler``.

    Processes start on first use and serve later streams too. Leaving the ``with`` block ends all.
    """

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        self.jobs = jobs
        self.scheduler = scheduler
        self._streams: weakref.WeakSet[Generator] = weakref.WeakSet()
        self._pool: Any = None
        self._client: Any = None

    def __enter__(self) -> Self:
        self.cores()  # A scheduler that does not answer is better found before any work is done.
        return self

    def __exit__(self, *_: object) -> None:
        for stream in list(self._streams):
            stream.close()
        self._end_processes()
        if self._client:
            self._client.close()
            self._client = None

    def cores(self) -> int:
        """How many pieces of work can run at once."""
        if self.scheduler:
            self._client = self._client or _connect(self.scheduler)
            return max(1, sum(self._client.nthreads().values()))
        import joblib

        return self.jobs or joblib.cpu_count()

    def stream(
        self,
        function: Callable[[Shared, Item], Result],
        shared: Shared,
        items: Iterable[Item],
        *,
        threads: bool,
    ) -> Generator[Result, None, None]:
        """Yield ``function(shared, item)`` for each item, in the order in which they end.

        ``threads`` says that the function releases the GIL, so that processes are not needed.
        Each process unpickles ``shared`` once. Closing the stream stops the work.
        """
        task, todo, cores = partial(function, shared), list(items), self.cores()
        if self.scheduler:
            stream = self._on_cluster(task, todo)
        elif cores == 1 or len(todo) < 2 or (current_process().daemon and not threads):
            # A daemon, such as a worker of someone else's pool, may not start processes.
            stream = (task(item) for item in todo)
        elif threads:
            stream = _in_threads(task, todo, min(cores, len(todo)))
        else:
            stream = self._in_processes(task, todo)
        self._streams.add(stream)
        return stream

    def _in_processes(self, task: Task, items: list) -> Generator:
        from joblib.externals.loky import ProcessPoolExecutor

        try:
            payload = _pack(task)
        except InputError as error:
            say(f"{error} One core is used.")
            yield from map(task, items)
            return
        self._pool = self._pool or ProcessPoolExecutor(
            self.cores(), initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD
        )
        try:
            for future in as_completed([self._pool.submit(_call, payload, i) for i in items]):
                yield future.result()
        except BaseException as error:
            self._end_processes()
            if isinstance(error, BrokenExecutor):
                raise LonscopeError(
                    "A worker process died, most likely for lack of memory. Run the same command "
                    "again with fewer --jobs; it goes on where it stopped."
                ) from error
            raise

    def _end_processes(self) -> None:
        if self._pool:
            pool, self._pool = self._pool, None
            pool.shutdown(kill_workers=True)

    def _on_cluster(self, task: Task, items: list) -> Generator:
        import distributed

        # Scattered data dies with the workers that hold it, but a task's result is made again.
        parcel = self._client.submit(_Parcel, _pack(task), pure=False)
        futures = self._client.map(_call_on_cluster, items, parcel=parcel, pure=False)
        try:
            for future in distributed.as_completed(futures, loop=self._client.loop):
                yield future.result()
                future.release()
        except (distributed.KilledWorker, CancelledError, ModuleNotFoundError) as error:
            raise LonscopeError(
                f"The Dask cluster at {self.scheduler} could not do the work: {error}\n"
                "See that it is up and that its workers have enough memory and the same packages "
                "as here, then run the same command again; it goes on where it stopped."
            ) from error
        finally:
            for future in (*futures, parcel):
                future.release()


def _in_threads(task: Task, items: list, count: int) -> Generator:
    closed = threading.Event()
    pool = ThreadPool(count, _is_abandoned.set, (closed.is_set,))
    try:
        yield from pool.imap_unordered(task, items)
    finally:
        closed.set()
        pool.terminate()
        pool.join()


def _pack(task: Task) -> bytes:
    import cloudpickle

    try:
        return cloudpickle.dumps(task)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"The model cannot be sent to another process: {error}.") from error


_unpack = lru_cache(maxsize=1)(pickle.loads)


def _call(payload: bytes, item: Any) -> Any:
    return _unpack(payload)(item)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(1)


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs the dask extra: pip install '.[dask]'.") from error
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r} ({error}). Give the address that "
            "`dask scheduler` prints, such as tcp://127.0.0.1:8786, or leave out --scheduler."
        ) from error
    if not client.nthreads():
        say(f"The Dask cluster at {scheduler} has no workers yet; the work waits for one.")
    return client


class _Parcel:
    """A task that goes from worker to worker as bytes, and is unpickled once by each."""

    def __init__(self, payload: bytes) -> None:
        self.payload = payload

    def __reduce__(self) -> tuple:
        return _Parcel, (self.payload,)

    @cached_property
    def task(self) -> Task:
        return pickle.loads(self.payload)


def _call_on_cluster(item: Any, parcel: _Parcel) -> Any:
    from distributed import Reschedule, get_worker

    # Dask lets a released task run to its end, and only marks it.
    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    token = _is_abandoned.set(lambda: state.state == "cancelled")
    try:
        return parcel.task(item)
    except CancelledError:
        # The scheduler also cancels tasks while it recovers from a death, and wants them back.
        raise Reschedule from None
    finally:
        _is_abandoned.reset(token)
