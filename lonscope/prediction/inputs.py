"""How new rows become what an estimator takes, and the same as plain data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lonscope import matrices
from lonscope.runtime.plain import plain
from lonscope.settings import Reading
from lonscope.tables.features import Category, Date, Feature, Number
from lonscope.tables.headless import Layout
from lonscope.tables.names import spell
from lonscope.tables.new_rows import NewRows, NewTable

_FEATURES = {"number": Number, "date": Date, "category": Category}


@dataclass(frozen=True, eq=False, repr=False)
class Inputs:
    """How new rows become what an estimator takes."""

    features: Sequence[Feature]
    missing_values: tuple[str, ...]
    #: Whether it takes numbers and codes, and deals with gaps itself. Else it takes a frame.
    is_encoded: bool
    #: The features whose gaps, and whose unseen categories, it refuses. They get a typical value.
    refuses_gaps: frozenset[str] = frozenset()
    refuses_unseen: bool = False
    layout: Layout = ((), "")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    def opened(self, X: Any, missing_values: Sequence[str] = (), **notation: Any) -> NewTable:
        how = Reading(missing_values=(*self.missing_values, *missing_values), **notation)
        return NewTable(X, self.names, how, self.layout)

    def of(self, rows: NewRows) -> Any:
        pairs = zip(self.features, matrices.columns(rows.matrix), strict=True)
        is_sparse = self.is_encoded and sparse.issparse(rows.matrix)
        matrix = matrices.joined((f.bounded(v) for f, v in pairs), rows.matrix.shape, is_sparse)
        if self.is_encoded:
            return matrix
        columns = {}
        for feature, values in zip(self.features, matrix.T, strict=True):
            if self.refuses_unseen and isinstance(feature, Category):
                values = np.where(feature.are_unseen(values), np.nan, values)
            if feature.name in self.refuses_gaps:
                values = np.where(np.isnan(values), feature.typical_value, values)
            columns[feature.name] = feature.typed(values, rows.written)
        return pd.DataFrame(columns)

    def as_data(self) -> dict[str, Any]:
        """Plain values; but an estimator that takes a frame needs its columns' own types too."""
        features = [
            {"kind": next(name for name, kind in _FEATURES.items() if isinstance(each, kind))}
            | (_plain_fields(each) if self.is_encoded else vars(each))
            for each in self.features
        ]
        return plain(vars(self) | {"refuses_gaps": sorted(self.refuses_gaps)}) | {
            "features": features
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Inputs":
        columns, target = data["layout"]
        return cls(
            [_feature(**each) for each in data["features"]],
            tuple(data["missing_values"]),
            data["is_encoded"],
            frozenset(data["refuses_gaps"]),
            data["refuses_unseen"],
            (tuple(columns), target),
        )

    def __repr__(self) -> str:
        return repr(list(self.names))


def typical_rows(features: Sequence[Feature]) -> NewRows:
    """One row, with each feature's typical value."""
    values = [each.typical_value for each in features]
    written = pd.DataFrame({each.name: [each.typical] for each in features}, [0])
    return NewRows(written, np.array([values], float), [], names=tuple(written))


def _plain_fields(feature: Feature) -> dict[str, Any]:
    fields = {name: value for name, value in vars(feature).items() if name != "dtype"}
    fields["typical"] = None if pd.isna(feature.typical) else _label(feature.typical)
    if isinstance(feature, Category):
        fields["labels"] = list(map(_label, feature.labels))
    return fields


def _label(cell: Any) -> str | float:
    """A cell as a JSON value. A type that JSON lacks, such as an interval, becomes text."""
    return value if isinstance(value := plain(cell), str | int | float) else spell(cell)


def _feature(kind: str, typical: Any, dtype: Any = None, **fields: Any) -> Feature:
    if isinstance(fields.get("labels"), list):
        fields["labels"] = pd.Index(fields["labels"])
    return _FEATURES[kind](typical=math.nan if typical is None else typical, dtype=dtype, **fields)
