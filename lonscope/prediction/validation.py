"""A model's figures on new rows whose outcomes are known."""

import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lonscope.dataset import LEAST_SHARED, Dataset
from lonscope.errors import InputError
from lonscope.fitness import metrics
from lonscope.fitness.metrics import Metric
from lonscope.prediction import calibration
from lonscope.prediction.columns import swap_words
from lonscope.prediction.predictor import Predictor, RiskModel
from lonscope.selection.statistic import Statistic, bounds_of
from lonscope.tables.new_rows import NewRows

ALL = "all"
_OF_CLASSES = "balanced_accuracy", "accuracy", "f1", "mcc"
_USUAL = {
    "regression": ("r2", "rmse", "mae"),
    "counts": ("d2_poisson", "poisson", "r2", "rmse", "mae"),
    "survival": ("concordance",),
}


class Validation:
    """One target's model on new ``rows``, whose outcomes are in ``dataset``."""

    def __init__(
        self, model: Predictor, rows: NewRows, dataset: Dataset, metric: str, error_rate: float
    ) -> None:
        """``metric`` is the study's."""
        self.model, self.rows, self.dataset, self._rate = model, rows, dataset, error_rate
        self._graded, self._every = model.raw_predictions(rows), np.arange(len(dataset.y))
        self._has_chances = not dataset.classes or hasattr(model, "predict_proba")
        self._metrics = dict(self._wanted(metric))

    def scores(self, groups: dict[str, np.ndarray], times: Sequence[float]) -> pd.DataFrame:
        """Each metric with its interval, for all rows and for each group.

        A loss is positive, unless its name begins with ``neg_``.
        """
        measures = dict(
            calibration.measures(self.dataset, self._graded) if self._has_chances else ()
        )
        for time in times:
            measures |= calibration.at_time(self.dataset, self._risks(time), time)
        found = []
        for group, rows in [(ALL, self._every), *groups.items()]:
            units, figures = self._units(rows), {}
            for name, metric in self._metrics.items():
                figure = Statistic.of_metric(metric, self.dataset, rows, self._graded[rows], units)
                figures[name] = _as_named(
                    name, metric, figure.interval(self._rate, *bounds_of(metric))
                )
            for name, measure in measures.items():
                bounds = (-np.inf, np.inf) if name.startswith("calibration") else (0, 1)
                figures[name] = Statistic.of(partial(_among, measure, rows), units).interval(
                    self._rate, *bounds
                )
            found += [
                {"group": group, "metric": k, **v, "rows": len(rows)} for k, v in figures.items()
            ]
        return pd.DataFrame(found)

    def subsets(self, others: Sequence[tuple[Predictor, NewRows]]) -> pd.DataFrame:
        """The model and these others, each with its rows, by the first metric."""
        (name, metric), units = next(iter(self._metrics.items())), self._units(self._every)
        found, recommended = [], None
        for model, rows in [(self.model, self.rows), *others]:
            figure = Statistic.of_metric(
                metric, self.dataset, self._every, model.raw_predictions(rows), units
            )
            recommended, names = recommended or figure, model.inputs.names
            lead = _as_named(name, metric, figure.less(recommended).interval(self._rate))
            said = {"features": list(names), "swap": swap_words(self.model.inputs.names, names)}
            value = _as_named(name, metric, figure.interval(self._rate))["value"]
            found.append(
                said | {"metric": name, "value": value, "difference": lead.pop("value"), **lead}
            )
        return pd.DataFrame(found)

    def calibration(self, times: Sequence[float]) -> list[pd.DataFrame]:
        if len(self._every) < LEAST_SHARED or not self._has_chances:
            return []
        if self.dataset.events is None:
            return [calibration.table(self.dataset, self._graded, self._rate, np.nan)]
        return [calibration.table(self.dataset, self._risks(t), self._rate, t) for t in times]

    def usual_times(self) -> list[float]:
        """The default time to check risks at: the median event's, if the model covers it."""
        if (events := self.dataset.events) is None:
            return []
        time = float(f"{np.median(self.dataset.y[events]):.2g}")
        try:
            self._risks(time)
        except InputError:
            return []
        return [time]

    def _risks(self, time: float) -> np.ndarray:
        assert isinstance(self.model, RiskModel)
        return 1 - self.model.predict_survival(self.rows, [time])[:, 0]

    def _units(self, rows: np.ndarray) -> np.ndarray:
        """The study's groups, unless these rows are all of one."""
        groups = self.dataset.groups
        return groups[rows] if groups is not None and np.ptp(groups[rows]) else rows

    def _wanted(self, own: str) -> Iterator[tuple[str, Metric]]:
        """The metrics to report, by their flags' names: the study's, and then the usual ones."""
        dataset, seen = self.dataset, set()
        of_chances = ("roc_auc", "log_loss", *["brier"] * (len(dataset.classes) == 2))
        usual = _USUAL.get(dataset.named_task) or (*of_chances * self._has_chances, *_OF_CLASSES)
        for name in (*[metrics.flag_name(own)] * bool(metrics.task_of(own)), *usual):
            metric = Metric.of(name, dataset)
            if metric.name not in seen:
                seen.add(metric.name)
                yield "f1_macro" if metric.name == "f1_macro" else name, metric


def _among(measure: calibration.Measure, rows: np.ndarray, at: np.ndarray) -> float:
    with warnings.catch_warnings(action="ignore"):
        return measure(rows[at]) if len(at) else np.nan


def _as_named(name: str, metric: Metric, figure: dict[str, Any]) -> dict[str, Any]:
    if name.startswith("neg_") or not metric.name.startswith("neg_"):
        return figure
    return {"value": -figure["value"], "low": -figure["high"], "high": -figure["low"]}
