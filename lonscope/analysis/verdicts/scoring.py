"""Fitting the user's model on subsets, in this process or by the workers."""

import math
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, nullcontext
from functools import cached_property

import numpy as np

from lonscope.fitness.objective import TableObjective
from lonscope.runtime.budget import Budget, OutOfTime
from lonscope.runtime.parallel import Workers

#: Seconds of fits.
_WORTH_THREADS = 0.5
#: A subset, one of the parts of the folds, and when it is too late to start.
Task = tuple[int, int, Budget]


class Parts:
    """An objective's folds, in the parts that are fitted at one go."""

    def __init__(self, objective: TableObjective) -> None:
        self.objective = objective
        # A user's model may be slow, so its folds are shared out, and timed one by one.
        is_whole = objective.has_likelihood or objective.is_cheap or objective.is_pooled
        self.count = 1 if is_whole else len(objective.folds)

    @cached_property
    def _parts(self) -> list[TableObjective]:
        objective = self.objective
        if self.count == 1:
            return [objective]
        return [objective.on(objective.dataset, (fold,)) for fold in objective.folds]

    def scores(self, task: Task) -> tuple[Task, np.ndarray | Exception]:
        subset, part, budget = task
        is_everything = subset.bit_count() == len(self.objective.features)
        is_lean = is_everything and self.objective.has_likelihood
        return task, tried(self.objective.lean() if is_lean else self._parts[part], subset, budget)

    def __reduce__(self) -> tuple:
        return Parts, (self.objective,)


def tried(objective: TableObjective, subset: int, budget: Budget) -> np.ndarray | Exception:
    """The score on each fold, or why there is none."""
    try:
        budget.check()
        # Filtering warnings is not safe in threads.
        with nullcontext() if objective.releases_gil else warnings.catch_warnings(action="ignore"):
            return objective.fold_scores(subset)
    except Exception as error:
        return error


class Scoring:
    """Calls on the workers once the fits so far show that they are worth starting."""

    def __init__(self, objective: TableObjective, workers: Workers) -> None:
        self.objective, self.workers, self._parts = objective, workers, Parts(objective)
        self._seconds, self._done = 0.0, 0

    def each(self, subsets: Sequence[int], budget: Budget) -> Iterator[tuple[int, np.ndarray]]:
        """Each subset with its score on each fold, NaN where the fit failed."""
        count, threads = self._parts.count, self.objective.releases_gil
        expected = self._seconds * (1 + len(subsets) / max(self._done, 1))
        workers = budget.workers_for(expected, self.workers, threads and expected > _WORTH_THREADS)
        tasks = [(subset, part, budget) for subset in subsets for part in range(count)]
        found: dict[int, dict[int, np.ndarray]] = defaultdict(dict)
        started = time.perf_counter() - self._seconds
        with closing(workers.stream(Parts.scores, self._parts, tasks, threads=threads)) as stream:
            for (subset, part, _), outcome in stream:
                width = len(self.objective.folds) // count
                found[subset][part] = self.settled(subset, outcome, width)
                if len(found[subset]) == count:
                    if not self._done:  # The first may have had to compile or import.
                        started = time.perf_counter()
                    self._seconds, self._done = time.perf_counter() - started, self._done + 1
                    yield subset, np.concatenate([found[subset][each] for each in range(count)])

    def settled(self, subset: int, outcome: np.ndarray | Exception, folds: int) -> np.ndarray:
        if isinstance(outcome, OutOfTime):
            raise outcome
        if not isinstance(outcome, Exception):
            return outcome
        # A scorer may need a real model, where the empty subset has only a constant.
        return np.full(folds, self.objective.failure(subset, outcome) if subset else math.nan)
