"""CSV that a spreadsheet opens without running or garbling any of it."""

import json
import os
import re
from typing import IO, Any

import pandas as pd

# What a spreadsheet would take for a formula. A plain signed number is harmless.
_FORMULA = re.compile(r"\t|\s*(?:[=@]|[+-](?![0-9]*\.?[0-9]+\Z))")


def write_csv(
    frame: pd.DataFrame, target: str | os.PathLike[str] | IO[str], has_header: bool = True
) -> None:
    """Write a frame, without its index, to a path or a text stream.

    Text that starts like a formula gets a leading apostrophe, and lists and maps become JSON.
    """
    header = [_cell(name) for name in frame.columns]
    safe = frame.set_axis(range(len(header)), axis="columns")
    words = list(header)
    for position, column in safe.select_dtypes(["object", "string", "category"]).items():
        if pd.api.types.infer_dtype(column) != "string":
            safe[position] = column = pd.Series(map(_cell, column), column.index, dtype=object)
        # Millions of edges name few optima, so each distinct text is looked at once.
        distinct = column.dropna().unique()
        words.extend(distinct)
        if any(_cell(word) != word for word in distinct):
            safe[position] = column.map(_cell, na_action="ignore")
    # Excel needs the byte-order mark to read accents; without any, it only trips up scripts.
    encoding = "utf-8" if all(str(word).isascii() for word in words) else "utf-8-sig"
    safe.to_csv(
        target, header=has_header and header, index=False, encoding=encoding, lineterminator="\n"
    )


def _cell(value: Any) -> Any:
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if not isinstance(value, str):
        return value
    # The csv module leaves a bare carriage return unquoted, where it would start a new row.
    text = value.replace("\r\n", "\n").replace("\r", "\n")
    return f"'{text}" if _FORMULA.match(text) else text
