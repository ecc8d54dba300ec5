"""The fittest subsets of one size. A swap keeps the size, so it is the only move."""

import itertools
import math
from collections.abc import Iterable, Iterator

import numpy as np

from lonscope.samplers.priced.climbs import TRIES, Climber

#: Up to so many subsets of a small table are all fitted.
_ENUMERATED = 1000
#: Only so many of a subset's weakest members are swapped.
_WEAKEST = 12
#: A search ends after the swaps of so many subsets for each that is wanted.
_MOST_EXPANDED = 4


def fittest_of_size(climber: Climber, starts: Iterable[int], size: int, count: int) -> list[int]:
    """At most ``count``, the best first. The search ends once their swaps bring no better one."""
    keep, level = climber.space.keep, climber.scores.__getitem__
    free, room = climber.likelihood.members(sum(climber.space.free)), size - keep.bit_count()
    if climber.is_small and math.comb(len(free), room) <= _ENUMERATED:
        every = (keep + sum(others) for others in itertools.combinations(free, room))
        return sorted(every, key=level, reverse=True)[:count]
    found = dict.fromkeys(_resized(climber, start | keep, size) for start in starts)
    breadth = math.ceil(count * climber.likelihood.cheapness(next(iter(found))))
    expanded: set[int] = set()
    while len(expanded) < _MOST_EXPANDED * breadth:
        best = sorted(found, key=level, reverse=True)[:breadth]
        if (waiting := next((each for each in best if each not in expanded), None)) is None:
            break
        expanded.add(waiting)
        swaps = list(_swaps(climber, waiting))
        climber.likelihood.prepare(swaps)
        found |= dict.fromkeys(swaps)
    return sorted(found, key=level, reverse=True)[:count]


def _resized(climber: Climber, subset: int, size: int) -> int:
    """By the likeliest flips: many at once while the size is far off, then the best of a few."""
    while distance := abs(size - subset.bit_count()):
        among = ~subset if size > subset.bit_count() else subset & ~climber.space.keep
        flips = _likeliest(climber, subset, among)
        if distance > _WEAKEST:
            subset ^= sum(flips[: distance // 4])
        else:
            subset = max((subset ^ flip for flip in flips[:TRIES]), key=climber.scores.__getitem__)
    return subset


def _swaps(climber: Climber, subset: int) -> Iterator[int]:
    for member in _likeliest(climber, subset, subset & ~climber.space.keep)[:_WEAKEST]:
        for other in _likeliest(climber, subset ^ member, ~subset)[:TRIES]:
            yield subset ^ member | other


def _likeliest(climber: Climber, subset: int, among: int) -> list[int]:
    """These features, those first whose flip seems to do the subset most good."""
    landscape, flips = climber.landscape, climber.likelihood.flips
    nats, unit = climber.likelihood.prospects(subset)
    prices = landscape.prices(subset) * landscape.unit / unit
    prices[climber.likelihood.positions(subset)] *= -1
    order = np.argsort(prices - nats, kind="stable")
    return [flips[position] for position in order if flips[position] & among]
