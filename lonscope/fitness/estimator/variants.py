"""The forms in which a user's model can be fitted to a subset of the columns it was made for."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from lonscope.fitness.estimator.anatomy import is_from, parts
from lonscope.fitness.estimator.boosters import quieted, safe_names
from lonscope.fitness.estimator.narrowing import capped, narrowed, references


class Variants:
    """Made once from the whole table, and true for any of its rows and columns."""

    def __init__(self, model: Any, frame: pd.DataFrame, encode: bool) -> None:
        """``frame`` has a few rows, among them the first with a value in each column."""
        self.model = quieted(model)
        self.encode = encode
        self.needs_codes = any(is_from("xgboost", part) for part in parts(model))
        found = list(references(model))
        self._has_references = bool(found)
        self._can_narrow = all(reference.can_follow(model) for reference in found)
        self._renamed = {} if encode else safe_names(model, list(frame.columns))
        #: One row with a value that the model accepts in each column.
        self._blank = frame.bfill().iloc[:1].copy()

    def with_blank(self, row: pd.DataFrame) -> Self:
        """A copy that holds absent columns at this row's values."""
        other = copy.copy(self)
        rest = self._blank.drop(columns=row.columns).set_axis(row.index)
        other._blank = pd.concat([row, rest], axis=1)[self._blank.columns]
        return other

    def of(self, present: Sequence[str]) -> Iterator[Any]:
        """Models that take just these columns, best first. Copy one before it is fitted.

        The last keeps the table's width and holds the absent columns constant. That suits any
        model, but is slower, and wastes the draws of one that samples columns.
        """
        if self._can_narrow:
            model = self._for(present)
            yield self._fed(model, present, self._renamed)
            if (smaller := capped(model, len(present))) is not None:
                yield self._fed(smaller, present, self._renamed)
        if self.encode:
            return
        whole = list(self._blank.columns)
        if not self._can_narrow or len(present) < len(whole):
            yield self._fed(self._for(whole), present, self._renamed, widen=True)
        if self._renamed:
            # The user's own function may name a column that never reaches the booster.
            yield self._fed(self.model, present, {}, widen=True)

    def _for(self, present: Sequence[str]) -> Any:
        if not self._has_references:
            return self.model
        names = {name: self._renamed.get(name, name) for name in present}
        return narrowed(self.model, dict.fromkeys(self._blank.columns) | names)

    def _fed(
        self, model: Any, present: Sequence[str], renamed: Mapping[str, str], widen: bool = False
    ) -> Any:
        """The model behind a step that renames and widens its input, if it needs one."""
        if not widen and renamed.keys().isdisjoint(present):
            return model
        return behind_reframing(model, renamed, self._blank if widen else None)


def behind_reframing(
    model: Any, renamed: Mapping[str, str], blank: pd.DataFrame | None
) -> Pipeline:
    step = FunctionTransformer(_reframed, kw_args={"renamed": renamed, "blank": blank})
    return Pipeline([("columns", step), ("model", model)])


def reframing_of(model: Any) -> dict[str, Any] | None:
    """The arguments beside the model, if ``behind_reframing`` made this."""
    is_ours = isinstance(model, Pipeline) and getattr(model[0], "func", None) is _reframed
    return model[0].kw_args if is_ours else None


def _reframed(
    frame: pd.DataFrame, renamed: Mapping[str, str], blank: pd.DataFrame | None
) -> pd.DataFrame:
    if blank is not None:
        absent = blank.drop(columns=frame.columns).take(np.zeros(len(frame), dtype=int))
        frame = pd.concat([frame, absent.set_axis(frame.index)], axis=1)[blank.columns]
    return frame.rename(columns=renamed)
