"""Subsets beside the recommended one, by the study's own model, metric and folds."""

from collections.abc import Sequence

import pandas as pd

from lonscope.analysis.verdicts.rows import outer_card
from lonscope.analysis.verdicts.scorecard import Scorecard
from lonscope.fitness.objective import TableObjective
from lonscope.fitness.priced.tariff import Tariff
from lonscope.model import to_bits, to_subset
from lonscope.runtime.parallel import Workers
from lonscope.settings import Settings


def compared(
    objective: TableObjective,
    settings: Settings,
    workers: Workers,
    subsets: Sequence[Sequence[str]],
    recommended: int,
) -> pd.DataFrame:
    """A row for each. ``low`` and ``high`` bound its ``difference`` with 95% confidence."""
    features, tariff = objective.features, Tariff.of(objective.features, settings)
    asked = [to_subset(map(features.index, names), len(features)) for names in subsets]
    card = Scorecard(objective, workers)
    spread = outer_card(card)
    for each in (card, spread):
        each.attempt([recommended, *asked])
    rows = []
    for names, subset in zip(subsets, asked, strict=True):
        gap = card.score(subset) - card.score(recommended)
        interval = spread.difference(subset, recommended)._replace(mean=gap).interval()
        rows.append(
            {"features": list(names), "size": len(names), "score": card.score(subset)}
            | dict(zip(("difference", "low", "high"), interval, strict=True))
            | ({"cost": tariff.cost(subset)} if settings.has_costs else {})
            | {"bits": to_bits(subset, len(features))}
        )
    return pd.DataFrame(rows)
