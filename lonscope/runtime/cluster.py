"""Work on a Dask cluster."""

import pickle
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError
from functools import cached_property
from typing import Any

from lonscope.errors import InputError, LonscopeError
from lonscope.runtime.progress import say
from lonscope.runtime.stopping import is_abandoned

_CONNECT_SECONDS = 5


def connect(scheduler: str) -> Any:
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


def stream(client: Any, scheduler: str, payload: bytes, items: list) -> Generator:
    """The results of the pickled task for each item, in the order in which they end."""
    import distributed

    # Scattered data dies with the workers that hold it, but a task's result is made again.
    parcel = client.submit(_Parcel, payload, pure=False)
    futures = client.map(_call, items, parcel=parcel, pure=False)
    try:
        for future in distributed.as_completed(futures, loop=client.loop):
            yield future.result()
            future.release()
    except (distributed.KilledWorker, CancelledError, ModuleNotFoundError) as error:
        raise LonscopeError(
            f"The Dask cluster at {scheduler} could not do the work: {error}\n"
            "See that it is up and that its workers have enough memory and the same packages "
            "as here, then run the same command again; it goes on where it stopped."
        ) from error
    finally:
        for future in (*futures, parcel):
            future.release()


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
