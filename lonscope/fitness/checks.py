"""Quick checks before a search, in which a failing score is only counted and never explained."""

import math
import warnings
from numbers import Integral

import numpy as np

from lonscope.errors import InputError
from lonscope.fitness import formulas
from lonscope.fitness.folds import strata_of
from lonscope.fitness.metrics import is_for_counts
from lonscope.fitness.validated import ValidatedObjective
from lonscope.model import to_subset
from lonscope.spelling import option

_ROWS = 200


def passed(*candidates: ValidatedObjective) -> ValidatedObjective:
    """The first candidate to score a large subset, else the first if it scores a small one."""
    first = candidates[0]
    _check_metric(first)
    # A Poisson metric fails on a model that predicts less than nothing.
    if first.is_deterministic and not is_for_counts(first.metric.name):
        return first
    rows, (large, *small) = _sample(first), _subsets(first)
    faults = []
    for candidate in candidates:
        faults.append(_fault(candidate, rows, large))
        if faults[-1] is None:
            return candidate
    if any(_fault(first, rows, subset) is None for subset in small):
        return first
    # Some settings, such as a number of neighbours, need more rows than the sample has.
    for candidate in candidates:
        if _fault(candidate, first.folds[0][0], large) is None:
            return candidate
    raise InputError(
        f"The model {first.name} cannot be scored by {first.metric.name} on this table. "
        f"{faults[0]}\nCheck {option('model')}, {option('model_params')} and {option('metric')}."
    )


def _check_metric(objective: ValidatedObjective) -> None:
    """Refuse a metric that has no value on some fold even for perfect predictions."""
    dataset, metric = objective.dataset, objective.metric
    if metric.formula == formulas.LOG_LOSS and not objective.abilities.has_probabilities:
        raise InputError(
            f"The model {objective.name} gives no probabilities, which {metric.name} needs. Pass "
            f"another {option('metric')}."
        )
    tests = [test for _, test in objective.folds]
    for number, test in enumerate([np.concatenate(tests)] if objective.is_pooled else tests, 1):
        if not metric.has_value(dataset, test):
            raise _without_value(objective, number)


def _without_value(objective: ValidatedObjective, fold: int) -> InputError:
    dataset, settings = objective.dataset, objective.settings
    cause = f"whose rows all have one value of {dataset.target!r}"
    check = f"pass another {option('metric')}"
    if dataset.events is not None:
        cause = "where no row is known to outlast another's event"
        check = f"check that the {option('event')} column is true where the event happened"
    fix = f"Pass other folds as {option('cv')}"
    if isinstance(settings.cv, Integral) and settings.split != "halves":
        units = "rows" if dataset.groups is None else "groups"
        fix = f"Even two folds leave one such. Add {units} that differ in it"
    name = objective.metric.name
    return InputError(f"The metric {name} has no value on fold {fold}, {cause}. {fix}, or {check}.")


def _subsets(objective: ValidatedObjective) -> list[int]:
    """The largest subset that the constraints allow, then a few small ones.

    All hold text and gaps, or a model that cannot take those would only seem not to need them.
    """
    dataset, settings, count = objective.dataset, objective.settings, len(objective.features)
    kept = [column for column, name in enumerate(dataset.features) if name in settings.keep]
    awkward = [*np.flatnonzero(dataset.categorical)[:1], *dataset.gapped[:1]]
    ordered = list(dict.fromkeys([*kept, *awkward, *range(count)]))
    spread = np.linspace(0, count - 1, min(count, 5), dtype=int)
    choices = [ordered, *(list(dict.fromkeys([*kept, *awkward, column])) for column in spread)]
    return [to_subset(columns[: settings.max_features], count) for columns in choices]


def _sample(objective: ValidatedObjective) -> np.ndarray:
    """A few training rows, with some of each stratum and a gap of each column that has one."""
    dataset, train = objective.dataset, objective.folds[0][0]
    shuffled = np.random.default_rng(0).permutation(train)
    strata = strata_of(dataset)[shuffled]
    of_strata = [shuffled[strata == stratum][:10] for stratum in np.unique(strata)]
    with_gaps = [[dataset.storage.series(j).isna().argmax()] for j in dataset.gapped]
    return np.unique(np.concatenate([shuffled[:_ROWS], *of_strata, *with_gaps]))


def _fault(objective: ValidatedObjective, rows: np.ndarray, subset: int) -> str | None:
    """Why the subset cannot be fitted and scored on these rows, if it cannot."""
    positions = np.arange(len(rows))
    small = objective.on(objective.dataset.take(rows), ((positions, positions),))
    try:
        with warnings.catch_warnings(action="ignore"):
            score = small.fold_scores(subset)[0]
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return None if math.isfinite(score) else f"The score is {score}."
