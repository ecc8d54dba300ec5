"""Lets a pipeline that names its columns run on any subset of them."""

from collections.abc import Sequence, Set
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline


def name_columns(model: Any, features: Sequence[str]) -> None:
    """Turn positions, masks and slices in a leading ``ColumnTransformer`` into column names."""
    while isinstance(model, Pipeline) or hasattr(model, "estimator"):
        model = model.steps[0][1] if isinstance(model, Pipeline) else model.estimator
    if isinstance(model, ColumnTransformer):
        model.transformers = [
            (name, step, _names(columns, features)) for name, step, columns in model.transformers
        ]


def narrowed(model: Any, absent: Set[str]) -> Any:
    """A clone of ``model`` whose ``ColumnTransformer``s no longer ask for the absent columns."""
    model = clone(model)
    for part in model.get_params().values():
        if isinstance(part, ColumnTransformer):
            part.transformers = [
                (name, step, _without(columns, absent)) for name, step, columns in part.transformers
            ]
    return model


def _names(columns: Any, features: Sequence[str]) -> Any:
    if callable(columns):
        return columns
    ends = [columns.start, columns.stop] if isinstance(columns, slice) else np.ravel(columns)
    names = pd.Series(features, index=features)
    if any(isinstance(end, str) for end in ends):
        return names.loc[columns].tolist() if isinstance(columns, slice) else columns
    return np.asarray(names.iloc[columns]).tolist()


def _without(columns: Any, absent: Set[str]) -> Any:
    if isinstance(columns, str):
        return [] if columns in absent else columns
    if pd.api.types.is_list_like(columns):
        return [column for column in columns if column not in absent]
    return columns
