"""The job of ``Study.model``: a study's model of one subset, fitted to all the rows it searched."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from lonscope.contents import Contents
from lonscope.errors import InputError
from lonscope.fitness import MODELS
from lonscope.fitness.estimator.anatomy import fresh
from lonscope.fitness.validated import ValidatedObjective
from lonscope.model import to_columns, to_subset
from lonscope.prediction import document
from lonscope.prediction.inputs import Inputs, typical_rows
from lonscope.prediction.predictor import Classifier, Predictor, Regressor, RiskModel
from lonscope.prediction.several import MultiTarget
from lonscope.tables.features import Category, features_of
from lonscope.tables.logarithm import own_name
from lonscope.tables.names import find_all
from lonscope.workflow.problem import Problem
from lonscope.workflow.restore import require_table


def model_of(
    contents: Contents, names: Any, restore: Callable[[], Problem], has_data: bool
) -> Predictor | MultiTarget:
    """Of the features that are named, or else of the recommended ones."""
    require_table(contents.record)
    features, findings = contents.record.features, contents.findings
    if names is None:
        subset = findings.recommended()
    elif found := find_all(names, features, "the model"):
        subset = to_subset(map(features.index, found), len(features))
    else:
        raise InputError("Name at least one feature, or none at all for the recommended ones.")
    if not subset:
        warnings.warn("No subset beats chance, so the model is a constant.", stacklevel=3)
    if not findings.model or subset != findings.recommended():
        return fit_model(restore(), to_columns(subset, len(features)))
    if has_data:
        restore()  # Another table is refused, lest it seem to have been learnt from.
    return document.from_json(findings.model)


def model_to_store(problem: Problem, subset: int) -> str | None:
    """As JSON; None for k-NN, which is its rows, and for the user's own, which is code."""
    assert isinstance(problem.objective, ValidatedObjective)
    names = {part.objective.name for part in problem.objective.parts}
    if not names <= MODELS.keys() - {"knn"}:
        return None
    try:
        model = fit_model(problem, to_columns(subset, len(problem.objective.features)))
    except InputError:
        return None  # ``model_of`` tries again, and says why it fails.
    return document.to_json(model)


def fit_model(problem: Problem, columns: list[int]) -> Predictor | MultiTarget:
    objective = problem.objective
    assert isinstance(objective, ValidatedObjective)
    models = [_fitted(part.objective, columns) for part in objective.parts]
    names = [own_name(each.summary()) for each in objective.dataset.several]
    return MultiTarget(dict(zip(names, models, strict=True))) if names else models[0]


def _fitted(objective: ValidatedObjective, columns: list[int]) -> Predictor:
    dataset = objective.dataset
    try:
        fitted = objective.fit_all(columns)
    except Exception as error:
        raise InputError(
            f"The model cannot be fitted to these features: {error!r}. Name other features."
        ) from error
    is_encoded = objective.encode or not columns
    features, notation = features_of(dataset, columns, is_encoded), dataset.notation
    inputs = Inputs(features, notation.missing_values, is_encoded, layout=notation.layout)
    parts = fresh(fitted), inputs if is_encoded else _with_refusals(inputs, fitted)
    model: Predictor
    if dataset.classes:
        model = Classifier(*parts, () if objective.uses_labels else dataset.classes)
    else:
        is_survival = dataset.task == "survival"
        model = RiskModel(*parts) if is_survival else Regressor(*parts, dataset.log_target)
    return model.holding(fitted)


def _with_refusals(inputs: Inputs, fitted: Any) -> Inputs:
    """Try a user's estimator on the gaps and categories that its training rows did not have."""
    typical, features = typical_rows(inputs.features), inputs.features

    def refuses(changes: dict[int, float]) -> bool:
        matrix = typical.matrix.copy()
        matrix[0, list(changes)] = list(changes.values())
        rows = replace(typical, matrix=matrix, written=typical.written.astype("str") + " (new)")
        try:
            with warnings.catch_warnings(action="ignore"):
                predicted = np.asarray(fitted.predict(inputs.of(rows)))
        except Exception:
            return True
        return predicted.dtype.kind == "f" and bool(np.isnan(predicted).any())

    complete = [j for j, feature in enumerate(features) if not feature.has_gaps]
    suspects = complete if refuses(dict.fromkeys(complete, np.nan)) else []
    gaps = frozenset(features[j].name for j in suspects if refuses({j: np.nan}))
    inputs = replace(inputs, refuses_gaps=gaps)
    unseen = {j: len(each.labels) for j, each in enumerate(features) if isinstance(each, Category)}
    return replace(inputs, refuses_unseen=refuses({**unseen}))
