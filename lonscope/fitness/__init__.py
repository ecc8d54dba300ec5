"""From a subset to its score: compiled models, any scikit-learn estimator, or a user's function.

Nothing loads before it is used: the command line reads ``MODELS`` at every start, and a user's
function needs neither numba nor scikit-learn.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lonscope.fitness.folds import hold_out
    from lonscope.fitness.function import FunctionObjective
    from lonscope.fitness.metrics import task_of as task_of_metric
    from lonscope.fitness.models import build, task_of

__all__ = ["MODELS", "FunctionObjective", "build", "hold_out", "task_of", "task_of_metric"]

#: What ``--model`` can name, each with its ``KernelObjective``.
MODELS = {
    "additive": "lonscope.selection.objective:AdditiveObjective",
    "logistic": "lonscope.fitness.logistic:LogisticObjective",
    "ridge": "lonscope.fitness.ridge:RidgeObjective",
    "knn": "lonscope.fitness.knn:KnnObjective",
    "cox": "lonscope.selection.objective:CoxObjective",
}
DEFAULT_MODELS = {"classification": "logistic", "regression": "ridge", "survival": "cox"}

_ON_USE = {
    "FunctionObjective": "function:FunctionObjective",
    "build": "models:build",
    "hold_out": "folds:hold_out",
    "task_of": "models:task_of",
    "task_of_metric": "metrics:task_of",
}


def __getattr__(name: str) -> Any:
    if name not in _ON_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"{__name__}.{_ON_USE[name]}")
