"""A fitted model as JSON, which a study stores. Reading it runs nothing that the text names."""

import json
from contextlib import suppress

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

_TASKS: dict[str, type[Predictor]] = {
    "classification": Classifier,
    "regression": Regressor,
    "survival": RiskModel,
}


def to_json(model: Predictor) -> str | None:
    """None if JSON cannot hold it, as when its classes are intervals or a parameter an object."""
    own = model.get_params(deep=False)
    document = {
        "version": VERSION,
        "task": next(task for task, kind in _TASKS.items() if isinstance(model, kind)),
        "target": {name: own[name] for name in own.keys() - {"estimator", "inputs"}},
        "inputs": model.inputs.as_data(),
        "model": estimators.as_data(model.estimator_),
    }
    with suppress(TypeError, ValueError):
        return json.dumps(document, allow_nan=False)
    return None


def from_json(text: str) -> Predictor:
    document = json.loads(text)
    require_version(document["version"])
    fitted, inputs = estimators.from_data(document["model"]), Inputs.from_data(document["inputs"])
    return _TASKS[document["task"]](fresh(fitted), inputs, **document["target"]).holding(fitted)
