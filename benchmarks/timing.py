"""Timing and reporting that every benchmark shares."""

import time
from collections.abc import Callable

from threadpoolctl import threadpool_limits


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least wall time of ``work`` over some repeats, with BLAS and OpenMP on one core."""
    times = []
    with threadpool_limits(1):
        for _ in range(repeats):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
    return min(times)


def compare(work: str, ours: float, peer: str, theirs: float, target: float) -> None:
    """Print one row of the table in ``docs/benchmarks.md``. Times are in seconds."""
    cells = [
        work,
        _duration(ours),
        peer,
        _duration(theirs),
        f"{theirs / ours:,.1f}×",
        f"{target:g}×",
    ]
    print("| " + " | ".join(cells) + " |", flush=True)


def _duration(value: float) -> str:
    unit, scale = ("s", 1) if value >= 1 else ("ms", 1e3) if value >= 1e-3 else ("µs", 1e6)
    return f"{value * scale:.3g} {unit}"
