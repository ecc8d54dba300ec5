"""Finding the estimator that a user names, and setting its parameters and seeds."""

import inspect
import pkgutil
from collections.abc import Mapping
from typing import Any

from lonscope.dataset import Dataset, Task
from lonscope.errors import InputError, suggest
from lonscope.fitness.estimator.anatomy import fresh, task_of_estimator
from lonscope.fitness.metrics import change_of_task
from lonscope.fitness.names import DEFAULT_MODELS, MODELS
from lonscope.settings import Settings
from lonscope.spelling import option

_EXAMPLE = "sklearn.ensemble:RandomForestClassifier"


def imported(name: str, parameters: Mapping[str, Any]) -> Any:
    """The estimator that ``module:Class`` names."""
    if ":" not in name and "." not in name:
        raise InputError(
            f"There is no model {name!r}. {suggest(name, MODELS)} "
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
        raise InputError(f"The model {name} needs {option('model_params')}: {error}.") from error


def configured(model: Any, dataset: Dataset, settings: Settings) -> Any:
    """A clone with the model parameters set, and the study's seed wherever it had none."""
    methods = ("fit", "get_params", "set_params")
    if inspect.isclass(model) or not all(hasattr(model, method) for method in methods):
        raise InputError(
            f"The model {settings.model!r} is not a scikit-learn estimator. Pass one such as "
            f"RandomForestClassifier() in Python, or {option('model', _EXAMPLE)}."
        )
    name = type(model).__name__
    try:
        model = fresh(model)
    except RuntimeError as error:
        raise InputError(
            f"The model {name} cannot be copied. {error}. Inside a search or an ensemble, give "
            "CatBoost tuples in place of lists."
        ) from error
    if task := task_of_estimator(model):
        require_task(name, task, dataset)
    for key, value in settings.model_params.items():
        try:
            model.set_params(**{key: value})
        except ValueError as error:
            hint = suggest(key, model.get_params())
            raise InputError(f"The model {name} has no parameter {key!r}. {hint}") from error
    for key, value in model.get_params().items():
        if value is None and key.rpartition("__")[2] == "random_state":
            model.set_params(**{key: settings.seed})
        elif getattr(value, "random_state", 0) is None:
            # A splitter inside a search has a seed too, but no parameters to set it by.
            value.random_state = settings.seed
    return model


def require_task(name: str, task: Task, dataset: Dataset) -> None:
    if task != dataset.task:
        fitting = option("model", DEFAULT_MODELS[dataset.task])
        fitting += " or a scikit-survival model" * (dataset.task == "survival")
        raise InputError(
            f"The model {name} is for {task}, but the task of {dataset.target!r} is "
            f"{dataset.task}. Pass {fitting}, or "
            f"{change_of_task(dataset.task, task)}."
        )
