"""Which other features give what a feature, or a few together, give to a subset."""

from collections.abc import Iterator, Sequence

from lonscope.analysis.verdicts.scorecard import NEGLIGIBLE
from lonscope.fitness.priced import PricedLandscape
from lonscope.fitness.priced.overlap import overlap
from lonscope.runtime.budget import Budget

#: How many subsets that differ by more than a swap are tried as a replacement.
_NEAREST = 3
#: The overlap that goes with a correlation of a half.
_RELATED = 1 / 4


def replacements(
    landscape: PricedLandscape, part: int, home: int, rivals: Sequence[int], budget: Budget
) -> list[int]:
    """The least that each of the ``rivals`` has in place of this part of ``home``."""
    found: list[int] = []
    for gained in sorted(_gained(landscape, part, home, rivals, budget), key=int.bit_count):
        if all(earlier & gained != earlier for earlier in found):
            found.append(gained)
    return found


def _gained(
    landscape: PricedLandscape, part: int, home: int, rivals: Sequence[int], budget: Budget
) -> Iterator[int]:
    likelihood, gain, rest = landscape.likelihood, landscape.likelihood.gain, home ^ part
    others = [rival for rival in rivals if rival & ~home]
    swaps = [other for other in others if other & rest == rest]
    nearest = sorted(others, key=lambda other: (other ^ home).bit_count())[:_NEAREST]
    price = landscape.price * landscape.unit
    for other in swaps or nearest:
        budget.check()
        gained = other & ~home
        for each in likelihood.members(gained) if gained.bit_count() > 1 else ():
            # One that adds as much with the part as without it only came along.
            without, beside = (gain(s | gained) - gain(s | gained ^ each) for s in (rest, home))
            if gained != each and (without < price or beside > without / 2):
                gained ^= each
        # They must give what it gives, and not merely as much of something else.
        half = (gain(home) - gain(rest)) / 2
        recovered = gain(rest | gained) - gain(rest)
        left = gain(home | gained) - gain(rest | gained)
        # Unrelated features can share a small gain, by telling the same few odd rows apart.
        if recovered > half > left and (
            half > NEGLIGIBLE * gain(home) or overlap(likelihood, part, gained, rest) > _RELATED
        ):
            yield gained
