"""What ``model`` names, turned into an objective that is known to work on the table."""

import pkgutil
from dataclasses import replace
from numbers import Integral
from typing import Any

from lonscope.dataset import Dataset, Task
from lonscope.fitness import checks
from lonscope.fitness.estimator import EstimatorObjective
from lonscope.fitness.estimator.anatomy import takes_sparse, task_of_estimator
from lonscope.fitness.estimator.configuration import configured, imported, require_task
from lonscope.fitness.estimator.narrowing import name_columns, references
from lonscope.fitness.folds import draw
from lonscope.fitness.metrics import metrics_of
from lonscope.fitness.names import DEFAULT_MODELS, MODELS, STREAMING_MODELS
from lonscope.fitness.objective import Folds, TableObjective
from lonscope.fitness.several import SeveralObjective, folds_of
from lonscope.fitness.validated import KernelObjective, Part, ValidatedObjective
from lonscope.settings import Settings


def build(dataset: Dataset, settings: Settings) -> TableObjective:
    """The cross-validated score that the settings describe, or an error that says why not."""
    folds = draw(dataset, settings)
    if not isinstance(settings.cv, Integral) and not hasattr(settings.cv, "split"):
        settings = replace(settings, cv=folds)
    metrics = metrics_of(settings, dataset)
    if not dataset.several:
        return _of_one(dataset, folds, replace(settings, metric=metrics[0]))
    parts = [
        Part(_of_one(part, folds_of(part, rows, folds), replace(settings, metric=metric)), rows)
        for metric, (rows, part) in zip(metrics, dataset.by_target(), strict=True)
    ]
    return SeveralObjective(dataset, folds, settings, parts)


def _of_one(dataset: Dataset, folds: Folds, settings: Settings) -> ValidatedObjective:
    if settings.model == "auto":
        settings = replace(settings, model=DEFAULT_MODELS[dataset.task])
    if dataset.storage.is_mapped and settings.model not in STREAMING_MODELS:
        dataset.require_room()
    if not isinstance(settings.model, str):
        return _of_object(dataset, folds, settings, configured(settings.model, dataset, settings))
    if settings.model in MODELS:
        kind = _built_in(settings.model)
        if kind.task and (not kind.learns_any_task or dataset.task == "survival"):
            require_task(settings.model, kind.task, dataset)
        return checks.passed(kind.of(dataset, folds, settings))
    model = configured(imported(settings.model, settings.model_params), dataset, settings)
    if any(references(model)):
        return _of_object(dataset, folds, settings, model)
    return checks.passed(EstimatorObjective(dataset, folds, settings, model, encode=True))


def task_of(model: Any) -> Task | None:
    """The task that a model's name or an estimator stands for, if it says."""
    if isinstance(model, str):
        return _built_in(model).task if model in MODELS else None
    return task_of_estimator(model)


def _built_in(name: str) -> type[KernelObjective]:
    return pkgutil.resolve_name(MODELS[name])


def _of_object(
    dataset: Dataset, folds: Folds, settings: Settings, model: Any
) -> ValidatedObjective:
    """A user's estimator, on their own columns unless it cannot take their text or gaps."""
    settings = replace(settings, scale=False)
    name_columns(model, dataset.features)
    if dataset.is_sparse and takes_sparse(model) and not any(references(model)):
        return checks.passed(EstimatorObjective(dataset, folds, settings, model, encode=True))
    candidates = [EstimatorObjective(dataset, folds, settings, model, encode=False)]
    has_categories = any(dataset.categorical)
    # Encoding drops the columns' names, and one-hot columns move their positions.
    survives = all(
        each.can_follow(model) and not (each.is_by_name or has_categories)
        for each in references(model)
    )
    if survives and (has_categories or dataset.gapped):
        candidates.append(EstimatorObjective(dataset, folds, settings, model, encode=True))
    return checks.passed(*candidates)
