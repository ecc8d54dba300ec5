"""The time that a job may take, how long it will take, and which workers are worth starting."""

import math
import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from lonscope.runtime.parallel import Workers
from lonscope.runtime.progress import say
from lonscope.runtime.stopping import checkpoint

Item = TypeVar("Item")

#: Starting a worker process and importing a model's libraries there takes about half of this.
_WORTH_PROCESSES = 6.0
_WORTH_TELLING = 10.0
_PROBE_SECONDS = 0.1


class OutOfTime(Exception):
    """The time limit has passed."""


@dataclass(frozen=True)
class Budget:
    """So many seconds from a start. The default has no end."""

    seconds: float = math.inf
    #: A reading of ``time.time``, which other processes and machines share.
    deadline: float = math.inf

    @classmethod
    def start(cls, time_limit: float | None) -> "Budget":
        seconds = time_limit or math.inf
        return cls(seconds, time.time() + seconds)

    def part(self, share: float) -> "Budget":
        """This share of what is left, counted from now."""
        return Budget.start(max(share * (self.deadline - time.time()), 1e-9))

    @property
    def limit(self) -> float | None:
        """Its length in seconds; None if it has no end."""
        return self.seconds if self.seconds < math.inf else None

    def check(self) -> None:
        checkpoint()
        if self.expired:
            raise OutOfTime

    @property
    def expired(self) -> bool:
        return time.time() > self.deadline

    def workers_for(self, seconds: float, workers: Workers, threads: bool) -> Workers:
        """This process alone, if it would be done with the work before others had started."""
        if threads or workers.scheduler or min(seconds, self.seconds) > _WORTH_PROCESSES:
            return workers
        return Workers(jobs=1)

    def announce(self, work: str, seconds: float) -> None:
        if seconds < _WORTH_TELLING:
            return
        message = f"Expected time for {work}: about {duration(seconds)}."
        if self.seconds < seconds:
            message += f" The time limit ends it after {duration(self.seconds)}."
        say(message)


def probe(work: Callable[[Item], object], items: Iterable[Item], until: float = math.inf) -> float:
    """The usual seconds that ``work`` takes, from as many items as fit in a moment or ``until``."""
    times: list[float] = []
    for item in items:
        started = time.perf_counter()
        work(item)
        times.append(time.perf_counter() - started)
        # The first call may have had to compile or import, so it counts only if it is alone.
        if sum(times[1:]) > _PROBE_SECONDS or time.time() + times[-1] > until:
            break
    return statistics.median_high(times[1:] or times)


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.{3 if seconds >= 10 else 2}g} s"
