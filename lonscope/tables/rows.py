"""Rows that are not samples: empty ones, repeated headers, totals, and those without a target."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from lonscope.errors import InputError
from lonscope.notices import Notice
from lonscope.runtime import passes
from lonscope.spelling import option
from lonscope.tables.cells.columns import Column
from lonscope.tables.cells.text import is_text
from lonscope.tables.messages import first_cell
from lonscope.tables.written import Masked
from lonscope.wording import reading

_SUMMARY = re.compile(r"(?:(?:grand |sub)?totals?|sum|summe|gesamt|average|mean):?", re.IGNORECASE)


def samples(
    columns: Masked,
    written: Sequence[pd.Series],
    absent: np.ndarray,
    warnings: list[Notice],
) -> np.ndarray:
    """Which rows are samples, of those that are not ``absent``.

    ``written`` are the targets before their missing cells were masked. A sample has at least one.
    """
    targets = [str(cells.name) for cells in written]
    used = np.any([columns[name].notna() for name in targets], axis=0) & ~absent
    if len(lost := written[0][are_filled(columns, ~used & ~absent)]):
        warnings.append(_without_target(lost))
    return without_notes(columns, targets[0], used, warnings)


def are_filled(columns: Masked, asked: np.ndarray) -> np.ndarray:
    """Which of the ``asked`` rows have a value. It reads no more columns than it takes to tell."""
    blank, names = asked.copy(), list(columns) if asked.any() else []
    for gaps in passes.over("Finding empty rows", lambda n: columns[n].isna(), names, len(asked)):
        blank &= np.asarray(gaps)
        if not blank.any():
            break
    return asked & ~blank


def without_notes(
    columns: Masked,
    key: str,
    used: np.ndarray,
    warnings: list[Notice],
    labelled: Collection[str] = (),
) -> np.ndarray:
    """The ``used`` rows, less totals and the repeated headers, which the column ``key`` shows.

    In the ``labelled`` columns, a word such as "average" marks no total.
    """
    names, index, used = columns.may_be_text, columns.table.rows, used.copy()
    if len(names) == len(columns) > 1:
        header = used & columns[key].isin([key]).to_numpy()
        if header.any():
            header[header] = np.all([columns[n][header].isin([n]) for n in names[:2]], axis=0)
        if header.any() and all(map(_may_hold_text, columns.values())):
            warnings.append(reading.repeated_header(index[header][0]))
            used &= ~header
    names = [name for name in names if name not in labelled]
    while used.sum() > 2:
        text = filter(_may_hold_text, map(columns.__getitem__, names))
        if not _is_summary(text, last := np.flatnonzero(used)[-1]):
            break
        warnings.append(reading.total_row(index[last]))
        used[last] = False
    return used


def _may_hold_text(cells: pd.Series) -> bool:
    return is_text(cells) or cells.dtype == object


def _without_target(lost: pd.Series) -> Notice:
    words = lost[lost.map(lambda cell: isinstance(cell, str) and cell.strip() == "NA")]
    if len(words):
        return reading.na_as_target(len(lost), first_cell(words), str(lost.name))
    return reading.rows_without_target(len(lost), lost.index[0])


def _is_summary(text: Iterable[pd.Series], row: int) -> bool:
    """Whether the row's first text is a word such as Total, which its column has nowhere else."""
    for cells in text:
        if isinstance(cell := cells.iloc[row], str):
            return bool(_SUMMARY.fullmatch(cell)) and (cells == cell).sum() == 1
    return False


def check_totals(target: Column, names: Iterable[str], read: Callable[[str], Column]) -> None:
    """Refuse a last row without a label in which the target and the other numbers are sums."""
    if target.kind != "numeric" or len(target.values) < 6 or not _ends_in_sum(target.values):
        return
    are_sums = [_ends_in_sum(each.values) for each in map(read, names) if each.kind == "numeric"]
    if sum(are_sums) > max(1, len(are_sums) / 2):
        row = target.values.index[-1]
        raise InputError(
            f"Row {row} holds the totals of the rows above. Pass {option('skip_rows', row)}."
        )


def _ends_in_sum(cells: pd.Series) -> bool:
    values = cells.to_numpy(float, na_value=np.nan)
    with np.errstate(over="ignore"):
        return bool(abs(values[-1]) > 1 and np.isclose(values[-1], np.nansum(values[:-1]), 1e-4))
