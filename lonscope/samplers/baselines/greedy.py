"""The baselines that draw no random numbers."""

import numpy as np

from lonscope.fitness.objective import TableObjective
from lonscope.model import to_subset
from lonscope.samplers.baselines.gain import information_gains
from lonscope.samplers.baselines.landscape import Landscape


def grow(landscape: Landscape) -> int:
    """From no features, add the best one for as long as that is a strict improvement."""
    return landscape.ascend(landscape.space.keep, adding_only=True)


def best_prefix(landscape: Landscape, objective: TableObjective) -> int:
    """The best prefix of the features ranked by information gain, the shortest on a tie."""
    space = landscape.space
    gains = [information_gains(objective.dataset, train) for train, _ in objective.folds]
    ranking = np.argsort(-np.mean(gains, axis=0).round(12), kind="stable")
    prefixes, subset = [], space.keep
    for column in ranking:
        subset |= to_subset([column], space.n_features)
        prefixes.append(subset)
    return max(filter(space.allows, prefixes), key=landscape.level, default=space.keep)
