"""What a table's feature has to be in new rows: a number, a date, or one of its categories."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from lonscope.dataset import Dataset
from lonscope.errors import InputError
from lonscope.tables.cells import dates, numbers
from lonscope.tables.cells.columns import check_finite, check_mark, in_days, not_numbers
from lonscope.tables.cells.labels import NO, YES, loosely
from lonscope.tables.cells.missing import mask_missing
from lonscope.tables.messages import first_cell
from lonscope.tables.names import fold, spell

_TRUTHS = {"true": "1", "false": "0"}


@dataclass(frozen=True, eq=False)
class Feature:
    name: str
    #: Whether another feature has this name in another case, so that only its own spelling will do.
    has_namesake: bool
    dtype: Any
    has_gaps: bool
    #: The middle number, or the commonest category.
    typical: Any

    @property
    def typical_value(self) -> float:
        """The typical cell as a number, or as a category's code."""
        return self.typical

    def are_unseen(self, values: np.ndarray) -> np.ndarray:
        """Which values are unlike any that the model learnt from."""
        return np.zeros(len(values), bool)

    def bounded(self, values: np.ndarray) -> np.ndarray:
        """The values as the model is to see them."""
        return values

    def typed(self, values: np.ndarray, written: pd.DataFrame) -> pd.Series:
        """Values of ``Dataset.matrix`` as a column of ``Dataset.frame``. See ``NewRows``."""
        cells = pd.Series(values, written.index)
        is_whole = numbers.is_whole(values) and not cells.hasnans
        if types.is_float_dtype(self.dtype) or is_whole:
            with suppress(TypeError):
                typed = cells.astype(self.dtype)
                # A narrow integer wraps around in silence.
                return typed if types.is_float_dtype(typed) or (typed == cells).all() else cells
        return cells


@dataclass(frozen=True, eq=False)
class Number(Feature):
    mark: str
    unit: str
    is_checkbox: bool = False
    #: Beyond these, a value is far outside those that were seen.
    span: Sequence[float] | None = None
    #: Whether such a value counts as the end of the span; and the numbers that mean missing.
    is_bounded: bool = False
    codes: Sequence[float] = ()

    def bounded(self, values: np.ndarray) -> np.ndarray:
        return values.clip(self.span[0], self.span[1]) if self.span and self.is_bounded else values

    def are_unseen(self, values: np.ndarray) -> np.ndarray:
        low, high = self.span or (-np.inf, np.inf)
        return (values < low) | (values > high)

    def read(self, cells: pd.Series, found: dict[str, pd.Series], mark: str | None) -> np.ndarray:
        """The cells as numbers.

        ``found`` are the readings of cells of text, and ``mark`` is the table's.
        """
        if found:
            mark = mark or self._former_mark(cells, mark)
            values = found.get(mark or ".", next(iter(found.values()))).rename(cells.name)
            if len(bad := cells[cells.notna() & values.isna()]):
                raise not_numbers(bad, may_be_labels=False)
            check_mark(cells, found, mark)
        elif types.is_numeric_dtype(values := in_days(cells)) or not cells.count():
            values = values.astype(float) if cells.count() else pd.Series(np.nan, cells.index)
        else:
            raise not_numbers(cells.dropna(), may_be_labels=False)
        check_finite(values)
        self._check_unit(cells.dropna())
        read = values.to_numpy(float, na_value=0 if self.is_checkbox else np.nan)
        return np.where(np.isin(read, self.codes), np.nan, read)

    def _former_mark(self, cells: pd.Series, habit: str | None) -> str | None:
        """The study's decimal mark, unless that would read this file's decimals as thousands."""
        usual = "," if habit is None else "."
        if self.mark in ("", usual):
            return self.mark or habit
        return None if cells.astype("str").str.contains(usual, regex=False).any() else self.mark

    def _check_unit(self, cells: pd.Series) -> None:
        """Refuse another unit. A bare number is in the study's, unless that is %: 87 or 0.87?"""
        unit = numbers.unit_of(cells)
        if cells.empty or unit == self.unit or (not unit and self.unit != "%"):
            return
        now, then = (f"in {each}" if each else "without a unit" for each in (unit, self.unit))
        raise InputError(
            f"Column {cells.name!r} is {now} ({first_cell(cells)}), but the model learnt it "
            f"{then}. Write it as the study's table did."
        )


