"""What the reader tells of a table: what it left out, what it guessed, and what looks wrong.

A ``cell`` is the place and content of the first one that a warning is about. Where it is a
feature's and may be stored, it is ``quoted``.
"""

from collections.abc import Sequence
from typing import TypedDict

from lonscope.notices import notice
from lonscope.runtime.counting import counted
from lonscope.spelling import option


class Few(TypedDict):
    """The first items of a list that has ``count``."""

    first: list[str]
    count: int


def listed(few: Few, hint: str = " (lonscope inspect lists all)") -> str:
    rest = few["count"] - len(few["first"])
    return ", ".join(few["first"]) + f" and {rest:,} more{hint}" * (rest > 0)


def _aside(text: str) -> str:
    return f" ({text})" if text else ""


# Where the table is


@notice
def other_sheet(title: str, other: str, is_hidden: bool) -> str:
    hidden = "hidden " * is_hidden
    return f"Read sheet {title!r}. Pass {option('sheet', other)} to read that {hidden}one instead."


@notice
def hidden_sheet(title: str) -> str:
    return f"Sheet {title!r} is hidden. Pass {option('sheet', 'NAME')} if you meant another."


@notice
def stray_cells(cells: Few, file: str) -> str:
    return (
        f"Passed over {listed(cells)} in {file}, far from all other cells of the sheet. "
        "Move a cell to the table if it belongs there."
    )


@notice
def shared_names(renamed: Few) -> str:
    return f"Some columns share a name, so {listed(renamed)}."


# Rows


@notice
def rows_without_target(count: int, row: int) -> str:
    return f"Left out {counted(count, 'row')} without a target (the first is row {row})."


@notice
def na_as_target(count: int, cell: str, target: str) -> str:
    return (
        f"Left out {counted(count, 'row')} without a target ({cell}). "
        f"Pass {option('categorical', target)} if NA is a class."
    )


@notice
def repeated_header(row: int) -> str:
    return f"Left out row {row} and any other repeated header."


@notice
def total_row(row: int) -> str:
    return f"Left out row {row}, which sums up the table."


@notice
def weightless_rows(count: int) -> str:
    return f"Left out {counted(count, 'row')} of weight 0."


@notice
def weights_of_file(column: str) -> str:
    return (
        f"Rows count by their weights in the file. Pass {option('drop', column)} to have them "
        "count alike."
    )


@notice
def weights_overruled() -> str:
    return f"Rows count by {option('weight')}, and not by their weights in the file."


# The target


@notice
def last_column_as_target(target: str) -> str:
    return f"Took the last column, {target}, as the target. {option('target')} names one."


@notice
def guessed_task(target: str, count: int, is_classes: bool) -> str:
    taken, other = ("classes", "a quantity") if is_classes else ("a quantity", "classes")
    task = "regression" if is_classes else "classification"
    counts = "" if is_classes else f", or {option('task', 'counts')} if they count events"
    return (
        f"The target {target!r} has {count} different whole numbers, which were read as {taken}. "
        f"Pass {option('task', task)} if they are {other}{counts}."
    )


@notice
def zeros_under_logarithm(target: str) -> str:
    return (
        f"The target {target!r} has zeros, so {option('log_target', True)} takes "
        f"log(1 + {target}). That changes values below 1 very little: if most are, write them in "
        "a smaller unit."
    )


@notice
def skewed_target(target: str, median: float, largest: float) -> str:
    return (
        f"The target {target!r} is skewed (median {median:,.4g}, largest {largest:,.4g}), so a few "
        f"rows decide the score. Pass {option('log_target', True)} if an error matters in "
        "proportion to the value."
    )


# Cells


@notice
def two_decimal_marks(comma: str, point: str) -> str:
    return (
        f"Column {comma!r} was read with a decimal comma, and {point!r} with a point. "
        f"Pass {option('categorical', comma)} if its cells are not numbers."
    )


@notice
def leading_zeros(column: str, quoted: str = "") -> str:
    return (
        f"Column {column!r} was read as numbers, though some have leading zeros{_aside(quoted)}. "
        f"Pass {option('categorical', column)} if they are codes."
    )


@notice
def numbers_and_text(column: str, quoted: Sequence[str] = ("", "TEXT")) -> str:
    cell, text = quoted
    return (
        f"Column {column!r} mixes numbers and text{_aside(cell)}, so it was read as categories. "
        f"Pass {option('missing_values', text)} if that means missing."
    )


@notice
def merged_labels(column: str, quoted: Few | None = None) -> str:
    merged = listed(quoted) if quoted else "some spellings as one label"
    return (
        f"In column {column!r}, read {merged}. "
        f"Pass {option('categorical', column)} to keep them apart."
    )


@notice
def case_kept(column: str, quoted: Few | None = None) -> str:
    codes = listed(quoted, hint="") if quoted else "labels that differ only by case"
    return (
        f"In column {column!r}, {codes} count as different codes. Write them in "
        f"one case if they are not, or pass {option('categorical', column)} if they are."
    )


@notice
def checkboxes(columns: Few) -> str:
    return (
        f"Read the blank cells of {listed(columns)} as 0, since all others hold one mark, like a "
        f"checkbox. Pass {option('drop', 'COL')} if blank means unknown."
    )


