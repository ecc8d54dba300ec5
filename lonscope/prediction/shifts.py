"""How far each feature's values and gaps in new rows are from those that a model learnt from."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency, kstwobign

from lonscope import matrices
from lonscope.dataset import LEAST_SHARED
from lonscope.prediction.points import MISSING, nearest, quantiles, written
from lonscope.tables.features import Category, Feature
from lonscope.tables.names import spell
from lonscope.tables.new_rows import NewRows

_COLUMNS = ["feature", "shift", "is_clear", "then", "now", "gaps_then", "gaps_now"]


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
    count = round(points.rows.iloc[0] / points.share.iloc[0])
    is_gap, known = points.category == MISSING, cells[~np.isnan(cells)]
    gaps, points = np.array([points.rows[is_gap].sum(), len(cells) - len(known)]), points[~is_gap]
    shares, totals = gaps / [count, len(cells)], [count - gaps[0], len(known)]
    found, then, now = (
        [(abs(shares[1] - shares[0]), _pearson(np.column_stack([gaps, totals])))],
        "",
        "",
    )
    if len(known) and len(points):
        compare = _of_labels if isinstance(feature, Category) else _of_numbers
        shift, chance, then, now = compare(feature, points, totals[0], known)
        found.append((shift, chance))
    is_clear = min(chance for _, chance in found) < error_rate
    return feature.name, max(found)[0], is_clear, then, now, *shares


def _of_numbers(
    feature: Feature, points: pd.DataFrame, count: int, known: np.ndarray
) -> tuple[Any, ...]:
    values = points.value.to_numpy(float)
    then = points.rows.cumsum().to_numpy() / points.rows.sum()
    now = np.bincount(nearest(values, known), minlength=len(values)).cumsum() / len(known)
    shift = float(abs(then - now).max())
    chance = kstwobign.sf(shift / np.sqrt(1 / count + 1 / len(known)))
    if len(values) == 2:
        return (
            shift,
            chance,
            *(f"{written(feature, values[1])} in {1 - each[0]:.0%}" for each in (then, now)),
        )
    medians = [quantiles(known, [0.5])[0]] if len(known) >= LEAST_SHARED else []
    medians = [float(f"{feature.typical_value:.6g}"), *medians]
    said = [f"median {written(feature, each)}" for each in medians]
    return shift, chance, said[0], "".join(said[1:])


def _of_labels(
    feature: Any, points: pd.DataFrame, count: int, known: np.ndarray
) -> tuple[Any, ...]:
    codes = {spell(label): code for code, label in enumerate(feature.labels)}
    now = np.array([(known == codes.get(label)).sum() for label in points.category])
    table = np.array([[*points.rows, count - points.rows.sum()], [*now, len(known) - now.sum()]])
    shares = table / table.sum(axis=1, keepdims=True)
    most = int(abs(change := shares[1] - shares[0]).argmax())
    label = [*points.category, "other labels"][most]
    return (
        abs(change).sum() / 2,
        _pearson(table),
        *(f"{label} in {each:.0%}" for each in shares[:, most]),
    )


def _pearson(table: np.ndarray) -> float:
    return float(chi2_contingency(table[:, table.any(axis=0)]).pvalue)
