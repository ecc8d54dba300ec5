"""Step 5: each feature's and each panel's verdict, read from the list of good subsets."""

import math
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from typing import NamedTuple

from lonscope.runtime.budget import OutOfTime
from lonscope.selection.bounds import Bounds
from lonscope.selection.constants import NEGLIGIBLE
from lonscope.selection.listing import Listing
from lonscope.selection.scoring import Estimate
from lonscope.selection.table import Subset


class Ground(Enum):
    """Why a verdict is given. Each value begins with that verdict."""

    KEPT = "essential", "the user keeps it"
    NEEDED = "essential", "the best subset found without it loses clearly"
    SWAPPED = "replaceable", "some listed subsets hold it, and others do not"
    SPARE = "optional", "it can go, alone, within the tolerance"
    SLIGHT = "unneeded", "what it adds is bounded"
    NO_SIGNAL = "unneeded", "no subset beats chance"
    UNCLEAR = "undecided", "what is lost without it has an interval that holds zero"
    LUCKY = "undecided", "the luckiest of so many features could show as much"
    OFFSET = "undecided", "a good subset lacks it, but has no stand-in for it"
    PERIODIC = "undecided", "it helps in only part of the period"
    HARMFUL = "undecided", "it has evidence, which the test rows contradict"
    BOOSTED = "undecided", "a boosted model gains from it"
    UNBOUNDED = "undecided", "it may add more than is negligible"
    TOGETHER = "undecided", "it cannot go together with the other slight features"
    CROWDED = "undecided", "it is one of too many to test each alone"
    FAILED = "undecided", "a fit that it needed failed"
    CUT_SHORT = "undecided", "the time limit cut its test short"


class Ruling(NamedTuple):
    ground: Ground
    #: The subset that it rests on, where there is one, and that one's score less the recommended.
    rival: Subset | None = None
    difference: Estimate = Estimate()
    #: The most that it adds, as a share of the gain in likelihood.
    bound: float = math.nan

    @property
    def verdict(self) -> str:
        return self.ground.value[0]


def by_list(listing: Listing, part: Subset, noise: float) -> Ruling | None:
    """Return the verdict on a feature or a panel that some listed subset draws on; else None.

    It is replaceable if another listed subset does not. Otherwise it is optional if the recommended
    subset is still good without it. It is essential if every candidate without it loses more than
    the tolerance, the best one's interval excludes zero, and its choice among so many features is
    no luck: its evidence exceeds the ``noise`` price, or that interval still excludes zero at the
    error rate divided by their number.
    """
    scores, subset, landscape = listing.scores, listing.recommended, listing.landscape
    if part & landscape.keep:
        return Ruling(Ground.KEPT)
    if swaps := listing.swaps_of(part):
        other = subset - swaps[0][0] | swaps[0][1]
        return Ruling(Ground.SWAPPED, other, scores.difference(other, subset))
    if not part & subset:
        return None
    if part not in listing.tested:
        return Ruling(Ground.CROWDED if listing.is_complete else Ground.CUT_SHORT)
    if listing.is_good(rest := subset - part):
        return Ruling(Ground.SPARE, rest, scores.difference(rest, subset))
    if any(math.isnan(scores.score(rival)) for rival in listing.rivals(part) if rival or not rest):
        return Ruling(Ground.FAILED)
    rival = max(filter(lambda each: each or not rest, listing.rivals(part)), key=scores.score)
    gap = scores.difference(rival, subset)
    evidence = landscape.sketch.evidence(subset) - landscape.sketch.evidence(rest)
    is_certain = evidence > noise or scores.difference(rival, subset, scores.table.width).high < 0
    if listing.is_good(rival):
        return Ruling(Ground.OFFSET, rival, gap)
    if not gap.high < 0:
        return Ruling(Ground.UNCLEAR, rival, gap)
    return Ruling(Ground.NEEDED if is_certain else Ground.LUCKY, rival, gap)


def by_bound(listing: Listing, part: Subset, bounds: Bounds, gain: float) -> Ruling:
    """Return the verdict on a feature or a panel in no listed subset, taken by itself.

    It is unneeded if the upper limit of what it adds is under the share ``NEGLIGIBLE`` of the gain
    in likelihood, and where that was scored, it adds no more than that share of the ``gain`` in the
    metric. If nothing is recommended there is no gain, and it is unneeded unless its evidence
    exceeds log(p / error rate).
    """
    scores, subset, larger = listing.scores, listing.recommended, listing.recommended | part
    added = scores.difference(larger, subset) if larger in scores else Estimate()
    if part & listing.landscape.barred:
        return Ruling(Ground.HARMFUL, larger, added)
    tried = [each for each in (*listing.candidates, larger) if each & part and each in scores]
    if tried and all(math.isnan(scores.score(each)) for each in tried):
        return Ruling(Ground.FAILED)
    if not subset:
        evidence = listing.landscape.sketch.flips(subset)[list(part)].max()
        is_noise = evidence < math.log(scores.table.width / scores.error_rate)
        return Ruling(Ground.NO_SIGNAL if is_noise else Ground.UNBOUNDED, larger, added)
    bound = bounds.share(part)
    is_slight = bound < NEGLIGIBLE and not added.value > NEGLIGIBLE * gain
    return Ruling(Ground.SLIGHT if is_slight else Ground.UNBOUNDED, larger, added, bound)


def together(listing: Listing, rulings: dict[int, Ruling]) -> Iterator[tuple[int, Ruling]]:
    """Yield a new ruling for each unneeded feature that cannot go with all the others.

    All features but the unneeded ones must score within the tolerance of all features. Until they
    do, the 1, 2, 4, … unneeded ones with the most evidence are taken back. If nothing is
    recommended there is no tolerance, and it is enough that the loss is not beyond chance.
    """
    scores, everything = listing.scores, listing.scores.table.everything
    slight = [feature for feature, ruling in rulings.items() if ruling.verdict == "unneeded"]
    slight.sort(key=lambda feature: (-listing.evidence[feature], feature))
    back, ground, first = len(slight), Ground.CUT_SHORT, Estimate()
    with suppress(OutOfTime):
        for count in (0, *(2**power for power in range(len(slight).bit_length()))):
            gap = scores.difference(everything.difference(slight[count:]), everything)
            first = first if count else gap
            can_go = gap.value >= -listing.tolerance if listing.recommended else not gap.high < 0
            if can_go or math.isnan(scores.score(everything)):
                back = count if can_go else back
                break
        ground = Ground.FAILED if math.isnan(first.value) else Ground.TOGETHER
    for feature in slight[:back]:
        yield feature, Ruling(ground, None, first, rulings[feature].bound)