@notice
def dates_as_days(column: str) -> str:
    return f"The dates in column {column!r} were read as days since 1970."


@notice
def unseen_categories(column: str, count: int, cell: str) -> str:
    return (
        f"Column {column!r} has {counted(count, 'cell')} of a category that the model has not "
        f"seen in five rows or more ({cell})."
    )


@notice
def far_values(column: str, count: int, cell: str) -> str:
    return f"Column {column!r} has {counted(count, 'value')} far outside the study's ({cell})."


NO_VALUE = "All that the model uses is missing."
NO_SAMPLE = "The row is empty, skipped, a header or a total."


def doubt(column: str, is_number: bool) -> str:
    """To stand beside a row's prediction, before any others."""
    what = "far outside the study's values" if is_number else "none of the model's categories"
    return f"Its {column!r} is {what}. "


@notice
def no_values(columns: Few) -> str:
    return f"No row has a value for {listed(columns, hint='')}."


# Guards


@notice
def copied_rows(count: int, row: int, original: int) -> str:
    return (
        f"Left out {counted(count, 'duplicate row')} (row {row} repeats row {original}), so that "
        f"each observation counts once. Pass {option('trust', 'copies')} if they are separate ones."
    )


@notice
def grouped_by(columns: Few) -> str:
    return (
        f"Rows that share {listed(columns)} stay in one fold, as an identifier that repeats marks "
        f"a group. Pass {option('trust', 'ids')} if it is an ordinary feature."
    )


@notice
def ordered_by(column: str, target: str) -> str:
    return (
        f"The target {target!r} follows itself in the order of {column!r}, so each fold predicts "
        f"later rows from earlier ones. Pass {option('trust', 'folds')} to shuffle them."
    )


@notice
def codes_as_gaps(found: Few) -> str:
    return (
        f"Read {listed(found)} as missing: such a code lies far from its column's other values. "
        f"Pass {option('trust', 'cells')} if it is a real value."
    )


@notice
def coded_targets(count: int, row: int, code: float) -> str:
    return (
        f"Left out {counted(count, 'row')} whose target is a code for missing (row {row}: "
        f"{code:.12g}). Pass {option('trust', 'cells')} if that is a real value."
    )


@notice
def far_cells(places: Few, quoted: Sequence[float] = ()) -> str:
    shown = [f" ({value:.12g})" for value in quoted] or [""] * len(places["first"])
    cells = Few(first=list(map(str.__add__, places["first"], shown)), count=places["count"])
    return (
        f"A cell far from the rest of its column counts as the nearest other value: "
        f"{listed(cells)}. Pass {option('trust', 'cells')} to take it as it is."
    )


# Columns


@notice
def left_out_ids(columns: Few) -> str:
    return (
        f"Left out {listed(columns)} as an identifier. Pass {option('trust', 'ids')} to search it."
    )


@notice
def left_out(columns: Few, why: str) -> str:
    reason = {
        "empty": "without any value",
        "constant": "as constant",
        "index": "as an unnamed index",
        "identifier": "as identifier-like (nearly every row has its own value)",
        "date": f"as dates ({option('time', 'COL')} orders the folds by one)",
    }[why]
    return (
        f"Left out {listed(columns)} {reason}. Pass {option('keep', 'COL')} to put one in every "
        f"subset, or {option('as_is', True)} to search them all."
    )


@notice
def too_many_categories(columns: Few, most: int) -> str:
    return (
        f"Left out {listed(columns)} for having over {most:,} categories. "
        "Merge its rare ones to use it."
    )


@notice
def kept_revealing(columns: Few) -> str:
    return (
        f"Kept {listed(columns)}, though alone enough to give the target away. "
        f"Pass {option('drop', 'COL')} for one that is not known before the target is."
    )


@notice
def class_in_one_group(classes: Few) -> str:
    return (
        f"All rows of the class {listed(classes)} lie in one group, so a model that is tested on "
        "that group has never seen the class. Merge or remove it, or add groups."
    )


@notice
def kept_constant(columns: Few) -> str:
    return (
        f"Kept {listed(columns)}, though constant. Pass {option('drop', 'COL')} to leave one out."
    )


@notice
def kept_identifiers(columns: Few) -> str:
    return (
        f"Kept {listed(columns)}, though identifier-like or with many categories. Pass "
        f"{option('group', 'COL')} if one names a patient or site, or {option('drop', 'COL')}."
    )


@notice
def kept_serial_dates(columns: Few) -> str:
    return (
        f"Kept {listed(columns)} as numbers, though they may be dates as a spreadsheet counts "
        f"them. If so, pass {option('time', 'COL')} or {option('drop', 'COL')}."
    )


@notice
def kept_unnamed(columns: Few) -> str:
    return (
        f"Kept {listed(columns)}, though without a name in the header. "
        f"Name it, or pass {option('drop', 'COL')}."
    )


@notice
def kept_copies(copies: Few) -> str:
    return (
        f"Kept duplicate columns, which can replace each other: {listed(copies)}. "
        f"Pass {option('drop', 'COL')} to leave one out."
    )


@notice
def missing_cells(counts: Few) -> str:
    return f"Missing cells are filled in within each fold, or form a category: {listed(counts)}."
