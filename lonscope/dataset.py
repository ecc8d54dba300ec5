"""A table that is ready to be searched."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

Task = Literal["classification", "regression", "survival"]
_BY_ROW = ("y", "groups", "times", "weights", "events")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Feature columns and a target with no missing value."""

    #: The feature columns in the user's own types, under unique text names, rows numbered from 0.
    frame: pd.DataFrame
    #: Positions in ``classes`` (int64), or else values or survival times (float64).
    y: np.ndarray
    target: str
    task: Task
    #: For each column, whether it holds categories.
    categorical: tuple[bool, ...]
    #: The user's own labels: in declared order where the file declares one, else sorted.
    classes: tuple[Any, ...] = ()
    #: A code for each row; rows with one code stay in one fold.
    groups: np.ndarray | None = None
    #: Each row's rank in time; rows are never used to predict earlier ones.
    times: np.ndarray | None = None
    warnings: tuple[str, ...] = ()
    #: How much each row counts, as the user gave it (float64, all above 0).
    weights: np.ndarray | None = None
    #: For survival: whether each row's time ended in the event, and was not censored.
    events: np.ndarray | None = None

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(self.frame.columns)

    @property
    def labels(self) -> np.ndarray:
        """The target as the user wrote it."""
        return np.asarray(self.classes)[self.y] if self.classes else self.y

    @cached_property
    def matrix(self) -> np.ndarray:
        """Rows by features as float64: a category is its code, and a missing cell is NaN."""
        matrix = np.empty(self.frame.shape, order="F")
        for position, (_, column) in enumerate(self.frame.items()):
            if self.categorical[position]:
                codes = pd.Categorical(column).codes
                matrix[:, position] = np.where(codes < 0, np.nan, codes)
            else:
                matrix[:, position] = column.to_numpy(dtype=float, na_value=np.nan)
        return matrix

    @cached_property
    def fingerprint(self) -> str:
        """A SHA-256 of all that decides a score, whichever file format it came from."""
        digest = hashlib.sha256(json.dumps([self.features, self.categorical, self.task]).encode())
        for values in (*self.matrix.T, self.y, self.groups, self.times):
            if values is not None:
                # One spelling for every NaN and for both zeros.
                spelled = np.where(np.isnan(values), np.inf, values + 0.0)
                digest.update(spelled.astype("<f8").tobytes())
            digest.update(b"|")
        for name in ("weights", "events"):
            if (values := getattr(self, name)) is not None:
                digest.update(name.encode() + values.astype("<f8").tobytes())
        return digest.hexdigest()

    def take(self, rows: np.ndarray) -> "Dataset":
        """The same columns with only the rows at these positions."""
        by_row = {name: getattr(self, name) for name in _BY_ROW}
        taken = {name: values[rows] for name, values in by_row.items() if values is not None}
        return replace(self, frame=self.frame.iloc[rows].reset_index(drop=True), **taken)

    def select(self, columns: Sequence[int]) -> "Dataset":
        """The same rows with only the columns at these positions."""
        return replace(
            self,
            frame=self.frame.iloc[:, list(columns)],
            categorical=tuple(self.categorical[column] for column in columns),
        )

    def summary(self) -> dict[str, Any]:
        """The ``data`` object of ``summary.json``."""
        return {
            "rows": len(self.y),
            "features": list(self.features),
            "target": self.target,
            "task": self.task,
        }
