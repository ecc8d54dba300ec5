"""How far each feature's values and gaps in new rows are from those that a model learnt from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency, kstwobign

from lonscope import matrices
from lonscope.prediction.points import MISSING, nearest, written
from lonscope.tables.features import Category, Feature
from lonscope.tables.names import spell
from lonscope.tables.new_rows import NewRows

_COLUMNS = ["feature", "shift", "is_clear", "what", "then", "now", "gaps_then", "gaps_now"]


class _Found(NamedTuple):
    shift: float
    #: Of so large a shift by luck.
    chance: float
    #: The cells whose share changed most, and that share then and now.
    what: str
    shares: np.ndarray


def shifts(
    curves: pd.DataFrame, features: Sequence[Feature], new: NewRows, error_rate: float
) -> pd.DataFrame:
    """``Findings.shifts``, from the study's ``curves``.

    A shift is a share of the rows: the largest gap between the two cumulative distributions of a
    number, half the summed differences of a category's shares, or else the change in the share of
    gaps, if that is more. It ``is_clear`` by Kolmogorov's or Pearson's test, among all features.
    """
    points = dict(list(curves[curves.output == curves.output.iloc[0]].groupby("feature")))
    rows = [
        _shift(feature, points[feature.name], cells, error_rate / len(points) / 2)
        for feature, cells in zip(features, matrices.columns(new.matrix), strict=True)
        if feature.name in points
    ]
    return pd.DataFrame(rows, columns=_COLUMNS).sort_values("shift", ascending=False, kind="stable")


def _shift(
    feature: Feature, points: pd.DataFrame, cells: np.ndarray, error_rate: float
) -> tuple[Any, ...]:
    counts = np.array([round(points.rows.iloc[0] / points.share.iloc[0]), len(cells)])
    is_gap, known = points.category == MISSING, cells[~np.isnan(cells)]
    gaps, points = np.array([points.rows[is_gap].sum(), len(cells) - len(known)]), points[~is_gap]
    shares, rest = gaps / counts, counts - gaps
    found = [_Found(np.ptp(shares), _pearson(np.column_stack([gaps, rest])), "missing", shares)]
    if len(known) and len(points):
        compare = _of_labels if isinstance(feature, Category) else _of_numbers
        own = compare(feature, points, rest[0], known)
        found.append(own._replace(shift=own.shift * (1 - shares.max())))
    shift, _, what, (then, now) = max(found, key=lambda each: each.shift)
    is_clear = min(each.chance for each in found) < error_rate
    return feature.name, shift, is_clear, what, then, now, *shares


def _of_numbers(feature: Feature, points: pd.DataFrame, count: int, known: np.ndarray) -> _Found:
    values = points.value.to_numpy(float)
    table = np.array([points.rows, np.bincount(nearest(values, known), minlength=len(values))])
    above = 1 - table.cumsum(axis=1) / table.sum(axis=1, keepdims=True)
    most = int((gaps := np.ptp(above, axis=0)).argmax())
    chance = kstwobign.sf(gaps[most] / np.sqrt(1 / count + 1 / len(known)))
    edge = values[most : most + 2].mean()
    return _Found(gaps[most], chance, f"over {written(feature, edge)}", above[:, most])


def _of_labels(feature: Any, points: pd.DataFrame, count: int, known: np.ndarray) -> _Found:
    codes = {spell(label): code for code, label in enumerate(feature.labels)}
    now = np.array([(known == codes.get(label)).sum() for label in points.category])
    table = np.array([[*points.rows, count - points.rows.sum()], [*now, len(known) - now.sum()]])
    shares = table / table.sum(axis=1, keepdims=True)
    most = int((gaps := np.ptp(shares, axis=0)).argmax())
    label = [*points.category, "other labels"][most]
    return _Found(gaps.sum() / 2, _pearson(table), label, shares[:, most])


def _pearson(table: np.ndarray) -> float:
    return float(chi2_contingency(table[:, table.any(axis=0)]).pvalue)
