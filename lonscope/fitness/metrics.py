"""What ``metric`` names: a built-in measure, or a scikit-learn scorer."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer, get_scorer_names

from lonscope.dataset import Dataset, Task
from lonscope.errors import InputError, suggest
from lonscope.fitness import formulas
from lonscope.fitness.concordance import concordance
from lonscope.fitness.identity import identify
from lonscope.fitness.weighting import takes_weights
from lonscope.settings import Settings
from lonscope.spelling import option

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
_FORMULAS = _CODES | {
    "neg_mean_poisson_deviance": formulas.POISSON,
    "d2_poisson": formulas.D2_POISSON,
    "concordance": formulas.CONCORDANCE,
}
_ALIASES = {
    "poisson": "neg_mean_poisson_deviance",
    "mcc": "matthews_corrcoef",
    "cohen_kappa": "kappa",
    "log_loss": "neg_log_loss",
    "rmse": "neg_root_mean_squared_error",
    "mae": "neg_mean_absolute_error",
    "brier": "neg_brier_score",
}
_MULTI_CLASS = {"f1": "f1_macro", "roc_auc": "roc_auc_ovr"}
_DEFAULTS = {"classification": "balanced_accuracy", "regression": "r2", "survival": "concordance"}
#: The losses that are in the target's units, with the power of those units.
_POWERS = {
    "neg_root_mean_squared_error": 1,
    "neg_mean_absolute_error": 1,
    "neg_median_absolute_error": 1,
    "neg_max_error": 1,
    "neg_mean_squared_error": 2,
}
_NEED_VARIETY = (formulas.ROC_AUC, formulas.KAPPA, formulas.D2_POISSON)
#: In the name of a metric, or of a scorer's function, that needs predictions above 0.
_OF_POSITIVES = re.compile("poisson|gamma|tweedie|squared_log")
_REGRESSION_WORDS = ("r2", "error", "poisson", "deviance", "variance")
_TASKS_OF_MODULES: dict[str, Task] = {
    "sklearn.metrics._classification": "classification",
    "sklearn.metrics._ranking": "classification",
    "sklearn.metrics._regression": "regression",
}


def task_of(metric: Any) -> Task | None:
    """The task that a metric's name or a scorer stands for, if it says."""
    if callable(metric):
        return _TASKS_OF_MODULES.get(getattr(_function_of(metric), "__module__", ""))
    name = _spelled(metric)
    if name not in _FORMULAS and name not in get_scorer_names():
        return None
    if name == "concordance":
        return "survival"
    return "regression" if any(word in name for word in _REGRESSION_WORDS) else "classification"


def flag_name(name: str) -> str:
    """The shortest name of a metric."""
    others = [short for short, long in _ALIASES.items() if long == name]
    return "roc_auc" if name == "roc_auc_ovr" else min([name, *others], key=len)


def metrics_of(settings: Settings, dataset: Dataset) -> list[Any]:
    """The metric of each target. A list has one for each.

    One metric holds for those of several targets that it can measure, and the others get the
    default of ``select``.
    """
    given, targets = settings.metric, dataset.targets
    if isinstance(given, list | tuple):
        if len(given) != len(targets):
            raise InputError(
                f"{option('metric')} lists {len(given)} for {len(targets)} targets. Pass one "
                "metric, or one for each target."
            )
        return list(given)
    is_default, task = isinstance(given, str) and given == "auto", task_of(given)
    if not dataset.several or not (is_default or task in {each.task for each in targets}):
        return [given] * len(targets)
    usual = replace(
        settings, metric="auto", model="additive" if settings.model == "additive" else ""
    )
    return [
        given if each.task == task else usual.for_selection(each.summary()["task"]).metric
        for each in targets
    ]


def is_for_counts(metric: Any) -> bool:
    """Whether it needs predictions above 0, as Poisson's and the gamma deviance do."""
    function = _function_of(metric)
    name = getattr(function, "__name__", "") if callable(metric) else _spelled(metric)
    return task_of(metric) == "regression" and bool(_OF_POSITIVES.search(name))


def scikit_target(dataset: Dataset) -> np.ndarray:
    """The target as a user's estimator or scorer takes it: labels, or (event, time) records."""
    if dataset.events is None:
        return dataset.labels
    fields = [("event", bool), ("time", float)]
    return np.asarray(np.rec.fromarrays([dataset.events, dataset.y], fields))


