"""The compiled k-nearest-neighbours model, by scikit-learn's rules or by Weka's."""

from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from lonscope.dataset import Dataset
from lonscope.errors import InputError
from lonscope.fitness import formulas
from lonscope.fitness.knn.points import Points, Rules
from lonscope.fitness.knn.votes import measure_block, vote, vote_block
from lonscope.fitness.lanes import LANES
from lonscope.fitness.objective import Folds
from lonscope.fitness.validated import KernelObjective
from lonscope.model import to_columns
from lonscope.settings import Settings
from lonscope.spelling import option

#: The most subsets, and the most numbers in their tallies, of one call of the block kernel.
_MOST_SUBSETS = 1024
_MOST_CELLS = 2**22


class KnnObjective(KernelObjective):
    """A vote of the k nearest training rows, and of all that tie with the last of them."""

    name = "knn"
    task = "classification"
    learns_any_task = True
    least_block = LANES

    def __init__(self, dataset: Dataset, folds: Folds, settings: Settings) -> None:
        super().__init__(dataset, folds, settings)
        if dataset.weights is not None:
            raise InputError(
                "The model knn takes no row weights: its neighbours are counted, not weighed. "
                f"Pass another {option('model')}, such as additive, or leave out "
                f"{option('weight')}."
            )
        weka = settings.protocol == "mostert2019"
        k = _neighbours(settings, 3 if weka else 5, dataset, folds)
        self.rules = Rules(k, settings.scale, weka, len(dataset.classes))
        self._weka_kappa = weka and self.metric.code == formulas.KAPPA

    @cached_property
    def _points(self) -> list[Points]:
        matrix, y = self.dataset.matrix, self.dataset.y
        categorical = np.array(self.dataset.categorical, dtype=bool)
        return [
            self.rules.points(matrix[train], y[train], matrix[test], categorical)
            for train, test in self.folds
        ]

    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "distance": "weka" if self.rules.weka else "euclidean"}

    def estimator(self) -> Any:
        return (KNeighborsClassifier if self.dataset.classes else KNeighborsRegressor)(self.rules.k)

    def model_on(self, columns: list[int]) -> tuple[Any, Any]:
        # scikit-learn's estimator drops tied neighbours, so it is not the model that was scored.
        categorical = np.array(self.dataset.categorical, dtype=bool)[columns]
        return neighbours(self.rules, categorical), self.dataset.matrix[:, columns]

    def predictions(self, subset: int) -> list[np.ndarray]:
        columns = self._columns(subset)
        return [self.rules.predictions(vote(points, columns)) for points in self._points]

    def measure(self, rows: np.ndarray, predictions: np.ndarray) -> float:
        if not self._weka_kappa:
            return super().measure(rows, predictions)
        confusion = np.zeros((1, self.rules.n_classes, self.rules.n_classes))
        np.add.at(confusion[0], (self.dataset.y[rows], predictions.argmax(axis=1)), 1)
        return float(_weka_kappas(confusion)[0])

    def score_range(self, start: int, stop: int) -> np.ndarray:
        if stop - start < LANES or self.metric.code is None:
            return super().score_range(start, stop)
        rows = max(self._tally_rows(test) for _, test in self.folds)
        size = min(stop - start, _MOST_SUBSETS)
        while size > LANES and size * rows * self._points[0].n_outputs > _MOST_CELLS:
            size //= 2
        scores = np.zeros(stop - start)
        for first, block in zip(range(start, stop, size), scores.reshape(-1, size), strict=True):
            for points, (_, test) in zip(self._points, self.folds, strict=True):
                block += self._block_scores(points, test, first, size)
        return scores / len(self.folds)

    def _block_scores(self, points: Points, test: np.ndarray, first: int, size: int) -> np.ndarray:
        truth = self.dataset.y[test] if self.metric.counts_classes else np.empty(0, np.int64)
        tallies = np.zeros((size, self._tally_rows(test), points.n_outputs))
        vote_block(points, self._columns(first), truth, tallies)
        if self.metric.code is None or not len(truth):
            return np.array([self.measure(test, each) for each in self.rules.predictions(tallies)])
        return (
            _weka_kappas(tallies) if self._weka_kappa else measure_block(self.metric.code, tallies)
        )

    def _tally_rows(self, test: np.ndarray) -> int:
        return self.rules.n_classes if self.metric.counts_classes else len(test)

    def _columns(self, subset: int) -> np.ndarray:
        return np.array(to_columns(subset, len(self.features)), dtype=np.int64)


def _neighbours(settings: Settings, default: int, dataset: Dataset, folds: Folds) -> int:
    for name in settings.model_params:
        if name != "n_neighbors":
            peer = "KNeighborsClassifier" if dataset.classes else "KNeighborsRegressor"
            raise InputError(
                f"The model knn takes only n_neighbors, not {name!r}. "
                f"For other parameters, pass {option('model', f'sklearn.neighbors:{peer}')}."
            )
    k, most = settings.model_params.get("n_neighbors", default), min(len(t) for t, _ in folds)
    if not isinstance(k, Integral) or not 1 <= int(k) <= most:
        raise InputError(
            f"The model knn needs a whole number of neighbours from 1 to {most}, the rows of the "
            f"smallest training fold, not {k!r}. Pass "
            f"{option('model_params', {'n_neighbors': min(most, 3)})}."
        )
    return int(k)


def _weka_kappas(confusions: np.ndarray) -> np.ndarray:
    """Kappa in Weka's order of operations, which decides how a half in the ninth place rounds."""
    true, predicted = np.einsum("stp->st", confusions), np.einsum("stp->sp", confusions)
    rows = true[0].sum()
    chance = np.einsum("sc,sc->s", true, predicted) / (rows * rows)
    agreement = np.einsum("scc->s", confusions) / rows
    return np.divide(agreement - chance, 1 - chance, out=np.ones(len(chance)), where=chance < 1)


def neighbours(rules: Rules, categorical: np.ndarray) -> "Neighbours":
    return (_Classifier if rules.n_classes else _Regressor)(rules, categorical)


class Neighbours(BaseEstimator):
    """The kernel as an estimator, for scorers, for SHAP and to take away."""

    def __init__(self, rules: Rules, categorical: np.ndarray) -> None:
        self.rules = rules
        self.categorical = categorical

    def fit(self, inputs: np.ndarray, y: np.ndarray) -> Self:
        self.train_, self.y_ = inputs, y
        return self

    def _predictions(self, inputs: np.ndarray, n_classes: int) -> np.ndarray:
        rules = self.rules._replace(n_classes=n_classes)
        points = rules.points(self.train_, self.y_, inputs, self.categorical)
        return rules.predictions(vote(points, np.arange(len(self.categorical))))


class _Regressor(RegressorMixin, Neighbours):
    def predict(self, inputs: np.ndarray) -> np.ndarray:
        return self._predictions(inputs, 0)


class _Classifier(ClassifierMixin, Neighbours):
    def fit(self, inputs: np.ndarray, y: np.ndarray) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        return super().fit(inputs, codes)

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        return self._predictions(inputs, len(self.classes_))

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(inputs).argmax(axis=1)]
