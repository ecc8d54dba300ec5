"""Several targets, each with a model of its own on the same subset and the same folds."""

from typing import Any, Self

import numpy as np

from lonscope.dataset import Dataset
from lonscope.errors import InputError
from lonscope.fitness.folds import digest, within
from lonscope.fitness.objective import Abilities, Folds
from lonscope.fitness.validated import Part, ValidatedObjective
from lonscope.settings import Settings
from lonscope.spelling import option


def folds_of(part: Dataset, rows: np.ndarray, folds: Folds) -> Folds:
    """The folds among the rows that have one target."""
    own = within(folds, rows)
    if len(own) < len(folds) or (len(own) > 1 and all(len(test) == 1 for _, test in own)):
        raise InputError(
            f"With several targets, each fold needs several rows of each, and {part.target!r} has "
            f"only {len(rows):,} in all. Pass fewer folds as {option('cv')}, or leave it out."
        )
    return own


class SeveralObjective(ValidatedObjective):
    """The mean of the targets' scores. Only its ``parts`` fit and predict."""

    def __init__(
        self, dataset: Dataset, folds: Folds, settings: Settings, parts: list[Part]
    ) -> None:
        self.dataset, self.folds, self.settings, self._parts = dataset, folds, settings, parts
        self.features, each = dataset.features, [part.objective for part in parts]
        names = {objective.name for objective in each}
        self.name = names.pop() if len(names) == 1 else "auto"
        self.decimals = max(objective.decimals for objective in each)
        self.abilities = Abilities(*map(all, zip(*(one.abilities for one in each), strict=True)))
        for name in ("encode", "releases_gil", "is_cheap", "is_deterministic"):
            setattr(self, name, all(getattr(objective, name) for objective in each))

    @property
    def parts(self) -> list[Part]:
        return self._parts

    def describe(self) -> dict[str, Any]:
        described = [part.objective.describe() for part in self.parts]
        return described[0] | {
            "model": self.name,
            "metric": "mean_score",
            "metrics": [each["metric"] for each in described],
            "decimals": self.decimals,
            "folds_digest": digest(self.folds),
        }

    def on(self, dataset: Dataset, folds: Folds) -> Self:
        parts = [
            Part(old.objective.on(part, folds_of(part, rows, folds)), rows)
            for old, (rows, part) in zip(self.parts, dataset.by_target(), strict=True)
        ]
        return type(self)(dataset, folds, self.settings, parts)

    def narrowed(self, columns: list[int]) -> Self:
        parts = [Part(objective.narrowed(columns), rows) for objective, rows in self.parts]
        return type(self)(self.dataset.select(columns), self.folds, self.settings, parts)

    def fold_scores(self, subset: int) -> np.ndarray:
        return np.mean([part.objective.fold_scores(subset) for part in self.parts], axis=0)

    def importances(self, subset: int, fold: int | None) -> np.ndarray:
        """The sum of each feature's share in each target's importances."""
        found = [part.objective.importances(subset, fold) for part in self.parts]
        return np.sum([each / (each.sum() or 1) for each in found], axis=0)

    def estimator(self) -> Any:
        raise NotImplementedError

    def predictions(self, subset: int) -> list[np.ndarray]:
        raise NotImplementedError