@dataclass(frozen=True)
class Metric:
    """A metric under its scikit-learn name."""

    name: str
    #: Its ``formula``, if a model's kernel may compute that fold by fold.
    code: int | None = None
    #: The user's own scorer, which sees the user's labels where a named metric sees class codes.
    scorer: Any = None

    @classmethod
    def of(cls, metric: Any, dataset: Dataset) -> "Metric":
        if callable(metric):
            return cls(identify(metric), scorer=metric)._checked(dataset)
        name = _spelled(metric)
        name = _DEFAULTS[dataset.task] if name == "auto" else name
        if len(dataset.classes) > 2:
            name = _MULTI_CLASS.get(name, name)
        if (task := task_of(name)) is None:
            known = [*_FORMULAS, *_ALIASES, *get_scorer_names()]
            raise InputError(f"There is no metric {metric!r}. {suggest(name, known)}")
        if task != dataset.task:
            raise InputError(
                f"The metric {metric!r} does not measure {dataset.task}, the task of "
                f"{dataset.target!r}. Pass {option('metric', _DEFAULTS[dataset.task])}, or "
                f"{change_of_task(dataset.task, task)}."
            )
        return cls(name, _CODES.get(name))._checked(dataset)

    def _checked(self, dataset: Dataset) -> "Metric":
        is_weighted = dataset.weights is not None and self.formula is None
        if is_weighted and not takes_weights(_function_of(self.scorer or get_scorer(self.name))):
            raise InputError(
                f"The metric {self.name} takes no row weights: it has no sample_weight. Pass "
                f"another {option('metric')}, or leave out {option('weight')}."
            )
        return self

    @property
    def formula(self) -> int | None:
        """Its number in ``formulas``, if it is built in."""
        return _FORMULAS.get(self.name) if self.scorer is None else None

    @property
    def counts_classes(self) -> bool:
        """Whether a confusion matrix is all that it needs."""
        return self.code is not None and self.code <= formulas.KAPPA

    def has_value(self, dataset: Dataset, rows: np.ndarray) -> bool:
        """Whether these rows can be scored at all, as those of one class cannot by ROC AUC."""
        if self.formula == formulas.CONCORDANCE:
            return not math.isnan(self.measure(dataset, rows, np.zeros(len(rows))))
        needs_variety = self.formula in _NEED_VARIETY or (
            self.formula == formulas.R2 and len(rows) == 1
        )
        return not needs_variety or bool(np.ptp(dataset.y[rows]))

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
        if not np.isfinite(predictions).all():
            return math.nan
        if (formula := self.formula) is None:
            return self._through_scorer(dataset, rows, predictions, chosen)
        truth, weights = dataset.y[rows], dataset.weights
        weights = None if weights is None else weights[rows]
        if dataset.events is not None:
            return concordance(truth, dataset.events[rows], predictions, weights)
        measure = formulas.of_probabilities if dataset.classes else formulas.of_values
        return measure(formula, truth, predictions, weights)

    def of_model(self, model: Any, inputs: Any, dataset: Dataset, rows: np.ndarray) -> float:
        """What the scorer says of a fitted model, given its input for these rows."""
        scorer = self.scorer or get_scorer(self.name)
        truth = (scikit_target(dataset) if self.scorer else dataset.y)[rows]
        if dataset.weights is None:
            return float(scorer(model, inputs, truth))
        return float(scorer(model, inputs, truth, sample_weight=dataset.weights[rows]))

    def _through_scorer(
        self, dataset: Dataset, rows: np.ndarray, predictions: np.ndarray, chosen: np.ndarray | None
    ) -> float:
        # Only a scorer of the user's own may look at the features.
        inputs = dataset.frame.iloc[rows] if self.scorer else np.empty((len(rows), 0))
        if not dataset.classes:
            return self.of_model(_Values(predictions), inputs, dataset, rows)
        labels = np.asarray(dataset.classes) if self.scorer else np.arange(len(dataset.classes))
        chosen = predictions.argmax(axis=1) if chosen is None else chosen
        order = np.argsort(labels)
        answers = _Classes(labels[order], labels[chosen], predictions[:, order])
        return self.of_model(answers, inputs, dataset, rows)


def change_of_task(task: Task, wanted: Task) -> str:
    """What a user can pass to turn one task into the other, to follow "Pass …, or"."""
    if task == "survival":
        return f"leave out {option('event')}"
    return (
        f"{option('event')} with the column of events"
        if wanted == "survival"
        else option("task", wanted)
    )


def _spelled(metric: Any) -> str:
    name = str(metric).casefold()
    return _ALIASES.get(name, name)


def _function_of(scorer: Any) -> Any:
    """The function that ``make_scorer`` was given, or else the scorer itself."""
    return getattr(scorer, "_score_func", scorer)


@dataclass(eq=False)
class _Values(RegressorMixin, BaseEstimator):
    """Hands predictions that are already made to a scorer, which asks an estimator for them."""

    values: np.ndarray

    def predict(self, _: Any) -> np.ndarray:
        return self.values


@dataclass(eq=False)
class _Classes(ClassifierMixin, BaseEstimator):
    """As ``_Values``, for classes and their probabilities."""

    classes_: np.ndarray
    chosen: np.ndarray
    probabilities: np.ndarray

    def predict(self, _: Any) -> np.ndarray:
        return self.chosen

    def predict_proba(self, _: Any) -> np.ndarray:
        return self.probabilities
