"""What ``--model`` names, turned into an objective that is known to work on the table."""

import pkgutil
from dataclasses import replace
from typing import Any

from sklearn.base import clone

from lonscope.dataset import Dataset
from lonscope.errors import InputError
from lonscope.fitness.estimator import EstimatorObjective
from lonscope.fitness.folds import draw
from lonscope.fitness.narrowing import name_columns
from lonscope.fitness.objective import TableObjective
from lonscope.settings import Settings

_BUILT_IN = {
    "logistic": ("classification", "lonscope.fitness.logistic:LogisticObjective"),
    "ridge": ("regression", "lonscope.fitness.ridge:RidgeObjective"),
    "knn": ("classification", "lonscope.fitness.knn:KnnObjective"),
}
_DEFAULTS = {"classification": "logistic", "regression": "ridge"}


def build(dataset: Dataset, settings: Settings) -> TableObjective:
    """The cross-validated score that the settings describe, or an error that says why not."""
    folds = draw(dataset, settings)
    if not isinstance(settings.cv, int) and not hasattr(settings.cv, "split"):
        settings = replace(settings, cv=folds)
    name = _DEFAULTS[dataset.task] if settings.model == "auto" else settings.model
    if name in ("logistic", "ridge"):
        from sklearn.linear_model import LogisticRegression, Ridge

        model = LogisticRegression(solver="newton-cholesky") if name == "logistic" else Ridge()
        return EstimatorObjective(dataset, folds, replace(settings, model=name), model, True)
    if isinstance(name, str) and name in _BUILT_IN:
        task, path = _BUILT_IN[name]
        _require_task(name, task, dataset)
        return pkgutil.resolve_name(path)(dataset, folds, settings)
    model = _configured(name, settings)
    name_columns(model, dataset.features)
    return EstimatorObjective(dataset, folds, settings, model, isinstance(name, str))


def _require_task(name: str, task: str, dataset: Dataset) -> None:
    if task != dataset.task:
        raise InputError(
            f"The model {name} is for {task}, but the task of {dataset.target!r} is "
            f"{dataset.task}. Pass --model {_DEFAULTS[dataset.task]}, or --task {task}."
        )


def _configured(model: Any, settings: Settings) -> Any:
    model = pkgutil.resolve_name(model)() if isinstance(model, str) else clone(model)
    model.set_params(**settings.model_params)
    parameters = model.get_params()
    unseeded = [n for n, v in parameters.items() if n.endswith("random_state") and v is None]
    return model.set_params(**dict.fromkeys(unseeded, settings.seed))
