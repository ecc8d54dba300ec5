"""Fitting the user's model on a subset and a fold, in this process or by the workers."""

import math
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from itertools import zip_longest

import numpy as np

from lonscope.fitness.folds import independent_units
from lonscope.fitness.objective import Folds
from lonscope.fitness.validated import ValidatedObjective
from lonscope.matrices import rows_of
from lonscope.runtime.budget import Budget, OutOfTime
from lonscope.runtime.parallel import Workers
from lonscope.runtime.threads import in_order
from lonscope.samplers.store import Store
from lonscope.selection import influence
from lonscope.selection.constants import BLOCKS
from lonscope.selection.encoding import BLOCK

#: Seconds of fits.
_WORTH_THREADS = 0.5
#: A subset as its objective writes it, and a fold. A cell below 0 holds importances in place of a
#: score: −1 by all rows, −2 by the first fold's training rows, and so on.
Cell = tuple[int, int]


def row_times(objective: ValidatedObjective) -> np.ndarray | None:
    """Each row's rank in time: the table's, or its position if the folds only look forward."""
    dataset, folds = objective.dataset, objective.folds
    is_forward = len(folds) > 1 and all(train.max() < test.min() for train, test in folds)
    return np.arange(len(dataset.y)) if dataset.times is None and is_forward else dataset.times


def blocks_of(units: np.ndarray, folds: Folds, count: int) -> np.ndarray:
    """Deal the independent ``units`` of the tested rows into about so many blocks, fold by fold.

    Returns each row's block. With no more units than that, each is a block of its own.
    """
    homes = np.full(units.max() + 1, -1)
    for fold, (_, test) in reversed(list(enumerate(folds))):
        homes[units[test]] = fold
    dealt = np.random.default_rng(0).permutation(np.flatnonzero(homes >= 0))
    dealt, each = dealt[np.argsort(homes[dealt], kind="stable")], len(np.unique(homes[dealt]))
    each = math.ceil(count / each) if len(dealt) > count else count
    blocks = np.zeros(len(homes), int)
    labels = homes[dealt] * each + np.arange(len(dealt)) % each
    blocks[dealt] = np.unique(labels, return_inverse=True)[1]
    return blocks[units]


def stretches_of(units: np.ndarray, folds: Folds, count: int) -> np.ndarray:
    """As ``blocks_of``, for units in order of time: each block is a stretch of them."""
    tested = np.unique(units[np.concatenate([test for _, test in folds])])
    places = np.minimum(tested.searchsorted(units), len(tested) - 1)
    return places * min(count, len(tested)) // len(tested)


class _Folds:
    """What a worker needs to score a cell. Folds of one row each are taken as one."""

    def __init__(self, objective: ValidatedObjective) -> None:
        self.objective, dataset, folds = objective, objective.dataset, objective.folds
        if objective.is_pooled:
            folds = ((folds[0][0], np.concatenate([test for _, test in folds])),)
        self.parts = objective.parts
        self.is_smooth = all(
            part.objective.metric.formula in influence.SMOOTH_METRICS for part in self.parts
        )
        units = independent_units(len(dataset.y), dataset.groups, times := row_times(objective))
        self.is_serial = times is not None and dataset.groups is None
        # With a formula more blocks cost nothing but memory, and give more degrees of freedom.
        count = BLOCKS * (20 if self.is_smooth else 1)
        self.blocks = (stretches_of if self.is_serial else blocks_of)(units, folds, count)
        self.count = self.blocks.max() + 1
        #: By target and fold: its test rows, by their positions among that target's rows.
        self.tests = [
            [test for _, test in (folds if objective.is_pooled else part.objective.folds)]
            for part in self.parts
        ]

    def blocks_of(self, target: int, fold: int) -> np.ndarray:
        """The block of each test row."""
        return self.blocks[self.parts[target].rows[self.tests[target][fold]]]

    def __reduce__(self) -> tuple:
        return _Folds, (self.objective,)

    def attempt(self, task: tuple[Cell, Budget]) -> tuple[Cell, np.ndarray | Exception]:
        """The cell with its result, as ``FoldScores.get`` describes it, or why it has none."""
        (subset, fold), budget = task
        # Filtering warnings is not safe in threads.
        is_threaded = self.objective.releases_gil
        try:
            budget.check()
            with nullcontext() if is_threaded else warnings.catch_warnings(action="ignore"):
                if fold < 0:
                    own = None if fold == -1 else -2 - fold
                    return (subset, fold), self.objective.importances(subset, own)
                found = [self._scored(subset, t, fold) for t in range(len(self.parts))]
        except Exception as error:
            return (subset, fold), error
        results = [
            np.append(score, np.bincount(self.blocks_of(target, fold), shares, self.count))
            for target, (score, shares) in enumerate(found)
        ]
        return (subset, fold), np.concatenate(results)

    def _scored(self, subset: int, target: int, fold: int) -> tuple[float, np.ndarray]:
        objective, test = self.parts[target].objective, self.tests[target][fold]
        dataset, metric = objective.dataset, objective.metric
        if objective.is_pooled:
            values = objective.fold_scores(subset)
            return values.mean(), (values - values.mean()) / len(values)
        measure, graded = _measure(objective, subset, fold, test)
        if math.isnan(score := measure(np.arange(len(test)))):
            return score, np.zeros(len(test))
        if graded is None or metric.formula is None or not self.is_smooth:
            return score, influence.jackknife(
                _lenient(measure), score, self.blocks_of(target, fold)
            )
        weights = None if dataset.weights is None else dataset.weights[test]
        return score, influence.shares(metric.formula, dataset.y[test], graded, weights)


