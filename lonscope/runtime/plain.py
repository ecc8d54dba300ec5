"""Values as strict JSON and Neo4j take them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd


def plain(value: Any) -> Any:
    """Python's own types, with a frame as a list of rows, and None for NaN, NA or infinity."""
    if isinstance(value, str | int):
        return value
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    elif isinstance(value, np.generic | np.ndarray | pd.Series):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    missing = value is pd.NA or (isinstance(value, float) and not math.isfinite(value))
    return None if missing else value
