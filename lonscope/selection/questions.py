"""The best subsets under a condition, from a selection's sketch."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from lonscope.selection.constants import SCAN
from lonscope.selection.engine import Selection
from lonscope.selection.landscape import Landscape
from lonscope.selection.listing import Listing
from lonscope.selection.network import Network
from lonscope.selection.standard import Standard
from lonscope.selection.table import Subset


def best_subsets(
    selection: Selection, recommended: Subset, standard: Standard, size: int | None, count: int
) -> list[Subset]:
    """Return at most ``count`` subsets within the selection's bounds, the best first.

    They are the recommended subset's ban, on which a verdict is tested too, and its own list of
    good subsets, in the order of their fitness. Where features have costs, the cheapest that a new
    selection finds stands first, in the ban's place. With a ``size``, they are the fittest of it.
    The sketch's price would not keep what elimination kept, so that only gains and loses as asked.
    """
    choice, landscape = selection.choice, selection.landscape
    if size is not None:
        start = recommended if choice.small is None else choice.small
        return of_size(landscape, [start, landscape.keep], size, count)
    if choice.small is not None:
        return [recommended - selection.excluded | landscape.keep]
    landscape = replace(landscape, keep=landscape.keep | choice.added - selection.excluded)
    network = Network(landscape, selection.table, selection.settings, selection.noise)
    first = choice.subset if selection.costs.items else network.ban(recommended, selection.excluded)
    listed = Listing(network, selection.scores, first, standard, for_verdicts=False).subsets
    if selection.costs.items:
        return [first, *sorted(listed[1:], key=landscape.fitness, reverse=True)][:count]
    return sorted(listed, key=landscape.fitness, reverse=True)[:count]


def of_size(landscape: Landscape, starts: Iterable[Subset], size: int, count: int) -> list[Subset]:
    """Return the ``count`` fittest subsets of one size that swaps lead to, the best first.

    The search ends once the swaps of the best ones bring no better.
    """
    landscape = replace(landscape, cap=size)
    found = {each: landscape.fitness(each) for each in (_resized(landscape, s) for s in starts)}
    expanded: set[Subset] = set()
    while True:
        best = sorted(found, key=found.__getitem__, reverse=True)[:count]
        if (subset := next((each for each in best if each not in expanded), None)) is None:
            return best
        expanded.add(subset)
        gains, members = landscape.swaps(subset), sorted(subset)
        for place in np.argsort(-gains, axis=None, kind="stable")[:SCAN].tolist():
            if math.isfinite(gains.flat[place]):
                member, other = divmod(place, gains.shape[1])
                swapped = subset ^ {members[member], other}
                found[swapped] = landscape.fitness(swapped)


def _resized(landscape: Landscape, subset: Subset) -> Subset:
    """The subset with just as many features as the landscape allows, by the best flips."""
    subset = landscape.nearest(subset)
    while len(subset) < landscape.cap:
        gains = landscape.flips(subset)
        gains[list(subset)] = -np.inf
        subset |= {int(gains.argmax())}
    return subset
