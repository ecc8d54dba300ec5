"""Subsets scored on fresh folds, once each and within a budget."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from lonscope.analysis.verdicts.bench import Bench, Kind
from lonscope.fitness.objective import TableObjective
from lonscope.runtime.parallel import Workers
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


class Trial:
    """Scores subsets for as long as the fits and the time last that ``allow`` has granted."""

    def __init__(
        self, objective: TableObjective, settings: Settings, workers: Workers, probe: int, bar: tqdm
    ) -> None:
        """``probe`` is a small subset that the model can fit, which shows its kind."""
        self._started, self._limit = time.monotonic(), settings.time_limit or math.inf
        self._workers, self._bar, self._threads = workers, bar, objective.releases_gil
        kind = Kind.of(objective, settings, probe)
        self.linear, cost = kind.linear, _nominal_cost(objective, kind.linear)
        #: Whether any column, even of noise, may improve the model, as it does a small forest.
        self.likes_noise = not kind.linear and not objective.is_deterministic
        self.cheap = cost < _CHEAP
        self.budget = int(np.clip(_SECONDS / cost, _FEWEST_FITS, _MOST_FITS))
        hurried = settings.time_limit is not None and not objective.is_cheap
        count = 5 if self.cheap else 1 if hurried or len(objective.dataset.y) > 20_000 else 2
        self.bench = Bench.of(objective, kind, count, settings.seed)
        self.counts = self.bench.counts()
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
            map(self.bench.fit, items)
            if self.cheap
            else self._workers.stream(Bench.fit, self.bench, items, threads=self._threads)
        )
        done = {}
        for item, *result in stream:
            done[item] = result
            self._bar.update()
        self._fits_left -= len(items)
        for subset in subsets:
            by_block, scores = zip(*(done[subset, split] for split in splits), strict=True)
            self.outcomes[subset] = Outcome(np.array(by_block), scores)


def _nominal_cost(objective: TableObjective, linear: bool) -> float:
    """Roughly the seconds that one small subset takes on one split."""
    if not objective.is_cheap:
        return math.inf
    dataset, folds = objective.dataset, len(objective.folds)
    rows, outputs = len(dataset.y), max(1, len(dataset.classes) - 1)
    return 6e-5 * folds + rows * (1e-7 * folds * outputs**1.5 if linear else 4e-9 * rows)
