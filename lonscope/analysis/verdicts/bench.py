"""One subset on one fresh split: all that a worker needs, and what it does."""

import warnings
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace

import numpy as np

from lonscope.analysis.verdicts import losses
from lonscope.fitness.objective import TableObjective
from lonscope.model import to_columns
from lonscope.settings import Settings


@dataclass(frozen=True)
class Kind:
    """What the tests need to know about a model."""

    linear: bool = False
    #: Whether its probabilities are smooth enough for log loss.
    log_loss: bool = False
    #: Whether the metric needs the fitted model, and not just its predictions.
    refit: bool = True

    @classmethod
    def of(cls, objective: TableObjective, settings: Settings, probe: int) -> "Kind":
        """Fit the small subset ``probe`` once, and see."""
        first = objective.on(objective.dataset, objective.folds[:1])
        try:
            with warnings.catch_warnings(action="ignore"):
                linear = first.linear_fits(probe) is not None
                graded = not np.isin(first.predictions(probe)[0], (0, 1)).all()
        except Exception:
            return cls()
        metric = str(objective.describe()["metric"])
        ranks = "auc" in metric or "average_precision" in metric
        refit = callable(settings.metric) or (ranks and not graded)
        return cls(linear, linear and graded and bool(objective.dataset.classes), refit)


@dataclass(frozen=True)
class Bench:
    """A model on some fresh splits of a table."""

    splits: tuple[TableObjective, ...]
    blocks: np.ndarray
    kind: Kind
    seed: int

    @classmethod
    def of(cls, objective: TableObjective, kind: Kind, count: int, seed: int) -> "Bench":
        """It has fewer splits than ``count`` where the user's own folds cannot be drawn anew."""
        drawn = (objective.fresh_folds(repeat) for repeat in range(count))
        distinct = {tuple(test.tobytes() for _, test in folds): folds for folds in drawn}
        splits = tuple(objective.on(objective.dataset, folds) for folds in distinct.values())
        return cls(splits, losses.blocks_of(objective.dataset), kind, seed)

    def counts(self) -> np.ndarray:
        """Splits by blocks: how many rows are held out."""
        return np.array([self._by_block(_held_out(split)) for split in self.splits])

    def shuffled(self, subset: int, part: int) -> int:
        """What ``fit`` takes for ``subset`` with the rows of ``part`` in random order."""
        return part << len(self.splits[0].features) | subset

    def fit(self, item: tuple[int, int]) -> tuple[tuple[int, int], np.ndarray, np.ndarray]:
        """The ``(subset, split)`` again, the losses by block and the scores by fold."""
        split = self.splits[item[1]]
        part, subset = divmod(item[0], 2 ** len(split.features))
        if part:
            split = self._with_shuffled(split, part, item[1])
        rows = _held_out(split)
        loss = losses.log_losses if self.kind.log_loss else losses.squared_losses
        row_losses, scores = np.full(len(rows), np.nan), np.full(len(split.folds), np.nan)
        # Filtering warnings is not safe in the threads that compiled models run in.
        quiet = nullcontext() if split.releases_gil else warnings.catch_warnings(action="ignore")
        # As in the search, a subset that the model cannot fit stays NaN, and never wins.
        with quiet, suppress(Exception):
            predictions = split.predictions(subset)
            row_losses = loss(split.dataset.y[rows], np.concatenate(predictions))
            scores = self._scores(split, subset, predictions)
        return item, self._by_block(rows, row_losses), scores

    def _scores(self, split: TableObjective, subset: int, predictions: list) -> np.ndarray:
        if self.kind.refit:
            return split.fold_scores(subset)
        return np.array(list(map(split.measure, (test for _, test in split.folds), predictions)))

    def _with_shuffled(self, split: TableObjective, part: int, number: int) -> TableObjective:
        frame = split.dataset.frame.copy(deep=False)
        order = np.random.default_rng([self.seed, 6, number]).permutation(len(frame))
        for column in to_columns(part, frame.shape[1]):
            frame.isetitem(column, frame.iloc[order, column].array)
        return split.on(replace(split.dataset, frame=frame), split.folds)

    def _by_block(self, rows: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self.blocks[rows], values, minlength=self.blocks.max() + 1)


def _held_out(split: TableObjective) -> np.ndarray:
    return np.concatenate([test for _, test in split.folds])
