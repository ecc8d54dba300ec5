"""What a fitted estimator of trees says that each of its input columns is worth."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.pipeline import Pipeline

from lonscope.fitness.estimator.boosters import Relabelled
from lonscope.fitness.pipeline import Encoder

_HISTOGRAMS = (HistGradientBoostingClassifier, HistGradientBoostingRegressor)


def has_importances(model: Any) -> bool:
    return isinstance(model, _HISTOGRAMS) or hasattr(type(model), "feature_importances_")


def importances(fitted: Any) -> np.ndarray:
    """The gain of the splits on each column, or else the estimator's own measure."""
    if isinstance(fitted, Relabelled):
        return importances(fitted.estimator_)
    if isinstance(fitted, Pipeline) and isinstance(encoder := fitted[0], Encoder):
        return np.bincount(encoder.owners(), importances(fitted[1]), len(encoder.categorical))
    if isinstance(fitted, _HISTOGRAMS):
        # scikit-learn offers no importances of these, and puts declared categories first.
        nodes = np.concatenate([tree.nodes for trees in fitted._predictors for tree in trees])
        splits, is_category = nodes[nodes["is_leaf"] == 0], fitted.is_categorical_
        places = np.arange(fitted.n_features_in_)
        places = places if is_category is None else np.argsort(~is_category, kind="stable")
        return np.bincount(places[splits["feature_idx"]], splits["gain"], len(places))
    # LightGBM's own measure counts splits, which noise of many values gets too.
    booster = getattr(fitted, "booster_", None)
    return np.asarray(
        booster.feature_importance("gain") if booster else fitted.feature_importances_, float
    )
