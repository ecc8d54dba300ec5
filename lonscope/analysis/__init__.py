"""From a LON to tables: presence, clusters, coefficients, SHAP, tau and verdicts."""

from lonscope.analysis.answer import judge
from lonscope.analysis.importance import explore
from lonscope.analysis.importance.thresholds import presence

__all__ = ["explore", "judge", "presence"]
