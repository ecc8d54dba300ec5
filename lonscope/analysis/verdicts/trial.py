"""Subsets scored on fresh folds, once each and within a budget."""

import math
import time
import warnings
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from lonscope.analysis.verdicts import losses
from lonscope.fitness.objective import TableObjective
from lonscope.parallel import Workers
from lonscope.settings import Settings

#: Nominal seconds of fitting. Budgets follow from the table alone, so one seed gives one result.
_SECONDS = 4.0
_FEWEST_FITS, _MOST_FITS = 600, 8000
#: A nominal cost under which handing a fit to a worker costs more than it saves.
_CHEAP = 0.004


@dataclass(frozen=True)
class Outcome:
    """How one subset did on each fresh split. All is NaN where the model failed."""

    #: Splits by blocks: the summed loss of the block's held-out rows.
    losses: np.ndarray
    #: For each split, the study's metric on each fold.
    scores: tuple[np.ndarray, ...]

    @property
    def score(self) -> float:
        return float(np.mean([folds.mean() for folds in self.scores]))


@dataclass(frozen=True)
class _Bench:
    """All that a worker needs to score a subset on one split."""

    splits: tuple[TableObjective, ...]
    blocks: np.ndarray
    log_loss: bool
    #: Whether the metric needs the fitted model, and not just its predictions.
    refit: bool


class Trial:
    """Scores subsets for as long as the fits and the time last that ``allow`` has granted."""

    def __init__(
        self, objective: TableObjective, settings: Settings, workers: Workers, probe: int, bar: tqdm
    ) -> None:
        """``probe`` is a small subset that the model can fit, which shows its kind."""
        self._started, self._limit = time.monotonic(), settings.time_limit or math.inf
        self._workers, self._bar, self._compiled = workers, bar, objective.compiled
        self.linear, log_loss, refit = _kind(objective, settings, probe)
        cost = _nominal_cost(objective, self.linear)
        self.cheap = cost < _CHEAP
        self.budget = int(np.clip(_SECONDS / cost, _FEWEST_FITS, _MOST_FITS))
        hurried = settings.time_limit is not None and not objective.compiled
        count = 5 if self.cheap else 1 if hurried or len(objective.dataset.y) > 20_000 else 2
        splits, blocks = _fresh_splits(objective, count), losses.blocks_of(objective.dataset)
        self._bench = _Bench(splits, blocks, log_loss, refit)
        #: Splits by blocks: how many rows are held out.
        self.counts = np.array([_by_block(blocks, _held_out(split)) for split in splits])
        self.outcomes: dict[int, Outcome] = {}
        #: How often a subset was refused since the last ``allow``, and whether ever for time.
        self.refusals, self.timed_out = 0, False
        self._fits_left, self._deadline = 0.0, math.inf

    def allow(self, share: float, time_share: float) -> None:
        """Grant this share of the budget anew, until that share of the time limit has passed."""
        self._fits_left, self.refusals = share * self.budget, 0
        self._deadline = self._started + time_share * self._limit

    def fetch(self, subsets: Iterable[int], force: bool = False) -> None:
        """Score as many of the subsets as can be afforded, from the first on; all if ``force``."""
        waiting = [subset for subset in dict.fromkeys(subsets) if subset not in self.outcomes]
        while waiting:
            affordable = int(self._fits_left) // len(self.counts)
            late = time.monotonic() > self._deadline
            if not force and (late or affordable < 1):
                self.refusals += 1
                self.timed_out |= late
                return
            step = self._workers.cores() if self._limit < math.inf else 64
            size = len(waiting) if force else min(affordable, step)
            self._score(waiting[:size])
            del waiting[:size]

    def get(self, subset: int) -> Outcome | None:
        if subset not in self.outcomes:
            self.fetch([subset])
        return self.outcomes.get(subset)

    def _score(self, subsets: list[int]) -> None:
        splits = range(len(self.counts))
        items = [(subset, split) for subset in subsets for split in splits]
        stream = (
            (_fit(self._bench, item) for item in items)
            if self.cheap
            else self._workers.stream(_fit, self._bench, items, threads=self._compiled)
        )
        done = {}
        for item, result in stream:
            done[item] = result
            self._bar.update()
        self._fits_left -= len(items)
        for subset in subsets:
            by_block, scores = zip(*(done[subset, split] for split in splits), strict=True)
            self.outcomes[subset] = Outcome(np.array(by_block), scores)


def _fit(bench: _Bench, item: tuple[int, int]) -> tuple[tuple[int, int], tuple]:
    subset, split = item[0], bench.splits[item[1]]
    rows = _held_out(split)
    try:
        if split.compiled:
            predictions, scores = _predict(split, subset, bench.refit)
        else:
            with warnings.catch_warnings(action="ignore"):
                predictions, scores = _predict(split, subset, bench.refit)
        loss = losses.log_losses if bench.log_loss else losses.squared_losses
        row_losses = loss(split.dataset.y[rows], np.concatenate(predictions))
    except Exception:
        # As in the search, a subset that the model cannot fit never wins.
        row_losses, scores = np.full(len(rows), np.nan), np.full(len(split.folds), np.nan)
    return item, (_by_block(bench.blocks, rows, row_losses), scores)


def _predict(split: TableObjective, subset: int, refit: bool) -> tuple[list, np.ndarray]:
    predictions = split.predictions(subset)
    if refit:
        return predictions, split.fold_scores(subset)
    tests = (test for _, test in split.folds)
    return predictions, np.array(list(map(split.measure, tests, predictions)))


def _kind(objective: TableObjective, settings: Settings, probe: int) -> tuple[bool, bool, bool]:
    """Whether the model is linear, has a fair log loss, and is needed by the metric."""
    first = objective.on(objective.dataset, objective.folds[:1])
    try:
        with warnings.catch_warnings(action="ignore"):
            linear = first.linear_fits(probe) is not None
            predictions = first.predictions(probe)[0]
    except Exception:
        return False, False, True
    classifies = bool(objective.dataset.classes)
    graded = not np.isin(predictions, (0, 1)).all()
    metric = str(objective.describe()["metric"])
    ranks = "auc" in metric or "average_precision" in metric
    refit = callable(settings.metric) or (ranks and not graded)
    return linear, linear and classifies and graded, refit


def _nominal_cost(objective: TableObjective, linear: bool) -> float:
    """Roughly the seconds that one small subset takes on one split."""
    if not objective.compiled:
        return math.inf
    dataset, folds = objective.dataset, len(objective.folds)
    rows, outputs = len(dataset.y), max(1, len(dataset.classes) - 1)
    return 6e-5 * folds + rows * (1e-7 * folds * outputs**1.5 if linear else 4e-9 * rows)


def _fresh_splits(objective: TableObjective, count: int) -> tuple[TableObjective, ...]:
    """Fewer than ``count`` where the user's own folds cannot be drawn anew."""
    drawn = (objective.fresh_folds(repeat) for repeat in range(count))
    distinct = {tuple(test.tobytes() for _, test in folds): folds for folds in drawn}
    return tuple(objective.on(objective.dataset, folds) for folds in distinct.values())


def _held_out(split: TableObjective) -> np.ndarray:
    return np.concatenate([test for _, test in split.folds])


def _by_block(blocks: np.ndarray, rows: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    return np.bincount(blocks[rows], values, minlength=blocks.max() + 1)
