"""What every objective offers to the samplers and to the analysis."""

import math
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from lonscope.dataset import Dataset
from lonscope.errors import InputError
from lonscope.model import to_bits
from lonscope.spelling import option
from lonscope.variables import SearchSpace

#: The level of a score that failed: below every other, and safe to subtract in 64 bits.
FAILED = -(2**62)
_MOST_LEVEL = -float(FAILED)

Folds = tuple[tuple[np.ndarray, np.ndarray], ...]


class Scorer:
    """Scores subsets for one thread, and may remember earlier fits to speed up later ones.

    Whatever it remembers, a score has the level of ``Objective.score``.
    """

    def __init__(self, score: Callable[[int], float]) -> None:
        self.score = score

    def move_to(self, subset: int) -> None:
        """Hint that the next subsets are neighbours of this one."""


class Objective(ABC):
    """A pure function from a subset to a fitness, higher being better. It can be pickled."""

    features: tuple[str, ...]
    decimals: int
    #: Whether threads can score side by side. Otherwise processes are started.
    releases_gil: bool = False
    #: Whether a score costs so little that thousands more can be spent without asking.
    is_cheap: bool = False
    #: Whether the data and ``describe`` settle every score. A user's code may read other things.
    is_deterministic: bool = False
    #: The fewest subsets for which ``score_range`` shares work among them.
    least_block: int = 1
    #: Of a space beyond bit strings. A configuration then stands wherever a subset is named.
    search_space: SearchSpace | None = None
    #: Whether the user's fitness is a cost. Scores and levels are then of its negative.
    minimise: bool = False
    _has_failed = False

    @property
    def width(self) -> int:
        """The bits of a subset's number."""
        return len(self.features)

    def id_of(self, subset: int) -> str:
        """The text by which a study knows it."""
        return to_bits(subset, len(self.features))

    def key_of(self, text: str) -> int:
        """The subset with this id."""
        return int(text, 2)

    @abstractmethod
    def score(self, subset: int) -> float:
        """The unrounded fitness, the same to the last bit at every call; NaN if it fails."""

    def scorer(self) -> Scorer:
        return Scorer(self.score)

    def score_range(self, start: int, stop: int) -> np.ndarray:
        """The fitness of the subsets ``start`` to ``stop``, an aligned block of a power of two."""
        scorer = self.scorer()
        return np.array([scorer.score(subset) for subset in range(start, stop)], dtype=float)

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """What the scores depend on beside the data, as plain values that every process agrees on.

        It has at least ``model``, ``metric`` and ``decimals``.
        """

    def failure(self, subset: int, error: Exception) -> float:
        """The score of a subset that raised ``error``. The first such error is shown."""
        if not self._has_failed:
            self._has_failed = True
            what = f"{'configuration' if self.search_space else 'subset'} {self.id_of(subset)}"
            warnings.warn(f"The {what} failed to score: {error!r}", stacklevel=2)
        return math.nan

    def level(self, fitness: float) -> int:
        """Fitness as a whole number of the last decimal, halves going away from zero."""
        scaled = fitness * 10.0**self.decimals
        if -_MOST_LEVEL < scaled < _MOST_LEVEL:
            return int(scaled + 0.5 if scaled > 0 else scaled - 0.5)
        if not math.isfinite(fitness):
            return FAILED
        raise InputError(
            f"A score of {fitness:g} has too many digits to compare at {self.decimals} decimals. "
            f"Lower {option('decimals')} (it may be negative), or rescale the score."
        )

    def levels(self, fitness: np.ndarray) -> np.ndarray:
        """``level`` of each item, at the speed that millions of enumerated subsets need."""
        scored = np.isfinite(fitness)
        fitness = np.where(scored, fitness, 0.0)
        self.level(float(fitness[np.abs(fitness).argmax()]))  # refuses one that is too large
        levels = (fitness * 10.0**self.decimals + np.copysign(0.5, fitness)).astype(np.int64)
        levels[~scored] = FAILED
        return levels

    def fitness(self, level: Any) -> Any:
        """The rounded fitness that a level, or an array of levels, stands for."""
        return (-level if self.minimise else level) / 10.0**self.decimals


@dataclass(frozen=True)
class LinearFit:
    """One fold's linear model over a subset's encoded (imputed, scaled, one-hot) columns."""

    #: Outputs by encoded columns. A binary or regression model has one output.
    coefficients: np.ndarray
    intercepts: np.ndarray
    #: The fold's rows by encoded columns.
    train: np.ndarray
    test: np.ndarray
    #: For each encoded column, the position of its feature in the table.
    owners: np.ndarray


class Abilities(NamedTuple):
    """What a model can do. The defaults are those of an estimator that nothing is known of."""

    #: Whether ``predictions`` are graded enough for log loss to be the loss of a row.
    has_probabilities: bool = True
    #: Whether the selection's sketch is of this very model's likelihood.
    has_likelihood: bool = False
    #: Whether it is linear, so that the sketch must have no curves or pairs.
    is_linear: bool = False
    #: Whether it grows the selection's terms itself, which the two then share.
    grows_terms: bool = False
    #: Whether it keeps what its fits start from, so that no other process can make them as well.
    has_sketches: bool = False
    #: Whether a fit says what each feature is worth, as trees do.
    has_importances: bool = False

    @property
    def learns_counts(self) -> bool:
        """Whether counts get Poisson's likelihood in its sketch. Ridge stays least squares."""
        return not (self.has_likelihood and self.is_linear)


class TableObjective(Objective):
    """A model's cross-validated score on a table."""

    dataset: Dataset
    #: (train, test) row positions, drawn once.
    folds: Folds
    abilities = Abilities()

    @property
    def is_pooled(self) -> bool:
        """Whether each fold tests a single row, so that the metric is taken over them all."""
        return len(self.folds) > 1 and all(len(test) == 1 for _, test in self.folds)

    @abstractmethod
    def on(self, dataset: Dataset, folds: Folds) -> Self:
        """The same model, metric and decimals on other rows, columns or folds."""

    def narrowed(self, columns: list[int]) -> Self:
        """The model of these columns, as all rows of this table would have it."""
        return self.on(self.dataset.select(columns), self.folds)

    def held_out(self, dataset: Dataset, searched: np.ndarray, held: np.ndarray) -> Self:
        """The model of this table, the ``searched`` rows of another, on its ``held`` rows."""
        return self.narrowed(list(range(len(self.features)))).on(dataset, ((searched, held),))

    @abstractmethod
    def fold_scores(self, subset: int) -> np.ndarray:
        """The metric on each fold; ``score`` is their mean.

        If ``is_pooled``, values whose mean is the pooled metric, and whose spread gives its
        standard error as that of any other folds does.
        """

    @abstractmethod
    def predictions(self, subset: int) -> list[np.ndarray]:
        """For each fold's test rows: rows by classes of probabilities, values, or risks.

        A classifier without probabilities gives 1 to the class that it predicts. A higher risk
        means an earlier event.
        """

    @abstractmethod
    def measure(self, rows: np.ndarray, predictions: np.ndarray) -> float:
        """The metric of such predictions for these rows, which may repeat (a bootstrap)."""

    def for_many_features(self) -> "TableObjective":
        """The same model, by another solver if its own would take minutes on all features."""
        return self

    def linear_fits(self, subset: int) -> list[LinearFit] | None:
        """Each fold's fitted model, if it is linear."""
        return None

    @abstractmethod
    def fitted(self, subset: int) -> list[tuple[Any, Any, Any]]:
        """For each fold, a fitted estimator and the train and test input that it takes.

        The input has one column for each feature of the subset, in column order.
        """
