"""What ``--metric`` names: a built-in measure, or a scikit-learn scorer."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer, get_scorer_names

from lonscope.dataset import Dataset
from lonscope.errors import InputError, suggest
from lonscope.fitness import formulas
from lonscope.fitness.identity import identify

_CODES = {
    "accuracy": formulas.ACCURACY,
    "balanced_accuracy": formulas.BALANCED_ACCURACY,
    "f1": formulas.F1,
    "f1_macro": formulas.F1_MACRO,
    "matthews_corrcoef": formulas.MCC,
    "kappa": formulas.KAPPA,
    "roc_auc": formulas.ROC_AUC,
    "roc_auc_ovr": formulas.ROC_AUC,
    "neg_log_loss": formulas.LOG_LOSS,
    "r2": formulas.R2,
    "neg_root_mean_squared_error": formulas.RMSE,
}
_ALIASES = {
    "mcc": "matthews_corrcoef",
    "cohen_kappa": "kappa",
    "log_loss": "neg_log_loss",
    "rmse": "neg_root_mean_squared_error",
}
_MULTI_CLASS = {"f1": "f1_macro", "roc_auc": "roc_auc_ovr"}
_DEFAULTS = {"classification": "balanced_accuracy", "regression": "r2"}
#: The losses that are in the target's units, with the power of those units.
_POWERS = {
    "neg_root_mean_squared_error": 1,
    "neg_mean_absolute_error": 1,
    "neg_median_absolute_error": 1,
    "neg_max_error": 1,
    "neg_mean_squared_error": 2,
}
_REGRESSION_WORDS = ("r2", "error", "deviance", "variance")


@dataclass(frozen=True)
class Metric:
    """A metric under its scikit-learn name."""

    name: str
    #: Its number in ``measures``, if it is built in.
    code: int | None = None
    #: The user's own scorer, which sees the user's labels where a named metric sees class codes.
    scorer: Any = None

    @classmethod
    def of(cls, metric: Any, dataset: Dataset) -> "Metric":
        if callable(metric):
            return cls(identify(metric), scorer=metric)
        name = str(metric).casefold()
        name = _DEFAULTS[dataset.task] if name == "auto" else _ALIASES.get(name, name)
        if len(dataset.classes) > 2:
            name = _MULTI_CLASS.get(name, name)
        if name not in _CODES and name not in get_scorer_names():
            known = [*_CODES, *_ALIASES, *get_scorer_names()]
            raise InputError(f"There is no metric {metric!r}. {suggest(name, known)}")
        if any(word in name for word in _REGRESSION_WORDS) != (dataset.task == "regression"):
            raise InputError(
                f"The metric {metric!r} does not measure {dataset.task}, the task of "
                f"{dataset.target!r}. Pass --metric {_DEFAULTS[dataset.task]}, or another --task."
            )
        return cls(name, _CODES.get(name))

    @property
    def counts_classes(self) -> bool:
        """Whether a confusion matrix is all that it needs."""
        return self.code is not None and self.code <= formulas.KAPPA

    def decimals(self, dataset: Dataset) -> int:
        """Six, counted from the first digit of the target's spread for a loss in its units."""
        spread = float(dataset.y.std()) ** _POWERS.get(self.name, 0)
        return 6 - math.floor(math.log10(spread)) if 0 < spread < math.inf else 6

    def measure(
        self,
        dataset: Dataset,
        rows: np.ndarray,
        predictions: np.ndarray,
        chosen: np.ndarray | None = None,
    ) -> float:
        """The metric of predictions for these rows; ``chosen`` overrules the likeliest class."""
        truth = dataset.y[rows]
        if not np.isfinite(predictions).all():
            return math.nan
        if self.code is None:
            return self._through_scorer(dataset, rows, predictions, chosen)
        if dataset.task == "regression":
            errors, centred = truth - predictions, truth - truth.mean()
            squares = float(errors @ errors), float(centred @ centred)
            return formulas.of_squares(self.code, *squares, float(len(truth)))
        return formulas.of_probabilities(self.code, truth, predictions)

    def _through_scorer(
        self, dataset: Dataset, rows: np.ndarray, predictions: np.ndarray, chosen: np.ndarray | None
    ) -> float:
        scorer, truth = self.scorer or get_scorer(self.name), dataset.y[rows]
        if dataset.task == "regression":
            return float(scorer(_Values(predictions), dataset.frame.iloc[rows], truth))
        labels = np.asarray(dataset.classes) if self.scorer else np.arange(len(dataset.classes))
        chosen = predictions.argmax(axis=1) if chosen is None else chosen
        order = np.argsort(labels)
        answers = _Classes(labels[order], labels[chosen], predictions[:, order])
        return float(scorer(answers, dataset.frame.iloc[rows], labels[truth]))


@dataclass(eq=False)
class _Values(RegressorMixin, BaseEstimator):
    """Hands predictions that are already made to a scorer, which asks an estimator for them."""

    values: np.ndarray

    def predict(self, _: Any) -> np.ndarray:
        return self.values


@dataclass(eq=False)
class _Classes(ClassifierMixin, BaseEstimator):
    """The same for classes and their probabilities."""

    classes_: np.ndarray
    chosen: np.ndarray
    probabilities: np.ndarray

    def predict(self, _: Any) -> np.ndarray:
        return self.chosen

    def predict_proba(self, _: Any) -> np.ndarray:
        return self.probabilities
