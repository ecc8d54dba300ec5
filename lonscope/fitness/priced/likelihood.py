"""The held-out log-likelihood of any subset of a table's features."""

import hashlib
import math
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from lonscope.dataset import Dataset
from lonscope.fitness.additive import fitting
from lonscope.fitness.additive.basis import Columns
from lonscope.fitness.additive.families import Values
from lonscope.fitness.additive.thinning import thinned
from lonscope.fitness.additive.training import trainings
from lonscope.fitness.folds import independent_units, within
from lonscope.fitness.objective import Folds
from lonscope.fitness.priced.duos import Duo, strongest_duos
from lonscope.fitness.priced.glance import WIDE, Glance
from lonscope.fitness.priced.luck import noise_price
from lonscope.fitness.priced.prospects import additions, removals
from lonscope.fitness.priced.screen import Screen, Tests
from lonscope.runtime.parallel import Workers
from lonscope.runtime.remembering import Recent

_DUOS = 4
#: Rows times squared weights: a few milliseconds.
_CHEAP_FIT = 2e7
#: Below this cheapness a fit spends most of its time outside Python, so that threads pay.
_THREADED = 0.1
#: The bytes of the latest fits that are kept.
_ROOM = 1.5e8


class Likelihood:
    """Without ``folds``, each row is held out alone, which takes one fit and draws nothing.

    The model is the additive one, or with a ``penalty`` the linear model that has it. With
    ``counts`` it is Poisson's. Of a very tall table, or one with more rows than are ``wanted``,
    ``dataset`` and ``folds`` hold a sample.

    Arrays over the features are in the order of ``flips``. That follows from the columns' content,
    so no result depends on their order in the table. Losses are log losses, or half squared errors
    in units of the target's variance.
    """

    def __init__(
        self,
        dataset: Dataset,
        folds: Folds | None,
        penalty: float | None,
        counts: bool = False,
        wanted: int = sys.maxsize,
    ) -> None:
        rows, weights = thinned(dataset, np.arange(len(dataset.y)), wanted)
        #: The positions of its rows in the table, if they are a sample.
        self.sample = rows if len(rows) < len(dataset.y) else None
        if self.sample is not None:
            dataset, folds = replace(dataset.take(rows), weights=weights), folds and self.own(folds)
        self.dataset, self.folds, self.penalty, self.counts = dataset, folds, penalty, counts
        self.order = _content_order(dataset)
        #: Each feature as a subset of one.
        self.flips = [1 << len(self.order) - 1 - column for column in self.order]
        self._positions = {flip.bit_length(): place for place, flip in enumerate(self.flips)}
        rows = np.arange(len(dataset.y))
        (self._whole,) = trainings(dataset, ((rows, rows[:0]),), counts)
        self.family = self._whole.family
        self._trainings = trainings(dataset, folds, counts) if folds else []
        self._screen = self._screen_of(self.order)
        self._losses: dict[int, float] = {}
        self.threads, self._latest_cheapness = Workers(1), 1.0
        self.fit = Recent(self._fit, lambda fit: fit.solution.nbytes, _ROOM)
        self.predictions = Recent(self._predictions, lambda array: array.nbytes, _ROOM / 10)
        self.held_out = lru_cache(max(4, 2**22 // len(rows)))(self._held_out)
        self.duos = lru_cache(16)(self._duos)
        self._variances = lru_cache(None)(self._variance)
        self.prospects = lru_cache(max(4, 2**23 // len(self.order)))(self._prospects)

    def own(self, folds: Folds) -> Folds:
        """The table's folds among its own rows."""
        return folds if self.sample is None else within(folds, self.sample)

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
        return _cheapness(self.fit(subset))

    def best_of_each_size(self, allows: Callable[[int], bool]) -> dict[int, int]:
        """Among the subsets that were fitted so far."""
        fitted = sorted(
            filter(allows, self._losses), key=lambda subset: round(self._losses[subset], 6)
        )
        return {subset.bit_count(): subset for subset in reversed(fitted)}

    def unit(self, subset: int) -> float:
        """The loss that is one nat for this subset's model: for values, its mean squared error."""
        if not isinstance(self.family, Values):
            return self._variances(subset)
        return max(2 * self.loss(subset) / self._weights.sum(), 1e-6)

    def _screen_of(self, columns: list[int]) -> Screen:
        return Screen(self._whole.columns, columns, len(self.dataset.y))

    @cached_property
    def glance(self) -> Glance:
        categorical = [self.dataset.categorical[column] for column in self.order]
        return Glance(self.dataset.matrix.T[self.order], categorical)

    def prepare(self, subsets: list[int], prospects: bool = False) -> None:
        """Fit these side by side ahead of their use, if there are threads and the fits are slow."""

        def work(_: None, subset: int) -> None:
            self.held_out(subset)
            if prospects:
                self.prospects(subset)

        todo = [subset for subset in subsets if prospects or subset not in self._losses]
        if len(todo) > 1 and self.threads.cores() > 1 and self._latest_cheapness < _THREADED:
            list(self.threads.stream(work, None, todo, threads=True))

    def _variance(self, subset: int) -> float:
        return self.fit(subset).solution.variance if self.family.is_dispersed else 1.0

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
        if self.times is not None and isinstance(self.family, Values):
            for _, test in self.folds or ():
                weights[test] = 1 / max(
                    self.dataset.y[test].var(), self.dataset.y.var() / 100, 1e-300
                )
        return self.family.weights * weights / weights[self.tested > 0].mean()

    def _predictions(self, subset: int) -> np.ndarray:
        """Each row's held-out prediction, the mean if it has several; 0 if it has none."""
        if not self.folds:
            return self.family.predictions(self.fit(subset).solution.left_out())
        shape = len(self.dataset.y), len(self.dataset.classes)
        total = np.zeros(shape if self.dataset.classes else shape[0])
        for training in self._trainings:
            np.add.at(
                total, training.test, training.predictions(self.columns(subset), self.penalty)
            )
        return (total.T / np.maximum(self.tested, 1)).T

    def _prospects(self, subset: int) -> tuple[np.ndarray, float]:
        """The nats that flipping each feature seems to gain, and the loss that is one of them."""
        fit, inside, screen = self.fit(subset), self.positions(subset), self._screen
        gains, tried = np.full(len(self.order), -1.0), np.arange(len(self.order))
        if len(tried) > WIDE:
            tried = self.glance.shortlist(fit.solution, inside)
            screen = self._screen_of([self.order[each] for each in tried.tolist()])
        tests = screen.tests(fit.solution, self.columns(subset))
        gains[tried] = additions(tests, self.family.contrasts, is_linear=bool(self.penalty))
        gains[inside] = -removals(fit, len(inside))
        return gains, fit.solution.variance

    def _fit(self, subset: int) -> fitting.Fit:
        """The model on all rows."""
        fit = self._whole.fit(self.columns(subset), self.penalty)
        self._latest_cheapness = _cheapness(fit)
        return fit

    def tests(self, subset: int) -> Tests:
        return self._screen.tests(self.fit(subset).solution, self.columns(subset))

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

        errors, is_tested = self.family.errors(predictions) * self.family.weights, self.tested > 0
        errors = (errors - errors[:, is_tested].mean(axis=1, keepdims=True)) * is_tested
        features = (each.coarse for each in self.encoded(subset))
        effect = clustering(errors) * sum(map(clustering, features)) / others
        return noise_price(len(self.flips)) * effect

    def _duos(self, subset: int) -> list[Duo]:
        """The few pairs outside the subset that seem to add the most, though only together."""
        solution, glance = self.fit(subset).solution, self.glance
        return strongest_duos(glance.lines, glance.coarse, solution, self.positions(subset), _DUOS)

    def _held_out(self, subset: int) -> tuple[np.ndarray, float]:
        """Each row's loss, and the loss that is owed for luck which holding out cannot show."""
        predictions = self.predictions(subset)
        losses = self.family.losses(predictions, self.tested > 0) * self._weights
        if self.folds:
            nat = 2 * losses.sum() / self._weights.sum() if self.family.is_dispersed else 1.0
            return losses, self._shared_luck(subset, predictions) * nat
        fit = self.fit(subset)
        return losses, fit.toll * fit.solution.variance


def _cheapness(fit: fitting.Fit) -> float:
    width, rows = fit.solution.design.shape
    return min(_CHEAP_FIT / (rows * (width * fit.solution.family.contrasts) ** 2), 1)


def _content_order(dataset: Dataset) -> list[int]:
    names = dataset.features

    def key(column: int) -> tuple[bytes, str]:
        return hashlib.sha1(dataset.matrix[:, column].tobytes()).digest(), names[column]

    return sorted(range(len(names)), key=key)
