"""A run's keywords, shared out between the table reader and the settings."""

import inspect
import math
import os
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

from lonscope import tables
from lonscope.dataset import Dataset
from lonscope.errors import InputError, suggest
from lonscope.settings import Settings


def read_table(data: Any, y: Any = None, **keywords: Any) -> tuple[Dataset, Settings]:
    readers = inspect.signature(tables.read).parameters.keys() - {"keep"}
    reading = {name: keywords.pop(name) for name in readers & keywords.keys()}
    costs = keywords.pop("costs", None)
    settings = Settings.of(**keywords)
    # A paper's bit positions count every column.
    reading.setdefault("as_is", settings.protocol != "default")
    dataset = tables.read(data, y, keep=settings.keep, **reading)
    if isinstance(costs, str | os.PathLike):
        costs = tables.read_costs(costs, dataset.features)
    if costs is not None:
        settings = replace(settings, costs=_checked(dict(costs), dataset.features))
    return dataset, settings


def _checked(costs: dict[Any, Any], features: Sequence[str]) -> dict[str, float]:
    for name, cost in costs.items():
        if name not in features:
            raise InputError(f"costs names {name!r}, not a feature. {suggest(str(name), features)}")
        if not (isinstance(cost, Real) and 0 <= float(cost) < math.inf):
            raise InputError(f"The cost of {name!r} must be a number, 0 or more, not {cost!r}.")
    return {name: float(cost) for name, cost in costs.items()}
