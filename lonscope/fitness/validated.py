"""What the cross-validated score of every model has in common."""

import warnings
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self, cast

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor

from lonscope.dataset import Dataset, Task
from lonscope.fitness.folds import digest
from lonscope.fitness.identity import identify
from lonscope.fitness.metrics import Metric, scikit_target
from lonscope.fitness.objective import Folds, TableObjective
from lonscope.fitness.pipeline import prepared
from lonscope.fitness.pooling import pseudo_values
from lonscope.fitness.weighting import fit_weighted
from lonscope.matrices import rows_of
from lonscope.model import to_columns
from lonscope.settings import Settings

#: One fold's predictions, and the class chosen for each row if that may not be the likeliest.
Answers = tuple[np.ndarray, np.ndarray | None]
#: A subset of so many features is fitted as all features are.
_MANY = 256


class Part(NamedTuple):
    """One target's objective, and the positions of its rows among those of all targets."""

    objective: "ValidatedObjective"
    rows: np.ndarray


class ValidatedObjective(TableObjective):
    """A model needs only ``name``, ``estimator`` and ``predictions``; the rest follows."""

    #: The model's name in ``describe``.
    name: str
    #: Whether its estimators take columns of ``Dataset.matrix``, and not of the frame.
    encode = True

    def __init__(self, dataset: Dataset, folds: Folds, settings: Settings) -> None:
        self.dataset = dataset
        self.folds = folds
        self.settings = settings
        self.features = dataset.features
        self.metric = Metric.of(settings.metric, dataset)
        if self.is_pooled:
            # Without a code, the kernels give their predictions and leave the metric to us.
            self.metric = replace(self.metric, code=None)
        self.decimals = (
            self.metric.decimals(dataset) if settings.decimals is None else settings.decimals
        )

    @property
    def parts(self) -> list[Part]:
        """The objective of each target, with its rows."""
        return [Part(self, np.arange(len(self.dataset.y)))]

    @abstractmethod
    def estimator(self) -> Any:
        """The matching scikit-learn estimator, unfitted, without imputation or encoding."""

    def on(self, dataset: Dataset, folds: Folds) -> Self:
        other = type(self)(dataset, folds, self.settings)
        other.decimals = self.decimals
        return other

    def describe(self) -> dict[str, Any]:
        parameters = sorted(self.settings.model_params.items())
        return {
            "model": self.name,
            "model_params": {name: identify(value) for name, value in parameters},
            "scale": self.settings.scale,
            "metric": self.metric.name,
            "decimals": self.decimals,
            "folds": len(self.folds),
            "folds_digest": digest(self.folds),
        } | ({"pooled": True} if self.is_pooled else {})

    def score(self, subset: int) -> float:
        try:
            # Filtering warnings is not safe in threads.
            if self.releases_gil:
                return self._mean_score(subset)
            with warnings.catch_warnings(action="ignore"):
                return self._mean_score(subset)
        except Exception as error:
            return self.failure(subset, error)

    def _mean_score(self, subset: int) -> float:
        if self.is_pooled:
            with suppress(*self._needs_model):
                return self._pooled_measure(subset)(np.arange(len(self.folds)))
        return _mean(self.fold_scores(subset))

    def fold_scores(self, subset: int) -> np.ndarray:
        metric, dataset = self.metric, self.dataset
        if self.is_pooled:
            with suppress(*self._needs_model):
                return pseudo_values(self._pooled_measure(subset), len(self.folds))
        tests = [test for _, test in self.folds]
        if metric.scorer is not None:
            fits = zip(self.fits(subset), tests, strict=True)
            return np.array([metric.of_model(fit[0], fit[2], dataset, test) for fit, test in fits])
        answered = zip(tests, self.answers(subset), strict=True)
        return np.array([self._measure(test, *answers) for test, answers in answered], dtype=float)

    def answers(self, subset: int) -> list[Answers]:
        """For each fold, what the metric is to see."""
        return [(predictions, None) for predictions in self.predictions(subset)]

    def _measure(self, rows: np.ndarray, graded: np.ndarray, chosen: np.ndarray | None) -> float:
        if chosen is None:
            return self.measure(rows, graded)
        return self.metric.measure(self.dataset, rows, graded, chosen)

    @property
    def _needs_model(self) -> tuple[type[Exception], ...]:
        """What a user's scorer raises if predictions are not enough, so that it cannot pool."""
        return (AttributeError, TypeError) if self.metric.scorer else ()

    def _pooled_measure(self, subset: int) -> Callable[[np.ndarray], float]:
        """The metric over the folds at any given positions, each of which tests one row."""
        rows = np.concatenate([test for _, test in self.folds])
        # A constant that is fitted without a row leans away from it, and would rank all wrongly.
        source = self if subset else self.on(self.dataset, ((np.unique(rows), rows),))
        graded, chosen = zip(*source.answers(subset), strict=True)
        joined = [np.concatenate(part) for part in (graded, chosen) if part[0] is not None]
        seen = self.dataset.select(to_columns(subset, len(self.features)))
        return lambda at: self.metric.measure(seen, rows[at], *(part[at] for part in joined))

    def measure(self, rows: np.ndarray, predictions: np.ndarray) -> float:
        return self.metric.measure(self.dataset, rows, predictions)

    def fitted(self, subset: int) -> list[tuple[Any, Any, Any]]:
        return list(self.fits(subset))

    def fits(self, subset: int) -> Iterator[tuple[Any, Any, Any]]:
        """The items of ``fitted`` in turn, so that the folds' rows are not all copied at once."""
        columns = to_columns(subset, len(self.features))
        for fold in self.folds:
            model, inputs = self.model_on(columns) if columns else self._constant_model()
            yield self.fit_fold(model, inputs, *fold)

    def fitted_on(self, subset: int, fold: int) -> tuple[Any, Any, Any]:
        """``fitted``, for one fold."""
        return next(self._of_fold(subset, fold).fits(subset))

    def predictions_on(self, subset: int, fold: int) -> np.ndarray:
        """``predictions``, for one fold."""
        return self._singles[fold].predictions(subset)[0]

    def answers_on(self, subset: int, fold: int) -> Answers:
        """``answers``, for one fold."""
        return self._of_fold(subset, fold).answers(subset)[0]

    def _of_fold(self, subset: int, fold: int) -> "ValidatedObjective":
        single, is_large = self._singles[fold], subset.bit_count() >= min(len(self.features), _MANY)
        return cast(ValidatedObjective, single.for_many_features()) if is_large else single

    @cached_property
    def _singles(self) -> list[Self]:
        return [self.on(self.dataset, (fold,)) for fold in self.folds]

    def fit_all(self, columns: list[int]) -> Any:
        """An estimator that has learnt from all rows of these columns, to be handed over.

        If it takes codes, they are those of ``Dataset.pooled``.
        """
        narrow = self.narrowed(columns)
        dataset = narrow.dataset.pooled() if self.encode else narrow.dataset
        rows = np.arange(len(dataset.y))
        whole = narrow.on(dataset, ((rows, rows[:1]),))
        return (whole.for_many_features() if columns else whole).fitted(2 ** len(columns) - 1)[0][0]

    def importances(self, subset: int, fold: int | None) -> np.ndarray:
        """Each feature's worth to the fit of a fold, or of all rows, if it ``has_importances``."""
        raise NotImplementedError

    def fit_fold(
        self, model: Any, inputs: Any, train: np.ndarray, test: np.ndarray
    ) -> tuple[Any, Any, Any]:
        """Fit an estimator to the training rows of all ``inputs``; an item of ``fitted``."""
        dataset = self.dataset
        if dataset.events is None:
            target = dataset.labels if self.uses_labels else dataset.y
        else:
            target = dataset.y if isinstance(model, DummyRegressor) else scikit_target(dataset)
        weights = None if dataset.weights is None else dataset.weights[train]
        train_input = rows_of(inputs, train)
        with warnings.catch_warnings(action="ignore"):
            fit_weighted(model, train_input, target[train], weights)
        return model, train_input, rows_of(inputs, test)

    def _constant_model(self) -> tuple[Any, Any]:
        model = DummyClassifier() if self.dataset.classes else DummyRegressor()
        return model, np.empty((len(self.dataset.y), 0))

    def model_on(self, columns: list[int]) -> tuple[Any, Any]:
        """An unfitted estimator for these columns, and all rows of the input that it takes."""
        categorical = [self.dataset.categorical[column] for column in columns]
        model = prepared(self.estimator(), categorical, self.settings.scale)
        return model, self.dataset.matrix[:, columns]

    @property
    def uses_labels(self) -> bool:
        """Whether estimators learn the user's labels, which the user's objects may name."""
        return self.metric.scorer is not None or not isinstance(self.settings.model, str)


