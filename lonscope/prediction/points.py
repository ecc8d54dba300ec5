"""The values and labels at which a feature is shown, and how many rows each stands for.

None is given that under ``LEAST_SHARED`` rows stand for, so they show no single row.
"""

import math
import re
from typing import Any

import numpy as np
import pandas as pd

from lonscope.dataset import LEAST_SHARED
from lonscope.tables.features import Category, Date, Feature
from lonscope.tables.names import fold, spell

MISSING = "(missing)"
_MOST_VALUES, _MOST_LABELS = 25, 12
#: Words that have an order of their own, which is not the alphabet's.
_SCALES = [
    words.split()
    for words in (
        "none no zero never low mild small slight few rarely sometimes mid medium moderate "
        "intermediate often high severe large many always yes",
        "very_poor poor bad below_average fair average typical above_average good very_good "
        "excellent very_excellent",
        "very_low low medium high very_high",
        "jan feb mar apr may jun jul aug sep oct nov dec",
        "january february march april may june july august september october november december",
        "mon tue wed thu fri sat sun",
        "monday tuesday wednesday thursday friday saturday sunday",
    )
]


def points(feature: Feature, cells: np.ndarray) -> pd.DataFrame:
    """The points at which a feature's curve is drawn.

    ``value`` or ``category``; its ``code`` in ``cells``; and how many ``rows`` are nearest.
    """
    known = cells[~np.isnan(cells)]
    rows: list[tuple[Any, ...]]
    if isinstance(feature, Category):
        counts = np.bincount(known.astype(int), minlength=len(feature.labels))[
            : len(feature.labels)
        ]
        commonest = np.argsort(-counts, kind="stable")[:_MOST_LABELS]
        codes = [c for c in in_order(feature) if c in commonest and counts[c] >= LEAST_SHARED]
        rows = [(np.nan, spell(feature.labels[code]), code, counts[code]) for code in codes]
    else:
        values = _values(known)
        counts = np.bincount(nearest(values, known), minlength=len(values))
        rows = [(v, None, v, n) for v, n in zip(values, counts, strict=False) if n >= LEAST_SHARED]
    if (gaps := len(cells) - len(known)) >= LEAST_SHARED:
        rows.append((np.nan, MISSING, np.nan, gaps))
    return pd.DataFrame(rows, columns=["value", "category", "code", "rows"])


def nearest(values: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """For each cell, the position of the nearest of these rising values."""
    return ((values[1:] + values[:-1]) / 2).searchsorted(cells)


def quantiles(known: np.ndarray, shares: Any) -> np.ndarray:
    """Short of the outermost rows, and rounded to about a hundredth of the interquartile range."""
    end = min(max(0.01, LEAST_SHARED / len(known)), 0.5)
    wanted = np.clip([0, 0.25, 0.75, 1, *shares], end, 1 - end)
    low, first, third, high, *found = np.quantile(known, wanted, method="nearest")
    spread = 3 * (third - first) or high - low or abs(high) or 1
    return np.round(found, 2 - math.floor(math.log10(spread)))


def _values(known: np.ndarray) -> np.ndarray:
    values, counts = np.unique(known, return_counts=True)
    if (
        len(values) <= _MOST_VALUES and (counts >= LEAST_SHARED).sum() > len(values) / 2
    ) or not len(known):
        return values[counts >= LEAST_SHARED]
    count = min(max(len(known) // (2 * LEAST_SHARED), 2), _MOST_VALUES)
    return np.unique(quantiles(known, np.linspace(0, 1, count)))


def in_order(feature: Category) -> list[int]:
    """The codes in their declared order, or else in the natural one."""
    labels = feature.labels.tolist()
    if not all(isinstance(label, str) for label in labels) or labels != sorted(labels):
        return list(range(len(labels)))
    return feature.labels.get_indexer(natural_order(labels)).tolist()


def natural_order(labels: list[str]) -> list[str]:
    """2 comes before 10, and low before high. A bound, as in <5, counts as its number."""
    words = {label: re.sub(r"[ -]", "_", fold(label)) for label in labels}
    for scale in (scale for scale in _SCALES if set(words.values()) <= set(scale)):
        return sorted(labels, key=lambda label: scale.index(words[label]))

    def natural(label: str) -> tuple[Any, ...]:
        pieces = re.split(r"(^-?\d+(?:\.\d+)?|\d+)", fold(label).lstrip("<>≤≥= (["))
        numbers = [float(piece) if j % 2 else piece for j, piece in enumerate(pieces)]
        return numbers[:2], label[:1] not in "<≤", numbers

    return sorted(labels, key=natural)


def written(feature: Feature, value: float) -> str:
    """A number as a sentence has it, and days since 1970 as a date."""
    if isinstance(feature, Date):
        return str(np.datetime64(round(value), "D"))
    return f"{value:,.10g}" if abs(value) >= 10_000 else f"{value:z.10g}"
