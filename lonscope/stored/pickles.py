"""The classes that the pickles of releases 1 and 2 name, and that have since moved or gone.

``install`` makes their modules importable, so that ``pickle.load`` needs no help.
"""

import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

_FAMILIES = {"Classes": "Logistic", "Counts": "Poisson", "Hazards": "Cox", "Values": "Gaussian"}
_ESTIMATORS = ("AdditiveClassifier", "AdditiveCox", "AdditiveRegressor")
#: By old module, each old name's place today.
_MOVED = {
    "lonscope.problem": {"Problem": "lonscope.workflow.problem:Problem"},
    "lonscope.fitness.knn_space": {"Rules": "lonscope.fitness.knn.points:Rules"},
    "lonscope.predictor": {
        "Inputs": "lonscope.prediction.inputs:Inputs",
        **{name: f"lonscope:{name}" for name in ("Classifier", "Regressor", "RiskModel")},
    },
    "lonscope.analysis.verdicts": {},
    "lonscope.analysis.verdicts.pilot": {"Pilot": "types:SimpleNamespace"},
    "lonscope.fitness.additive": {
        name: f"lonscope.selection.objective:{name}"
        for name in ("AdditiveObjective", "CoxObjective")
    },
    "lonscope.fitness.additive.basis": {
        name: f"lonscope.selection.basis:{name}" for name in ("Categories", "Numbers")
    },
    "lonscope.fitness.additive.families": {
        old: f"lonscope.selection.families:{new}" for old, new in _FAMILIES.items()
    },
    "lonscope.fitness.additive.fitting": {"Term": "lonscope.stored.release2:Term"},
    "lonscope.fitness.additive.estimators": {
        name: f"lonscope.stored.release2:{name}" for name in _ESTIMATORS
    },
}


class _Finder(MetaPathFinder, Loader):
    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in _MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(
            {old: resolve_name(new) for old, new in _MOVED[module.__name__].items()}
        )


def install() -> None:
    # First, since a folder that an upgrade left behind would pass for an empty package.
    sys.meta_path.insert(0, _Finder())
