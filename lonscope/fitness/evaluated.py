"""A table of evaluated configurations as an objective: each once, with its fitness and error."""

import hashlib
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lonscope.fitness.objective import FAILED, Objective
from lonscope.variables import Trials, Variables, to_json

#: Unless decimals are given, so many last bits of a fitness are rounded away. 12 digits are left.
_ROUNDED_BITS = 12
_DIGITS = 11


def strides_of(variables: Variables) -> np.ndarray:
    """A configuration's *key* is the sum of its codes times these, modulo 2⁶⁴.

    They number the space in order where that has room. Else they are random, and of a million
    configurations two share a key with a probability of about 3e-8.
    """
    if variables.count < 2**63:
        return np.cumprod([1, *variables.sizes[:0:-1]])[::-1].astype(np.int64)
    return np.random.default_rng(0).integers(2**63, size=len(variables.sizes)) | 1


def keys_of(variables: Variables, codes: np.ndarray) -> np.ndarray:
    """Each configuration's key, from codes that are variables by rows."""
    return np.einsum("v,vr->r", strides_of(variables), codes)


class EvaluatedObjective(Objective):
    """A configuration is known by its number. They stand in the order of their codes."""

    is_deterministic = True
    search_space: Variables

    def __init__(self, trials: Trials, minimise: bool, decimals: int | None) -> None:
        self.search_space, self.features = trials.variables, trials.variables.features
        self.title, self.warnings, self.rows = trials.fitness, trials.warnings, len(trials.scores)
        self.minimise, self._decimals = minimise, decimals
        self.decimals = 0 if decimals is None else decimals
        numbers, firsts = _numbered(self.search_space, trials.codes)
        #: Variables by configurations.
        self.codes = trials.codes.astype(np.uint16).take(firsts, axis=1)
        scores = trials.scores * (-1 if minimise else 1)
        is_scored = np.isfinite(means := scores.mean(axis=1))
        numbers, scores, means = numbers[is_scored], scores[is_scored], means[is_scored]
        counts = np.bincount(numbers, minlength=len(firsts))
        weights = 1 / np.where(counts, counts, np.nan)

        def averaged(values: np.ndarray) -> np.ndarray:
            return np.bincount(numbers, values, len(firsts)) * weights

        #: The mean of each one's rows, negated if that is a cost; NaN if all of them failed.
        self.values = averaged(means)
        #: The error of a value is a normal draw times ``own``, which repeated rows give, plus one
        #: for each fold times ``by_fold``. The folds' draws are the same for all configurations.
        self.own, self.by_fold = np.zeros(len(firsts)), np.empty((len(firsts), 0))
        folds = scores.shape[1]
        #: The degrees of freedom of each one's error.
        self.freedom = (np.full_like(counts, folds) if folds > 1 else counts) - 1
        if folds > 1:
            residuals = np.column_stack(list(map(averaged, scores.T))) - self.values[:, None]
            self.by_fold = residuals / np.sqrt(folds * (folds - 1))
        elif (is_repeated := counts > 1).any():
            squares = averaged((means - self.values[numbers]) ** 2) * counts
            variances = squares / np.maximum(counts - 1, 1)
            variances[~is_repeated] = variances[is_repeated].mean()
            self.own = np.sqrt(variances * weights)

    @cached_property
    def is_noisy(self) -> bool:
        """Whether the table shows any error. Rows that are only copies show none."""
        scale = np.nanmax(abs(self.values)) * 10.0**-_DIGITS
        return bool((self.errors(slice(None)) > scale).any())

    def errors(self, numbers: np.ndarray | slice) -> np.ndarray:
        """The standard error of each of these configurations' fitness."""
        return np.sqrt(self.own[numbers] ** 2 + (self.by_fold[numbers] ** 2).sum(axis=1))

    def errors_between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The standard errors of paired differences, in which what a fold does to both cancels."""
        paired = ((self.by_fold[first] - self.by_fold[second]) ** 2).sum(axis=1)
        return np.sqrt(self.own[first] ** 2 + self.own[second] ** 2 + paired)

    @cached_property
    def all_levels(self) -> np.ndarray:
        """A float's bits rise with it, so dropping the last rounds at any order of magnitude."""
        if self._decimals is not None:
            return self.levels(self.values)
        sizes = (abs(self.values).view(np.int64) + (1 << _ROUNDED_BITS - 1)) >> _ROUNDED_BITS
        return np.where(np.isnan(self.values), FAILED, np.where(self.values < 0, -sizes, sizes))

    def fitness(self, level: Any) -> Any:
        if self._decimals is not None:
            return super().fitness(level)
        values = np.copysign((abs(level) << _ROUNDED_BITS).view(float), level)
        values *= -1 if self.minimise else 1
        return np.array([float(f"{value:z.{_DIGITS}g}") for value in values.tolist()])

    def score(self, subset: int) -> float:
        return float(self.values[subset])

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(to_json(self.search_space).encode())
        # Rows in another order may add up to other last bits.
        for part in (self.codes, self.all_levels, self.errors(slice(None)).astype(np.float16)):
            digest.update(np.ascontiguousarray(part).data)
        return digest.hexdigest()

    def describe(self) -> dict[str, Any]:
        described = {"model": "table", "metric": self.title, "decimals": self._decimals}
        return described | {"minimise": self.minimise}


def _numbered(variables: Variables, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's configuration, and a row of each configuration."""
    keys = keys_of(variables, codes)
    if variables.count <= 4 * len(keys):
        is_there = np.bincount(keys, minlength=variables.count) > 0
        numbers = (is_there.cumsum() - 1)[keys]
    else:
        numbers = pd.factorize(keys, sort=True)[0]
    firsts = np.empty(numbers.max() + 1, int)
    firsts[numbers] = np.arange(len(numbers))
    if variables.count < 2**63:
        return numbers, firsts
    order = np.lexsort(codes[::-1, firsts])
    return order.argsort()[numbers], firsts[order]
