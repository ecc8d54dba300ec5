"""From a path, the built-in data, a frame or an array to a Table."""

import io
import os
from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from lonscope import matrices
from lonscope.errors import InputError
from lonscope.runtime import files
from lonscope.spelling import option
from lonscope.tables import headless
from lonscope.tables.names import tidy
from lonscope.tables.sources import arff, workbook
from lonscope.tables.sources.delimited import read_delimited
from lonscope.tables.table import Table, check_shape, check_size, with_names, without_rows

_WDBC_MEASURES = (
    "radius",
    "texture",
    "perimeter",
    "area",
    "smoothness",
    "compactness",
    "concavity",
    "concave points",
    "symmetry",
    "fractal dimension",
)


def load(
    source: Any, target: object, sheet: object, skip_rows: Collection[int], no_header: bool = False
) -> Table:
    table = _load(source, None if no_header else target, sheet, skip_rows, no_header)
    if no_header and table.header_row is None:
        raise InputError(
            f"{option('no_header', True)} is for text files and workbooks, and this table's "
            "columns have names. Leave it out."
        )
    return headless.numbered(table) if no_header else table


def _load(
    source: Any, target: object, sheet: object, skip_rows: Collection[int], no_header: bool
) -> Table:
    if isinstance(source, str) and source == "wdbc":
        return _typed(_wdbc(), skip_rows, first_row=1, target="diagnosis")
    if not isinstance(source, str | os.PathLike):
        return _typed(_frame_of(source), skip_rows, first_row=0, own_types=True)
    raw, name = files.read_bytes(source), Path(source).name
    if raw.startswith(workbook.SIGNATURES):
        return workbook.read_workbook(raw, name, target, sheet, skip_rows, no_header)
    if sheet is not None:
        raise InputError(
            f"{name} is not a workbook, so it has no sheets. Leave out {option('sheet')}."
        )
    # A CSV file may begin with the gene PAR1.
    if raw.startswith(b"PAR1") and (raw.endswith(b"PAR1") or raw[4:5] == b"\x15"):
        return _typed(_parquet(raw, name), skip_rows, first_row=1)
    text = files.decode(raw, name)
    del raw
    if arff.SIGNATURE.match(text):
        return arff.read_arff(text, skip_rows)
    return read_delimited(text, target, skip_rows, no_header)


def _typed(frame: pd.DataFrame, skip_rows: Collection[int], first_row: int, **about: Any) -> Table:
    frame = frame.copy(deep=False)
    frame.index = pd.RangeIndex(first_row, first_row + len(frame))
    return Table(without_rows(frame, skip_rows), first_row=first_row, **about)


def _wdbc() -> pd.DataFrame:
    """scikit-learn's copy, read in place because importing scikit-learn takes a second."""
    package = find_spec("sklearn")
    assert package is not None and package.origin is not None
    path = Path(package.origin).parent / "datasets" / "data" / "breast_cancer.csv"
    values = np.loadtxt(path, delimiter=",", skiprows=1)
    names = [form.format(m) for form in ("mean {}", "{} error", "worst {}") for m in _WDBC_MEASURES]
    frame = pd.DataFrame(values[:, :-1], columns=names)
    return frame.assign(diagnosis=np.where(values[:, -1] == 0, "malignant", "benign"))


def _parquet(raw: bytes, name: str) -> pd.DataFrame:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(raw))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        # Without pandas' metadata a stored index is a column, as it would be in a CSV file.
        frame = file.read().to_pandas(ignore_metadata=True)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{name} is a damaged Parquet file ({error}). Export it again.") from None
    names = ["" if name.startswith("__index_level_") else tidy(name) for name in frame.columns]
    frame.columns = names
    for position, dtype in enumerate(frame.dtypes):
        # The order of an unordered dictionary is an accident of the writer.
        if isinstance(dtype, pd.CategoricalDtype) and not dtype.ordered:
            frame.isetitem(position, np.asarray(frame.iloc[:, position]))
    return frame


def _frame_of(source: Any) -> pd.DataFrame:
    if isinstance(source, io.IOBase):
        raise InputError("Cannot read from an open file. Pass its path, or a frame.")
    check_size(source)
    is_frame = isinstance(source, pd.DataFrame) or hasattr(source, "to_pandas")
    if hasattr(source, "to_pandas"):
        source = source.to_pandas()
    elif sparse.issparse(source) and source.ndim == 2:
        source = matrices.as_frame(source)
    try:
        frame = pd.DataFrame(source, copy=False)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"Cannot make a table of this {type(source).__name__} ({error}). "
            "Pass a path, a frame, or an array with a row for each sample."
        ) from None
    check_size(frame)
    numbered = not is_frame and frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    names = [f"x{name}" if numbered else str(name) for name in frame.columns.tolist()]
    return with_names(frame, names)
