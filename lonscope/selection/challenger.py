"""Boosted trees as the model, scored beside an answer of the additive model."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from lonscope import fitness
from lonscope.errors import InputError
from lonscope.fitness.validated import ValidatedObjective
from lonscope.runtime.budget import OutOfTime
from lonscope.runtime.parallel import Workers
from lonscope.selection.scoring import Chosen, Estimate, Scores
from lonscope.selection.table import EMPTY, Subset, Table
from lonscope.selection.threads import one_thread

_MODELS = {
    "classification": "sklearn.ensemble:HistGradientBoostingClassifier",
    "regression": "sklearn.ensemble:HistGradientBoostingRegressor",
}
#: scikit-learn copies its input several times, so it is not tried on more.
_MOST_CELLS = 2**24


class Challenger(NamedTuple):
    #: The settings that make it the model.
    options: dict
    #: Its score less the answer's.
    lead: Estimate


def challenger(
    scores: Scores, chosen: Chosen, features: Sequence[Subset], tolerance: float
) -> Challenger | None:
    """Return the trees, if they clearly lead by more than the tolerance.

    Each fold has its own ``features``. Noise that was picked with its test rows would help.
    """
    own, columns = scores.objective, scores.table.columns
    if len(shown := EMPTY.union(*features)) * len(own.dataset.y) > _MOST_CELLS:
        return None
    dataset = own.dataset.select(sorted(columns[j] for j in shown))
    (task, is_counts), *others = {(each.task, each.is_counts) for each in dataset.targets}
    if others or task not in _MODELS:
        return None
    options: dict = {"model": _MODELS[task]}
    options |= {"model_params": {"loss": "poisson"}} if is_counts else {}
    with suppress(InputError, OutOfTime), one_thread(user_api=None):
        objective = fitness.build(dataset, replace(own.settings, cv=own.folds, **options))
        assert isinstance(objective, ValidatedObjective)
        trees = Scores(objective, Table(dataset), Workers(1), scores.error_rate)
        trees.budget = scores.budget
        named = [trees.table.named(scores.table.names(each)) for each in features]
        lead = trees.difference(named, chosen, beside=scores)
        if lead.value > tolerance and lead.low > 0:
            return Challenger(options, lead)
    return None
