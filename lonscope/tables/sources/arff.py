"""Weka's ARFF: dense and sparse rows, with the labels in their declared order."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

import pandas as pd

from lonscope.errors import InputError
from lonscope.runtime.counting import counted
from lonscope.spelling import option
from lonscope.tables.cells.text import TEXT
from lonscope.tables.messages import first_cell
from lonscope.tables.sources.splitting import split_cells
from lonscope.tables.table import Table, check_shape

SIGNATURE = re.compile(r"(?:\s*+%[^\n]*+)*+\s*+@(?:relation|attribute)\b", re.IGNORECASE)
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+" """.strip()
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_CODE = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_CELL = re.compile(rf"((?:{_QUOTED}|[^,])*+),")
_WORD = re.compile(rf"{_QUOTED}|\S+")
_NEEDS_CARE = re.compile(r"""['"{%]""")
_WEIGHT = re.compile(r"\{\s*([-+.\deE]+)\s*\}[\s,]*")
#: The column that the rows' weights become.
_WEIGHTS = "{weight}"
_NUMERIC_TYPES = ("numeric", "real", "integer")


class _Attribute(NamedTuple):
    name: str
    labels: list[str] | None = None
    numeric: bool = False


def read_arff(text: str, skip_rows: Collection[int]) -> Table:
    """The table, whose rows are numbered by their lines."""
    lines = enumerate(text.split("\n"), 1)
    declared, data_line = _read_header(lines)
    names = [attribute.name for attribute in declared]
    check_shape(text.count("\n") - data_line, len(names))
    weights: dict[int, str] = {}
    body = "".join(
        ("" if number in skip_rows else _as_csv(line, number, declared, weights)) + "\n"
        for number, line in lines
    )
    block = split_cells(body, ",", len(names)).below(data_line + 1)
    frame = block.cells.to_pandas(types_mapper=lambda _: TEXT, use_threads=False)
    frame.index, frame.columns = block.numbers, range(len(names))
    for number in block.odd:
        raise InputError(
            f"Line {number} does not have one value for each of the "
            f"{counted(len(names), 'attribute')}. Mend it, or pass {option('skip_rows', number)}."
        )
    for position, (name, labels, _) in enumerate(declared):
        if labels is not None:
            frame[position] = _nominal(frame[position], name, labels)
    frame = frame.set_axis(names, axis=1)
    if is_weighted := not set(weights.values()) <= {"1", "1.0"}:
        cells = pd.Series(weights, dtype=TEXT).reindex(frame.index, fill_value="1")
        frame.insert(len(names), _WEIGHTS, cells, allow_duplicates=True)
    return Table.of(
        frame,
        target=names[-1],
        weight=_WEIGHTS if is_weighted else None,
        nominal=frozenset(attribute.name for attribute in declared if attribute.labels),
        numeric=frozenset(attribute.name for attribute in declared if attribute.numeric),
        first_row=data_line + 1,
    )


def _read_header(lines: Iterator[tuple[int, str]]) -> tuple[list[_Attribute], int]:
    """The attributes, and the number of the @data line."""
    declared: list[_Attribute] = []
    for number, raw in lines:
        line = _without_comment(raw)
        if line.lower() == "@data" and declared:
            return declared, number
        if line and not line.lower().startswith("@relation"):
            declared.append(_attribute(line, number))
    raise InputError("The ARFF file has no @data line. Add it above the rows.")


def _attribute(line: str, number: int) -> _Attribute:
    if match := _ATTRIBUTE.fullmatch(line):
        name, kind = _unquote(match[1]), match[2]
        if kind.startswith("{") and kind.endswith("}"):
            labels = filter(None, map(_unquote, _split(kind[1:-1])))
            return _Attribute(name, list(dict.fromkeys(labels)))
        if kind.lower().startswith((*_NUMERIC_TYPES, "string", "date")):
            return _Attribute(name, numeric=kind.lower().startswith(_NUMERIC_TYPES))
    raise InputError(
        f"Line {number} is not an attribute that can be read: {line[:60]!r}. "
        "Write @attribute NAME and then numeric, string, date or {a,b}."
    )


def _as_csv(raw: str, number: int, declared: list[_Attribute], weights: dict[int, str]) -> str:
    """A row as CSV. Its weight, if it has one, goes into ``weights``."""
    width = len(declared)
    if raw.count(",") == width - 1 > 0 and not _NEEDS_CARE.search(raw):
        return raw
    line = _without_comment(raw)
    if not line:
        return ""
    if (brace := line.rfind("{")) > 0 and (weight := _WEIGHT.fullmatch(line, brace)):
        line, weights[number] = line[:brace], weight[1]
    bare = line.rstrip(", \t")
    if bare.startswith("{") and bare.endswith("}"):
        cells = _fill_sparse(bare, number, declared)
    else:
        # After the last value a comma is one too many, but before it, it leaves that value empty.
        values = _split(bare)
        is_short = len(values) < width and number not in weights
        cells = list(map(_unquote, _split(line) if is_short else values))
    return ",".join('"' + cell.replace('"', '""') + '"' for cell in cells)


def _fill_sparse(line: str, number: int, declared: list[_Attribute]) -> list[str]:
    """A value that a sparse row leaves out is 0, or the first label."""
    cells = [labels[0] if labels else "0" for _, labels, _ in declared]
    for entry in filter(str.strip, _CELL.findall(line[1:-1] + ",")):
        match = re.fullmatch(r"\s*(\d{1,9})\s+(\S.*)", entry)
        if not match or int(match[1]) >= len(cells):
            raise InputError(
                f"Line {number} has {entry.strip()[:60]!r} where an attribute's number (0 to "
                f"{len(cells) - 1}) and its value belong. Mend it, or pass "
                f"{option('skip_rows', number)}."
            )
        cells[int(match[1])] = _unquote(match[2])
    return cells


def _nominal(cells: pd.Series, name: str, labels: list[str]) -> pd.Series:
    cells = cells.str.strip()
    known = cells.isin(labels)
    if len(unknown := cells[~known & ~cells.isin(["", "?"])]):
        raise InputError(
            f"Attribute {name!r} has a label that it does not declare ({first_cell(unknown)}). "
            "Mend it, or add it to the @attribute line."
        )
    return cells.where(known).astype(pd.CategoricalDtype(labels))


def _without_comment(line: str) -> str:
    return _CODE.findall(line)[0].strip()


def _split(text: str) -> list[str]:
    """Values between commas or, as Weka also allows, between spaces."""
    cells = _CELL.findall(text + ",")
    return cells if len(cells) > 1 else _WORD.findall(text)


def _unquote(cell: str) -> str:
    cell = cell.strip()
    if not re.fullmatch(_QUOTED, cell):
        return cell
    return re.sub(
        r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], cell[1:-1]
    ).strip()
