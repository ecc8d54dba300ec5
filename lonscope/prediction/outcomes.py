"""What happened to new rows: their target, and their weights and groups, as the study read them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lonscope.dataset import Dataset
from lonscope.errors import InputError
from lonscope.prediction.columns import Output
from lonscope.prediction.predictor import Classifier
from lonscope.spelling import option
from lonscope.tables import survival
from lonscope.tables.cells.columns import Column, interpret, number_text
from lonscope.tables.cells.marks import Marks
from lonscope.tables.features import Category
from lonscope.tables.logarithm import own_name
from lonscope.tables.messages import first_cell, listed
from lonscope.tables.new_rows import NewTable
from lonscope.tables.target import as_numbers, read_groups
from lonscope.tables.weights import read_weights


class Outcomes:
    """Reads the outcomes of the rows with these ``numbers``.

    ``given`` has any columns that were passed beside the table.
    """

    def __init__(self, table: NewTable, numbers: pd.Index, given: Mapping[str, Any]) -> None:
        self._table, self._numbers, self._given = table, numbers, given

    def cells(self, name: str, purpose: str) -> pd.Series:
        if name not in self._given:
            return self._table.cells(name, purpose).loc[self._numbers]
        rows, values = self._table.table.rows, np.asarray(self._given[name])
        if values.shape != (len(rows),):
            raise InputError(f"There are {len(rows):,} new rows, so y needs as many values.")
        return pd.Series(values, rows, name=name).loc[self._numbers]

    def column(self, cells: pd.Series) -> Column:
        table = self._table.table
        text = number_text(cells, table, False)
        marks = Marks(table, [str(cells.name)], lambda _: text, self._table.how.decimal)
        return interpret(cells, table, False, marks, [])

    def of(
        self, output: Output, weight: str | None, group: str | None
    ) -> tuple[np.ndarray, Dataset]:
        """The positions of the rows that count, and their dataset, which has no features.

        A weight or a group is used if the new rows have its column.
        """
        about, model = output.about, output.model
        target = self.cells(own_name(about), "the target")
        is_used = target.notna().to_numpy().copy()
        if weight := weight and self._table.name_of(weight):
            is_used &= as_numbers(self.column(self.cells(weight, option("weight")))) != 0
        if not is_used.any():
            raise InputError(f"No new row has a value of {target.name!r}, so none can be scored.")

        def used(name: str, purpose: str) -> Column:
            return self.column(self.cells(name, purpose)[is_used])

        task: Any = "regression" if about["task"] == "counts" else about["task"]
        frame, labels = pd.DataFrame(index=range(is_used.sum())), getattr(model, "classes_", ())
        found: dict[str, Any] = {"classes": tuple(np.asarray(labels).tolist())}
        if isinstance(model, Classifier):
            y = _codes(target[is_used], found["classes"])
        else:
            y = _values(self.column(target[is_used]), about)
        if event := about.get("event"):
            name, value = survival.split_value(event, [*self._given, *self._table.table.names])
            found["events"] = survival.read_events(used(name, option("event")), value)
        if weight:
            found["weights"] = read_weights(used(weight, option("weight")))
        if group := group and self._table.name_of(group):
            found["groups"] = read_groups(used(group, option("group")))
        dataset = Dataset(frame, y, about["target"], task, (), **found)
        return np.flatnonzero(is_used), replace(dataset, is_counts=about["task"] == "counts")


def _codes(cells: pd.Series, classes: tuple[Any, ...]) -> np.ndarray:
    codes = Category(str(cells.name), False, None, False, None, pd.Index(classes), False).read(
        cells
    )
    if len(bad := cells[~(codes < len(classes))]):
        raise InputError(
            f"The target {cells.name!r} has a class that the study had not ({first_cell(bad)}). "
            f"Write it as one of {listed(list(map(str, classes)))}, or leave out its rows."
        )
    return codes.astype(np.int64)


def _values(column: Column, about: Mapping[str, Any]) -> np.ndarray:
    """A numeric target, transformed as the study's was."""
    values, logarithm = as_numbers(column), about.get("log_target")
    with np.errstate(all="ignore"):
        scaled = getattr(np, logarithm)(values) if logarithm else values
    is_bad = ~np.isfinite(scaled) | (values < 0) * (about["task"] != "regression")
    if len(bad := column.values[is_bad]):
        raise InputError(
            f"The target {bad.name!r} has a cell that the study's could not have had "
            f"({first_cell(bad)}). Fix it, or pass {option('missing_values', bad.iloc[0])}."
        )
    return scaled
