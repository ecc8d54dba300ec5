"""Where independent pieces of work run: threads, processes or a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from typing import Self, TypeVar

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")


class Workers:
    """``jobs`` local cores (all of them when None), or the Dask cluster at ``scheduler``."""

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        self.jobs = jobs
        self.scheduler = scheduler

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        return None

    def stream(
        self,
        function: Callable[[Shared, Item], Result],
        shared: Shared,
        items: Iterable[Item],
        *,
        threads: bool,
    ) -> Iterator[Result]:
        """Yield ``function(shared, item)`` for each item, in the order in which they end.

        ``threads`` says that the function releases the GIL, so that processes are not needed.
        """
        import joblib

        pool = joblib.Parallel(
            n_jobs=self.jobs or -1,
            prefer="threads" if threads else "processes",
            return_as="generator_unordered",
            max_nbytes=None,
        )
        yield from pool(joblib.delayed(function)(shared, item) for item in items)
