"""Finding the header among the first rows of a file or sheet."""

from collections.abc import Sequence
from statistics import median_high

from lonscope.tables.names import fold

#: How far down the header is looked for.
FIRST_ROWS = 200


def names_target(row: Sequence[str], target: object) -> bool:
    # Looking in the joined row first spares folding each cell of a wide one.
    wanted = fold(target)
    return target is not None and wanted in fold(",".join(row)) and wanted in map(fold, row)


def find_header(rows: Sequence[Sequence[str]], target: object) -> int | None:
    """The position of the first row that names the target and is too full to be a title.

    When none does, the likeliest header serves to suggest other names. None without any cell.
    """
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        return None
    usual = median_high(count for count in filled if count)
    full = [position for position, count in enumerate(filled) if 2 * count > usual]
    # In a narrow table, a note such as "Target:, outcome" is nearly as full as the header.
    likely = (position for position in full if not rows[position][0].rstrip().endswith(":"))
    return next((position for position in likely if names_target(rows[position], target)), full[0])
