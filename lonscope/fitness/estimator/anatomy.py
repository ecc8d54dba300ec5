"""The estimators that a user's model is made of."""

from typing import Any

from sklearn.pipeline import Pipeline

from lonscope.dataset import Task

_TASKS: dict[str, Task] = {"classifier": "classification", "regressor": "regression"}


def final_step(model: Any) -> Any:
    """What predicts, at the end of any pipelines and searches."""
    if isinstance(model, Pipeline):
        return final_step(model.steps[-1][1])
    inner = getattr(model, "best_estimator_", getattr(model, "estimator", None))
    return model if inner is None else final_step(inner)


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
