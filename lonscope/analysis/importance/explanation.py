"""The coefficients and SHAP values of one subset's model, by feature, over the folds."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from lonscope.analysis.importance import explainers, fits
from lonscope.analysis.importance.attributions import Explanation, Explanations
from lonscope.analysis.importance.effort import Effort, for_all_features, may_permute, thinned
from lonscope.fitness.objective import LinearFit, TableObjective
from lonscope.model import to_columns
from lonscope.runtime import progress
from lonscope.runtime.budget import Budget, OutOfTime
from lonscope.runtime.parallel import Workers
from lonscope.settings import Settings


def explain_best(
    best: list[str], objective: TableObjective, settings: Settings, effort: Effort, workers: Workers
) -> Explanations:
    """Explain these optima and the model with all features, until the deadline."""
    full = "1" * len(objective.features)
    shared = (thinned(objective, effort.rows, settings.seed), settings, effort)
    wanted = list(dict.fromkeys([*best[:1], full, *best]))
    outcomes, workers = {}, effort.budget.workers_for(math.inf, workers, objective.releases_gil)
    with progress.bar("Explaining", len(wanted), "model") as bar:
        for bits, outcome in workers.stream(
            _attempt, shared, wanted, threads=objective.releases_gil
        ):
            outcomes[bits] = outcome
            bar.update()
    done = {bits: out for bits, out in outcomes.items() if isinstance(out, Explanation)}
    errors = tuple(sorted(out for out in outcomes.values() if isinstance(out, str)))
    return Explanations({bits: done[bits] for bits in best if bits in done}, done.get(full), errors)


def _attempt(
    shared: tuple[TableObjective, Settings, Effort], bits: str
) -> tuple[str, Explanation | str | None]:
    """An explanation; or the model's error, which must not cost the user a finished search."""
    objective, settings, effort = shared
    if effort.budget.expired:
        return bits, None
    try:
        model = objective if "0" in bits else for_all_features(objective)
        return bits, explain(model, int(bits, 2), settings, effort.budget)
    except OutOfTime:
        return bits, None
    except Exception as error:
        return bits, f"{type(error).__name__}: {error}"


def explain(
    objective: TableObjective, subset: int, settings: Settings, budget: Budget
) -> Explanation:
    """Explain a subset's model with the explainer that ``shap`` names, or the next that fits."""
    n_features, method = len(objective.features), settings.shap
    columns = np.array(to_columns(subset, n_features), dtype=int)
    coefficient, shap = np.zeros((2, n_features))
    if not subset:
        return Explanation(coefficient, shap, frozenset())
    rng = np.random.default_rng([settings.seed, subset])
    linear_fits = objective.linear_fits(subset)
    if linear_fits is None:
        fitted = objective.fitted(subset)
        linear_fits = _linear_pipelines(fitted, columns)
    coefficient[columns] = _coefficients(linear_fits, columns) if linear_fits else np.nan
    weights = _fold_weights(objective)
    if method == "none":
        folds = []
    elif linear_fits:
        weighted = zip(linear_fits, weights, strict=True)
        folds = [_linear_values(*each, columns, method, rng) for each in weighted]
    else:
        if objective.dataset.weights is not None:
            fitted = [_redrawn(*each, rng) for each in zip(fitted, weights, strict=True)]
        folds = _other_values(fitted, settings, rng, budget)
    sizes = [np.abs(values).mean(axis=(0, 2)) for _, values in folds]
    shap[columns] = np.mean(sizes, axis=0) if folds else np.nan
    return Explanation(coefficient, shap, frozenset(name for name, _ in folds))


def _fold_weights(objective: TableObjective) -> list[list[np.ndarray]]:
    """For each fold, the weights of its training and its test rows, each with a mean of 1."""
    weights = objective.dataset.row_weights
    return [[weights[rows] / weights[rows].mean() for rows in fold] for fold in objective.folds]


def _redrawn(
    fit: tuple[Any, Any, Any], weights: list[np.ndarray], rng: np.random.Generator
) -> tuple[Any, Any, Any]:
    """The fit with its rows drawn by weight, so that any sample of them is a weighted one."""
    train, test = (rng.choice(len(each), len(each), p=each / len(each)) for each in weights)
    return fit[0], fit[1].take(train, axis=0), fit[2].take(test, axis=0)


def _linear_pipelines(
    fitted: list[tuple[Any, Any, Any]], columns: np.ndarray
) -> list[LinearFit] | None:
    """The folds of a user's pipeline that ends in a linear model and keeps features apart."""
    linear_fits = []
    for model, train, test in fitted:
        last = fits.last_step(model)
        if not hasattr(last, "coef_") or (owners := fits.find_owners(model, train)) is None:
            return None
        coefficients = np.atleast_2d(last.coef_)
        if coefficients.shape[1] != len(owners):
            return None  # a path of fits, as Coxnet has
        linear_fits.append(
            LinearFit(
                coefficients,
                np.broadcast_to(getattr(last, "intercept_", 0.0), len(coefficients)),
                fits.encode(model, train),
                fits.encode(model, test),
                np.where(owners < 0, -1, columns[owners]),
            )
        )
    return linear_fits


def _coefficients(linear_fits: list[LinearFit], columns: np.ndarray) -> np.ndarray:
    """|Mean over the folds|, summed over a feature's encoded columns, averaged over the outputs."""
    sizes = []
    for column in columns:
        blocks = [fit.coefficients[:, fit.owners == column] for fit in linear_fits]
        # Where a fold misses a category or a class, its coefficients do not line up with the rest.
        if all(block.shape == blocks[0].shape for block in blocks):
            blocks = [sum(blocks, np.zeros(())) / len(blocks)]
        sizes.append(sum(np.abs(block).sum() / len(block) for block in blocks) / len(blocks))
    return np.array(sizes)


def _linear_values(
    fit: LinearFit,
    weights: list[np.ndarray],
    columns: np.ndarray,
    method: str,
    rng: np.random.Generator,
) -> tuple[str, np.ndarray]:
    """The explainer, and its values times their rows' weights."""
    members = (fit.owners[:, None] == columns).astype(float)
    centre, scale = np.average(fit.train, axis=0, weights=weights[0]), weights[1][:, None, None]
    if method == "permutation":
        return method, scale * explainers.linear_permutation(fit, centre, members, rng)
    return "linear", scale * _by_feature(explainers.linear(fit, centre), members)


def _other_values(
    fitted: list[tuple[Any, Any, Any]], settings: Settings, rng: np.random.Generator, budget: Budget
) -> list[tuple[str, np.ndarray]]:
    folds = []
    for fit in fitted:
        budget.check()
        values = None if settings.shap == "permutation" else _tree_values(*fit, rng)
        if values is not None:
            folds.append(("tree", values))
        elif may_permute(settings):
            folds.append(("permutation", explainers.permutation(*fit, rng)))
    return folds


def _tree_values(model: Any, train: Any, test: Any, rng: np.random.Generator) -> np.ndarray | None:
    if not explainers.is_tree(model):
        return None
    # shap has no one error for the trees and inputs that it cannot read.
    with suppress(Exception):
        owners, values = fits.find_owners(model, train), explainers.tree(model, train, test, rng)
        if owners is not None and values is not None:
            return _by_feature(values, (owners[:, None] == np.arange(train.shape[1])).astype(float))
    return None


def _by_feature(values: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Sum each row's values over the encoded columns of a feature."""
    return np.tensordot(values, members, (1, 0)).swapaxes(1, 2)
