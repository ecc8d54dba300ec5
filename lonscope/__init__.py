"""Map a feature-selection problem as a local optima network in Neo4j."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lonscope.errors import DatabaseError, InputError, LonscopeError
from lonscope.stored import pickles as _pickles

if TYPE_CHECKING:
    from lonscope import analysis
    from lonscope.making import import_lon, run, select
    from lonscope.model import LON
    from lonscope.prediction.predictor import Classifier, Regressor, RiskModel
    from lonscope.prediction.several import MultiTarget
    from lonscope.selector import LONSelector
    from lonscope.study import Study, load, measures, studies
    from lonscope.variables import Permutations

__version__ = "3.0.0"
__all__ = [
    "LON",
    "Classifier",
    "DatabaseError",
    "InputError",
    "LONSelector",
    "LonscopeError",
    "MultiTarget",
    "Permutations",
    "Regressor",
    "RiskModel",
    "Study",
    "analysis",
    "import_lon",
    "load",
    "measures",
    "run",
    "select",
    "studies",
]

_pickles.install()


def __getattr__(name: str) -> Any:
    """Import on first use, as the libraries behind these names take seconds to load."""
    if name not in __all__:
        raise AttributeError(f"module 'lonscope' has no attribute {name!r}")
    if name == "analysis":
        return import_module("lonscope.analysis")
    modules = {"LON": "model", "LONSelector": "selector", "MultiTarget": "prediction.several"}
    modules |= {"Permutations": "variables"}
    modules |= dict.fromkeys(("import_lon", "run", "select"), "making")
    modules |= dict.fromkeys(("Classifier", "Regressor", "RiskModel"), "prediction.predictor")
    return getattr(import_module(f"lonscope.{modules.get(name, 'study')}"), name)


def __dir__() -> list[str]:
    return __all__
