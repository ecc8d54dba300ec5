"""What scikit-learn's conventions allow a selector to be given, in the reader's terms."""

from collections.abc import Mapping
from contextlib import suppress
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.validation import validate_data

from lonscope import matrices
from lonscope.errors import InputError
from lonscope.tables.table import check_size, with_names


def as_pandas(X: Any) -> Any:
    """A polars or Arrow table or column as pandas has it, and anything else as it is."""
    return X.to_pandas() if hasattr(X, "to_pandas") else X


def is_structured(y: Any) -> bool:
    return isinstance(y, np.ndarray) and y.dtype.names is not None


def validated(selector: BaseEstimator, X: Any, y: Any, *by_row: Any) -> tuple[pd.DataFrame, Any]:
    """Check X and y as scikit-learn does. Return X as a frame with names, uncopied, and y."""
    check_size(X)
    X, y = as_pandas(X), as_pandas(y)
    # The reader splits a survival target, and several targets.
    if y is not None and not is_structured(y) and np.asarray(y).shape[1:2] <= (1,):
        y = one_column(y)
    if isinstance(X, pd.DataFrame):
        validate_data(selector, X, y, skip_check_array=True)
    else:
        checks = {"ensure_all_finite": "allow-nan", "ensure_min_samples": 2, "dtype": None}
        checked = None if y is None else "no_validation"
        X = validate_data(selector, X, checked, accept_sparse="csc", **checks)
        X = matrices.as_frame(X) if sparse.issparse(X) else pd.DataFrame(X, copy=False)
        X = X if X.dtypes.iloc[0].kind in "fiub" else X.apply(_as_numbers)
    check_consistent_length(X, y, *by_row)
    if not hasattr(selector, "feature_names_in_"):
        X = with_names(X, [f"x{column}" for column in range(X.shape[1])])
    return X, y


def _as_numbers(cells: pd.Series) -> pd.Series:
    """An array has one type, so numbers beside text come as objects, or even as text."""
    cells = cells.infer_objects()
    if cells.dtype.kind != "M":
        with suppress(ValueError):
            return cells.astype(object).where(cells.notna(), np.nan).astype(float)
    return cells


def one_column(values: Any) -> Any:
    """A series keeps its name and type. Rows are paired by position, whatever its index says."""
    values = as_pandas(values)
    return values if values is None or isinstance(values, pd.Series) else column_or_1d(values)


def kept_names(keep: Any, features: list[str]) -> list[str]:
    given = [] if keep is None else np.array(keep, dtype=object, ndmin=1).tolist()
    if not any(isinstance(each, bool | np.bool_) for each in given):
        return [_name(each, features, "keep") for each in given]
    if len(given) != len(features) or np.array(given).dtype != bool:
        raise InputError(
            f"As a mask, keep= needs True or False for each of the {len(features)} columns of X, "
            f"and it has {len(given)} values. Pass such a mask, or only names and positions."
        )
    return [name for name, is_kept in zip(features, given, strict=True) if is_kept]


def costs_by_name(costs: Any, features: list[str]) -> Any:
    if not isinstance(costs, Mapping | pd.Series):
        return costs
    return {_name(feature, features, "costs"): cost for feature, cost in costs.items()}


def panels_by_name(panels: Any, features: list[str]) -> Any:
    def named(panel: Any) -> Any:
        if not isinstance(panel, Mapping) or "features" not in panel:
            return panel  # The reader of panels says what is wrong.
        members = np.array(panel["features"], dtype=object, ndmin=1).tolist()
        return {**panel, "features": [_name(each, features, "panels") for each in members]}

    return {k: named(v) for k, v in panels.items()} if isinstance(panels, Mapping) else panels


def _name(feature: Any, features: list[str], parameter: str) -> str:
    if not isinstance(feature, Integral):
        return feature
    if not 0 <= int(feature) < len(features):
        raise InputError(f"{parameter}= has position {feature}, but X has {len(features)} columns.")
    return features[int(feature)]
