"""Subsets beside the recommended one, by the study's own model, metric and folds."""

from collections.abc import Sequence

import pandas as pd

from lonscope.analysis.answer.tables import differences
from lonscope.selection.engine import Selection
from lonscope.selection.table import Subset


def compared(selection: Selection, subsets: Sequence[Subset], recommended: Subset) -> pd.DataFrame:
    """A row for each. ``low`` and ``high`` bound its ``difference``, at the study's error rate."""
    table, scores, rows = selection.table, selection.scores, []
    scores.attempt([recommended, *subsets])
    for subset in subsets:
        difference, low, high, _ = scores.difference(subset, recommended)
        rows.append(
            {"features": table.names(subset), "size": len(subset), "score": scores.score(subset)}
            | {"difference": difference, "low": low, "high": high}
            | ({"cost": selection.costs.total(subset)} if selection.settings.has_costs else {})
            | differences(scores, subset, recommended)
            | {"bits": table.bits(subset)}
        )
    return pd.DataFrame(rows)
