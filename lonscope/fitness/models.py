"""What ``--model`` names, turned into an objective that is known to work on the table."""

import inspect
import math
import pkgutil
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

from sklearn.base import clone, is_classifier, is_regressor

from lonscope.dataset import Dataset
from lonscope.errors import InputError, suggest
from lonscope.fitness import trial
from lonscope.fitness.estimator import EstimatorObjective
from lonscope.fitness.folds import draw
from lonscope.fitness.linear import LinearObjective
from lonscope.fitness.narrowing import name_columns
from lonscope.fitness.objective import Folds, TableObjective
from lonscope.fitness.validated import ValidatedObjective
from lonscope.settings import Settings

_BUILT_IN = {
    "logistic": ("classification", "lonscope.fitness.logistic:LogisticObjective"),
    "ridge": ("regression", "lonscope.fitness.ridge:RidgeObjective"),
    "knn": (None, "lonscope.fitness.knn:KnnObjective"),
}
_DEFAULTS = {"classification": "logistic", "regression": "ridge"}
#: The Hessian of so many weights takes 800 MB.
_MOST_WEIGHTS = 10_000
_EXAMPLE = "sklearn.ensemble:RandomForestClassifier"


def build(dataset: Dataset, settings: Settings) -> TableObjective:
    """The cross-validated score that the settings describe, or an error that says why not."""
    folds = draw(dataset, settings)
    if not isinstance(settings.cv, Integral) and not hasattr(settings.cv, "split"):
        settings = replace(settings, cv=folds)
    if settings.model == "auto":
        settings = replace(settings, model=_DEFAULTS[dataset.task])
    if not isinstance(settings.model, str):
        return _of_object(dataset, folds, settings)
    if settings.model in _BUILT_IN:
        return trial.passed(_built_in(dataset, folds, settings))
    model = _configured(_imported(settings.model, settings.model_params), dataset, settings)
    return trial.passed(EstimatorObjective(dataset, folds, settings, model, encode=True))


def _built_in(dataset: Dataset, folds: Folds, settings: Settings) -> ValidatedObjective:
    task, path = _BUILT_IN[settings.model]
    _require_task(settings.model, task or dataset.task, dataset)
    kind = pkgutil.resolve_name(path)
    if not issubclass(kind, LinearObjective):
        return kind(dataset, folds, settings)
    strength = settings.model_params.get(kind.parameter, 1)
    if not (isinstance(strength, Real) and 0 < float(strength) < math.inf):
        raise InputError(
            f"--model-param {kind.parameter} must be a finite number above 0, not {strength!r}."
        )
    objective = kind(dataset, folds, settings)
    if set(settings.model_params) <= {kind.parameter}:
        _check_size(objective)
        return objective
    model = _configured(objective.estimator(), dataset, settings)
    return EstimatorObjective(dataset, folds, settings, model, encode=True)


def _check_size(objective: LinearObjective) -> None:
    dataset = objective.dataset
    categories = dataset.frame.loc[:, list(dataset.categorical)].nunique(dropna=False)
    columns = len(dataset.features) - len(categories) + int(categories.sum())
    weights = columns * max(1, len(dataset.classes) - 1)
    if weights > _MOST_WEIGHTS:
        raise InputError(
            f"The model {objective.name} would have {weights:,} weights, one for each number "
            f"column or category and each class after the first; its limit is {_MOST_WEIGHTS:,}. "
            f"Pass --drop for some columns, or --model-param solver={objective.lean_solver}."
        )


def _of_object(dataset: Dataset, folds: Folds, settings: Settings) -> ValidatedObjective:
    """A user's estimator, on their own columns unless it cannot take their text or gaps."""
    model, settings = _configured(settings.model, dataset, settings), replace(settings, scale=False)
    name_columns(model, dataset.features)
    candidates = [EstimatorObjective(dataset, folds, settings, model, encode=False)]
    if any(dataset.categorical) or dataset.frame.isna().any(axis=None):
        candidates.append(EstimatorObjective(dataset, folds, settings, model, encode=True))
    return trial.passed(*candidates)


def _imported(name: str, parameters: Mapping[str, Any]) -> Any:
    """The estimator that ``module:Class`` names."""
    if ":" not in name and "." not in name:
        raise InputError(
            f"There is no model {name!r}. {suggest(name, _BUILT_IN)} "
            f"Any scikit-learn estimator can be named as module:Class, such as {_EXAMPLE}."
        )
    try:
        found = pkgutil.resolve_name(name)
    except AttributeError as error:
        known = [entry for entry in dir(error.obj) if not entry.startswith("_")]
        hint = suggest(str(error.name), known)
        raise InputError(f"There is no model {name!r}. {hint}") from error
    except (ImportError, ValueError) as error:
        raise InputError(
            f"The model {name!r} cannot be imported: {error}. Install its package, and name it "
            f"as module:Class, such as {_EXAMPLE}."
        ) from error
    if not (inspect.isclass(found) and hasattr(found, "fit")):
        return found
    accepted = inspect.signature(found).parameters
    try:
        return found(**{key: value for key, value in parameters.items() if key in accepted})
    except TypeError as error:
        raise InputError(f"The model {name} needs a --model-param: {error}.") from error


def _configured(model: Any, dataset: Dataset, settings: Settings) -> Any:
    """A clone with the model parameters set, and the study's seed wherever it had none."""
    methods = ("fit", "get_params", "set_params")
    if inspect.isclass(model) or not all(hasattr(model, method) for method in methods):
        raise InputError(
            f"The model {settings.model!r} is not a scikit-learn estimator. Pass one such as "
            f"RandomForestClassifier() in Python, or --model {_EXAMPLE}."
        )
    name, model = type(model).__name__, clone(model)
    if hasattr(model, "__sklearn_tags__") and (is_classifier(model) or is_regressor(model)):
        _require_task(name, "classification" if is_classifier(model) else "regression", dataset)
    for key, value in settings.model_params.items():
        try:
            model.set_params(**{key: value})
        except ValueError as error:
            hint = suggest(key, model.get_params())
            raise InputError(f"The model {name} has no --model-param {key!r}. {hint}") from error
    for key, value in model.get_params().items():
        if value is None and key.rpartition("__")[2] == "random_state":
            model.set_params(**{key: settings.seed})
        elif getattr(value, "random_state", 0) is None:
            # A splitter inside a search has a seed too, but no parameters to set it by.
            value.random_state = settings.seed
    return model


def _require_task(name: str, task: str, dataset: Dataset) -> None:
    if task != dataset.task:
        raise InputError(
            f"The model {name} is for {task}, but the task of {dataset.target!r} is "
            f"{dataset.task}. Pass --model {_DEFAULTS[dataset.task]}, or --task {task}."
        )
