"""Batches: of what a search met, and of a whole network, cut to suit one transaction each."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Set
from itertools import pairwise

import numpy as np
import pandas as pd

from lonscope.fitness.objective import Objective
from lonscope.model import LON, Batch

#: A batch has about this many edges and sources together.
BATCH_ROWS = 20_000
#: The columns that add up over batches, so that only one batch may give them.
_ADDITIVE = ("visits", "returns", "basin")


def of_escapes(
    index: int,
    objective: Objective,
    level_of: Callable[[int], int],
    visits: Mapping[int, int],
    escapes: Counter[tuple[int, int]],
) -> Batch:
    """The optima in the order of ``visits``. An escape that ends where it began is a return."""
    rows = {optimum: row for row, optimum in enumerate(visits)}
    levels = np.array(list(map(level_of, rows)), np.int64)
    optima = {
        "bits": pd.Series(list(map(objective.id_of, rows)), dtype=str),
        "fitness": objective.fitness(levels),
        "level": levels,
        "visits": np.array(list(visits.values()), np.int64),
        "returns": np.array([escapes[optimum, optimum] for optimum in rows], np.int64),
        "basin": np.full(len(rows), np.nan),
    }
    moves = [(rows[a], rows[b], weight) for (a, b), weight in escapes.items() if a != b]
    edges = pd.DataFrame(moves, columns=["source", "target", "weight"], dtype=np.int64)
    return Batch(index, pd.DataFrame(optima), edges)


def split(lon: LON) -> Iterator[Batch]:
    """Batches that fold into ``lon`` again."""
    position = pd.Index(lon.optima.bits.to_numpy(object), dtype=object).get_indexer
    source, target = position(lon.edges.source), position(lon.edges.target)
    order = np.lexsort((target, source))
    return cut(lon.optima, source[order], target[order], lon.edges.weight.to_numpy()[order])


def cut(
    optima: pd.DataFrame,
    source: np.ndarray,
    target: np.ndarray,
    weight: np.ndarray,
    done: Set[int] = frozenset(),
) -> Iterator[Batch]:
    """Give each batch a stretch of ``optima`` and the edges that leave them.

    Edges are sorted by source, and their ends are positions in ``optima``.
    """
    columns = {name: optima[name].to_numpy() for name in ("fitness", "level", *_ADDITIVE)}
    bits = optima.bits.array
    first_edge = np.searchsorted(source, np.arange(len(optima) + 1, dtype=source.dtype))
    batch_of = (first_edge[:-1] + np.arange(len(optima))) // BATCH_ROWS
    bounds = [*np.flatnonzero(np.diff(batch_of, prepend=-1)), len(optima)]
    row_of = np.empty(len(optima), np.int64)
    for index, (start, stop) in enumerate(pairwise(bounds)):
        if index in done:
            continue
        span = slice(first_edge[start], first_edge[stop])
        touched = np.zeros(len(optima), bool)
        touched[start:stop] = touched[target[span]] = True
        rows = np.flatnonzero(touched)
        row_of[rows] = np.arange(len(rows))
        part = {name: column[rows] for name, column in columns.items()}
        for name in _ADDITIVE:
            # Multiplying leaves an unknown basin unknown.
            part[name] *= (start <= rows) & (rows < stop)
        edges = {"source": row_of.take(source[span]), "target": row_of.take(target[span])}
        yield Batch(
            index,
            pd.DataFrame({"bits": bits.take(rows), **part}, copy=False),
            pd.DataFrame({**edges, "weight": weight[span]}, copy=False),
        )
