"""Finding the header among the first rows of a file or sheet."""

from collections.abc import Sequence
from statistics import median_high

from lonscope.tables.names import fold

#: How far down the header is looked for.
FIRST_ROWS = 200


def names_target(row: Sequence[object], target: object) -> bool:
    return target is not None and fold(target) in map(fold, row)


def find_header(rows: Sequence[Sequence[object]], target: object) -> int | None:
    """The position of the first row that names the target and is too full to be a title.

    When none does, the likeliest header serves to suggest other names. None without any cell.
    """
    filled = [sum(bool(str(cell).strip()) for cell in row) for row in rows]
    if not any(filled):
        return None
    usual = median_high(count for count in filled if count)
    full = [position for position, count in enumerate(filled) if 2 * count > usual]
    named = [position for position in full if names_target(rows[position], target)]
    # In a narrow table, a note such as "Target:, outcome" is nearly as full as the header.
    return next(
        (p for p in named if not str(rows[p][0]).rstrip().endswith(":")), (named or full)[0]
    )
