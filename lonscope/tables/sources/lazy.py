"""A Dask DataFrame. Each partition is computed once, and waits on disk as Parquet."""

import mmap
import tempfile
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa

from lonscope.errors import InputError
from lonscope.runtime import cluster, progress, scratch
from lonscope.tables.sources import parquet
from lonscope.tables.table import Table, check_shape, with_names


def is_lazy(source: Any) -> bool:
    """Whether it is a Dask DataFrame or Series."""
    return hasattr(type(source), "__dask_graph__") and hasattr(type(source), "divisions")


def read_lazy(source: Any, on_disk: bool) -> Table:
    """Read it as its Parquet files would be read, except that a categorical column stays one."""
    frame = source.to_frame() if source.ndim == 1 else source
    names, spans, lock, rows = (
        list(map(str, frame.columns)),
        dict[int, slice](),
        threading.Lock(),
        0,
    )
    check_shape(0, len(names))
    bar = progress.passing("Computing", frame.npartitions, "partition")

    def keep(number: int, packed: tuple[int, bytes]) -> None:
        nonlocal rows
        with lock, scratch.explained():
            rows += packed[0]
            check_shape(rows, len(names), on_disk=on_disk, about="at least ")
            spans[number] = slice(start := file.tell(), start + file.write(packed[1]))
            file.flush()
            bar.update()

    with bar, tempfile.TemporaryFile(dir=scratch.folder()) as file:
        _each(frame, keep)
        mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    stored = pa.py_buffer(mapping)
    table = parquet.read_parts({f"partition {k}": stored[spans[k]] for k in sorted(spans)})
    declared = {j for j, kind in enumerate(frame.dtypes) if isinstance(kind, pd.CategoricalDtype)}

    def read(position: int) -> pd.Series:
        cells = table.read(position)
        if hasattr(mapping, "madvise"):
            mapping.madvise(mmap.MADV_DONTNEED)
        return cells.astype("category") if position in declared else cells

    numbers = table.numbers - declared
    return replace(table, names=names, rows=table.rows - 1, read=read, numbers=numbers, first_row=0)


def _each(frame: Any, keep: Callable[[int, tuple[int, bytes]], None]) -> None:
    """Compute every partition, and hand it to ``keep``.

    In one graph, as partitions may share work: on the cluster in use, or else in threads.
    """
    import dask

    packed = [dask.delayed(_packed)(part) for part in frame.to_delayed()]
    if (own := cluster.current()) is None:
        kept = [dask.delayed(partial(keep, k), pure=False)(part) for k, part in enumerate(packed)]
        dask.compute(*kept, scheduler="threads")
        return
    with own.explained():
        futures = own.client.compute(packed)
        while futures:
            keep(len(futures) - 1, futures.pop().result())


def _packed(part: pd.DataFrame) -> tuple[int, bytes]:
    """A partition's number of rows, and its cells as Parquet."""
    from pyarrow.parquet import write_table

    try:
        names = [f"{position}: {name}" for position, name in enumerate(part.columns)]
        cells = pa.Table.from_pandas(with_names(part, names), preserve_index=False)
        write_table(cells, stream := pa.BufferOutputStream())
    except pa.ArrowException as error:
        raise InputError(
            f"A column of the Dask DataFrame has no single type ({error}). Give it one with astype."
        ) from None
    return len(part), stream.getvalue().to_pybytes()
