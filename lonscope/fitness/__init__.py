"""From a subset to its score: compiled models, any scikit-learn estimator, or a user's function.

Nothing loads before it is used, as a user's function needs neither numba nor scikit-learn.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from lonscope.fitness.names import MODELS

if TYPE_CHECKING:
    from lonscope.fitness.folds import hold_out
    from lonscope.fitness.function import FunctionObjective
    from lonscope.fitness.metrics import is_for_counts
    from lonscope.fitness.metrics import task_of as task_of_metric
    from lonscope.fitness.models import build, task_of

__all__ = [
    "MODELS",
    "FunctionObjective",
    "build",
    "hold_out",
    "is_for_counts",
    "task_of",
    "task_of_metric",
]

_ON_USE = {
    "FunctionObjective": "function:FunctionObjective",
    "build": "models:build",
    "hold_out": "folds:hold_out",
    "is_for_counts": "metrics:is_for_counts",
    "task_of": "models:task_of",
    "task_of_metric": "metrics:task_of",
}


def __getattr__(name: str) -> Any:
    if name not in _ON_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"{__name__}.{_ON_USE[name]}")
