"""The logarithm of a target, and when to suggest it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lonscope.errors import InputError
from lonscope.tables.messages import first_cell

#: In fewer rows, one large value makes any target look skewed.
_ENOUGH_ROWS = 30
_CLEAR_SKEWNESS = 1.5


def take_logarithm(
    y: np.ndarray, cells: pd.Series, warnings: list[str]
) -> tuple[np.ndarray, str, str]:
    """The logarithms, their name as a target, and the name of the NumPy function that gave them."""
    if len(bad := cells[y < 0]):
        raise InputError(
            f"The target {cells.name!r} has a negative value ({first_cell(bad)}), which has no "
            "logarithm. Leave out --log-target, or pass --missing-values if it means unknown."
        )
    if y.all():
        return np.log(y), f"log({cells.name})", "log"
    name = f"log(1 + {cells.name})"
    warnings.append(
        f"The target {cells.name!r} has zeros, so --log-target takes {name}. That changes values "
        "below 1 very little: if most are, write them in a smaller unit."
    )
    return np.log1p(y), name, "log1p"


def own_name(about: Mapping[str, Any]) -> str:
    """The target's column, from a ``Dataset.summary``."""
    prefix = {"log": "log(", "log1p": "log(1 + "}.get(about.get("log_target", ""))
    return about["target"][len(prefix) : -1] if prefix else about["target"]


def suggest_logarithm(y: np.ndarray, target: str, warnings: list[str]) -> None:
    if len(y) < _ENOUGH_ROWS or y.min() <= 0:
        return
    skewness, of_logarithms = pd.Series(y / y.max()).skew(), pd.Series(np.log(y)).skew()
    if skewness > max(_CLEAR_SKEWNESS, 2 * abs(of_logarithms)):
        warnings.append(
            f"The target {target!r} is skewed (median {np.median(y):,.4g}, largest "
            f"{y.max():,.4g}), so a few rows decide the score. Pass --log-target if an error "
            "matters in proportion to the value."
        )
