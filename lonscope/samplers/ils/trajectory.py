"""The optima that one run meets, and the escapes that it records."""

from collections import Counter
from dataclasses import replace

from lonscope.fitness.objective import FAILED, Objective
from lonscope.model import Batch
from lonscope.samplers.batches import of_escapes
from lonscope.samplers.climbing import climb
from lonscope.samplers.ils.moves import Moves
from lonscope.samplers.scores import Scores
from lonscope.settings import Settings

#: How many random starts are tried when their climbs find nothing that scores.
_STARTS = 20


class Trajectory:
    def __init__(self, moves: Moves, scores: Scores, settings: Settings) -> None:
        self.moves, self.scores, self.settings = moves, scores, settings
        #: Each optimum met. A run visits it once, however often it comes by.
        self.visits: dict[int, int] = {}
        self.escapes: Counter[tuple[int, int]] = Counter()
        #: The optima that the run accepted, if it is one that seeks the best.
        self.path: list[int] = []

    def start(self, first: int | None = None) -> int | None:
        """The optimum that a random subset, or ``first``, climbs to; None if nothing scores."""
        for attempt in range(_STARTS):
            optimum = self._climb(self.moves.start() if attempt or first is None else first)
            if self.scores[optimum] != FAILED:
                self.visits[optimum] = 1
                return optimum
        return None

    def escape(self, optimum: int) -> int:
        """Perturb an optimum and climb. Return where the climb ends."""
        self.scores.check_time()
        self.scores.centre = optimum
        return self._climb(self.moves.perturb(optimum))

    def record(self, source: int, target: int) -> bool:
        """Count an escape, and say whether it is a new edge."""
        if self.scores[target] == FAILED:
            return False
        self.visits[target] = 1
        self.escapes[source, target] += 1
        return source != target and self.escapes[source, target] == 1

    def batch(self, objective: Objective, index: int, complete: bool) -> Batch:
        return replace(
            of_escapes(index, objective, self.scores.__getitem__, self.visits, self.escapes),
            path=tuple(map(objective.id_of, self.path)),
            complete=complete,
            scored=self.scores.scored(),
            failed=self.scores.failed(),
            front=() if objective.search_space else self.scores.front(),
        )

    def _climb(self, subset: int) -> int:
        return climb(subset, self.scores, self.moves.order, self.settings.improvement == "best")