def _measure(
    objective: ValidatedObjective, subset: int, fold: int, test: np.ndarray
) -> tuple[Callable[[np.ndarray], float], np.ndarray | None]:
    """Fit, and return the metric of the test rows at any positions, and their predictions."""
    dataset, metric = objective.dataset, objective.metric
    if metric.scorer is not None:
        model, _, inputs = objective.fitted_on(subset, fold)
        return lambda at: metric.of_model(model, rows_of(inputs, at), dataset, test[at]), None
    graded, chosen = objective.answers_on(subset, fold)

    def measure(at: np.ndarray) -> float:
        return metric.measure(dataset, test[at], graded[at], None if chosen is None else chosen[at])

    return measure, graded


def _lenient(measure: Callable[[np.ndarray], float]) -> Callable[[np.ndarray], float]:
    """A scorer may refuse rows that lack a class, where a built-in metric gives NaN."""

    def lenient(positions: np.ndarray) -> float:
        try:
            return measure(positions)
        except ValueError:
            return math.nan

    return lenient


class FoldScores:
    """Keeps each cell's result, and calls on the workers once they are worth starting."""

    def __init__(self, objective: ValidatedObjective, workers: Workers) -> None:
        self.objective, self.workers, self._folds = objective, workers, _Folds(objective)
        folds, targets = self._folds, range(len(self._folds.tests))
        sizes = [
            [np.bincount(folds.blocks_of(target, fold), None, folds.count) for target in targets]
            for fold in range(len(folds.tests[0]))
        ]
        #: By fold, target and block: the block's part of the fold's test rows.
        self.sizes = np.array(sizes) / np.sum(sizes, axis=2, keepdims=True)
        #: Whether the blocks follow each other in time.
        self.is_serial = self._folds.is_serial
        self._results: dict[Cell, np.ndarray] = {}
        self._seconds, self._timed = 0.0, 0
        self._store: Store | None = None
        #: Why the last fit failed, if one raised an error.
        self.fault = "The score is not a number."

    def keep_in(self, store: Store) -> None:
        """Take up the results of an earlier command, and save every result from now on."""
        for cell, result in self._results.items():
            store.add_fold(*cell, result)
        self._results |= dict(store.folds())
        self._store = store

    def get(self, cells: Sequence[Cell], budget: Budget) -> list[np.ndarray]:
        """For each cell, target by target: a score, and then the blocks' shares in its error.

        All are NaN if a fit failed.
        """
        self.fill(cells, budget)
        return [self._results[cell] for cell in cells]

    def importances(self, subsets: Sequence[int], budget: Budget) -> list[np.ndarray]:
        """Feature importances: of the first subset on all rows, then of one for each fold."""
        return self.get([(subset, -1 - place) for place, subset in enumerate(subsets)], budget)

    def fill(self, cells: Sequence[Cell], budget: Budget) -> None:
        if not (tasks := [(cell, budget) for cell in cells if cell not in self._results]):
            return
        if self.objective.abilities.has_sketches:
            self._fill_here(tasks)
            return
        threads = self.objective.releases_gil
        expected = self._seconds * (1 + len(tasks) / max(self._timed, 1))
        workers = budget.workers_for(expected, self.workers, threads and expected > _WORTH_THREADS)
        started = time.perf_counter() - self._seconds
        with closing(workers.stream(_Folds.attempt, self._folds, tasks, threads=threads)) as stream:
            for cell, outcome in stream:
                self._results[cell] = self._settled(cell, outcome)
                if not self._timed:  # The first may have had to compile or import.
                    started = time.perf_counter()
                self._seconds, self._timed = time.perf_counter() - started, self._timed + 1

    def _fill_here(self, tasks: list[tuple[Cell, Budget]]) -> None:
        """Fit in this process, which holds the sketches. Large folds are fitted in threads."""
        each = in_order if len(self.objective.dataset.y) > BLOCK else map
        by_fold = defaultdict(list)
        for task in tasks:
            by_fold[task[0][1]].append(task)
        for together in zip_longest(*by_fold.values()):
            # Each thread puts back the filters that it found, which may be another's.
            with warnings.catch_warnings(action="ignore"):
                outcomes = list(each(self._folds.attempt, filter(None, together)))
            for cell, outcome in outcomes:
                self._results[cell] = self._settled(cell, outcome)

    def _settled(self, cell: Cell, outcome: np.ndarray | Exception) -> np.ndarray:
        if isinstance(outcome, OutOfTime):
            raise outcome
        if not isinstance(outcome, Exception):
            if self._store:
                self._store.add_fold(*cell, outcome)
            return outcome
        # A scorer may need a real model, where the empty subset has only a constant.
        if cell[0]:
            self.objective.failure(cell[0], outcome)
            self.fault = f"{type(outcome).__name__}: {outcome}"
        size = len(self._folds.parts) * (1 + self._folds.count)
        return np.full(len(self.objective.features) if cell[1] < 0 else size, math.nan)
