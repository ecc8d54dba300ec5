"""Bounding the pull of single cells: codes become gaps, and far cells the nearest other value."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from lonscope import matrices
from lonscope.dataset import Dataset, Target
from lonscope.notices import Notice
from lonscope.runtime import passes
from lonscope.storage import Values, values_of
from lonscope.tables.guards import codes, far
from lonscope.tables.messages import few
from lonscope.wording import reading

#: More far cells than this are a kind of row, and no slip. A feature may also have this share.
_MOST_FAR, _SHARE = 4, 1 / 1000
#: The false alarms that a heavy tail may raise. The features of a quantity may raise more: there
#: one wild prediction ruins the score, and a cell that the target bears out is left alone.
_RATE, _BESIDE_A_QUANTITY = 0.02, 0.5


def without_coded_targets(
    dataset: Dataset, rows: pd.Index, warnings: list[Notice]
) -> tuple[Dataset, np.ndarray]:
    """Return the dataset with gaps for its targets' codes, and which rows have no target left."""
    values, has_codes = [], False
    for target in dataset.targets:
        y = _as_written(target)
        is_coded = np.isin(y, [] if target.classes else codes.codes_in(y))
        values.append(np.where(is_coded, np.nan, target.y) if is_coded.any() else target.y)
        if is_coded.any():
            first, has_codes = is_coded.argmax(), True
            warnings.append(reading.coded_targets(is_coded.sum(), rows[first], y[first]))
    is_left_out = np.logical_and.reduce(np.isnan(values))
    return dataset.with_values(values) if has_codes else dataset, is_left_out


def bounded(dataset: Dataset, rows: pd.Index, warnings: list[Notice]) -> Dataset:
    """Return the dataset without codes in its features, or far cells there and in its target."""
    matrix, most = dataset.cells, max(_MOST_FAR, int(_SHARE * len(rows)))
    low, high, _ = dataset.storage.ranges
    has_code = codes.may_be_codes(low) | codes.may_be_codes(high)
    suspects = (has_code | far.may_have_far(matrix, most)) & ~np.array(dataset.categorical)
    changes, coded, moved = {}, list[tuple[str, float]](), dict[str, float]()
    is_extreme = np.zeros(len(rows), bool)

    def far_rows(cells: np.ndarray, limits: tuple[float, float]) -> np.ndarray:
        return np.flatnonzero(((cells < limits[0]) | (cells > limits[1])) & ~is_extreme)

    def note(name: str, at: np.ndarray, cells: np.ndarray) -> None:
        moved.update(zip((f"row {row} of {name!r}" for row in rows[at]), cells, strict=True))

    values = [each.y for each in dataset.targets]
    quantities = {j: each for j, each in enumerate(dataset.targets) if each.task == "regression"}
    for j, each in quantities.items():
        at = far_rows(each.y, limits := far.limits(each.y, _MOST_FAR, _RATE))
        values[j] = each.y.clip(*limits)
        note(each.target, at, each.y[at])
    # Where a target goes furthest too, it bears a far feature out.
    for y in map(values.__getitem__, quantities):
        is_end = (y == np.nanmin(y)) | (y == np.nanmax(y))
        is_extreme |= is_end & ~pd.Index(y).duplicated(keep=False)
    rate = _BESIDE_A_QUANTITY if quantities else _RATE

    def flaws(column: int) -> tuple[list[float], np.ndarray, np.ndarray, np.ndarray]:
        """Its codes; and the rows of its far cells, their values, and the nearest other ones."""
        cells = matrices.column(matrix, column)
        if found := codes.codes_in(cells) if has_code[column] else []:
            cells = np.where(np.isin(cells, found), np.nan, cells)
        at = far_rows(cells, limits := far.limits(cells, most, rate))
        return found, at, cells[at], cells[at].clip(*limits)

    columns = np.flatnonzero(suspects).tolist()
    flawed = passes.over("Checking far cells", flaws, columns, len(rows))
    for column, (found, at, cells, nearest) in zip(columns, flawed, strict=True):
        coded += [(dataset.features[column], code) for code in found]
        note(dataset.features[column], at, cells)
        if found or len(at):
            changes[column] = partial(_mended, found, at, nearest)
    if coded:
        warnings.append(reading.codes_as_gaps(few([f"{c:.12g} in {name!r}" for name, c in coded])))
    if moved:
        warnings.append(reading.far_cells(few(list(moved)), list(moved.values())))
    if not (coded or moved):
        return dataset
    notation = replace(dataset.notation, codes=tuple(coded))
    storage = dataset.storage.changed(changes)
    return dataset.with_values(values).with_storage(storage, notation=notation)


def _as_written(target: Target) -> np.ndarray:
    inverse = {"log": np.exp, "log1p": np.expm1}.get(target.log_target or "")
    return inverse(target.y).round(6) if inverse else target.y


def _mended(found: list[float], rows: np.ndarray, nearest: np.ndarray, column: Values) -> Values:
    """The column with gaps for the codes ``found``, and the ``nearest`` values in these rows.

    Whole numbers become floats only if they have to hold a gap.
    """
    values = pd.Series(column).to_numpy(float, na_value=np.nan)
    values = np.where(np.isin(values, found), np.nan, values)
    values[rows] = nearest
    if matrices.is_sparse_type(column.dtype):
        return pd.arrays.SparseArray(values, fill_value=0.0)
    cells = pd.Series(values, copy=False)
    needs_floats = cells.hasnans and isinstance(column.dtype, np.dtype) and column.dtype.kind != "f"
    return values_of(cells if needs_floats else cells.astype(column.dtype))
