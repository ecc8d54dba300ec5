"""Rows that are not samples: empty ones, repeated headers, totals, and those without a target."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from lonscope.errors import InputError
from lonscope.notices import Notice
from lonscope.spelling import option
from lonscope.tables.cells.columns import Column
from lonscope.tables.cells.text import is_text
from lonscope.tables.messages import first_cell
from lonscope.tables.plain import PlainColumns
from lonscope.wording import reading

_SUMMARY = re.compile(r"(?:(?:grand |sub)?totals?|sum|summe|gesamt|average|mean):?", re.IGNORECASE)


def samples(
    columns: Mapping[str, pd.Series],
    plain: PlainColumns,
    written: Sequence[pd.Series],
    absent: np.ndarray,
    warnings: list[Notice],
) -> np.ndarray:
    """Which rows are samples, of those that are not ``absent``.

    ``written`` are the targets before their missing cells were masked. A sample has at least one.
    """
    targets = [str(cells.name) for cells in written]
    used = np.any([columns[name].notna() for name in targets], axis=0) & ~absent
    if (rest := ~used & ~absent).any():
        filled = [plain.are_filled(rest), *(cells[rest].notna() for cells in columns.values())]
        if len(lost := written[0][rest][np.any(filled, axis=0)]):
            warnings.append(_without_target(lost))
    return without_notes(columns, targets[0], used, warnings, all_text=not plain.positions)


def without_notes(
    columns: Mapping[str, pd.Series],
    key: str,
    used: np.ndarray,
    warnings: list[Notice],
    all_text: bool = True,
    labelled: Collection[str] = (),
) -> np.ndarray:
    """The ``used`` rows, less totals and the repeated headers, which the column ``key`` shows.

    In the ``labelled`` columns, a word such as "average" marks no total.
    """
    text = [cells for cells in columns.values() if is_text(cells) or cells.dtype == object]
    index, used = columns[key].index, used.copy()
    if all_text and len(text) == len(columns) > 1:
        header = used & columns[key].isin([key]).to_numpy()
        if header.any():
            header[header] = np.all([c[header].isin([c.name]) for c in text[:2]], axis=0)
        if header.any():
            warnings.append(reading.repeated_header(index[header][0]))
            used &= ~header
    text = [cells for cells in text if cells.name not in labelled]
    while used.sum() > 2 and _is_summary(text, last := np.flatnonzero(used)[-1]):
        warnings.append(reading.total_row(index[last]))
        used[last] = False
    return used


def _without_target(lost: pd.Series) -> Notice:
    words = lost[lost.map(lambda cell: isinstance(cell, str) and cell.strip() == "NA")]
    if len(words):
        return reading.na_as_target(len(lost), first_cell(words), str(lost.name))
    return reading.rows_without_target(len(lost), lost.index[0])


def _is_summary(text: list[pd.Series], row: int) -> bool:
    """Whether the row's first text is a word such as Total, which its column has nowhere else."""
    for cells in text:
        if isinstance(cell := cells.iloc[row], str):
            return bool(_SUMMARY.fullmatch(cell)) and (cells == cell).sum() == 1
    return False


def check_totals(columns: Mapping[str, Column], target: str) -> None:
    """Refuse a last row without a label in which the target and the other numbers are sums."""
    numeric = {n: c.values for n, c in columns.items() if c.kind == "numeric"}
    if target not in numeric or len(numeric[target]) < 6 or not _ends_in_sum(numeric[target]):
        return
    if sum(map(_ends_in_sum, numeric.values())) > max(1, len(numeric) / 2):
        row = numeric[target].index[-1]
        raise InputError(
            f"Row {row} holds the totals of the rows above. Pass {option('skip_rows', row)}."
        )


def _ends_in_sum(cells: pd.Series) -> bool:
    values = cells.to_numpy(float, na_value=np.nan)
    with np.errstate(over="ignore"):
        return bool(abs(values[-1]) > 1 and np.isclose(values[-1], np.nansum(values[:-1]), 1e-4))
