"""How row weights reach a scikit-learn estimator or scorer."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.pipeline import Pipeline

from lonscope.errors import InputError
from lonscope.spelling import option


def fit_weighted(model: Any, inputs: Any, target: np.ndarray, weights: np.ndarray | None) -> Any:
    """Fit the model. Of a pipeline, only the last step gets the weights."""
    if weights is None:
        return model.fit(inputs, target)
    # With routing on, a pipeline refuses keywords that name their step.
    with config_context(enable_metadata_routing=False):
        return model.fit(inputs, target, **{weight_keyword(model): weights})


def weight_keyword(model: Any) -> str:
    """The keyword by which ``fit`` takes weights to the model's last step."""
    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        return f"{name}__{weight_keyword(last)}"
    if not takes_weights(model.fit):
        raise InputError(
            f"The model {type(model).__name__} takes no row weights: its fit has no "
            f"sample_weight. Pass another {option('model')}, or leave out {option('weight')}."
        )
    inner = getattr(model, "estimator", getattr(model, "regressor", None))
    if inner is None or "sample_weight" in inspect.signature(model.fit).parameters:
        return "sample_weight"
    return weight_keyword(inner)


def takes_weights(function: Callable[..., Any]) -> bool:
    parameters = inspect.signature(function).parameters.values()
    return any(each.name == "sample_weight" or each.kind is each.VAR_KEYWORD for each in parameters)
