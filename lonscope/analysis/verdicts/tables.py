"""The tables of verdicts and of minimal subsets."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy import special

from lonscope.analysis.verdicts import substitutes
from lonscope.analysis.verdicts.evidence import members
from lonscope.analysis.verdicts.inquiry import Inquiry
from lonscope.analysis.verdicts.trial import Outcome
from lonscope.model import feature_names, to_bits


def names(subset: int, features: Sequence[str]) -> list[str]:
    return feature_names(to_bits(subset, len(features)), features)


def verdict_table(inquiry: Inquiry, features: Sequence[str]) -> pd.DataFrame:
    swaps = substitutes.swaps(inquiry.standing)
    groups = substitutes.groups(swaps)
    number = {f: count for count, group in enumerate(groups, 1) for f in members(group)}
    every = members(2 ** len(features) - 1)
    gains = [dict.fromkeys(gained for _, gained in swaps.get(feature, ())) for feature in every]
    table = pd.DataFrame(
        {
            "feature": features,
            "verdict": inquiry.standing.verdicts(len(features)),
            "group": pd.array([number.get(feature) for feature in every], dtype="Int64"),
            "replaced_by": [[names(gained, features) for gained in ways] for ways in gains],
        }
    )
    losses = _losses(inquiry)
    table[["loss", "loss_low", "loss_high"]] = [losses[feature] for feature in every]
    return table.assign(stability=inquiry.stability, weak=inquiry.weak)


def subset_table(
    inquiry: Inquiry, n_features: int, cost: Callable[[int], float] | None
) -> pd.DataFrame:
    """The recommended subset first, then by size and score."""
    subsets = sorted(inquiry.standing.subsets, key=lambda subset: subset != inquiry.recommended)
    table = pd.DataFrame(
        {
            "bits": [to_bits(subset, n_features) for subset in subsets],
            "size": [subset.bit_count() for subset in subsets],
            "score": [inquiry.evidence.trial.outcomes[subset].score for subset in subsets],
            "cost": [cost(subset) if cost else math.nan for subset in subsets],
        }
    )
    table["recommended"] = table.index == 0
    table["cheapest"] = table.index == (table.cost.idxmin() if cost else -1)
    return table.sort_values(
        ["recommended", "size", "score"], ascending=[False, True, False], ignore_index=True
    )


def _losses(inquiry: Inquiry) -> dict[int, tuple[float, float, float]]:
    """What each feature adds to a good subset that has it, or else to the recommended one."""
    trial, recommended = inquiry.evidence.trial, inquiry.recommended
    homes: dict[int, int] = {}
    for subset in (recommended, *inquiry.standing.subsets):
        homes = dict.fromkeys(members(subset), subset) | homes
    for feature in inquiry.leads.rank(recommended)[0]:
        homes.setdefault(feature, recommended | feature)
    trial.fetch(subset for feature, home in homes.items() for subset in (home ^ feature, home))
    return {
        feature: _difference(trial.outcomes.get(home), trial.outcomes.get(home ^ feature))
        for feature, home in homes.items()
    }


def _difference(first: Outcome | None, second: Outcome | None) -> tuple[float, float, float]:
    """The mean difference in score, with a 95% interval from its spread over the folds."""
    if first is None or second is None:
        return math.nan, math.nan, math.nan
    gaps = [a - b for a, b in zip(first.scores, second.scores, strict=True)]
    mean, reach = first.score - second.score, math.nan
    if freedom := sum(len(folds) - 1 for folds in gaps):
        # Splits share their rows: more of them tell the spread better, but do not shrink it.
        variance = np.mean([folds.var(ddof=1) / len(folds) for folds in gaps if len(folds) > 1])
        reach = special.stdtrit(freedom, 0.975) * math.sqrt(variance)
    return mean, mean - reach, mean + reach
