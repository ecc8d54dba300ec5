"""The estimators that a user's model is made of."""

import copy
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from lonscope.dataset import Task

_TASKS: dict[str, Task] = {"classifier": "classification", "regressor": "regression"}


def fresh(model: Any) -> Any:
    """An unfitted copy. ``clone`` refuses a CatBoost model that was given a list or a dict."""
    if is_from("catboost", model):
        return type(model)(**model.get_params())
    if isinstance(model, Pipeline):
        steps, model = model.steps, copy.copy(model)
        model.steps = [(name, fresh(step)) for name, step in steps]
        return model
    return clone(model, safe=False)


def parts(model: Any) -> list[Any]:
    """The model and every estimator within it."""
    inner = model.get_params().values()
    return [model, *(p for p in inner if hasattr(p, "get_params") and not isinstance(p, type))]


def first_step(model: Any) -> Any:
    """What gets the table, at the start of any pipelines and searches."""
    if isinstance(model, Pipeline):
        return first_step(model.steps[0][1])
    # A forest's ``estimator`` is no parameter, and the forest's own parameters overrule it.
    inner = model.get_params(deep=False).get("estimator") if hasattr(model, "get_params") else None
    return model if inner is None else first_step(inner)


def final_step(model: Any) -> Any:
    """What predicts, at the end of any pipelines and searches."""
    if isinstance(model, Pipeline):
        return final_step(model.steps[-1][1])
    inner = getattr(model, "best_estimator_", getattr(model, "estimator", None))
    return model if inner is None else final_step(inner)


def predicts_time(model: Any) -> bool:
    """Some of scikit-survival's models predict a time in place of a risk, and say so."""
    return not getattr(final_step(model), "_predict_risk_score", True)


def is_from(library: str, part: Any) -> bool:
    """Whether its class is, or derives from, one of this library's, which is not imported."""
    return any(kind.__module__.partition(".")[0] == library for kind in type(part).__mro__)


def task_of_estimator(model: Any) -> Task | None:
    if isinstance(model, type) or not hasattr(model, "__sklearn_tags__"):
        return None
    # scikit-survival has no tag, and some of its models derive from regressors.
    if is_from("sksurv", final_step(model)):
        return "survival"
    return _TASKS.get(model.__sklearn_tags__().estimator_type)


def takes_sparse(model: Any) -> bool:
    return hasattr(model, "__sklearn_tags__") and get_tags(model).input_tags.sparse
