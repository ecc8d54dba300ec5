"""Any scikit-learn estimator or pipeline as the model."""

import copy
import itertools
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from lonscope import matrices
from lonscope.dataset import Dataset
from lonscope.fitness import formulas
from lonscope.fitness.estimator.anatomy import final_step, fresh, predicts_time, takes_sparse
from lonscope.fitness.estimator.boosters import Relabelled
from lonscope.fitness.estimator.importances import has_importances, importances
from lonscope.fitness.estimator.variants import Variants
from lonscope.fitness.identity import identify
from lonscope.fitness.objective import Abilities, Folds
from lonscope.fitness.pipeline import prepared
from lonscope.fitness.validated import Answers, ValidatedObjective
from lonscope.fitness.weighting import weight_keyword
from lonscope.model import to_columns
from lonscope.settings import Settings


class EstimatorObjective(ValidatedObjective):
    """Fits clones of ``model``: behind our encoding if ``encode``, else on the user's columns."""

    def __init__(
        self, dataset: Dataset, folds: Folds, settings: Settings, model: Any, encode: bool
    ) -> None:
        super().__init__(dataset, folds, settings)
        if dataset.weights is not None:
            weight_keyword(model)  # refuses a model that takes none
        self.model = model
        self.encode = encode
        self._is_sparse = dataset.is_sparse and encode and takes_sparse(model)
        if dataset.is_sparse and not self._is_sparse:
            dataset.require_room()
        self.name = settings.model if isinstance(settings.model, str) else type(model).__name__

    @cached_property
    def abilities(self) -> Abilities:  # type: ignore[override]
        # A search by the additive model would choose features for curves that a linear one ignores.
        is_linear = type(self.model).__module__.startswith("sklearn.linear_model")
        can = {"is_linear": is_linear, "has_importances": has_importances(self.model)}
        return Abilities(hasattr(self.model, "predict_proba"), **can)

    @cached_property
    def _variants(self) -> Variants:
        frame = self.dataset.frame
        firsts = {0, *(frame.iloc[:, j].notna().argmax() for j in self.dataset.gapped)}
        return Variants(self.model, matrices.dense_frame(frame.iloc[sorted(firsts)]), self.encode)

    def estimator(self) -> Any:
        return fresh(self._variants.model)

    def on(self, dataset: Dataset, folds: Folds) -> Self:
        other = copy.copy(self)
        # The model refers to the columns of the first table.
        other._variants = self._variants
        other.dataset, other.folds, other.features = dataset, folds, dataset.features
        return other

    def fit_all(self, columns: list[int]) -> Any:
        # The row that stands in for absent columns stays in the model, so it must be nobody's.
        other = copy.copy(self)
        other._variants = self._variants.with_blank(self.dataset.typical_row())
        return super(EstimatorObjective, other).fit_all(columns)

    def importances(self, subset: int, fold: int | None) -> np.ndarray:
        known, fitted = self._latest.get(fold, (None, None))
        if known != subset:
            rows = np.arange(len(self.dataset.y)) if fold is None else self.folds[fold][0]
            fitted = next(self.on(self.dataset, ((rows, rows[:1]),)).fits(subset))[0]
        worth = np.zeros(len(self.features))
        worth[to_columns(subset, len(worth))] = importances(fitted)
        return worth

    def fitted_on(self, subset: int, fold: int) -> tuple[Any, Any, Any]:
        fit = super().fitted_on(subset, fold)
        if self.abilities.has_importances:
            self._latest[fold] = subset, fit[0]
        return fit

    def answers_on(self, subset: int, fold: int) -> Answers:
        model, _, inputs = self.fitted_on(subset, fold)
        return self._answers(model, inputs)

    @cached_property
    def _latest(self) -> dict[int | None, tuple[int, Any]]:
        """By fold: the subset that was scored last and its model, which elimination asks next."""
        return {}

    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "estimator": identify(self.model), "encoded": self.encode}

    def model_on(self, columns: list[int]) -> tuple[Any, Any]:
        """The first variant alone. ``fits`` goes on to the others if it fails."""
        return fresh(next(self._models(columns))), self._inputs(columns)

    def fits(self, subset: int) -> Iterator[tuple[Any, Any, Any]]:
        if not (columns := to_columns(subset, len(self.features))):
            return super().fits(subset)
        inputs, choices = self._inputs(columns), self._models(columns)
        folds = zip(itertools.tee(choices, len(self.folds)), self.folds, strict=True)
        return (self._first_fit(models, inputs, *fold) for models, fold in folds)

    def _inputs(self, columns: list[int]) -> Any:
        if not self.encode:
            return matrices.dense_frame(self.dataset.frame.iloc[:, columns])
        cells = self.dataset.cells[:, columns]
        return sparse.csr_array(cells) if self._is_sparse else matrices.dense(cells)

    def _models(self, columns: list[int]) -> Iterator[Any]:
        categorical = [self.dataset.categorical[column] for column in columns]
        for model in self._variants.of([self.features[column] for column in columns]):
            yield prepared(model, categorical, self.settings.scale) if self.encode else model

    def _first_fit(
        self, models: Iterable[Any], inputs: Any, train: np.ndarray, test: np.ndarray
    ) -> tuple[Any, Any, Any]:
        relabel, errors = False, []
        if self._variants.needs_codes and self.dataset.classes:
            seen = self._labels()[np.unique(self.dataset.y[train])].tolist()
            relabel = set(seen) != set(range(len(seen)))
        for model in models:
            try:
                unfitted = Relabelled(model) if relabel else fresh(model)
                return self.fit_fold(unfitted, inputs, train, test)
            except Exception as error:
                errors.append(error)
        raise errors[0]

    def answers(self, subset: int) -> list[Answers]:
        return [self._answers(model, inputs) for model, _, inputs in self.fits(subset)]

    def predictions(self, subset: int) -> list[np.ndarray]:
        respond = self._probabilities if self.abilities.has_probabilities else self._choices
        return [respond(model, inputs) for model, _, inputs in self.fits(subset)]

    def _answers(self, model: Any, inputs: Any) -> Answers:
        formula = self.metric.formula
        if formula in (formulas.ROC_AUC, formulas.LOG_LOSS):
            return self._ranking(model, inputs), None
        choices = self._choices(model, inputs)
        if formula is not None or not self.dataset.classes:
            return choices, None
        return self._ranking(model, inputs), choices.argmax(axis=1)

    def _choices(self, model: Any, inputs: Any) -> np.ndarray:
        """Values or risks, or a 1 at each row's predicted class."""
        predicted = np.ravel(model.predict(inputs))
        if not self.dataset.classes:
            return -predicted.astype(float) if predicts_time(model) else predicted.astype(float)
        return (predicted[:, None] == self._labels()).astype(float)

    def _probabilities(self, model: Any, inputs: Any) -> np.ndarray:
        return self._by_class(model, model.predict_proba(inputs))

    def _ranking(self, model: Any, inputs: Any) -> np.ndarray:
        """The finest grading of the classes that the model has."""
        if hasattr(model, "predict_proba"):
            return self._probabilities(model, inputs)
        if not hasattr(model, "decision_function"):
            return self._choices(model, inputs)
        if getattr(last := final_step(model), "decision_function_shape", None) == "ovo":
            last.decision_function_shape = "ovr"  # a margin for each class, not for each pair
        margins = model.decision_function(inputs)
        return self._by_class(model, np.c_[-margins, margins] if margins.ndim == 1 else margins)

    def _by_class(self, model: Any, columns: np.ndarray) -> np.ndarray:
        """Columns in the model's order of classes, put in the table's; unseen classes get 0."""
        return columns @ (np.asarray(model.classes_)[:, None] == self._labels()).astype(float)

    def _labels(self) -> np.ndarray:
        classes = self.dataset.classes
        return np.asarray(classes) if self.uses_labels else np.arange(len(classes))
