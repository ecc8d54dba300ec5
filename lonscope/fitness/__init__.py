"""From a subset to its score: compiled models, any scikit-learn estimator, or a user's function."""

from lonscope.fitness.folds import hold_out
from lonscope.fitness.function import FunctionObjective
from lonscope.fitness.models import build

__all__ = ["FunctionObjective", "build", "hold_out"]
