"""What a measure can come to, and studies' measures as rows."""

from itertools import pairwise
from typing import Any, NamedTuple

import pandas as pd

from lonscope.runtime.plain import plain

EPISTASIS = ("magnitude_epistasis", "sign_epistasis", "reciprocal_sign_epistasis")
#: Those that fit a model to the landscape. An enumeration has the higher orders too.
OF_FITS = ("roughness_to_slope", "walsh_1", "walsh_2")
OF_LANDSCAPES = (
    *("fitness_distance_correlation", "autocorrelation", "neutrality"),
    *EPISTASIS,
    *OF_FITS,
)


class Estimate(NamedTuple):
    """An estimated measure with its interval, at the study's error rate."""

    value: float
    low: float
    high: float


class Empty(NamedTuple):
    reason: str


Measures = dict[str, float | Estimate | Empty]

FLAT = Empty("The fitness does not vary.")
HAS_FAILURES = Empty("Some subsets could not be scored.")
NO_BASINS = Empty("Only an enumeration knows the sizes of the basins.")
IS_CAPPED = Empty("It is defined on all subsets, and the cap on their size leaves some out.")


def as_row(measures: Measures) -> dict[str, Any]:
    """Plain values by name, and then which are ``estimated`` and the ``reasons`` for the empty."""
    row: dict[str, Any] = {}
    estimated, reasons = [], {}
    for name, measure in measures.items():
        if isinstance(measure, Estimate):
            row |= dict(zip((name, f"{name}_low", f"{name}_high"), measure, strict=True))
            estimated.append(name)
        elif isinstance(measure, Empty):
            row[name], reasons[name] = None, measure.reason
        else:
            row[name] = plain(measure)
    return row | {"estimated": estimated, "reasons": reasons}


def as_frame(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """The rows as one frame, in a stable order of columns.

    Each column that only some rows have goes after the one that it follows there.
    """
    columns = ["study"]
    for row in rows:
        for before, name in pairwise(row):
            if name not in columns:
                columns.insert(columns.index(before) + 1, name)
    frame = pd.DataFrame(rows, columns=columns)
    return frame.astype({name: float for name in columns[1:] if frame[name].isna().all()})
