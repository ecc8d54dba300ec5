"""A run's keywords, shared out between the table reader and the settings."""

import inspect
import os
from dataclasses import replace
from typing import Any

from lonscope import tables
from lonscope.dataset import Dataset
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
        settings = replace(settings, costs={str(name): float(costs[name]) for name in dict(costs)})
    return dataset, settings
