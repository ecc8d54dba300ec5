"""Passes on a Dask cluster, whose workers each hold some rows of the table.

The blocks are the same as here, and are summed in the same order, so the result is the same too.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from lonscope import matrices
from lonscope.runtime import cluster
from lonscope.runtime.partitions import Partitions
from lonscope.selection import encoding
from lonscope.selection.basis import Bases
from lonscope.selection.encoding import Encoding, Item, Result


def on_cluster(local: Encoding) -> Encoding:
    """An encoding whose passes run on the current cluster, if there is one and it is dense."""
    if cluster.current() is None or not isinstance(local.matrix, np.ndarray):
        return local
    return _Sent(local.matrix, local.columns, local.rows, local.bases)


class _Sent(Encoding):
    def _map(self, function: Callable[..., Result], items: list[Item]) -> Iterator[Result]:
        if (own := cluster.current()) is None:
            return super()._map(function, items)
        matrix, size = self.matrix, encoding.BLOCK
        new = Partitions(own, -(-matrix.shape[0] // size), partial(_partition, matrix, size))
        tasks = [(np.unique(b.rows // size).tolist(), (b.rows, parts)) for b, parts in items]
        task = partial(_of_block, function, self.columns, self.bases, size)
        return own.tables.setdefault(id(matrix), new).map(task, tasks)


def _partition(matrix: np.ndarray, size: int, number: int) -> np.ndarray:
    """The partition of the rows with this number, as columns by rows."""
    rows = np.arange(number * size, min((number + 1) * size, len(matrix)))
    return matrices.block(matrix, rows, np.arange(matrix.shape[1]))


def _of_block(
    function: Callable[..., Result],
    columns: np.ndarray,
    bases: Bases,
    size: int,
    partitions: list[np.ndarray],
    item: tuple[np.ndarray, list[np.ndarray]],
) -> Result:
    block = _Received(np.empty((0, 0)), columns, item[0], bases)
    block.partitions, block.size = partitions, size
    return function(block, *item[1])


class _Received(Encoding):
    """A block on a worker. Its cells are in some partitions, which have ``size`` rows each."""

    partitions: list[np.ndarray]
    size: int

    def _cells_of(self, features: np.ndarray) -> np.ndarray:
        out, numbers = np.empty((len(features), len(self.rows))), self.rows // self.size
        for number, cells in zip(np.unique(numbers), self.partitions, strict=True):
            places = np.flatnonzero(numbers == number)
            out[:, places] = cells[self.columns[features]].take(self.rows[places] % self.size, 1)
        return out
