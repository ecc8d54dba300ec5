"""What the two compiled linear models share."""

from abc import abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from lonscope.dataset import Dataset
from lonscope.fitness.encoding import Encoding, columns_of, design, fold_rows
from lonscope.fitness.objective import Folds, LinearFit
from lonscope.fitness.validated import ValidatedObjective
from lonscope.settings import Settings


class LinearObjective(ValidatedObjective):
    """An L2-penalised linear model on encoded columns."""

    #: The one model parameter that the kernel takes: the name of the penalty in scikit-learn.
    parameter: str
    #: scikit-learn's solver for more weights than a square matrix of them has room for.
    lean_solver: str

    def __init__(self, dataset: Dataset, folds: Folds, settings: Settings) -> None:
        super().__init__(dataset, folds, settings)
        self.compiled = self.metric.code is not None
        self.strength = float(settings.model_params.get(self.parameter, 1.0))
        self._bytes = -(-len(self.features) // 8)

    def __getstate__(self) -> dict[str, Any]:
        # What is cached is quick to rebuild, and would carry the table a second time.
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }

    @cached_property
    def encoding(self) -> Encoding:
        return Encoding.of(self.dataset, self.folds, self.settings.scale)

    def pack(self, subset: int) -> np.ndarray:
        """A subset as the kernels take it: one row of big-endian bytes."""
        return np.ndarray((1, self._bytes), np.uint8, bytearray(subset.to_bytes(self._bytes)))

    def pack_all(self, subsets: np.ndarray) -> np.ndarray:
        """The same for an array of subsets, which then have at most 63 features."""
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
