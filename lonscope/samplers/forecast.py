"""How long a search will take, and whether other processes are worth starting for it."""

import statistics
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

from lonscope.fitness.objective import Objective
from lonscope.parallel import Workers
from lonscope.progress import say

Item = TypeVar("Item")

#: Starting a worker process and importing a model's libraries there takes about half of this.
_WORTH_PROCESSES = 6.0
_WORTH_TELLING = 10.0
_PROBE_SECONDS = 0.1


def probe(work: Callable[[Item], object], items: Iterable[Item]) -> float:
    """The usual seconds that ``work`` takes, from as many items as fit in a moment."""
    times: list[float] = []
    for item in items:
        started = time.perf_counter()
        work(item)
        times.append(time.perf_counter() - started)
        # The first call may have had to compile or import, so it counts only if it is alone.
        if sum(times[1:]) > _PROBE_SECONDS:
            break
    return statistics.median_high(times[1:] or times)


def choose_workers(workers: Workers, objective: Objective, seconds: float) -> Workers:
    """This process alone, if it would be done before others had started."""
    if objective.compiled or workers.scheduler or seconds > _WORTH_PROCESSES:
        return workers
    return Workers(jobs=1)


def announce(work: str, seconds: float, time_limit: float | None) -> None:
    if seconds < _WORTH_TELLING:
        return
    message = f"Expected time for {work}: about {duration(seconds)}."
    if time_limit is not None and time_limit < seconds:
        message += f" The time limit ends it after {duration(time_limit)}."
    say(message)


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.{3 if seconds >= 10 else 2}g} s"
