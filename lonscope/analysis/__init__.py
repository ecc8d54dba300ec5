"""From a LON to tables: presence, clusters, coefficients, SHAP, tau and verdicts."""

from lonscope.analysis.exploration import explore
from lonscope.analysis.thresholds import presence

__all__ = ["explore", "presence"]
