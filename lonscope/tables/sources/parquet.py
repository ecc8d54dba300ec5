"""A Parquet file, or a folder of them, read one column at a time."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa

from lonscope.errors import InputError
from lonscope.tables.cells.text import TEXT
from lonscope.tables.names import tidy
from lonscope.tables.table import Table

_MAGIC = b"PAR1"
#: What Hive and Spark call the folder of the rows that have no value of its key.
_NO_KEY = "__HIVE_DEFAULT_PARTITION__"
#: So many files are kept open.
_OPEN = 128
_AS_TEXT = dict.fromkeys([pa.string(), pa.large_string()], TEXT)


class _Part(NamedTuple):
    name: str
    source: str | pa.Buffer
    metadata: Any
    schema: pa.Schema
    #: The columns that its folders name, as in ``year=2024``.
    keys: dict[str, str | None]


def is_parquet(first: bytes) -> bool:
    """Whether these first 8 bytes are Parquet's. A CSV file may begin with the gene PAR1."""
    return first.startswith(_MAGIC) and any(byte < 32 and byte not in b"\t\n\r" for byte in first)


def read_file(source: Path | bytes, name: str) -> Table:
    return _table([_part(name, str(source) if isinstance(source, Path) else pa.py_buffer(source))])


def read_parts(files: dict[str, pa.Buffer]) -> Table:
    """These named files one below the other."""
    return _table([_part(name, source) for name, source in files.items()])


def read_folder(folder: Path) -> Table:
    """A folder's Parquet files one below the other, ordered by path, with 2 before 10."""
    if (folder / "_delta_log").exists():
        raise InputError(
            f"{folder.name} is a Delta table, whose files also hold rows that were deleted. "
            "Export it as Parquet."
        )
    paths = sorted((file.relative_to(folder) for file in _files_in(folder)), key=_naturally)
    if not paths:
        raise InputError(f"{str(folder)!r} is a folder without Parquet files. Name a file in it.")
    return _table([_part(str(path), str(folder / path), path.parent.parts) for path in paths])


def _files_in(folder: Path) -> Iterator[Path]:
    for entry in folder.iterdir():
        is_key = "=" in entry.name and entry.is_dir()
        if entry.name.startswith(".") or (entry.name.startswith("_") and not is_key):
            continue
        if entry.is_dir():
            yield from _files_in(entry)
        elif entry.suffix.lower() == ".parquet":
            yield entry
        elif entry.is_file():
            with entry.open("rb") as stream:
                yield from [entry] * is_parquet(stream.read(8))


def _naturally(path: Path) -> tuple[list[str | int], str]:
    pieces = re.split("([0-9]+)", path.as_posix())
    return [int(piece) if j % 2 else piece for j, piece in enumerate(pieces)], path.as_posix()


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{name} is a damaged Parquet file ({error}). Export it again.") from None


def _opened(source: str | pa.Buffer, metadata: Any = None) -> Any:
    from pyarrow import parquet

    stream = pa.OSFile(source) if isinstance(source, str) else pa.BufferReader(source)
    return parquet.ParquetFile(stream, metadata=metadata, pre_buffer=False)


def _part(name: str, source: str | pa.Buffer, folders: tuple[str, ...] = ()) -> _Part:
    with _explained(name):
        file = _opened(source)
        schema, names = file.schema_arrow, file.schema_arrow.names
    pairs = [map(unquote, folder.split("=", 1)) for folder in folders if "=" in folder]
    keys = {key: None if value == _NO_KEY else value for key, value in pairs if key not in names}
    return _Part(name, source, file.metadata, schema, keys)


def _plain(kind: pa.DataType) -> pa.DataType:
    """The order of an unordered dictionary is an accident of the writer."""
    return kind.value_type if pa.types.is_dictionary(kind) and not kind.ordered else kind


def _common_types(parts: list[_Part]) -> list[pa.DataType]:
    """A type may be narrower in some files, as that of whole numbers is until they have a gap."""
    first, kinds = parts[0], list(map(_plain, parts[0].schema.types))
    names = [*first.schema.names, *first.keys]
    for part in parts[1:]:
        if (own := [*part.schema.names, *part.keys]) != names or len(part.keys) != len(first.keys):
            odd = sorted(set(own) ^ set(names))
            raise _unlike(first, part, f"only one has {odd[0]!r}" if odd else "their order differs")
        for position, kind in enumerate(map(_plain, part.schema.types)):
            if kind != (known := kinds[position]):
                both = [pa.schema({"": each}) for each in (known, kind)]
                try:
                    kinds[position] = pa.unify_schemas(both, promote_options="permissive").types[0]
                except pa.ArrowException:
                    cause = f"{names[position]!r} holds {known} in one and {kind} in the other"
                    raise _unlike(first, part, cause) from None
    return kinds


def _unlike(first: _Part, other: _Part, cause: str) -> InputError:
    return InputError(
        f"{first.name} and {other.name} do not have the same columns: {cause}. Export them alike, "
        "or move one out of the folder."
    )


def _table(parts: list[_Part]) -> Table:
    kinds, keys = _common_types(parts), list(parts[0].keys)

    @lru_cache(_OPEN)
    def reader(number: int, thread: int) -> Any:
        """A reader of this file for this thread, as no two threads may share one."""
        return _opened(parts[number].source, parts[number].metadata).reader

    def chunks(number: int, position: int) -> list[pa.Array]:
        name, _, metadata, _, own_keys = parts[number]
        if position >= len(kinds):
            key = pa.scalar(own_keys[keys[position - len(kinds)]], pa.string())
            return [pa.repeat(key, metadata.num_rows)]
        with _explained(name):
            cells = reader(number, threading.get_ident()).read_column(position)
            if len(cells) != metadata.num_rows:
                raise ValueError("its columns differ in length")
            cells.validate(full=True)
            return cells.cast(kinds[position], safe=False).chunks

    def read(position: int) -> pd.Series:
        found = [chunk for number in range(len(parts)) for chunk in chunks(number, position)]
        cells = pa.chunked_array(found, kinds[position] if position < len(kinds) else pa.string())
        with _explained(parts[0].name):
            return cells.to_pandas(use_threads=False, types_mapper=_AS_TEXT.get)

    # A stored index is a column, as it would be in a CSV file.
    names = [*parts[0].schema.names, *keys]
    return Table(
        ["" if name.startswith("__index_level_") else tidy(name) for name in names],
        pd.RangeIndex(1, 1 + sum(part.metadata.num_rows for part in parts)),
        read,
        numbers=frozenset(
            position
            for position, kind in enumerate(kinds)
            if pa.types.is_integer(kind) or pa.types.is_floating(kind)
        ),
        first_row=1,
    )
