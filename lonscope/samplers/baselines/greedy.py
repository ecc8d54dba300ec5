"""The baselines that draw no random numbers."""

import numpy as np

from lonscope.errors import InputError
from lonscope.fitness.objective import Objective, TableObjective
from lonscope.model import to_subset
from lonscope.samplers.baselines.gain import information_gains
from lonscope.samplers.baselines.landscape import Landscape
from lonscope.samplers.space import Space


def climb(objective: Objective, subset: int, space: Space | None = None) -> int:
    """The optimum that best improvement reaches from a subset; ties go to the first feature."""
    return Landscape(objective, space).ascend(subset)


def forward_selection(objective: Objective, space: Space | None = None) -> int:
    """From no features, add the best one for as long as that is a strict improvement."""
    return grow(Landscape(objective, space))


def information_gain_filter(objective: Objective, space: Space | None = None) -> int:
    """The best prefix of the features ranked by information gain, the shortest on a tie."""
    return best_prefix(Landscape(objective, space))


def grow(landscape: Landscape) -> int:
    return landscape.ascend(landscape.space.keep, adding_only=True)


def best_prefix(landscape: Landscape) -> int:
    objective, space = landscape.objective, landscape.space
    if not isinstance(objective, TableObjective):
        raise InputError("The information-gain filter needs a table; a function has none.")
    gains = [information_gains(objective.dataset, train) for train, _ in objective.folds]
    ranking = np.argsort(-np.mean(gains, axis=0).round(12), kind="stable")
    prefixes, subset = [], space.keep
    for column in ranking:
        subset |= to_subset([column], space.n_features)
        prefixes.append(subset)
    return max(filter(space.allows, prefixes), key=landscape.level, default=space.keep)
