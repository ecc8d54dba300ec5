"""The one hill climber."""

from collections.abc import Callable, Iterable

from lonscope.samplers.scores import Scores


def climb(
    subset: int, scores: Scores, flips: Callable[[int], Iterable[int]], best: bool = False
) -> int:
    """Make one move at a time, for as long as that is strictly better.

    ``flips`` gives each allowed move as the bits that it flips, in the order to try. The first that
    improves is taken; with ``best``, the first that improves the most.
    """
    while True:
        here, level = subset, scores[subset]
        scores.centre = here
        for flip in flips(here):
            if (found := scores[here ^ flip]) > level:
                subset, level = here ^ flip, found
                if not best:
                    break
        if subset == here:
            return subset
