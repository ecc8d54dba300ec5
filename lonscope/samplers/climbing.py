"""The one hill climber."""

from collections.abc import Callable, Iterable

from lonscope.samplers.scores import Scores


def climb(
    subset: int, scores: Scores, flips: Callable[[int], Iterable[int]], best: bool = False
) -> int:
    """Flip one feature at a time, for as long as that is strictly better.

    ``flips`` gives a subset's allowed flips, in the order in which to try them. The first that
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
