"""One pass over a table's columns: on several cores, and with a bar if it takes a while."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from lonscope.runtime import progress, threads

Item = TypeVar("Item")
Result = TypeVar("Result")

#: With fewer rows, most of a column's time is Python's own, which threads cannot share.
_TALL = 20_000


def over(
    label: str, function: Callable[[Item], Result], columns: Sequence[Item], rows: int
) -> Iterator[Result]:
    """Yield ``function(column)`` for each of the columns in turn, which have so many rows."""
    results = threads.in_order(function, columns) if rows >= _TALL else map(function, columns)
    with progress.passing(label, len(columns), "column") as bar:
        for result in results:
            yield result
            bar.update()
