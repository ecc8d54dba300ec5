"""The exact LON, one subset at a time."""

from collections import Counter

from lonscope.fitness.objective import FAILED


def neighbours(subset, n_features, levels):
    """The allowed one-flip neighbours, first column first."""
    flipped = (subset ^ (1 << bit) for bit in reversed(range(n_features)))
    return [neighbour for neighbour in flipped if neighbour in levels]


def climb(subset, n_features, levels):
    while True:
        best = max([subset, *neighbours(subset, n_features, levels)], key=levels.get)
        if best == subset:
            return subset
        subset = best


def exact(levels, n_features, radius):
    """Basin sizes by optimum and weights by (source, target), given each allowed subset's level."""
    ends = {subset: climb(subset, n_features, levels) for subset in levels}
    basins = Counter(end for end in ends.values() if levels[end] != FAILED)
    escapes = Counter(
        (optimum, ends[start])
        for optimum in basins
        for start in levels
        if 1 <= (optimum ^ start).bit_count() <= radius and ends[start] in basins
    )
    return basins, escapes


def front(levels):
    """The best subset of each size, the smallest on a tie."""
    scored = sorted(subset for subset, level in levels.items() if level != FAILED)
    sizes = sorted({subset.bit_count() for subset in scored})
    return [max((s for s in scored if s.bit_count() == size), key=levels.get) for size in sizes]
