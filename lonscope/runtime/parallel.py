"""Where independent pieces of work run: threads, processes or a Dask cluster.

The processes are joblib's own pool, without ``joblib.Parallel`` around it. That one leaves its
threads running when a stream is closed, and its processes alive when the block ends.
"""

import os
import pickle
import signal
import threading
import time
import weakref
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, as_completed
from contextlib import ExitStack, suppress
from functools import lru_cache, partial
from multiprocessing import current_process
from multiprocessing.pool import ThreadPool
from typing import Any, Self, TypeVar

from lonscope import spelling
from lonscope.errors import InputError, LonscopeError
from lonscope.runtime import cluster
from lonscope.runtime.progress import say
from lonscope.runtime.stopping import is_abandoned
from lonscope.runtime.threads import using
from lonscope.spelling import option

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")
Task = Callable[[Any], Any]

#: Each worker has one core, so the libraries inside it must not take all of them.
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
_ONE_THREAD["LOKY_MAX_CPU_COUNT"] = "1"  # LightGBM and ``n_jobs=-1`` ask joblib how many there are


class Workers:
    """``jobs`` local cores (all of them when None), or the Dask cluster at ``scheduler``.

    Processes start on first use and serve later streams too. Leaving the ``with`` block ends all.
    Inside it, ``threads.in_order`` uses the local cores, and the cluster is the current one.
    """

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        self.jobs = jobs
        self.scheduler = scheduler
        self._streams: weakref.WeakSet[Generator] = weakref.WeakSet()
        self._pool: Any = None
        self._cluster: cluster.Cluster | None = None
        self._contexts = ExitStack()

    def __enter__(self) -> Self:
        self.cores()  # A scheduler that does not answer is better found before any work is done.
        self._contexts.enter_context(using(Workers(self.jobs).cores()))
        return self

    def __exit__(self, *_: object) -> None:
        for stream in list(self._streams):
            stream.close()
        self._end_processes()
        self._contexts.close()
        self._cluster = None

    def cores(self) -> int:
        """How many pieces of work can run at once."""
        if self.scheduler:
            own = self._cluster or self._contexts.enter_context(cluster.in_use(self.scheduler))
            self._cluster = own
            return max(1, sum(own.threads().values()))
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
        task = partial(_spelled, spelling.current(), function, shared)
        todo, cores = list(items), self.cores()
        if hasattr(signal, "siginterrupt"):
            # Importing polars makes a wait for the workers go on through Ctrl-C.
            signal.siginterrupt(signal.SIGINT, True)
        if self._cluster:
            stream = self._cluster.stream(_pack(task), todo)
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
                    f"again with fewer {option('jobs')}; it goes on where it stopped."
                ) from error
            raise

    def _end_processes(self) -> None:
        if self._pool:
            pool, self._pool = self._pool, None
            # Killing drops the waiting work but not its ids, on which loky's thread then fails.
            pool._work_ids.queue.clear()
            pool.shutdown(kill_workers=True)


def _spelled(how: spelling.Spelling, function: Callable[..., Any], *arguments: Any) -> Any:
    """A worker's errors name options as its caller's do."""
    with spelling.spelled(how):
        return function(*arguments)


def _in_threads(task: Task, items: list, count: int) -> Generator:
    closed = threading.Event()
    pool = ThreadPool(count, is_abandoned.set, (closed.is_set,))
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
