"""From a path, the built-in data, a frame or an array to a Table."""

import io
import os
from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from lonscope import matrices
from lonscope.errors import InputError
from lonscope.runtime import files
from lonscope.runtime.text import Text
from lonscope.spelling import option
from lonscope.tables import headless
from lonscope.tables.sources import arff, lazy, parquet, workbook
from lonscope.tables.sources.delimited import HEAD, MOST_LINES, read_delimited
from lonscope.tables.table import Table, check_shape, check_size, with_names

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
    source: Any,
    target: object,
    sheet: object,
    skip_rows: Collection[int],
    no_header: bool = False,
    on_disk: bool = True,
) -> Table:
    """Unless the cells may stay ``on_disk``, a file has no more of them than a frame may."""
    how = _How(None if no_header else target, sheet, skip_rows, no_header, on_disk)
    table = _load(source, how)
    if no_header and table.header_row is None:
        raise InputError(
            f"{option('no_header', True)} is for text files and workbooks, and this table's "
            "columns have names. Leave it out."
        )
    return headless.numbered(table) if no_header else table


class _How(NamedTuple):
    target: object
    sheet: object
    skip_rows: Collection[int]
    no_header: bool
    on_disk: bool


def _load(source: Any, how: _How) -> Table:
    if isinstance(source, str) and source == "wdbc":
        return _typed(_wdbc(), first_row=1, target="diagnosis").without(how.skip_rows)
    if lazy.is_lazy(source):
        return lazy.read_lazy(source, how.on_disk).without(how.skip_rows)
    if not isinstance(source, str | os.PathLike):
        return _typed(_frame_of(source), first_row=0, own_types=True).without(how.skip_rows)
    with files.explained(source):
        if (path := Path(source).expanduser()).is_dir():
            _refuse_sheet(path.name, how)
            return _checked(parquet.read_folder(path), how)
    with files.opened(source) as stream:
        return _of_file(stream, path, how)


def _of_file(stream: IO[bytes], path: Path, how: _How) -> Table:
    name, first = path.name, stream.read(8)
    stream.seek(0)
    if first.startswith(workbook.SIGNATURES):
        about = how.target, how.sheet, how.skip_rows, how.no_header
        return workbook.read_workbook(files.whole(stream, name), name, *about)
    _refuse_sheet(name, how)
    if parquet.is_parquet(first):
        source = path if files.size_of(stream) else files.whole(stream, name)
        return _checked(parquet.read_file(source, name), how)
    if (text := Text(stream, name, MOST_LINES)).is_blank:
        raise files.empty(name)
    if arff.SIGNATURE.match(text.head(HEAD)):
        return arff.read_arff(text.whole(), how.skip_rows)
    return read_delimited(text, how.target, how.skip_rows, how.no_header, how.on_disk)


def _refuse_sheet(name: str, how: _How) -> None:
    if how.sheet is not None:
        raise InputError(
            f"{name} is not a workbook, so it has no sheets. Leave out {option('sheet')}."
        )


def _checked(table: Table, how: _How) -> Table:
    check_shape(len(table.rows), len(table.names), on_disk=how.on_disk)
    return table.without(how.skip_rows)


def _typed(frame: pd.DataFrame, first_row: int, **about: Any) -> Table:
    frame.index = pd.RangeIndex(first_row, first_row + len(frame))
    return Table.of(frame, first_row=first_row, **about)


def _wdbc() -> pd.DataFrame:
    """scikit-learn's copy, read in place because importing scikit-learn takes a second."""
    package = find_spec("sklearn")
    assert package is not None and package.origin is not None
    path = Path(package.origin).parent / "datasets" / "data" / "breast_cancer.csv"
    values = np.loadtxt(path, delimiter=",", skiprows=1)
    names = [form.format(m) for form in ("mean {}", "{} error", "worst {}") for m in _WDBC_MEASURES]
    frame = pd.DataFrame(values[:, :-1], columns=names)
    return frame.assign(diagnosis=np.where(values[:, -1] == 0, "malignant", "benign"))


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
