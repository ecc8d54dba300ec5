"""A fitted model as JSON, which a study stores. Reading it runs nothing that the text names."""

import json
from contextlib import suppress
from typing import Any

from lonscope.fitness.estimator.anatomy import fresh
from lonscope.prediction import estimators
from lonscope.prediction.inputs import Inputs
from lonscope.prediction.predictor import (
    VERSION,
    Classifier,
    Predictor,
    Regressor,
    RiskModel,
    require_version,
)
from lonscope.prediction.several import MultiTarget

_TASKS: dict[str, type[Predictor]] = {
    "classification": Classifier,
    "regression": Regressor,
    "survival": RiskModel,
}


def to_json(model: Predictor | MultiTarget) -> str | None:
    """The model as JSON.

    None if JSON cannot hold it, as when its classes are intervals or a parameter an object.
    """
    with suppress(TypeError, ValueError):
        return json.dumps({"version": VERSION} | _as_data(model), allow_nan=False)
    return None


def from_json(text: str) -> Predictor | MultiTarget:
    document = json.loads(text)
    require_version(document["version"])
    if document["task"] == "several":
        return MultiTarget({name: _from_data(each) for name, each in document["targets"].items()})
    return _from_data(document)


def _as_data(model: Predictor | MultiTarget) -> dict[str, Any]:
    if isinstance(model, MultiTarget):
        return {"task": "several", "targets": {k: _as_data(v) for k, v in model.models.items()}}
    own = model.get_params(deep=False)
    return {
        "task": next(task for task, kind in _TASKS.items() if isinstance(model, kind)),
        "target": {name: own[name] for name in own.keys() - {"estimator", "inputs"}},
        "inputs": model.inputs.as_data(),
        "model": estimators.as_data(model.estimator_),
        "fallbacks": list(map(_as_data, model.fallbacks_)),
    }


def _from_data(data: dict[str, Any]) -> Predictor:
    fitted, inputs = estimators.from_data(data["model"]), Inputs.from_data(data["inputs"])
    model = _TASKS[data["task"]](fresh(fitted), inputs, **data["target"]).holding(fitted)
    model.fallbacks_ = list(map(_from_data, data.get("fallbacks", ())))
    model.subsets_ = [each.inputs.names for each in model.fallbacks_]
    return model
