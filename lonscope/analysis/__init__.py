"""From a LON to tables: presence, clusters, coefficients, SHAP, tau and verdicts."""

from lonscope.analysis.exploration import explore
from lonscope.analysis.thresholds import presence
from lonscope.analysis.verdicts import judge

__all__ = ["explore", "judge", "presence"]
