"""Step 5: each feature's and each panel's verdict, read from the list of good subsets."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum
from typing import NamedTuple

import numpy as np

from lonscope.runtime.budget import OutOfTime
from lonscope.selection.bounds import Bounds
from lonscope.selection.constants import NEGLIGIBLE
from lonscope.selection.listing import Listing
from lonscope.selection.scoring import Estimate
from lonscope.selection.table import Subset


class Reason(Enum):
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
    TOO_MANY = "undecided", "it is one of too many to test each alone"
    FAILED = "undecided", "a fit that it needed failed"
    CUT_SHORT = "undecided", "the time limit cut its test short"


class Decision(NamedTuple):
    reason: Reason
    #: The subset that it rests on, where there is one, and that one's score less the recommended.
    rival: Subset | None = None
    difference: Estimate = Estimate()
    #: The most that it adds, as a share of the gain in likelihood.
    bound: float = math.nan
    #: The target that decides it, and that those figures are of.
    target: int = 0

    @property
    def verdict(self) -> str:
        return self.reason.value[0]


def by_list(listing: Listing, part: Subset, noise_price: float) -> Decision | None:
    """Return the verdict on a feature or a panel that some listed subset draws on; else None.

    It is replaceable if another listed subset does not. Otherwise it is optional if the recommended
    subset is still good without it. It is essential if every candidate without it loses more than
    the tolerance; the intervals of the best one and of its mere removal exclude zero; and its
    choice among so many features is no luck: its evidence exceeds the ``noise_price``, or the best
    one's interval still excludes zero at the error rate divided by their number. Of several
    targets, any one can lose that much.
    """
    scores, subset, landscape = listing.scores, listing.recommended, listing.landscape

    def decision(reason: Reason, rival: Subset, target: int | None = None) -> Decision:
        target = int(listing.margins(rival).argmin()) if target is None else target
        return Decision(
            reason, rival, scores.difference(rival, subset, target=target), target=target
        )

    if part & landscape.keep:
        return Decision(Reason.KEPT)
    if swaps := listing.swaps_of(part):
        return decision(Reason.SWAPPED, subset - swaps[0][0] | swaps[0][1])
    if not part & subset:
        return None
    if part not in listing.tested:
        return Decision(Reason.TOO_MANY if listing.is_complete else Reason.CUT_SHORT)
    if listing.is_good(rest := subset - part):
        return decision(Reason.SPARE, rest)
    if any(math.isnan(scores.score(rival)) for rival in listing.rivals(part) if rival or not rest):
        return Decision(Reason.FAILED)
    rivals = filter(lambda each: each or not rest, listing.rivals(part))
    rival = max(rivals, key=lambda each: listing.margins(each).min())
    if listing.is_good(rival):
        return decision(Reason.OFFSET, rival)
    gaps, losers = scores.differences(rival, subset), np.flatnonzero(listing.margins(rival) < 0)
    target = min(losers.tolist(), key=lambda t: gaps[t].high / (listing.criterion.gain[t] or 1))
    for each in (rival, rest):
        if not scores.difference(each, subset, target=target).high < 0:
            return decision(Reason.UNCLEAR, each, target)
    evidence = landscape.sketch.evidence(subset) - landscape.sketch.evidence(rest)
    tests = len(scores.targets) if evidence > noise_price else scores.tests
    is_certain = scores.difference(rival, subset, tests, target=target).high < 0
    return decision(Reason.NEEDED if is_certain else Reason.LUCKY, rival, target)


def by_bound(listing: Listing, part: Subset, bounds: Mapping[int, Bounds]) -> Decision:
    """Return the verdict on a feature or a panel in no listed subset, taken by itself.

    It is unneeded if the upper limit of what it adds is under the share ``NEGLIGIBLE`` of the gain
    in likelihood, and where that was scored, it adds no more than that share of the gain in the
    metric. That must hold for each target that has ``bounds``. If nothing is recommended there is
    no gain, and it is unneeded unless its evidence exceeds log(p / error rate).
    """
    scores, subset = listing.scores, listing.recommended
    larger = scores.flipped(subset, part - subset)

    def decision(reason: Reason, target: int, bound: float = math.nan) -> Decision:
        added = scores.difference(larger, subset, target=target) if larger else Estimate()
        return Decision(reason, larger, added, bound, target)

    if part & listing.landscape.barred:
        return decision(Reason.HARMFUL, min(bounds))
    tried = [each for each in (*listing.candidates, larger) if each and each & part]
    if tried and all(math.isnan(scores.score(each)) for each in tried):
        return Decision(Reason.FAILED)
    if not subset:
        evidence = listing.landscape.sketch.flips(subset)[list(part)].max()
        is_noise = evidence < math.log(scores.tests / scores.error_rate)
        return decision(Reason.NO_SIGNAL if is_noise else Reason.UNBOUNDED, min(bounds))
    found = [decision(Reason.SLIGHT, target, each.share(part)) for target, each in bounds.items()]
    for each in (found := sorted(found, key=lambda each: -each.bound)):
        most = NEGLIGIBLE * listing.criterion.gain[each.target]
        if not each.bound < NEGLIGIBLE or each.difference.value > most:
            return each._replace(reason=Reason.UNBOUNDED)
    return found[0]


def together(listing: Listing, decisions: dict[int, Decision]) -> Iterator[tuple[int, Decision]]:
    """Yield a new decision for each unneeded feature that cannot go with all the others.

    All features but the unneeded ones must score within the tolerance of all features. Until they
    do, the 1, 2, 4, … unneeded ones with the most evidence are taken back. If nothing is
    recommended there is no tolerance, and it is enough that the loss is not beyond chance.
    """
    scores, everything = listing.scores, listing.scores.table.everything
    slight = [feature for feature, decision in decisions.items() if decision.verdict == "unneeded"]
    slight.sort(key=lambda feature: (-listing.evidence[feature], feature))
    back, reason, first, target = len(slight), Reason.CUT_SHORT, Estimate(), 0
    with suppress(OutOfTime):
        for count in (0, *(2**power for power in range(len(slight).bit_length()))):
            gaps = scores.differences(rest := everything.difference(slight[count:]), everything)
            changes = np.array([gap.value for gap in gaps])
            if not count:
                target = int(listing.criterion.margins(changes).argmin())
                first = scores.difference(rest, everything, target=target)
            is_clear = any(gap.high < 0 for gap in gaps)
            can_go = listing.criterion.admits(changes) if listing.recommended else not is_clear
            if can_go or math.isnan(scores.score(everything)):
                back = count if can_go else back
                break
        reason = Reason.FAILED if math.isnan(first.value) else Reason.TOGETHER
    for feature in slight[:back]:
        yield feature, Decision(reason, None, first, decisions[feature].bound, target)
