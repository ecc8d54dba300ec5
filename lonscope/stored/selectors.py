"""The state of a ``LONSelector`` that release 1 or 2 pickled, as today's holds it."""

import math
from dataclasses import replace
from typing import Any

import pandas as pd

from lonscope.findings import Findings
from lonscope.fitness.metrics import is_for_counts


def current(state: dict[str, Any]) -> dict[str, Any]:
    """An old selector's state in today's form.

    They held their rows, which serve until the selector is pickled again.
    """
    objective, settings, batches = state.pop("_search")
    pilot, batches = state.pop("_made", None) or (None, batches)
    if is_for_counts(objective.metric.name):
        objective.dataset = replace(objective.dataset, is_counts=True)
    return state | {
        "_rows": (objective, settings),
        "_batches": batches,
        "_is_priced": pilot is not None,
        "_former_price": pilot and pilot.price,
    }


def findings_of(selector: Any, price: float, rows: int) -> Findings:
    """The answer that an additive selector of release 2 holds."""
    subsets = selector.subsets_.drop(columns="features").assign(cost=math.nan, cheapest=False)
    known = {"score": subsets.score[0], "expected_score": selector.expected_score_, "price": price}
    unknown = dict.fromkeys(["all_features", "chance", "tolerance"])
    return Findings(
        answer=selector.answer_,
        warnings=selector.warnings_,
        verdicts=selector.verdicts_.reset_index(),
        subsets=subsets,
        scores=selector.lon_.ranked()[["bits", "score"]],
        overview=pd.DataFrame([known | {"rows": rows} | unknown]),
    )
