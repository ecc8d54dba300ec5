"""A run's keywords, shared out between the table reader and the settings."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from lonscope import fitness, tables
from lonscope.dataset import Dataset
from lonscope.errors import InputError
from lonscope.options import options_of
from lonscope.runtime import cluster
from lonscope.runtime.parallel import Workers
from lonscope.settings import GUARDS, Reading, Settings
from lonscope.tables.sources.lazy import is_lazy
from lonscope.workflow.costs import with_costs


def read_table(
    data: Any, y: Any = None, on_disk: bool = True, **keywords: Any
) -> tuple[Dataset, Settings]:
    """Read a table and build its settings. With ``on_disk``, it need not fit in memory."""
    if "sample_weight" in keywords:
        if "weight" in keywords:
            raise InputError("sample_weight= is another name for weight=. Pass only one.")
        keywords["weight"] = keywords.pop("sample_weight")
    readers = {each.name for each in options_of(Reading)}
    reading = {name: keywords.pop(name) for name in readers & keywords.keys()}
    costs, panels = keywords.pop("costs", None), keywords.pop("panels", None)
    settings = Settings.of(**keywords)
    # A paper's bit positions count every column, and its scores every row and cell.
    reading.setdefault("as_is", settings.protocol != "default")
    if settings.protocol != "default":
        reading["trust"] = GUARDS
    elif not isinstance(settings.cv, Integral) or settings.split == "halves":
        reading["trust"] = (*(Reading(trust=reading.get("trust")).trust or ()), "folds")
    if keywords.get("metric") is not None:
        is_counts = fitness.is_for_counts(settings.metric)
        reading["measured"] = "counts" if is_counts else fitness.task_of_metric(settings.metric)
    if is_lazy(data) and not settings.scheduler:
        settings = replace(settings, scheduler=cluster.default_address())
    with Workers(settings.jobs, settings.scheduler if is_lazy(data) else None):
        dataset = tables.read(data, y, keep=settings.keep, on_disk=on_disk, **reading)
    if dataset.weightless is not None:
        settings = replace(settings, cv=without_rows(settings.cv, dataset.weightless))
    if dataset.places is not None:
        settings = replace(settings, cv=without_rows(settings.cv, dataset.are_left_out()))
    return dataset, with_costs(settings, costs, panels, dataset)


def without_rows(cv: Any, absent: np.ndarray) -> Any:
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
