"""Where LightGBM, XGBoost and CatBoost depart from scikit-learn's conventions."""

import re
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from lonscope.fitness.estimator.anatomy import fresh, is_from, parts

#: The characters that each refuses in a column's name.
_REFUSED = {"lightgbm": '[]{}":,\n', "xgboost": "[]<"}
#: A library, the parameters by which a user decides a matter, and ours if they gave none of them.
_QUIET = (
    ("lightgbm", {"verbose", "verbosity"}, {"verbose": -1}),
    ("catboost", {"verbose", "silent", "logging_level"}, {"verbose": False}),
    ("catboost", {"allow_writing_files", "train_dir"}, {"allow_writing_files": False}),
)


def quieted(model: Any) -> Any:
    """A copy that neither logs nor writes folders, unless the user said that it should."""
    model = fresh(model)
    for part in parts(model):
        for library, deciding, ours in _QUIET:
            if is_from(library, part) and deciding.isdisjoint(part.get_params()):
                part.set_params(**ours)
    return model


def safe_names(model: Any, features: Sequence[str]) -> dict[str, str]:
    """Another name for each feature whose own a booster in the model would refuse."""
    libraries = {name for name in _REFUSED for part in parts(model) if is_from(name, part)}
    if not libraries:
        return {}
    refused = re.compile(f"[{re.escape(''.join(_REFUSED[name] for name in libraries))}]")
    taken, renamed = set(features), {}
    for name in features:
        # LightGBM writes spaces as underscores, which can make two names one.
        safe = refused.sub("_", name).replace(" ", "_")
        if refused.search(name) or (safe != name and safe in taken):
            while safe in taken:
                safe += "_"
            renamed[name] = safe
        taken.add(safe)
    return renamed


class Relabelled(ClassifierMixin, BaseEstimator):
    """Gives any labels to a classifier that takes only 0, 1, 2 and so on, as XGBoost's does."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any, **keywords: Any) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.estimator_ = fresh(self.estimator).fit(X, codes, **keywords)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.estimator_.predict(X)]

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.estimator_.predict_proba(X)
