"""Which features owe their place to another's absence, and the subsets that this proposes."""

from dataclasses import replace

import numpy as np

from lonscope.selection.constants import OVERLAP
from lonscope.selection.landscape import Landscape
from lonscope.selection.table import Subset


def is_displaced(alone: np.ndarray, beside: np.ndarray) -> np.ndarray:
    """Return whether features that give ``alone`` nats give clearly fewer ``beside`` some others.

    They must lose the share ``OVERLAP`` of their evidence, and one nat at least.
    """
    return alone - np.maximum(beside, 0) > np.maximum(OVERLAP * alone, 1)


def replaces(landscape: Landscape, subset: Subset, other: Subset) -> bool:
    """Return whether ``other`` puts stand-ins in the place of some of the subset's features.

    Each must hold something that the other lacks, and each such feature must be displaced by the
    subset that lacks it. Two slight, unrelated features therefore do not replace each other.
    """

    def are_displaced(home: Subset, away: Subset) -> bool:
        own = list(home - away)
        alone = -landscape.sketch.flips(home)[own]
        return bool(is_displaced(alone, _additions(landscape, away)[own]).all())

    is_swap = bool(subset - other and other - subset)
    return is_swap and are_displaced(subset, other) and are_displaced(other, subset)


def swaps(landscape: Landscape, subset: Subset, feature: int) -> list[Subset]:
    """Return the subset with each stand-in in the feature's place, the most evidence first.

    A stand-in is displaced by the feature, and gives over half of the evidence that that gave.
    """
    worth = -landscape.sketch.flips(subset)[feature]
    alone = landscape.sketch.swaps(subset)[sorted(subset).index(feature)] + worth
    is_found = is_displaced(alone, _additions(landscape, subset)) & (alone > worth / 2)
    is_found[list(subset | landscape.barred)] = False
    found = np.flatnonzero(is_found)
    ranked = found[np.argsort(-alone[found].round(3), kind="stable")]
    return [subset ^ {feature, other} for other in ranked.tolist()]


def ban_landscape(
    landscape: Landscape, subset: Subset, part: Subset, noise_price: float
) -> Landscape:
    """Return the landscape in which to seek the best subset without this ``part`` of one.

    The features that the part displaced pay no more than the ``noise_price``, as several weak ones
    may do the work of a strong one. They cost nothing, and neither does the rest of the subset:
    a feature is not needed just because its stand-ins are dear.
    """
    alone, beside = (landscape.sketch.flips(each) for each in (subset - part, subset))
    is_freed = is_displaced(alone, beside)
    is_freed[list(subset)] = False
    return replace(
        landscape.without(part),
        price=np.where(is_freed, np.minimum(landscape.price, noise_price), landscape.price),
        costs=landscape.costs.without(subset.union(np.flatnonzero(is_freed).tolist())),
    )


def _additions(landscape: Landscape, subset: Subset) -> np.ndarray:
    """The evidence that each feature would add; none if the subset is as large as it may be."""
    return landscape.sketch.flips(subset) * (len(subset) < landscape.cap)
