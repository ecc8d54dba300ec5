"""The costs and panels that a user passed, as the settings hold them."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lonscope import tables
from lonscope.dataset import Dataset
from lonscope.errors import InputError, suggest
from lonscope.runtime import progress
from lonscope.settings import Settings
from lonscope.spelling import option
from lonscope.tables.costs import Panels, has_panels


def with_costs(settings: Settings, costs: Any, panels: Any, dataset: Dataset) -> Settings:
    features, others = dataset.features, dataset.other_columns
    if isinstance(costs, str | os.PathLike):
        if panels is None and (found := _as_panels(costs, dataset)):
            return replace(settings, panels=found)
        costs = tables.read_costs(costs, features, others)
    if costs is not None:
        settings = replace(settings, costs=_checked_costs(costs, features))
    if panels is not None:
        table = panels if isinstance(panels, str | os.PathLike | pd.DataFrame) else _rows(panels)
        settings = replace(settings, panels=tables.read_panels(table, features, others))
    return settings


def _as_panels(file: str | os.PathLike[str], dataset: Dataset) -> Panels | None:
    """The panels, if the file of costs is one of panels."""
    if not has_panels(file):
        return None
    told = f"Warning: {Path(file).name} has a panel column"
    try:
        panels = tables.read_panels(file, dataset.features, dataset.other_columns)
    except InputError as error:
        progress.say(
            f"{told}, but each feature is paid for by itself. As {option('panels')}: {error}"
        )
        return None
    progress.say(f"{told}, so it is read as {option('panels')}: each panel is paid for once.")
    return panels


def _rows(panels: Panels) -> pd.DataFrame:
    try:
        rows = [
            (feature, name, _amount(name, panel["cost"]))
            for name, panel in panels.items()
            for feature in np.atleast_1d(panel["features"])
        ]
    except (AttributeError, KeyError, TypeError):
        raise InputError(
            "panels must be a file or a frame of feature,panel,cost rows, or a dict such as "
            "{'blood test': {'features': ['sodium', 'urea'], 'cost': 25}}."
        ) from None
    return pd.DataFrame(rows, columns=["feature", "panel", "cost"])


def _checked_costs(costs: Any, features: Sequence[str]) -> dict[str, float]:
    """Costs by feature, from a mapping or from one cost for each feature."""
    if not isinstance(costs, Iterable):
        raise InputError(f"costs must be a dict, or one cost for each feature, not {costs!r}.")
    costs = costs if hasattr(costs, "keys") else list(costs)
    if isinstance(costs, list) and np.ndim(costs) == 1:
        if len(costs) != len(features):
            raise InputError(
                f"costs has {len(costs)} values for {len(features)} features. "
                "Give one for each, or a dict of costs by name."
            )
        costs = zip(features, costs, strict=True)
    costs, known = dict(costs), set(features)
    for name in costs:
        if name not in known:
            raise InputError(f"costs names {name!r}, not a feature. {suggest(str(name), features)}")
    return {name: _amount(name, cost) for name, cost in costs.items()}


def _amount(name: str, cost: Any) -> float:
    if not (isinstance(cost, Real) and 0 <= float(cost) < math.inf):
        raise InputError(f"The cost of {name!r} must be a number, 0 or more, not {cost!r}.")
    return float(cost)
