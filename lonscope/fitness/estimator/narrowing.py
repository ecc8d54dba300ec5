"""Keeps the parameters that refer to columns true when a model gets only some of them."""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_bool, is_list_like
from sklearn.compose import ColumnTransformer

from lonscope.fitness.estimator.anatomy import first_step, fresh, parts

# The parameters of scikit-learn, LightGBM (with its aliases), XGBoost and CatBoost that …
#: list columns,
_LISTS = {
    *("categorical_features", "categorical_feature", "categorical_column"),
    *("cat_features", "cat_feature", "cat_column"),
    *("text_features", "embedding_features", "ignored_features"),
}
#: have a value for each column,
_VALUES = {
    *("monotonic_cst", "monotone_constraints", "monotone_constraint", "mc"),
    *("feature_contri", "feature_contrib", "feature_penalty", "fc", "fp"),
    *("feature_weights", "feature_types", "max_bin_by_feature"),
    *("cegb_penalty_feature_lazy", "cegb_penalty_feature_coupled"),
    *("first_feature_use_penalties", "per_object_feature_penalties"),
}
#: or refer to them in some other way.
_OTHERS = {"interaction_cst", "interaction_constraints", "per_float_feature_quantization"}
#: Those whose texts are no names.
_UNNAMED = {"feature_types", "per_float_feature_quantization"}
#: Those that may not exceed the number of columns.
_COUNTS = ("n_components", "k", "n_features_to_select", "max_features")
_GRIDS = ("param_grid", "param_distributions")


class Reference(NamedTuple):
    """A parameter that refers to columns."""

    part: Any
    key: str
    value: Any

    @property
    def is_by_name(self) -> bool:
        if isinstance(self.value, str):
            return self.key == "transformers"
        return self.key not in _UNNAMED and all(isinstance(x, str) for x in _leaves(self.value))

    def can_follow(self, model: Any) -> bool:
        """Whether it can be rewritten for a subset. Later steps count their own input's columns."""
        is_readable = not isinstance(self.value, str) or (
            self.key in _VALUES and ":" not in self.value
        )
        is_direct = self.part is first_step(model) and self.key in _LISTS | _VALUES
        return self.is_by_name or (is_direct and is_readable)


def references(model: Any) -> Iterator[Reference]:
    for part in parts(model):
        if isinstance(part, ColumnTransformer):
            chosen = [columns for _, _, columns in part.transformers if not callable(columns)]
            yield from (Reference(part, "transformers", columns) for columns in chosen)
        for key, value in part.get_params(deep=False).items():
            if key in _GRIDS:
                tried = {name.rpartition("__")[2] for name in _leaves(value)}
                if tried & (_LISTS | _VALUES | _OTHERS):
                    yield Reference(part, key, None)
            elif key in _LISTS | _VALUES | _OTHERS and not _is_unset(value):
                yield Reference(part, key, value)


def name_columns(model: Any, features: Sequence[str]) -> None:
    """Turn positions, masks and slices in a leading ``ColumnTransformer`` into column names."""
    if isinstance(first := first_step(model), ColumnTransformer):
        first.transformers = [
            (name, step, _names(columns, features)) for name, step, columns in first.transformers
        ]


def narrowed(model: Any, names: Mapping[str, str | None]) -> Any:
    """A copy for a table in which each column, in order, has this name or else is absent."""
    model = fresh(model)
    kept = [position for position, name in enumerate(names.values()) if name is not None]
    for part in parts(model):
        if isinstance(part, ColumnTransformer):
            part.transformers = [
                (name, step, _by_name(columns, names)) for name, step, columns in part.transformers
            ]
    for reference in list(references(model)):
        part, key, value = reference
        if key != "transformers" and reference.can_follow(model):
            new = _by_name(value, names) if reference.is_by_name else _by_position(key, value, kept)
            part.set_params(**{key: new})
    return model


def capped(model: Any, width: int) -> Any | None:
    """A copy that asks for no more components or columns than it gets; None if it never did."""
    lowered = []

    def lower(key: str, value: Any) -> Any:
        name = key.rpartition("__")[2]
        if isinstance(value, list) and name in (*_GRIDS, *_COUNTS):
            return [lower(key, item) for item in value]
        if isinstance(value, dict) and name in _GRIDS:
            return {inner: lower(inner, item) for inner, item in value.items()}
        if name in _COUNTS and isinstance(value, Integral) and int(value) > width:
            lowered.append(key)
            return width
        return value

    for part in parts(model := fresh(model)):
        for key, value in part.get_params(deep=False).items():
            if key in (*_GRIDS, *_COUNTS):
                part.set_params(**{key: lower(key, value)})
    return model if lowered else None


def _is_unset(value: Any) -> bool:
    """Whether it is nothing, or a word such as "from_dtype" or "pairwise"."""
    return not is_list_like(value) and (not isinstance(value, str) or value.isidentifier())


def _leaves(value: Any) -> list[Any]:
    """What nested lists hold, and the keys of dicts."""
    return [leaf for item in value for leaf in _leaves(item)] if is_list_like(value) else [value]


def _names(columns: Any, features: Sequence[str]) -> Any:
    if callable(columns):
        return columns
    ends = [columns.start, columns.stop] if isinstance(columns, slice) else np.ravel(columns)
    names = pd.Series(features, index=features)
    if any(isinstance(end, str) for end in ends):
        return names.loc[columns].tolist() if isinstance(columns, slice) else columns
    return np.asarray(names.iloc[columns]).tolist()


def _by_name(value: Any, names: Mapping[str, str | None]) -> Any:
    if isinstance(value, str):
        return [] if (name := names.get(value, value)) is None else name
    if not is_list_like(value):
        return value
    held = [item for item in value if not isinstance(item, str) or names.get(item, "") is not None]
    if isinstance(value, Mapping):
        return {_by_name(name, names): value[name] for name in held}
    return _like(value, [_by_name(item, names) for item in held])


def _by_position(key: str, value: Any, kept: list[int]) -> Any:
    moved = {old: new for new, old in enumerate(kept)}
    if isinstance(value, Mapping):
        return {moved[old]: item for old, item in value.items() if old in moved}
    if isinstance(value, str):
        text = ",".join(_by_position(key, value.strip("()[] ,").split(","), kept))
        return f"({text})" if value.startswith("(") else text
    items = list(value)
    if key in _VALUES or all(map(is_bool, items)):
        return _like(value, [items[old] for old in kept if old < len(items)])
    return _like(value, [moved[old] for old in items if old in moved])


def _like(value: Any, items: list[Any]) -> Any:
    """XGBoost insists on some tuples, and CatBoost on some lists."""
    return tuple(items) if isinstance(value, tuple) else items
