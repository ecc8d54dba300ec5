"""A frame's features that are numbers already, NumPy's or sparse, and need no reading by cell.

They are handled in blocks, since pandas' cost for each call adds up to seconds in a wide table.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from lonscope import matrices
from lonscope.dataset import copy_columns
from lonscope.tables.cells.columns import check_finite


class PlainColumns:
    def __init__(self, frame: pd.DataFrame, positions: Mapping[str, int]) -> None:
        """Those of the columns at these positions whose type qualifies."""
        self._frame, dtypes = frame, frame.dtypes.tolist()
        self.positions = {
            name: position
            for name, position in positions.items()
            if isinstance(dtypes[position], np.dtype) and dtypes[position].kind in "fiu"
        }
        self._names: dict[np.dtype, list[str]] = defaultdict(list)
        for name, position in self.positions.items():
            self._names[dtypes[position]].append(name)
        self._blocks: list[tuple[list[str], np.ndarray]] = []
        #: The sparse columns, which stay so in a large table.
        self._sparse: dict[str, pd.arrays.SparseArray] = {}
        if frame.size > matrices.SMALL and matrices.has_sparse(frame):
            arrays = [cells.array for _, cells in frame.items()]
            own = {n: at for n, at in positions.items() if matrices.is_sparse_type(dtypes[at])}
            self._sparse = {name: arrays[at] for name, at in own.items()}
            self.positions |= own

    def are_filled(self, rows: np.ndarray) -> np.ndarray:
        """For each of the rows that this mask picks, whether any of its cells has a value."""
        if self._sparse:
            return np.ones(rows.sum(), bool)
        return self._frame[rows].notna().to_numpy()[:, list(self.positions.values())].any(axis=1)

    def copy(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """Make the table's one copy, of the rows that this mask picks, and give its columns."""
        columns: dict[str, np.ndarray] = {}
        for dtype, names in self._names.items():
            block = np.empty((np.count_nonzero(rows), len(names)), dtype, order="F")
            positions = [self.positions[name] for name in names]
            copy_columns(self._frame, positions, block, slice(None), rows)
            for position in np.flatnonzero(np.isinf(block).any(axis=0)):
                index = self._frame.index[rows]
                check_finite(pd.Series(block[:, position], index, name=names[position]))
            columns |= zip(names, block.T, strict=True)
            self._blocks.append((names, block))
        for name, cells in self._sparse.items():
            self._sparse[name] = cells = cells if rows.all() else cells[rows]
            if np.isinf(cells.sp_values).any():
                check_finite(pd.Series(np.asarray(cells), self._frame.index[rows], name=name))
        return columns | self._sparse

    def frames(self, features: Collection[str]) -> list[pd.DataFrame]:
        """The copy as a frame for each type. Features move up in it over the columns left out."""
        frames = []
        for names, block in self._blocks:
            kept = [position for position, name in enumerate(names) if name in features]
            for place, position in enumerate(kept):
                if place != position:
                    block[:, place] = block[:, position]
            columns = [names[position] for position in kept]
            frames.append(pd.DataFrame(block[:, : len(kept)], columns=columns, copy=False))
        frames.append(
            pd.DataFrame({n: c for n, c in self._sparse.items() if n in features}, copy=False)
        )
        return [frame for frame in frames if frame.shape[1]]
