"""The job of ``Study.model``: a study's model of one subset, fitted to all the rows it searched."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from lonscope.contents import Contents
from lonscope.errors import InputError
from lonscope.findings import Findings
from lonscope.fitness.estimator.anatomy import fresh
from lonscope.fitness.validated import ValidatedObjective
from lonscope.model import feature_names, to_columns, to_subset
from lonscope.prediction import document
from lonscope.prediction.inputs import Inputs, typical_rows
from lonscope.prediction.predictor import Classifier, Predictor, Regressor, RiskModel
from lonscope.prediction.several import MultiTarget, each_of
from lonscope.runtime.budget import Budget
from lonscope.spelling import option
from lonscope.tables.features import Category, features_of
from lonscope.tables.logarithm import own_name
from lonscope.tables.names import find_all
from lonscope.workflow.problem import Problem
from lonscope.workflow.restore import require_table

#: A model carries those of at most so many listed subsets.
_MOST_CARRIED = 40


def model_of(
    contents: Contents, names: Any, restore: Callable[[], Problem], has_data: bool, fallback: bool
) -> Predictor | MultiTarget:
    """The fitted model of the features that are named, or else of the recommended ones."""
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
    if subset != findings.recommended():
        if fallback:
            raise InputError(
                f"Only the recommended features have subsets to fall back on. Leave out "
                f"{option('fallback', True)}, or the features."
            )
        return fit_model(restore(), to_columns(subset, len(features)))
    if findings.model:
        if has_data:
            restore()  # Another table is refused, lest it seem to have been learnt from.
        model = document.from_json(findings.model)
    else:
        model = fit_model(problem := restore(), to_columns(subset, len(features)))
        carry(model, listed(findings, features), problem if fallback else None)
    for each in each_of(model):
        each.falls_back_ = fallback
    return model


def listed(findings: Findings, features: Sequence[str]) -> list[list[str]]:
    """The features of the listed subsets that a model carries, the best first.

    Of more than ``_MOST_CARRIED``, the best without each recommended feature is sure to be one.
    """
    swaps = sorted(findings.swaps(), key=lambda swap: -swap.score)
    needed = {feature: swap.bits for swap in reversed(swaps) for feature in swap.dropped}.values()
    kept = list(dict.fromkeys([*needed, *(swap.bits for swap in swaps)]))[:_MOST_CARRIED]
    return [feature_names(swap.bits, features) for swap in swaps if swap.bits in kept]


def carry(
    model: Predictor | MultiTarget,
    subsets: list[list[str]],
    problem: Problem | None,
    budget: Budget = Budget(),  # noqa: B008
) -> None:
    """Attach these subsets to the model as its fallbacks.

    With the ``problem``, fit as many of them as there is time for.
    """
    places = {name: j for j, name in enumerate(problem.objective.features)} if problem else {}
    fitted = []
    for names in subsets:
        if problem and not budget.expired:
            with suppress(InputError):
                fitted.append(each_of(fit_model(problem, [places[name] for name in names])))
    for target, each in enumerate(each_of(model)):
        each.subsets_, each.fallbacks_ = subsets, [models[target] for models in fitted]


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
