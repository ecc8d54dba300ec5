"""A run's keywords, shared out between the table reader and the settings."""

import inspect
import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from lonscope import fitness, tables
from lonscope.dataset import Dataset
from lonscope.errors import InputError, suggest
from lonscope.settings import Settings


def read_table(data: Any, y: Any = None, **keywords: Any) -> tuple[Dataset, Settings]:
    if "sample_weight" in keywords:
        if "weight" in keywords:
            raise InputError("sample_weight= is another name for weight=. Pass only one.")
        keywords["weight"] = keywords.pop("sample_weight")
    readers = inspect.signature(tables.read).parameters.keys() - {"keep", "is_quantity"}
    reading = {name: keywords.pop(name) for name in readers & keywords.keys()}
    costs = keywords.pop("costs", None)
    settings = Settings.of(**keywords)
    # A paper's bit positions count every column.
    reading.setdefault("as_is", settings.protocol != "default")
    if keywords.get("metric") is not None:
        reading["is_quantity"] = fitness.task_of_metric(settings.metric) == "regression"
    dataset = tables.read(data, y, keep=settings.keep, **reading)
    if dataset.weightless is not None:
        settings = replace(settings, cv=_without_rows(settings.cv, dataset.weightless))
    if isinstance(costs, str | os.PathLike):
        costs = tables.read_costs(costs, dataset.features)
    if costs is not None:
        settings = replace(settings, costs=_checked(costs, dataset.features))
    return dataset, settings


def _without_rows(cv: Any, absent: np.ndarray) -> Any:
    """Folds that are given by position, renumbered. Other splitters never see the absent rows."""
    from sklearn.model_selection import PredefinedSplit

    if isinstance(cv, PredefinedSplit):
        cv = cv.split()
    if hasattr(cv, "split") or not isinstance(cv, Iterable):
        return cv
    position = np.where(absent, -1, np.cumsum(~absent) - 1)
    try:
        folds = [(position[np.asarray(train)], position[np.asarray(test)]) for train, test in cv]
    except (ValueError, TypeError, IndexError) as error:
        raise InputError(f"cv= cannot split these {len(absent)} rows: {error}") from error
    return [(train[train >= 0], test[test >= 0]) for train, test in folds if (test >= 0).any()]


def _checked(costs: Any, features: Sequence[str]) -> dict[str, float]:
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
    for name, cost in costs.items():
        if name not in known:
            raise InputError(f"costs names {name!r}, not a feature. {suggest(str(name), features)}")
        if not (isinstance(cost, Real) and 0 <= float(cost) < math.inf):
            raise InputError(f"The cost of {name!r} must be a number, 0 or more, not {cost!r}.")
    return {name: float(cost) for name, cost in costs.items()}