@dataclass(frozen=True, eq=False)
class Date(Feature):
    order: str | None

    def read(self, cells: pd.Series, order: str | None) -> np.ndarray:
        if not cells.count():
            return np.full(len(cells), np.nan)
        days = dates.to_days(cells, order or dates.order_of(cells) or self.order)
        return days.to_numpy(float, na_value=np.nan)


@dataclass(frozen=True, eq=False)
class Category(Feature):
    #: In the order of their codes. Any other label gets the code after the last.
    labels: pd.Index
    is_verbatim: bool

    @property
    def typical_value(self) -> float:
        return self.labels.get_indexer([self.typical])[0]

    def are_unseen(self, values: np.ndarray) -> np.ndarray:
        return values == len(self.labels)

    def read(self, cells: pd.Series) -> np.ndarray:
        positions, found = pd.factorize(cells)
        exact = {spell(label): code for code, label in enumerate(self.labels)}
        alike: dict[str, int] = {}
        for code, key in enumerate(map(self._key, self.labels)):
            alike[key] = len(self.labels) if key in alike else code
        is_gap = mask_missing(pd.Series(found, dtype=object), (), self.is_verbatim).isna()
        codes = [
            exact.get(spell(cell), np.nan if gap else self._alike(cell, alike))
            for cell, gap in zip(found, is_gap, strict=True)
        ]
        return np.array([*codes, np.nan])[positions]

    def typed(self, values: np.ndarray, written: pd.DataFrame) -> pd.Series:
        is_unseen = self.are_unseen(values)
        codes = np.where(np.isnan(values) | is_unseen, -1, values).astype(int)
        cells = pd.Series(pd.Categorical.from_codes(codes, self.labels), written.index)
        if isinstance(self.dtype, pd.CategoricalDtype):
            return cells.astype(self.dtype)
        if types.is_string_dtype(self.dtype):
            own = written[self.name].astype("str") if is_unseen.any() else None
            return cells.astype(object).mask(is_unseen, own).astype(self.dtype)
        return cells.astype(float if cells.hasnans else self.dtype)

    def _alike(self, cell: Any, alike: dict[str, int]) -> int:
        is_literal = isinstance(cell, str) and self.is_verbatim and self._is_text
        return len(self.labels) if is_literal else alike.get(self._key(cell), len(self.labels))

    @property
    def _is_text(self) -> bool:
        return self.labels.inferred_type == "string"

    def _key(self, label: Any) -> str:
        """One key for 1, 1.0, TRUE and 01, which another program may have made of one label."""
        text = loosely(spell(label))
        if text in YES + NO and all(loosely(spell(each)) in YES + NO for each in self.labels):
            return str(int(text in YES))
        if not text.isdecimal():  # A long code would lose its last digits as a float.
            with suppress(ValueError):
                return spell(float(text.replace(",", ".")))
        return _TRUTHS.get(text, text.lstrip("0") or "0") if text.isalnum() else text


def features_of(dataset: Dataset, columns: Sequence[int], pooled: bool = False) -> list[Feature]:
    """The features at these positions. If ``pooled``, their codes are ``Dataset.pooled``'s."""
    folded, notation = Counter(map(fold, dataset.features)), dataset.notation
    part = dataset.select(columns)
    typical = part.typical_row()
    features: list[Feature] = []
    for column, name in enumerate(part.features):
        cells = part.storage.series(column)
        has_namesake = folded[fold(name)] > 1
        about = name, has_namesake, typical[name].dtype, cells.hasnans, typical[name][0]
        if part.categorical[column]:
            labels = pd.Categorical(cells).categories
            if pooled:
                labels = labels[part.are_shared(column)]
                about = *about[:2], None, about[3], about[4] if len(labels) else math.nan
            features.append(Category(*about, labels, name in notation.verbatim))
        elif name in notation.dates:
            features.append(Date(*about, notation.dates[name]))
        else:
            mark, unit = notation.numbers.get(name, ("", ""))
            codes = [code for owner, code in notation.codes if owner == name]
            far = _span(cells), notation.is_bounded, codes
            features.append(Number(*about, mark, unit, name in notation.checkboxes, *far))
    return features


def _span(cells: pd.Series) -> tuple[float, float] | None:
    """The range and as much again on each side, rounded so that it gives no row's value away."""
    numeric = pd.Series(cells.to_numpy(float, na_value=np.nan))
    low, high = float(numeric.min()), float(numeric.max())
    if not 1e-300 < (width := high - low) < 1e300:
        return None
    step = 10.0 ** math.floor(math.log10(width))
    return (low - width) // step * step, -((-high - width) // step) * step
