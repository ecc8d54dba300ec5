"""From a LON to tables: presence, clusters, coefficients, SHAP, tau and verdicts."""

from typing import TYPE_CHECKING, Any

from lonscope.analysis.exploration import explore
from lonscope.analysis.thresholds import presence

if TYPE_CHECKING:
    from lonscope.analysis.verdicts import judge

__all__ = ["explore", "judge", "presence"]


def __getattr__(name: str) -> Any:
    # The verdicts load numba and scikit-learn, which `presence` should not wait for.
    if name == "judge":
        from lonscope.analysis.verdicts import judge

        return judge
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
