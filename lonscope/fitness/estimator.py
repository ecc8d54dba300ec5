"""Any scikit-learn estimator or pipeline as the model."""

import copy
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from lonscope.dataset import Dataset
from lonscope.fitness import measures, pipeline
from lonscope.fitness.identity import identify
from lonscope.fitness.narrowing import narrowed
from lonscope.fitness.objective import Folds, LinearFit
from lonscope.fitness.validated import ValidatedObjective
from lonscope.model import to_columns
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
        columns = to_columns(subset, len(self.features))
        return np.array([self._fold_score(columns, train, test) for train, test in self.folds])

    def predictions(self, subset: int) -> list[np.ndarray]:
        respond = self._probabilities if self.has_probabilities else self._choices
        return [respond(model, test) for model, _, test in self.fitted(subset)]

    def linear_fits(self, subset: int) -> list[LinearFit] | None:
        columns = np.array(to_columns(subset, len(self.features)), dtype=int)
        fits = []
        for fold in self.folds:
            model, *inputs = self.fit(columns.tolist(), *fold)
            owners = columns
            if self.encode and subset:
                categorical = [self.dataset.categorical[column] for column in columns]
                owners = columns[pipeline.owners(model, categorical)]
                model, inputs = model["model"], [model["prepare"].transform(x) for x in inputs]
            if not (hasattr(model, "coef_") and hasattr(model, "intercept_")):
                return None
            coefficients = np.atleast_2d(model.coef_)
            intercepts = np.broadcast_to(model.intercept_, len(coefficients))
            train, test = (np.asarray(rows, dtype=float) for rows in inputs)
            fits.append(LinearFit(coefficients, intercepts, train, test, owners))
        return fits

    def _fold_score(self, columns: list[int], train: np.ndarray, test: np.ndarray) -> float:
        model, _, inputs = self.fit(columns, train, test)
        code = self.metric.code
        if code in (measures.ROC_AUC, measures.LOG_LOSS):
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
