"""What ``validate`` found for one target on one source, in sentences and cells."""

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from lonscope.findings import Findings, metric_words
from lonscope.runtime.counting import counted
from lonscope.wording.words import listed, number

#: A smaller share of the rows is not worth a sentence, however clear it is.
_SLIGHT_SHIFT, _NAMED = 0.05, 3
_WORDS = {"mcc": "MCC", "rmse": "RMSE", "mae": "mean absolute error", "brier": "Brier score"}
_WORDS |= {"poisson": "Poisson deviance"}


def words(metric: str) -> str:
    """A ``metric`` of the table, as a sentence names it."""
    name, at, time = re.fullmatch(r"(.*?)(_at_([\d.e+]+))?", metric, re.S).groups()  # type: ignore[union-attr]
    if found := re.fullmatch("(calibration_(?:slope|in_the_large))_(.+)", name, re.S):
        return f"{found[1].replace('_', ' ')} of {found[2]}{at or ''}"
    return (_WORDS.get(name) or metric_words(name) or name) + (f" at {time}" if at else "")


def figure(value: float, low: float, high: float, beside: float | None = None) -> str:
    """A value and its interval, to three decimals; or to three digits, if far from 1.

    The size that counts is that of ``beside``, if it is given.
    """
    if pd.isna(value):
        return "-"
    size = float(np.nanmax(np.abs([value, low, high] if beside is None else [beside]))) or 1
    decimals = 3 if 0.01 <= size <= 10 else max(3 - math.ceil(math.log10(size)), 0)
    texts = [f"{each:z,.{decimals}f}" for each in (value, low, high)]
    return texts[0] if pd.isna(low) else "{} ({} to {})".format(*texts)


def title(scores: pd.DataFrame) -> str:
    first = scores.iloc[0]
    target = f"{first.target}, on " if "target" in scores else ""
    return f"{target}{counted(int(first.rows), 'row')} of {first.source}"


def by_group(scores: pd.DataFrame) -> pd.DataFrame:
    """Metrics by groups, as text, under a row of the groups' sizes."""
    cells = {
        group: {"rows": f"{rows.rows.iloc[0]:,}"}
        | {words(row.metric): figure(row.value, row.low, row.high) for row in rows.itertuples()}
        for group, rows in scores.groupby("group", sort=False)
    }
    return pd.DataFrame(cells)


def subsets(part: Findings) -> list[dict[str, str]]:
    """The listed subsets but the recommended one."""
    recommended, *others = part.table("validated_subsets").itertuples()
    return [
        {"swap": row.swap, words(row.metric): figure(row.value, float("nan"), 0, recommended.value)}
        | {"difference": figure(row.difference, row.low, row.high, recommended.value)}
        for row in others
    ]


def sentences(part: Findings, study: Findings, is_own: bool) -> Iterator[str]:
    """The score, the calibration and the shifts. ``is_own``: the first metric is the study's."""
    scores = part.table("validation")
    whole = scores[scores.group == scores.group[0]]
    first = whole.iloc[0]
    found, expected = figure(first.value, first.low, first.high), _expected(first, study, is_own)
    is_known = pd.notna(first.value)
    yield f"The {words(first.metric)} {f'is {found}' if is_known else 'has no value'}.{expected}"
    yield from _calibration(whole, part.validated_calibration)
    yield from _shifts(part.shifts)


def _expected(first: Any, study: Findings, is_own: bool) -> str:
    """What the study expected of this metric. Only release 3 and later stored its interval."""
    known = (
        study.overview
        if study.targets is None
        else study.targets[study.targets.target == first.target]
    )
    if known is None or "expected_low" not in known or not is_own:
        return ""
    row = known.iloc[0]
    figures = [row.expected_score, row.expected_low, row.expected_high]
    if _is_loss(first.metric):
        figures = [-figures[0], -figures[2], -figures[1]]
    return "" if pd.isna(figures[0]) else f" The study expected {figure(*figures)}."


def _is_loss(metric: str) -> bool:
    return metric in ("log_loss", "brier", "rmse", "mae", "poisson")


def _calibration(whole: pd.DataFrame, groups: pd.DataFrame | None) -> Iterator[str]:
    rows = whole[whole.metric.str.startswith("calibration") & whole.low.notna()]
    if rows.empty:
        return
    said = []
    for row in rows.itertuples():
        is_slope = row.metric.startswith("calibration_slope")
        if not row.low <= is_slope <= row.high:
            kinds = ("too extreme", "too cautious") if is_slope else ("too high", "too low")
            said.append(f"{kinds[row.value > is_slope]} ({words(row.metric)}: {number(row.value)})")
    if said:
        outputs = [] if groups is None else groups.output.unique()
        what = f" of the {outputs[0]}" if len(outputs) == 1 else ""
        yield f"The predictions{what} are {listed(said, most=4)}."
    else:
        yield "These rows show no fault in the calibration."


def _shifts(shifts: pd.DataFrame | None) -> Iterator[str]:
    if shifts is None:
        return
    moved = shifts[shifts.is_clear & (shifts["shift"] >= _SLIGHT_SHIFT)]
    said = [
        f"{row.feature} ({row.what}: {row.then:.0%} then, {row.now:.0%} now)"
        for row in moved[:_NAMED].itertuples()
    ]
    if not said:
        yield "No feature's values or gaps have clearly shifted."
    else:
        rest = f" So did {len(moved) - _NAMED} more, by less." * (len(moved) > _NAMED)
        yield f"Shifted most: {listed(said)}.{rest}"
