"""The additive model: a line or a curve for each number, categories, gaps and a few pairs.

``docs/models.md`` has the method.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from lonscope.dataset import Dataset
from lonscope.errors import InputError
from lonscope.fitness.additive.estimators import AdditiveClassifier, AdditiveCox, AdditiveRegressor
from lonscope.fitness.additive.thinning import thinned
from lonscope.fitness.additive.training import Training, trainings
from lonscope.fitness.objective import Folds
from lonscope.fitness.validated import KernelObjective, ValidatedObjective
from lonscope.model import to_columns
from lonscope.settings import Settings

_ESTIMATORS = {
    "classification": AdditiveClassifier,
    "regression": AdditiveRegressor,
    "survival": AdditiveCox,
}


class AdditiveObjective(KernelObjective):
    name = "additive"
    has_likelihood = True
    # Python chooses the terms, between the kernels that weigh and fit them.
    releases_gil = is_cheap = False

    @classmethod
    def of(cls, dataset: Dataset, folds: Folds, settings: Settings) -> ValidatedObjective:
        if settings.model_params:
            raise InputError(
                f"The {cls.name} model takes no --model-param. Leave it out, or pass another "
                "--model."
            )
        return cls(dataset, folds, settings)

    def estimator(self) -> Any:
        return _ESTIMATORS[self.dataset.task](penalty=self.penalty, counts=self.metric.is_poisson)

    def model_on(self, columns: list[int]) -> tuple[Any, Any]:
        categorical = tuple(self.dataset.categorical[column] for column in columns)
        return self.estimator().set_params(categorical=categorical), self.dataset.matrix[:, columns]

    def fit_all(self, dataset: Dataset) -> Any:
        rows, weights = thinned(dataset, np.arange(len(dataset.y)))
        return super().fit_all(replace(dataset.take(rows), weights=weights))

    @cached_property
    def _trainings(self) -> list[Training]:
        return trainings(self.dataset, self.folds, self.metric.is_poisson)

    def predictions(self, subset: int) -> list[np.ndarray]:
        columns = to_columns(subset, len(self.features))
        return [training.predictions(columns, self.penalty) for training in self._trainings]


class CoxObjective(AdditiveObjective):
    """Lines and categories alone: scikit-survival's ``CoxPHSurvivalAnalysis(alpha=1)``."""

    name = "cox"
    task = "survival"
    penalty = 1.0
