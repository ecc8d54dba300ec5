"""Text that comes in blocks of rows, and is read back by column. A large one waits on disk."""

import threading
import weakref
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as arrow

from lonscope.runtime import scratch

#: Of a cell.
_LENGTH = np.dtype(np.int32)


class Spill:
    """Each block is written as its cells' lengths and then their bytes, both column by column."""

    def __init__(self) -> None:
        self._file, self._lock = scratch.spool(), threading.Lock()
        weakref.finalize(self, self._file.close)
        #: For each block: where each column starts and the last ends, among lengths and bytes.
        self._cuts: list[np.ndarray] = []

    def add(self, block: pa.Table) -> None:
        """Append a block of rows, whose columns are large strings with none missing."""
        chunks = [chunk for column in block.columns for chunk in column.chunks]
        if not len(block):
            return
        cells = pa.concat_arrays(chunks)
        ends = np.frombuffer(cells.buffers()[1], np.int64, len(cells) + 1)
        lengths = arrow.binary_length(cells).to_numpy().astype(_LENGTH)
        firsts, start = np.arange(0, len(cells) + 1, len(block)), self._file.tell()
        self._cuts.append(
            start + np.array([firsts * _LENGTH.itemsize, lengths.nbytes + ends[firsts]])
        )
        with scratch.explained():
            self._file.write(lengths.data)
            self._file.write(cells.buffers()[2][: ends[-1]])
            self._file.flush()

    def column(self, position: int) -> pa.Array:
        cuts = np.array([each[:, position : position + 2] for each in self._cuts], int)
        lengths, text = (self._joined(spans) for spans in cuts.reshape(-1, 2, 2).swapaxes(0, 1))
        ends = np.append(0, lengths.view(_LENGTH).cumsum(dtype=np.int64))
        return pa.LargeStringArray.from_buffers(len(ends) - 1, *map(pa.py_buffer, (ends, text)))

    def _joined(self, spans: np.ndarray) -> np.ndarray:
        places = [0, *np.diff(spans).cumsum().tolist()]
        joined = np.empty(places[-1], np.uint8)
        with self._lock:
            for start, (place, end) in zip(spans[:, 0].tolist(), pairwise(places), strict=True):
                self._file.seek(start)
                self._file.readinto(joined[place:end])  # type: ignore[attr-defined]
        return joined
