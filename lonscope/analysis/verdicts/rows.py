"""The rows that a selection searches and is checked on."""

from functools import partial

import numpy as np

from lonscope.analysis.verdicts.scorecard import Scorecard
from lonscope.fitness.objective import Folds, TableObjective
from lonscope.fitness.priced.likelihood import Likelihood
from lonscope.settings import Settings

#: A sample has so many rows at least, and enough for all features to gain so many nats. The
#: default tolerance is then several times what luck can earn, and more rows would decide no more.
_FEWEST_ROWS, _ENOUGH_NATS = 10_000, 3000


def likelihood_for(
    objective: TableObjective, settings: Settings, folds: Folds | None
) -> Likelihood:
    """The likelihood to search with: of all rows, or of as many as the default tolerance needs."""
    dataset = objective.dataset
    # Ridge stays least squares, whatever measures it.
    is_ridge = objective.has_likelihood and bool(objective.penalty)
    counts = "poisson" in objective.describe()["metric"] and not is_ridge
    on_rows = partial(Likelihood, dataset, folds, objective.penalty, counts)
    is_default = settings.tolerance is None and settings.price is None
    if len(dataset.y) <= 3 * _FEWEST_ROWS or not is_default:
        return on_rows()
    sample, everything = on_rows(_FEWEST_ROWS), 2 ** len(dataset.features) - 1
    nats = sample.gain(everything) / sample.unit(everything)
    if nats >= _ENOUGH_NATS:
        return sample
    return on_rows(int(_FEWEST_ROWS * _ENOUGH_NATS / max(nats, 1)))


def outer_folds(objective: TableObjective) -> Folds:
    """The user's folds; or, where each tests a single row, a few that are alike in the target."""
    if not objective.is_pooled:
        return objective.folds
    y, tested = objective.dataset.y, np.concatenate([test for _, test in objective.folds])
    rows, count = tested[np.argsort(y[tested], kind="stable")], min(Settings.cv, len(tested))
    tests = [np.sort(rows[start::count]) for start in range(count)]
    return tuple((np.setdiff1d(np.arange(len(y)), test), test) for test in tests)


def outer_card(card: Scorecard) -> Scorecard:
    """The scores on the outer folds, as folds of one row have one score and no spread."""
    if not (objective := card.objective).is_pooled:
        return card
    outer = Scorecard(objective.on(objective.dataset, outer_folds(objective)), card.workers)
    outer.budget = card.budget
    return outer
