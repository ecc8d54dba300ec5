"""How the recommended model's prediction moves with each of its features (partial dependence)."""

import warnings
from collections.abc import Collection
from functools import partial

import numpy as np
import pandas as pd

from lonscope import matrices
from lonscope.dataset import LEAST_SHARED, Dataset
from lonscope.findings import Findings
from lonscope.fitness.objective import TableObjective
from lonscope.fitness.validated import ValidatedObjective
from lonscope.model import to_columns
from lonscope.runtime.budget import Budget
from lonscope.storage import Values
from lonscope.wording import absences

#: A curve's points, which leave out the rare ends; and the categories and classes that are shown.
_QUANTILES, _MOST_CATEGORIES, _MOST_CLASSES = np.linspace(0.01, 0.99, 25), 12, 8
#: Each point is a mean over so many rows, or over fewer where that would be too many cells.
_BACKGROUND, _MOST_CELLS = 100, 5_000_000


def curves(
    objective: ValidatedObjective, subset: int, budget: Budget, shown: Collection[str] | None = None
) -> Findings:
    """From one fit on all rows, which any model can make. Of the ``shown`` features, or all."""
    if not subset or budget.expired:
        why = absences.out_of_time() if subset else absences.none_recommended()
        return Findings(absent={"curves": why})
    columns = to_columns(subset, len(objective.features))
    try:
        with warnings.catch_warnings(action="ignore"):
            found = [_curves(part.objective.narrowed(columns), shown) for part in objective.parts]
    except Exception as error:
        return Findings(absent={"curves": absences.fit_failed(type(error).__name__)})
    table = pd.concat(found, ignore_index=True)
    return Findings(curves=table if objective.dataset.several else table.drop(columns="target"))


def _curves(objective: TableObjective, shown: Collection[str] | None) -> pd.DataFrame:
    dataset = objective.dataset
    drawn = [j for j, name in enumerate(dataset.features) if shown is None or name in shown]
    points = [(j, row) for j in drawn for row in _shown_rows(dataset, j)]
    means = _mean_predictions(objective, dataset, np.array(points))
    rows = [
        (dataset.features[j], *_place(dataset, j, row), name, float(mean[output]))
        for (j, row), mean in zip(points, means, strict=True)
        for output, name in shown_outputs(dataset).items()
    ]
    columns = ["feature", "value", "category", "output", "prediction"]
    return pd.DataFrame(rows, columns=columns).assign(target=dataset.target)


def _shown_rows(dataset: Dataset, column: int) -> list[int]:
    """For each point of a feature's curve, a row that has that value."""
    cells = matrices.column(dataset.cells, column)
    if dataset.categorical[column]:
        _, rows, counts = np.unique(cells, return_index=True, return_counts=True)
        shown = min(_MOST_CATEGORIES, (counts >= LEAST_SHARED).sum())
        return rows[np.sort(np.argsort(-counts, kind="stable")[:shown])].tolist()
    values, rows = np.unique(cells, return_index=True)
    is_known = ~np.isnan(values)
    if len(values) > len(_QUANTILES):
        is_known &= np.isin(values, np.nanquantile(cells, _QUANTILES, method="nearest"))
    return rows[is_known | np.isnan(values)].tolist()


def _place(dataset: Dataset, column: int, row: int) -> tuple[float, str | None]:
    """The row's number, or else its category."""
    if np.isnan(cell := dataset.cells[row, column]):
        return np.nan, "(missing)"
    if dataset.categorical[column]:
        return np.nan, str(dataset.frame.iloc[row, column])
    return float(cell), None


def _mean_predictions(
    objective: TableObjective, dataset: Dataset, points: np.ndarray
) -> np.ndarray:
    """Points by outputs: the mean over some rows, each given the point's value."""
    rows, width = np.arange(len(dataset.y)), len(dataset.features)
    count = np.clip(_MOST_CELLS // (len(points) * width), 1, _BACKGROUND)
    chances = None if dataset.weights is None else dataset.weights / dataset.weights.sum()
    background = np.tile(np.random.default_rng(0).choice(rows, count, p=chances), len(points))
    varied, donors = points.repeat(count, axis=0).T
    larger = dataset.take(np.r_[rows, background])

    def given(column: int, values: Values) -> Values:
        return values[np.r_[rows, np.where(varied == column, donors, background)]]

    changes = {column: partial(given, column) for column in set(varied.tolist())}
    larger = larger.with_storage(larger.storage.changed(changes))
    split = objective.on(larger, ((rows, len(rows) + np.arange(len(background))),))
    return split.predictions(2**width - 1)[0].reshape(len(points), count, -1).mean(axis=1)


def shown_outputs(dataset: Dataset) -> dict[int, str]:
    """The columns of the predictions that are shown, each with its name."""
    if not dataset.classes:
        return {0: "risk score" if dataset.task == "survival" else dataset.target}
    commonest = np.argsort(-np.bincount(dataset.y), kind="stable")[:_MOST_CLASSES]
    shown = [1] if len(dataset.classes) == 2 else sorted(commonest.tolist())
    return {each: f"chance of {dataset.target} = {dataset.classes[each]}" for each in shown}
