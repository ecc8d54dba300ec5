"""What the recommended model does with each of its features: partial dependence (Friedman 2001)."""

import warnings
from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from lonscope import matrices
from lonscope.analysis.answer.calibration import shown_outputs
from lonscope.fitness.estimator.anatomy import fresh
from lonscope.fitness.folds import independent_units
from lonscope.prediction.points import points
from lonscope.prediction.predictor import Classifier, Predictor
from lonscope.prediction.trained import Trained
from lonscope.runtime.budget import Budget

#: Each point is a mean over so many rows, or over fewer where that would be too many cells.
_BACKGROUND, _MOST_CELLS = 100, 5_000_000
#: A model without an equation is fitted without each of so many parts of the rows.
_PARTS = 5


def curves(trained: Trained, shown: Collection[str], rate: float, budget: Budget) -> pd.DataFrame:
    """``Findings.curves`` of the ``shown`` features, with bands at this error ``rate``."""
    dataset, features = trained.dataset, trained.model.inputs.features
    places = pd.concat(
        points(each, trained.cells(j)).assign(feature=each.name, column=j)
        for j, each in enumerate(features)
        if each.name in shown
    )
    count = np.clip(_MOST_CELLS // (len(places) * trained.width + 1), 1, _BACKGROUND)
    chances = None if dataset.weights is None else dataset.weights / dataset.weights.sum()
    background = np.random.default_rng(0).choice(len(dataset.y), count, p=chances)
    grid = np.tile(matrices.dense(trained.rows(background).matrix), (len(places), 1, 1))
    grid[np.arange(len(places)), :, places.column] = places.code.to_numpy(float)[:, None]
    means = _means(trained, trained.model, grid)
    reach = (
        _by_weights(trained, grid, rate)
        if trained.has_equation
        else _by_refits(trained, grid, rate, budget)
    )
    bounds = (0, 1) if dataset.classes else (-np.inf, np.inf)
    labels = trained.model.classes_.tolist() if isinstance(trained.model, Classifier) else []
    tables = []
    for position, output in shown_outputs(dataset).items():
        if not labels or dataset.classes[position] in labels:
            at = labels.index(dataset.classes[position]) if labels else 0
            low, high = ((means[:, at] + side * reach[:, at]).clip(*bounds) for side in (-1, 1))
            tables.append(places.assign(output=output, prediction=means[:, at], low=low, high=high))
    columns = ["feature", "value", "category", "output", "prediction", "low", "high", "rows"]
    table = pd.concat(tables, ignore_index=True)[columns]
    return table.assign(share=table.rows / len(dataset.y))


def _means(trained: Trained, model: Predictor, grid: np.ndarray) -> np.ndarray:
    """Points by outputs, from the ``grid`` of points by rows by features."""
    graded = model.raw_predictions(
        trained.as_rows(np.asfortranarray(grid.reshape(-1, trained.width)))
    )
    return graded.reshape(*grid.shape[:2], -1).mean(axis=1)


def _by_weights(trained: Trained, grid: np.ndarray, rate: float) -> np.ndarray:
    """The half-width of each point's interval, by the delta method."""
    equation = trained.equation
    order = np.argsort(equation.classes) if equation.classes else [0]
    weights, found = equation.fit.weights, np.full((len(grid), len(order)), np.nan)
    for point, rows in enumerate(grid if trained.uncertainty.is_known else ()):
        predictor, steps = weights @ (z := equation.design(rows)), 1e-4 * np.eye(len(weights))
        ends = [
            [equation.family.predictions(predictor + side * step[:, None]) for step in steps]
            for side in (1, -1)
        ]
        slopes = np.subtract(ends[0], ends[1]).reshape(len(weights), len(rows), -1) / 2e-4
        z[-1] = equation.has_intercept
        gradients = (slopes.transpose(2, 0, 1) @ z.T).reshape(len(order), -1) / len(rows)
        found[point] = trained.uncertainty.errors(gradients)[order]
    return -ndtri(rate / 2) * found


def _by_refits(trained: Trained, grid: np.ndarray, rate: float, budget: Budget) -> np.ndarray:
    """The half-width of each interval by a jackknife; NaN if a fit fails or time runs out."""
    dataset, means = trained.dataset, []
    units = independent_units(len(dataset.y), dataset.groups, dataset.times)
    parts = (np.random.default_rng(0).permutation(units.max() + 1) % _PARTS)[units]
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        for rows in (np.flatnonzero(parts != part) for part in np.unique(parts)):
            budget.check()
            weights = None if dataset.weights is None else dataset.weights[rows]
            model = fresh(trained.model).fit(trained.rows(rows), trained.target[rows], weights)
            means.append(_means(trained, model, grid))
        return -stdtrit(len(means) - 1, rate / 2) * np.sqrt(
            (len(means) - 1) * np.var(means, axis=0)
        )
    return np.full((len(grid), max(len(dataset.classes), 1)), np.nan)