class KernelObjective(ValidatedObjective):
    """A model of our own, which speeds up ``fold_scores`` where ``metric.code`` allows.

    What it says of itself holds for the built-in metrics. Any other is scikit-learn's code, or the
    user's.
    """

    #: The task that its name stands for where nothing else tells, and whether it learns both.
    task: Task | None = None
    learns_any_task = False

    @classmethod
    def of(cls, dataset: Dataset, folds: Folds, settings: Settings) -> ValidatedObjective:
        """The model that the settings ask for, or an error that says why it cannot be had."""
        return cls(dataset, folds, settings)

    @cached_property
    def releases_gil(self) -> bool:  # type: ignore[override]
        return self.metric.formula is not None

    @cached_property
    def is_cheap(self) -> bool:  # type: ignore[override]
        return self.metric.formula is not None

    @cached_property
    def is_deterministic(self) -> bool:  # type: ignore[override]
        return self.metric.formula is not None

    def __getstate__(self) -> dict[str, Any]:
        # What is cached is quick to rebuild, and would carry the table a second time.
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }


def _mean(fold_scores: np.ndarray) -> float:
    """The mean, summed from the left as the kernels do, so that it is the same to the last bit."""
    total = 0.0
    for score in fold_scores.tolist():
        total += score
    return total / len(fold_scores)
