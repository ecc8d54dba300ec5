"""Data that stays on a cluster's workers in partitions, and tasks that go to where it is."""

import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any

from lonscope.runtime import progress
from lonscope.runtime.cluster import Cluster, Parcel
from lonscope.runtime.stopping import checkpoint

#: The numbers of the partitions that a task needs, and its own argument.
Task = tuple[list[int], Any]
#: A map gives up once workers were lost so many times without a result in between.
_SETBACKS = 5


class Partitions:
    """``make`` gives each of so many partitions: once, and again if its worker dies.

    Each worker gets a run of neighbours, so that a task seldom needs another worker's.
    """

    def __init__(self, cluster: Cluster, count: int, make: Callable[[int], Any]) -> None:
        self._cluster, self._count, self._make = cluster, count, make
        self._futures, self._lock = dict[int, Any](), threading.Lock()

    def map(self, function: Callable[[list[Any], Any], Any], tasks: Sequence[Task]) -> Iterator:
        """Yield ``function(its partitions, its argument)`` for each task in turn."""
        import cloudpickle
        from distributed import KilledWorker

        cluster, done, setbacks = self._cluster, 0, 0
        with cluster.explained():
            while done < len(tasks):
                try:
                    held, parcel = self._held(), cluster.parcel(cloudpickle.dumps(function))
                    futures = deque(self._submit(parcel, held, *task) for task in tasks[done:])
                    while futures:
                        checkpoint()
                        yield futures.popleft().result()
                        done, setbacks = done + 1, 0
                except (CancelledError, KilledWorker):
                    if (setbacks := setbacks + 1) > _SETBACKS:
                        raise

    def _submit(self, parcel: Any, held: dict[int, Any], numbers: list[int], argument: Any) -> Any:
        # As bytes, since Dask would search the argument for futures.
        arguments = parcel, pickle.dumps(argument), *(held[number] for number in numbers)
        return self._cluster.client.submit(_call, *arguments, pure=False)

    def _held(self) -> dict[int, Any]:
        """The future of each partition, once those that no worker has are sent."""
        client = self._cluster.client
        with self._lock:
            known = [future for future in self._futures.values() if future.status == "finished"]
            homes = client.who_has(known) if known else {}
            futures = {k: future for k, future in self._futures.items() if homes.get(future.key)}
            self._futures = futures
            lacking = [number for number in range(self._count) if number not in futures]
            with progress.passing("Sending to the workers", len(lacking), "partition") as bar:
                for place, number in enumerate(lacking):
                    workers = self._cluster.workers()
                    home = workers[place * len(workers) // len(lacking)]
                    futures[number] = self._sent(self._make(number), home)
                    bar.update()
        return futures

    def _sent(self, partition: Any, worker: str) -> Any:
        try:
            return self._cluster.client.scatter([partition], [worker], hash=False)[0]
        except (OSError, KeyError) as error:  # The scheduler lists a dead worker for a moment.
            raise CancelledError(f"the worker {worker} was lost") from error


def _call(parcel: Parcel, argument: bytes, *partitions: Any) -> Any:
    task: Callable[..., Any] = parcel.task
    return task(list(partitions), pickle.loads(argument))
