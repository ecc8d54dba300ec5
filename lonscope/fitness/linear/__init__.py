"""What the two compiled linear models share."""

import math
from abc import abstractmethod
from functools import cached_property
from numbers import Real

import numpy as np

from lonscope.dataset import Dataset
from lonscope.errors import InputError
from lonscope.fitness.estimator import EstimatorObjective
from lonscope.fitness.estimator.configuration import configured
from lonscope.fitness.linear.encoding import Encoding, columns_of, design, fold_rows
from lonscope.fitness.objective import Abilities, Folds, LinearFit
from lonscope.fitness.validated import KernelObjective, ValidatedObjective
from lonscope.settings import Settings
from lonscope.spelling import option

#: The Hessian of so many weights takes 800 MB.
_MOST_WEIGHTS = 10_000
#: Past so many, factorising it takes seconds.
_QUICK_WEIGHTS = 1000


class LinearObjective(KernelObjective):
    """An L2-penalised linear model on encoded columns."""

    abilities = Abilities(has_likelihood=True, is_linear=True)
    #: The one model parameter that the kernel takes: the name of the penalty in scikit-learn.
    parameter: str
    #: scikit-learn's solver for more weights than a square matrix of them has room for.
    iterative_solver: str

    def __init__(self, dataset: Dataset, folds: Folds, settings: Settings) -> None:
        super().__init__(dataset, folds, settings)
        self.strength = float(settings.model_params.get(self.parameter, 1.0))
        self._bytes = -(-len(self.features) // 8)

    @classmethod
    def of(cls, dataset: Dataset, folds: Folds, settings: Settings) -> ValidatedObjective:
        """The kernel; or scikit-learn's estimator, for a sparse table or another parameter."""
        strength = settings.model_params.get(cls.parameter, 1)
        if not (isinstance(strength, Real) and 0 < float(strength) < math.inf):
            raise InputError(
                f"The model's {cls.parameter} must be a finite number above 0, not {strength!r}."
            )
        objective = cls(dataset, folds, settings)
        if set(settings.model_params) <= {cls.parameter}:
            if dataset.is_sparse:
                iterative = objective._by_iterative_solver()
                iterative.abilities = cls.abilities
                return iterative
            _check_size(objective)
            return objective
        model = configured(objective.estimator(), dataset, settings)
        return EstimatorObjective(dataset, folds, settings, model, encode=True)

    @cached_property
    def encoding(self) -> Encoding:
        return Encoding.of(self.dataset, self.folds, self.settings.scale)

    def for_many_features(self) -> ValidatedObjective:
        if len(self.encoding.owners) * max(1, len(self.dataset.classes) - 1) <= _QUICK_WEIGHTS:
            return self
        return self._by_iterative_solver()

    def _by_iterative_solver(self) -> EstimatorObjective:
        model = self.estimator().set_params(solver=self.iterative_solver, tol=1e-6)
        return EstimatorObjective(self.dataset, self.folds, self.settings, model, encode=True)

    def pack(self, subset: int) -> np.ndarray:
        """A subset as the kernels take it: one row of big-endian bytes."""
        return np.ndarray((1, self._bytes), np.uint8, bytearray(subset.to_bytes(self._bytes)))

    def pack_all(self, subsets: np.ndarray) -> np.ndarray:
        """``pack`` for an array of subsets, which then have at most 63 features."""
        return subsets.astype(">u8").view(np.uint8).reshape(-1, 8)[:, 8 - self._bytes :].copy()

    def columns(self, subset: int) -> np.ndarray:
        return columns_of(self.encoding, self.pack(subset)[0])

    @abstractmethod
    def weights(self, subset: int) -> list[np.ndarray]:
        """For each fold, outputs by the subset's encoded columns, with the intercepts last."""

    def linear_fits(self, subset: int) -> list[LinearFit] | None:
        encoding, columns, fits = self.encoding, self.columns(subset), []
        for fold, weights in enumerate(self.weights(subset)):
            train, test = (
                design(encoding, fold, rows, columns)[:-1].T for rows in fold_rows(encoding, fold)
            )
            owners = encoding.owners[columns]
            fits.append(LinearFit(weights[:, :-1], weights[:, -1], train, test, owners))
        return fits


def _check_size(objective: LinearObjective) -> None:
    dataset = objective.dataset
    categories = dataset.frame.loc[:, list(dataset.categorical)].nunique(dropna=False)
    columns = len(dataset.features) - len(categories) + int(categories.sum())
    weights = columns * max(1, len(dataset.classes) - 1)
    if weights > _MOST_WEIGHTS:
        raise InputError(
            f"The model {objective.name} would have {weights:,} weights, one for each number "
            f"column or category and each class after the first; its limit is {_MOST_WEIGHTS:,}. "
            f"Pass {option('drop')} for some columns, or "
            f"{option('model_params', {'solver': objective.iterative_solver})}."
        )
