"""The logarithm of a target, and when to suggest it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lonscope.errors import InputError
from lonscope.notices import Notice
from lonscope.spelling import option
from lonscope.tables.messages import first_cell
from lonscope.wording import reading

#: In fewer rows, one large value makes any target look skewed.
_ENOUGH_ROWS = 30
_CLEAR_SKEWNESS = 1.5


def take_logarithm(
    y: np.ndarray, cells: pd.Series, warnings: list[Notice]
) -> tuple[np.ndarray, str, str]:
    """The logarithms, their name as a target, and the name of the NumPy function that gave them."""
    if len(bad := cells[y < 0]):
        raise InputError(
            f"The target {cells.name!r} has a negative value ({first_cell(bad)}), which has no "
            f"logarithm. Leave out {option('log_target', True)}, or pass "
            f"{option('missing_values')} if it means unknown."
        )
    if y.all():
        return np.log(y), f"log({cells.name})", "log"
    warnings.append(reading.zeros_under_logarithm(str(cells.name)))
    return np.log1p(y), f"log(1 + {cells.name})", "log1p"


def own_name(about: Mapping[str, Any]) -> str:
    """The target's column, from a ``Dataset.summary``."""
    prefix = {"log": "log(", "log1p": "log(1 + "}.get(about.get("log_target", ""))
    return about["target"][len(prefix) : -1] if prefix else about["target"]


def suggest_logarithm(y: np.ndarray, target: str, warnings: list[Notice]) -> None:
    if len(y) < _ENOUGH_ROWS or y.min() <= 0:
        return
    skewness, of_logarithms = pd.Series(y / y.max()).skew(), pd.Series(np.log(y)).skew()
    if skewness > max(_CLEAR_SKEWNESS, 2 * abs(of_logarithms)):
        warnings.append(reading.skewed_target(target, np.median(y), y.max()))
