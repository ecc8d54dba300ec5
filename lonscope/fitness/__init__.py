"""From a subset to its score: compiled models, any scikit-learn estimator, or a user's function."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lonscope.fitness.function import FunctionObjective

if TYPE_CHECKING:
    from lonscope.fitness.folds import hold_out
    from lonscope.fitness.models import build

__all__ = ["FunctionObjective", "build", "hold_out"]

#: These load numba and scikit-learn, which a user's function and an imported LON do not need.
_ON_USE = {"build": "models", "hold_out": "folds"}


def __getattr__(name: str) -> Any:
    if name not in _ON_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_ON_USE[name]}"), name)
