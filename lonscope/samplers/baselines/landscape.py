"""The cached levels that the baselines search."""

import math

from lonscope.fitness.objective import FAILED, Objective
from lonscope.samplers.climbing import climb
from lonscope.samplers.scores import Scores
from lonscope.samplers.space import Space


class Landscape:
    """An objective within a space, which scores no subset twice."""

    def __init__(self, objective: Objective, space: Space | None) -> None:
        n_features = len(objective.features)
        self.objective = objective
        self.space = space or Space(n_features, 0, n_features)
        self._scores = Scores(objective)

    def level(self, subset: int) -> int:
        return self._scores[subset]

    def fitness(self, subset: int) -> float:
        level = self.level(subset)
        return math.nan if level == FAILED else self.objective.fitness(level)

    def ascend(self, subset: int, adding_only: bool = False) -> int:
        """Flip the best feature, the first on a tie, for as long as that is strictly better."""

        def flips(here: int) -> list[int]:
            wanted = (flip for flip in self.space.free[::-1] if not (adding_only and here & flip))
            return [flip for flip in wanted if self.space.allows(here ^ flip)]

        optimum = climb(subset, self._scores, flips, best=True)
        self._scores.centre = None
        return optimum
