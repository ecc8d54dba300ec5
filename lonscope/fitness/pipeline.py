"""The scikit-learn pipeline that the compiled models equal."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def prepared(model: Any, categorical: Sequence[bool], scale: bool) -> Pipeline:
    """``model`` behind imputation, scaling and one-hot encoding, for columns of ``Dataset.matrix``.

    The steps are ``prepare`` and ``model``.
    """
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    prepare = make_pipeline(imputer, StandardScaler()) if scale else imputer
    if any(categorical):
        is_category = np.array(categorical)
        one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        prepare = ColumnTransformer(
            [("numbers", prepare, ~is_category), ("categories", one_hot, is_category)]
        )
    return Pipeline([("prepare", prepare), ("model", model)])
