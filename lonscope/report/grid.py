"""The grid of features by good subsets, in an order that shows what stays and what swaps."""

from typing import Any, NamedTuple

import pandas as pd

from lonscope.findings import VERDICTS, Results
from lonscope.model import bit_matrix
from lonscope.runtime.plain import plain

#: More columns than this could not be told apart on a phone.
_MOST_SUBSETS = 40


class Grid(NamedTuple):
    #: ``feature, verdict, block, count`` and, for each column, whether it is ``held``.
    rows: list[dict[str, Any]]
    #: Each column's score. The first column is the recommended subset.
    scores: list[float | None]


def grid(results: Results) -> Grid | None:
    """None unless there are subsets to compare."""
    subsets, verdicts = results.findings.subsets, results.findings.verdicts
    if subsets is None or verdicts is None or len(subsets) < 2:
        return None
    subsets = subsets.sort_values("recommended", ascending=False, kind="stable", ignore_index=True)
    held = pd.DataFrame(bit_matrix(subsets.bits, len(verdicts)).T)
    rows = verdicts[["feature", "verdict"]].assign(count=held.sum(axis=1), chosen=held[0])
    # The blocks: the features in every subset, each group of stand-ins, and the rest by verdict.
    others = len(verdicts) + verdicts.verdict.map(VERDICTS.index)
    groups = verdicts.group.astype(float).fillna(others)
    rows["block"] = groups.mask(rows["count"] == len(subsets), 0)
    held = held.iloc[:, :_MOST_SUBSETS]
    keys = ["block", "chosen", "count"]
    rows = rows[held.any(axis=1)].sort_values(keys, ascending=[True, False, False])
    held = held.loc[rows.index]
    order = [0, *sorted(held.columns[1:], key=lambda column: held[column].tolist(), reverse=True)]
    rows["held"] = held[order].to_numpy().tolist()
    return Grid(plain(rows), plain(subsets.score[order]))
