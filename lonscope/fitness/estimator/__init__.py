"""Any scikit-learn estimator or pipeline as the model."""

import copy
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from lonscope.dataset import Dataset
from lonscope.fitness import formulas
from lonscope.fitness.estimator.narrowing import narrowed
from lonscope.fitness.identity import identify
from lonscope.fitness.objective import Folds
from lonscope.fitness.validated import ValidatedObjective
from lonscope.settings import Settings


class EstimatorObjective(ValidatedObjective):
    """Fits clones of ``model``: behind our encoding if ``encode``, else on the user's columns."""

    def __init__(
        self, dataset: Dataset, folds: Folds, settings: Settings, model: Any, encode: bool
    ) -> None:
        super().__init__(dataset, folds, settings)
        self.model = model
        self.encode = encode
        self.name = settings.model if isinstance(settings.model, str) else type(model).__name__
        self.has_probabilities = hasattr(model, "predict_proba")
        # A search by the additive model would choose features for curves that this one ignores.
        is_linear = type(model).__module__.startswith("sklearn.linear_model")
        self.penalty = 1.0 if is_linear else None
        #: The columns that ``model`` may name, which outlive a change of table.
        self._all_features = frozenset(dataset.features)

    def estimator(self) -> Any:
        return clone(self.model)

    def on(self, dataset: Dataset, folds: Folds) -> Self:
        other = copy.copy(self)
        other.dataset, other.folds, other.features = dataset, folds, dataset.features
        return other

    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "estimator": identify(self.model), "encoded": self.encode}

    def model_on(self, columns: list[int]) -> tuple[Any, Any]:
        if self.encode:
            return super().model_on(columns)
        frame = self.dataset.frame.iloc[:, columns]
        return narrowed(self.model, self._all_features.difference(frame.columns)), frame

    def fold_scores(self, subset: int) -> np.ndarray:
        if self.metric.scorer is not None:
            return super().fold_scores(subset)
        fits = zip(self.fits(subset), self.folds, strict=True)
        return np.array([self._fold_score(fit[0], fit[2], test) for fit, (_, test) in fits])

    def predictions(self, subset: int) -> list[np.ndarray]:
        respond = self._probabilities if self.has_probabilities else self._choices
        return [respond(model, inputs) for model, _, inputs in self.fits(subset)]

    def _fold_score(self, model: Any, inputs: Any, test: np.ndarray) -> float:
        code = self.metric.code
        if code in (formulas.ROC_AUC, formulas.LOG_LOSS):
            return self.measure(test, self._ranking(model, inputs))
        choices = self._choices(model, inputs)
        if code is not None or not self.dataset.classes:
            return self.measure(test, choices)
        chosen = choices.argmax(axis=1)
        return self.metric.measure(self.dataset, test, self._ranking(model, inputs), chosen)

    def _choices(self, model: Any, inputs: Any) -> np.ndarray:
        """Regression values, or a 1 at each row's predicted class."""
        predicted = np.ravel(model.predict(inputs))
        if not self.dataset.classes:
            return predicted.astype(float)
        return (predicted[:, None] == self._labels()).astype(float)

    def _probabilities(self, model: Any, inputs: Any) -> np.ndarray:
        return self._by_class(model, model.predict_proba(inputs))

    def _ranking(self, model: Any, inputs: Any) -> np.ndarray:
        """The finest grading of the classes that the model has."""
        if hasattr(model, "predict_proba"):
            return self._probabilities(model, inputs)
        if not hasattr(model, "decision_function"):
            return self._choices(model, inputs)
        margins = model.decision_function(inputs)
        return self._by_class(model, np.c_[-margins, margins] if margins.ndim == 1 else margins)

    def _by_class(self, model: Any, columns: np.ndarray) -> np.ndarray:
        """Columns in the model's order of classes, put in the table's; unseen classes get 0."""
        return columns @ (np.asarray(model.classes_)[:, None] == self._labels()).astype(float)

    def _labels(self) -> np.ndarray:
        classes = self.dataset.classes
        return np.asarray(classes) if self.uses_labels else np.arange(len(classes))
