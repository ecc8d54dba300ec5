"""From a LON to tables: presence, clusters, coefficients, SHAP, tau and verdicts."""

from lonscope.analysis.importance import explore
from lonscope.analysis.importance.thresholds import presence
from lonscope.analysis.verdicts import judge

__all__ = ["explore", "judge", "presence"]
