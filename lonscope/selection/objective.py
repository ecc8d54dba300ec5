"""The additive model and Cox's as objectives: what the models ``additive`` and ``cox`` score."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Self, cast

import numpy as np

from lonscope import matrices
from lonscope.dataset import Dataset
from lonscope.errors import InputError
from lonscope.fitness.objective import Abilities, Folds
from lonscope.fitness.validated import Answers, KernelObjective, ValidatedObjective
from lonscope.model import to_columns
from lonscope.selection.encoding import Encoding
from lonscope.selection.estimators import (
    AdditiveClassifier,
    AdditiveCox,
    AdditiveRegressor,
)
from lonscope.selection.fitting import Fit
from lonscope.selection.growth import grow, regrown
from lonscope.selection.model import Model, Training, fit_terms, penalised
from lonscope.selection.specification import Specification
from lonscope.selection.table import Table
from lonscope.selection.terms import Term, renumbered
from lonscope.settings import Settings
from lonscope.spelling import option

_ESTIMATORS = {
    "classification": AdditiveClassifier,
    "regression": AdditiveRegressor,
    "survival": AdditiveCox,
}


class AdditiveObjective(KernelObjective):
    """The cross-validated score of the additive model.

    Each fold grows terms for the whole table, and a subset's model has those that it holds.
    """

    name = "additive"
    abilities = Abilities(has_likelihood=True, grows_terms=True, has_sketches=True)
    # Python chooses the terms, between the kernels that weigh and fit them.
    releases_gil = is_cheap = False
    #: The L2 penalty of a linear model, which has no terms to grow.
    penalty: float | None = None
    #: A model whose terms to fit in place of growing any, and the feature there of each column.
    source: tuple[Model, list[int]] | None = None
    #: The specifications that a study stored: that of all rows, and then each fold's.
    specifications: Sequence[Specification] = ()

    @classmethod
    def of(cls, dataset: Dataset, folds: Folds, settings: Settings) -> ValidatedObjective:
        if settings.model_params:
            raise InputError(
                f"The {cls.name} model takes no {option('model_params')}. Leave it out, or pass "
                f"another {option('model')}."
            )
        return cls(dataset, folds, settings)

    @cached_property
    def table(self) -> Table:
        return Table(self.dataset)

    @cached_property
    def whole(self) -> Model:
        """The model of all rows."""
        training = Training.of(self.table, np.arange(len(self.dataset.y)), self.dataset.is_counts)
        return regrown(training, self.specifications[0]) if self.specifications else grow(training)

    @cached_property
    def models(self) -> list[Model]:
        """The model of each fold's training rows."""
        if specifications := self.specifications[1:]:
            return list(map(regrown, self._trainings, specifications))
        return list(map(grow, self._trainings))

    def on(self, dataset: Dataset, folds: Folds) -> Self:
        other = super().on(dataset, folds)
        other.source = self.source
        return other

    def narrowed(self, columns: list[int]) -> Self:
        other = super().narrowed(columns)
        if not self.penalty:
            model, features = self._source(None)
            other.source = model, [features[column] for column in columns]
        return other

    def estimator(self) -> Any:
        return _ESTIMATORS[self.dataset.task](penalty=self.penalty, counts=self.dataset.is_counts)

    def model_on(self, columns: list[int], fold: int | None = None) -> tuple[Any, Any]:
        """An unfitted estimator with the terms of a fold, or else of all rows; and its input."""
        model = self.estimator()
        model.set_params(categorical=tuple(self.dataset.categorical[column] for column in columns))
        if not self.penalty:
            terms, noise = self._terms_of(columns, fold)
            model.set_params(terms=tuple(map(tuple, terms)), noise=noise)
        return model, matrices.part(self.dataset.cells, columns)

    def fits(self, subset: int) -> Iterator[tuple[Any, Any, Any]]:
        return (self.fitted_on(subset, fold) for fold in range(len(self.folds)))

    def fitted_on(self, subset: int, fold: int) -> tuple[Any, Any, Any]:
        columns = to_columns(subset, len(self.features))
        model, inputs = self.model_on(columns, fold) if columns else self._constant_model()
        return self.fit_fold(model, inputs, *self.folds[fold])

    def predictions(self, subset: int) -> list[np.ndarray]:
        return [self.predictions_on(subset, fold) for fold in range(len(self.folds))]

    def answers_on(self, subset: int, fold: int) -> Answers:
        return self.predictions_on(subset, fold), None

    def predictions_on(self, subset: int, fold: int) -> np.ndarray:
        predictor = self._fit(fold, subset).predictor(self._tests[fold])
        return self._trainings[fold].family.predictions(predictor)

    def _fit(self, fold: int, subset: int) -> Fit:
        training, features = self._trainings[fold], sorted(self.table.subset(subset))
        if self.penalty:
            return fit_terms(training, penalised(training, features, self.penalty), 1.0)
        if self._grows_by_fold:
            return self.models[fold].fit(frozenset(features))
        terms, noise = self._terms_of([self.table.columns[feature] for feature in features])
        return fit_terms(training, renumbered(terms, dict(enumerate(features))), noise)

    @property
    def _grows_by_fold(self) -> bool:
        # To grow terms without each single row would take long, and change next to none.
        return not (self.source or self.is_pooled)

    def _source(self, fold: int | None) -> tuple[Model, list[int]]:
        if self.source:
            return self.source
        model = self.models[fold] if fold is not None and self._grows_by_fold else self.whole
        return model, np.argsort(self.table.columns).tolist()

    def _terms_of(
        self, columns: list[int], fold: int | None = None
    ) -> tuple[Sequence[Term], float]:
        """The tuned terms of these columns, by their positions among them, and the noise."""
        model, features = self._source(fold)
        positions = {features[column]: place for place, column in enumerate(columns)}
        fit = model.fit(frozenset(positions), converged=np.inf)  # Its weights are not needed.
        return renumbered(fit.terms, positions), fit.noise

    @cached_property
    def _trainings(self) -> list[Training]:
        kind = self.dataset.is_counts, self.abilities.is_linear, self.source is not None
        return [Training.of(self.table, train, *kind) for train, _ in self.folds]

    @cached_property
    def _tests(self) -> list[Encoding]:
        return [
            training.encoding.of(test)
            for training, (_, test) in zip(self._trainings, self.folds, strict=True)
        ]


class CoxObjective(AdditiveObjective):
    """Lines and categories alone: scikit-survival's ``CoxPHSurvivalAnalysis(alpha=1)``."""

    name = "cox"
    task = "survival"
    abilities = Abilities(has_likelihood=True, is_linear=True, has_sketches=True)
    penalty = 1.0


def specifications_of(objective: ValidatedObjective) -> dict[str, Any]:
    """The specifications of the additive models that were grown, by target, as plain values."""
    found = []
    for own in (part.objective for part in objective.parts):
        if isinstance(own, AdditiveObjective) and own.abilities.grows_terms:
            models = [own.whole, *vars(own).get("models", ())]
            found.append([model.specification.plain() for model in models if model.specification])
    return {"targets": found}


def adopt_specifications(objective: ValidatedObjective, stored: dict[str, Any]) -> None:
    """Give an objective the stored ``specifications_of`` another, so that it grows no terms."""
    for part, specifications in zip(objective.parts, stored.get("targets", ()), strict=False):
        cast(AdditiveObjective, part.objective).specifications = list(
            map(Specification.of, specifications)
        )
