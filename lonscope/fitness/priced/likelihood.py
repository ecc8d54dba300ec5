"""The held-out log-likelihood of any subset of a table's features."""

import hashlib
import heapq
import math
from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np

from lonscope.dataset import Dataset
from lonscope.fitness.additive import fitting, trainings
from lonscope.fitness.additive.basis import Columns
from lonscope.fitness.folds import independent_units
from lonscope.fitness.objective import Folds
from lonscope.fitness.priced.luck import noise_price
from lonscope.fitness.priced.screen import Duo, Screen, Tests

_DUOS = 4
#: Rows times squared weights: a few milliseconds.
_CHEAP_FIT = 2e7
#: An error of so many times the usual one is an outlier: normal noise has one in 16,000 rows.
_OUTLYING = 4


class Likelihood:
    """Without ``folds``, each row is held out alone, which takes one fit and draws nothing.

    The model is the additive one, or with a ``penalty`` the linear model that has it.

    Arrays over the features are in the order of ``flips``. That follows from the columns' content,
    so no result depends on their order in the table. Losses are log losses, or half squared errors
    in units of the target's variance.
    """

    def __init__(self, dataset: Dataset, folds: Folds | None, penalty: float | None) -> None:
        self.dataset, self.folds, self.penalty = dataset, folds, penalty
        self.order = _content_order(dataset)
        #: Each feature as a subset of one.
        self.flips = [1 << len(self.order) - 1 - column for column in self.order]
        self._positions = {flip.bit_length(): place for place, flip in enumerate(self.flips)}
        rows = np.arange(len(dataset.y))
        (self._whole,) = trainings(dataset, ((rows, rows[:0]),))
        self._trainings = trainings(dataset, folds) if folds else []
        self.screen = Screen(self._whole.columns, self.order, len(rows))
        self._losses: dict[int, float] = {}
        self.fit = lru_cache(4)(self._fit)
        self.held_out = lru_cache(max(4, 2**22 // len(rows)))(self._held_out)
        self.tests, self.duos = lru_cache(4)(self._tests), lru_cache(16)(self._duos)
        self.prospects = lru_cache(max(4, 2**23 // len(self.order)))(self._prospects)

    def positions(self, subset: int) -> list[int]:
        """Where a subset's features stand in ``flips``."""
        positions = []
        while subset:
            positions.append(self._positions[subset.bit_length()])
            subset ^= self.flips[positions[-1]]
        return sorted(positions)

    def members(self, subset: int) -> list[int]:
        return [self.flips[position] for position in self.positions(subset)]

    def columns(self, subset: int) -> list[int]:
        return [self.order[position] for position in self.positions(subset)]

    def encoded(self, subset: int) -> list[Columns]:
        return list(map(self._whole.columns, self.columns(subset)))

    def loss(self, subset: int) -> float:
        if subset not in self._losses:
            losses, toll = self.held_out(subset)
            self._losses[subset] = float(losses.sum()) + toll
        return self._losses[subset]

    def gain(self, subset: int) -> float:
        """The loss that a subset saves beside a constant prediction."""
        return self.loss(0) - self.loss(subset)

    def cheapness(self, subset: int) -> float:
        """1 for a cheap fit, 1/2 for one that costs twice as much. A search gives up sooner."""
        weights = self.fit(subset).solution.weights
        return min(_CHEAP_FIT / (len(self.dataset.y) * weights.size**2), 1)

    def best_of_each_size(self, allows: Callable[[int], bool]) -> dict[int, int]:
        """Among the subsets that were fitted so far."""
        fitted = sorted(
            filter(allows, self._losses), key=lambda subset: round(self._losses[subset], 6)
        )
        return {subset.bit_count(): subset for subset in reversed(fitted)}

    def unit(self, subset: int) -> float:
        """The loss that is one nat for this subset's model: for values, its mean squared error."""
        if self.dataset.classes:
            return 1.0
        return max(2 * self.loss(subset) / np.count_nonzero(self.tested), 1e-6)

    @cached_property
    def tested(self) -> np.ndarray:
        """How often each row is held out."""
        rows = len(self.dataset.y)
        if not self.folds:
            return np.ones(rows, int)
        return np.bincount(np.concatenate([test for _, test in self.folds]), minlength=rows)

    @cached_property
    def times(self) -> np.ndarray | None:
        """Each row's rank in time: the table's, or its position if the folds only look forward."""
        if self.dataset.times is not None or not self.folds or len(self.folds) < 2:
            return self.dataset.times
        is_forward = all(train.max() < test.min() for train, test in self.folds)
        return np.arange(len(self.dataset.y)) if is_forward else None

    @cached_property
    def units(self) -> np.ndarray:
        return independent_units(len(self.dataset.y), self.dataset.groups, self.times)

    @cached_property
    def _weights(self) -> np.ndarray:
        """Periods count alike, as in a mean of their R², however much the target varies in each."""
        weights = (self.tested > 0).astype(float)
        if self.times is not None and not self.dataset.classes:
            for _, test in self.folds or ():
                weights[test] = 1 / max(
                    self.dataset.y[test].var(), self.dataset.y.var() / 100, 1e-300
                )
        return weights / weights[self.tested > 0].mean()

    def predictions(self, subset: int) -> np.ndarray:
        """Each row's held-out prediction, the mean if it has several; 0 if it has none."""
        if not self.folds:
            return self._whole.outcome.predictions(self.fit(subset).solution.left_out())
        shape = len(self.dataset.y), len(self.dataset.classes)
        total = np.zeros(shape if self.dataset.classes else shape[0])
        for training in self._trainings:
            np.add.at(
                total, training.test, training.predictions(self.columns(subset), self.penalty)
            )
        return (total.T / np.maximum(self.tested, 1)).T

    def _prospects(self, subset: int) -> tuple[np.ndarray, float]:
        """The nats that flipping each feature seems to gain, and the loss that is one of them."""
        gains = self._additions(subset)
        gains[self.positions(subset)] = -self._removals(subset)
        return gains, self.fit(subset).solution.variance

    def _removals(self, subset: int) -> np.ndarray:
        """For each member, the held-out nats that its weights suggest it adds (a Wald test)."""
        fit, features = self.fit(subset), self.encoded(subset)
        solution, owns = fit.solution, np.zeros((len(features), len(fit.solution.design)), bool)
        start, tolls = 0, np.zeros(len(features))
        for term in fit.terms:
            stop = start + len(term.block(features))
            owns[term.features, start:stop], start = True, stop
            tolls[list(term.features)] += term.bar
        saved = np.array([solution.wald(own) for own in owns]) / 2
        return saved - len(solution.weights) * owns.sum(axis=1) - tolls

    def _additions(self, subset: int) -> np.ndarray:
        """For each feature, the held-out nats that its score tests suggest it would add."""
        tests = self.tests(subset)
        gains = (tests.plain[0] - tests.plain[1]) / 2
        if self.penalty:
            return gains
        # A smooth effect shows in the first columns, which then bear the cost of fitting it.
        bent = np.maximum(*((squares - freedom) / 2 for squares, freedom in tests[1:3]))
        outputs, bar = len(self._whole.targets), fitting.pair_bar(subset.bit_count() + 1)
        paired = (tests.pairs - outputs + 1) / 2 - bar
        return gains + (bent - fitting.BAR).clip(0) + 2 * paired.clip(0).sum(axis=1)

    def _fit(self, subset: int) -> fitting.Fit:
        """The model on all rows."""
        return self._whole.fit(self.columns(subset), self.penalty)

    def _tests(self, subset: int) -> Tests:
        return self.screen.tests(self.fit(subset).solution, self.columns(subset))

    def _shared_luck(self, subset: int, predictions: np.ndarray) -> float:
        """The nats beyond noise's price that luck gives features which vary by group or period.

        Where the errors do so too, a group's rows repeat one draw (Kish's design effect).
        """
        sizes = np.bincount(self.units)
        if (others := sizes @ sizes / sizes.sum() - 1) < 1e-9:
            return 0.0

        def clustering(columns: np.ndarray) -> float:
            sums = np.array([np.bincount(self.units, column) for column in columns])
            return max((sums**2).sum() / ((columns**2).sum() or math.inf) - 1, 0)

        y, classes = self.dataset.y, len(self.dataset.classes)
        errors = np.atleast_2d(((np.eye(classes)[y] if classes else y) - predictions).T)
        errors = (errors - errors[:, self.tested > 0].mean(axis=1, keepdims=True)) * (
            self.tested > 0
        )
        features = (each.coarse for each in self.encoded(subset))
        effect = clustering(errors) * sum(map(clustering, features)) / others
        return noise_price(len(self.flips)) * effect

    def _duos(self, subset: int) -> list[Duo]:
        """The few pairs outside the subset that seem to add the most, though only together."""
        inside = set(self.positions(subset))
        duos = self.screen.duos(self.fit(subset).solution)
        outside = (duo for duo in duos if inside.isdisjoint(duo.positions))
        return heapq.nlargest(_DUOS, outside, key=lambda duo: max(duo.product, duo.difference))

    def _held_out(self, subset: int) -> tuple[np.ndarray, float]:
        """Each row's loss, and the loss that is owed for luck which holding out cannot show."""
        y, predictions = self.dataset.y, self.predictions(subset)
        if self.dataset.classes:
            # No row is more surprising than one that all others would have ruled out ten times.
            losses = -np.log(np.maximum(predictions[np.arange(len(y)), y], 0.1 / len(y)))
        else:
            losses = ((y - predictions) / self._whole.outcome.spread) ** 2 / 2
            losses = _tamed(losses, _OUTLYING**2 * losses[self.tested > 0].mean())
        if self.folds:
            losses *= self._weights
            nat = 1.0 if self.dataset.classes else 2 * losses[self.tested > 0].mean()
            return losses, self._shared_luck(subset, predictions) * nat
        fit = self.fit(subset)
        return losses, fit.toll * fit.solution.variance


def _tamed(losses: np.ndarray, limit: float) -> np.ndarray:
    """Past the limit a loss grows by its logarithm, so that no feature pays for one odd row."""
    return np.minimum(losses, limit) + limit * np.log(np.maximum(losses / (limit or 1), 1))


def _content_order(dataset: Dataset) -> list[int]:
    names = dataset.features

    def key(column: int) -> tuple[bytes, str]:
        return hashlib.sha1(dataset.matrix[:, column].tobytes()).digest(), names[column]

    return sorted(range(len(names)), key=key)
