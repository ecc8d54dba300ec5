"""Boosted trees as the model, scored beside an answer of the additive model."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from lonscope import fitness
from lonscope.errors import InputError
from lonscope.fitness.validated import ValidatedObjective
from lonscope.runtime.budget import OutOfTime
from lonscope.runtime.parallel import Workers
from lonscope.selection.scoring import Chosen, Estimate, Scores
from lonscope.selection.table import Subset
from lonscope.selection.threads import one_thread

_MODELS = {
    "classification": "sklearn.ensemble:HistGradientBoostingClassifier",
    "regression": "sklearn.ensemble:HistGradientBoostingRegressor",
}


class Challenger(NamedTuple):
    #: The settings that make it the model.
    options: dict
    #: Its score less the answer's.
    lead: Estimate


def challenger(
    scores: Scores, chosen: Chosen, features: Subset, tolerance: float
) -> Challenger | None:
    """Return the trees on these features, if they clearly lead by more than the tolerance."""
    own, dataset = scores.objective, scores.objective.dataset
    (task, is_counts), *others = {(each.task, each.is_counts) for each in dataset.targets}
    if others or task not in _MODELS:
        return None
    options: dict = {"model": _MODELS[task]}
    options |= {"model_params": {"loss": "poisson"}} if is_counts else {}
    with suppress(InputError, OutOfTime), one_thread(user_api=None):
        objective = fitness.build(dataset, replace(own.settings, cv=own.folds, **options))
        assert isinstance(objective, ValidatedObjective)
        trees = Scores(objective, scores.table, Workers(1), scores.error_rate)
        trees.budget = scores.budget
        lead = trees.difference(features, chosen, beside=scores)
        if lead.value > tolerance and lead.low > 0:
            return Challenger(options, lead)
    return None
