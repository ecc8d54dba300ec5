"""The job of ``Study.model``: fit a study's model to one subset, on all the rows it searched."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from lonscope.database import connect
from lonscope.database.record import Record
from lonscope.errors import InputError
from lonscope.fitness.estimator.anatomy import fresh
from lonscope.fitness.validated import ValidatedObjective
from lonscope.model import to_columns
from lonscope.predictor import Classifier, Inputs, Predictor, Regressor, RiskModel, typical_rows
from lonscope.queries import pull
from lonscope.tables.features import Category, features_of
from lonscope.tables.names import find_all
from lonscope.workflow.problem import Problem
from lonscope.workflow.restore import require_table


def columns_of_model(record: Record, names: Any) -> list[int]:
    """The positions of the features that are named, or else of the recommended ones."""
    require_table(record)
    features = record.features
    if names is None:
        return to_columns(pull.findings(connect(), record).recommended(), len(features))
    if not (found := find_all(names, features, "the model")):
        raise InputError("Name at least one feature, or leave features= out for the recommended.")
    return [column for column, name in enumerate(features) if name in found]


def fit_model(problem: Problem, columns: list[int]) -> Predictor:
    objective = problem.objective
    assert isinstance(objective, ValidatedObjective)
    dataset = objective.dataset
    if not columns:
        warnings.warn("No subset beats chance, so the model is a constant.", stacklevel=3)
    try:
        fitted = objective.fit_all(columns)
    except Exception as error:
        raise InputError(
            f"The model cannot be fitted to these features: {error!r}. Name other features."
        ) from error
    is_encoded = objective.encode or not columns
    features, notation = features_of(dataset, columns), dataset.notation
    inputs = Inputs(features, notation.missing_values, is_encoded, layout=notation.layout)
    parts = fresh(fitted), inputs if is_encoded else _with_refusals(inputs, fitted)
    model: Predictor
    if dataset.classes:
        model = Classifier(*parts, () if objective.uses_labels else dataset.classes)
    else:
        is_survival = dataset.task == "survival"
        model = RiskModel(*parts) if is_survival else Regressor(*parts, dataset.log_target)
    return model._holding(fitted)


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
