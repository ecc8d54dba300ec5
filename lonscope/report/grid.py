"""The grid of features by good subsets, in an order that shows what stays and what swaps."""

from typing import Any, NamedTuple

import pandas as pd

from lonscope.findings import Results
from lonscope.model import bit_matrix
from lonscope.runtime.plain import plain

#: More columns than this could not be told apart on a phone.
_MOST_SUBSETS = 40


class Grid(NamedTuple):
    #: ``feature, verdict, count``, its ``block``'s title, and by column whether it is ``held``.
    rows: list[dict[str, Any]]
    #: Each column's score. The first column is the recommended subset.
    scores: list[float | None]


def grid(results: Results) -> Grid | None:
    """The study's grid; None unless there are subsets to compare."""
    subsets, verdicts = results.findings.subsets, results.findings.verdicts
    if subsets is None or verdicts is None or len(subsets) < 2:
        return None
    subsets = subsets.sort_values("recommended", ascending=False, kind="stable", ignore_index=True)
    held = pd.DataFrame(bit_matrix(subsets.bits, len(verdicts)).T)
    rows = verdicts[["feature", "verdict"]].assign(count=held.sum(axis=1), chosen=held[0])
    held = held.iloc[:, :_MOST_SUBSETS]
    rows = rows[held.any(axis=1)].sort_values(["chosen", "count"], ascending=False)
    blocks = dict.fromkeys(rows.index[rows["count"] == len(subsets)], "In every good subset")
    for feature, stand_ins in _single_swaps(held).items():
        title = f"{rows.feature[feature]}, and what can take its place alone"
        members = [feature, *(row for row in rows.index if row in stand_ins and row not in blocks)]
        blocks |= dict.fromkeys(members, title if members[1:] else "Replaced alone by one above")
    together = "Swapped together with others"
    blocks |= {row: together for row in rows.index if row not in blocks}
    rows = rows.loc[list(blocks)].assign(block=list(blocks.values()))
    held = held.loc[rows.index]
    order = [0, *sorted(held.columns[1:], key=lambda column: held[column].tolist(), reverse=True)]
    rows["held"] = held[order].to_numpy().tolist()
    return Grid(plain(rows), plain(subsets.score[order]))


def _single_swaps(held: pd.DataFrame) -> dict[int, set[int]]:
    """By recommended feature: those that a subset has in its place, with no other change."""
    found: dict[int, set[int]] = {}
    for _, subset in held.items():
        dropped, added = held.index[held[0] & ~subset], held.index[subset & ~held[0]]
        if len(dropped) == len(added) == 1:
            found.setdefault(dropped[0], set()).add(added[0])
    return found
