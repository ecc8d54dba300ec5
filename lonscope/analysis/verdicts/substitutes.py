"""What replaces what, read off the differences between minimal good subsets."""

from collections.abc import Sequence

from lonscope.analysis.verdicts.evidence import members
from lonscope.analysis.verdicts.minimal import Standing

_MOST_SWAPS = 12


def swaps(standing: Standing) -> dict[int, list[tuple[int, int]]]:
    """For each replaceable feature, the ``(lost, gained)`` swaps without it, smallest first.

    A swap that holds a smaller one is two swaps at once, and is left out.
    """
    found = {}
    for feature in members(standing.used & ~standing.essential):
        lacking = [subset for subset in standing.subsets if not subset & feature]
        differences = {
            (subset & ~other, other & ~subset): subset ^ other
            for subset in standing.subsets
            if subset & feature
            for other in lacking
        }
        kept: dict[tuple[int, int], int] = {}
        for swap, changed in sorted(differences.items(), key=lambda item: item[1].bit_count()):
            if len(kept) < _MOST_SWAPS and not any(changed & k == k for k in kept.values()):
                kept[swap] = changed
        found[feature] = list(kept)
    return found


def groups(found: dict[int, list[tuple[int, int]]]) -> list[int]:
    """The sets of features that swaps connect, in column order."""
    merged: list[int] = []
    for changed in {lost | gained for options in found.values() for lost, gained in options}:
        touched = [group for group in merged if group & changed]
        merged = [group for group in merged if not group & changed] + [changed | sum(touched)]
    return sorted(merged, reverse=True)


def options(group: int, subsets: Sequence[int]) -> list[int]:
    """The ways in which the subsets draw on a group: the shortest first, then in column order."""
    return sorted({subset & group for subset in subsets}, key=lambda way: (way.bit_count(), -way))
