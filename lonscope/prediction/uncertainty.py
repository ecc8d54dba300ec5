"""How well the rows settle an equation's weights, and so any sum of them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np
from scipy import sparse

from lonscope import matrices
from lonscope.dataset import Dataset
from lonscope.fitness.folds import independent_units
from lonscope.prediction.equation import Equation
from lonscope.runtime import threads
from lonscope.selection.families import Cox, Poisson, family_of

#: An equation of more weights gets no intervals. So many rows are encoded at a time.
_MOST_WEIGHTS, _ROWS = 3000, 4096


class Uncertainty:
    """The covariance of the weights, of which each output's stand together.

    It is A⁻¹, where A is the Hessian of the penalised likelihood, as for a GAM (Wood 2006). Rows
    that have weights, groups or times, and noise that may be uneven, also get the sandwich
    A⁻¹ (Σ uuᵀ + the prior) A⁻¹, with u the score of a group or a row. The larger variance counts.
    """

    def __init__(self, equation: Equation, dataset: Dataset) -> None:
        """``dataset`` has the rows that it learnt from, with its features and their codes."""
        self._equation, self._dataset, self._covariances = equation, dataset, list[np.ndarray]()
        if equation.fit.weights.size <= _MOST_WEIGHTS:
            self._measure()

    @property
    def is_known(self) -> bool:
        return bool(self._covariances)

    def errors(self, gradients: np.ndarray) -> np.ndarray:
        """The standard error of each row of these times the weights; NaN if that is not known."""
        variances = [((gradients @ each) * gradients).sum(axis=1) for each in self._covariances]
        return np.sqrt(np.max(variances or [np.full(len(gradients), np.nan)], axis=0).clip(0))

    def _measure(self) -> None:
        equation, dataset, count = self._equation, self._dataset, len(self._dataset.y)
        is_counts, shape = isinstance(equation.family, Poisson), equation.fit.weights.shape
        if dataset.classes:
            dataset = replace(dataset, y=_positions(equation, dataset))
        family = family_of(dataset, np.arange(count), dataset.weights, is_counts)
        predictor = np.hstack([equation.fit.weights @ z for _, z in self._blocks(np.arange(count))])
        # A linear model predicts in the target's own units, and has a penalty in place of a prior.
        spread = getattr(family, "spread", 1) / getattr(equation.family, "spread", 1)
        if hasattr(family, "centre") and equation.is_linear:
            predictor = (predictor - family.centre) / spread
        noise = family.noise(predictor, min(shape[1] - 1, count / 2))
        _, gradients, curvatures = family.derivatives(predictor)
        information = self._information(predictor, curvatures, family.weights) / noise
        if isinstance(family, Cox):
            information -= self._of_risk_sets(predictor[0], family.weights)
        prior = np.diag(np.tile(np.append(np.ones(shape[1] - 1), 0), shape[0]))
        prior *= family.worth / noise if equation.is_linear else 1
        # All classes may shift alike, and so may all risks, which no contrast notices.
        jitter = np.diag(1e-9 * (1 + information.diagonal()))
        self._covariances = [inverse := np.linalg.inv(information + prior + jitter)]
        about_rows = dataset.weights, dataset.groups, dataset.times
        if family.is_dispersed or any(each is not None for each in about_rows):
            units = independent_units(count, dataset.groups, dataset.times)
            self._covariances.append(
                inverse @ (self._scores(gradients / noise, units) + prior) @ inverse
            )
        self._covariances = [each * spread**2 for each in self._covariances]

    def _blocks(self, order: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The rows in this order, some at a time, with their design."""
        cells, columns = self._dataset.cells, np.arange(len(self._dataset.features))
        # Rows that lie apart are read quicker from memory.
        cells = cells if (np.diff(order) > 0).all() else matrices.in_memory(cells)

        def block(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return rows, self._equation.design(matrices.block(cells, rows, columns).T)

        return threads.in_order(block, np.array_split(order, len(order) // _ROWS + 1))

    def _information(
        self, predictor: np.ndarray, curvatures: np.ndarray, weights: np.ndarray
    ) -> np.ndarray:
        """Σ w z zᵀ for each output; and between two classes, −Σ p p′ z zᵀ."""
        outputs, size = self._equation.fit.weights.shape
        total = np.zeros((outputs, size, outputs, size))
        for rows, z in self._blocks(np.arange(len(weights))):
            chances = self._equation.family.predictions(predictor[:, rows]).T
            for a, b in combinations_with_replacement(range(outputs), 2):
                own = curvatures[a, rows] if a == b else chances[a] * chances[b] * weights[rows]
                rooted = z * np.sqrt(own)
                total[a, :, b] += rooted @ rooted.T * (1 if a == b else -1)
                total[b, :, a] = total[a, :, b]
        return total.reshape(outputs * size, -1)

    def _of_risk_sets(self, risks: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """What the unknown baseline takes from Cox's information: Σ z̄z̄ᵀ over the events.

        z̄ is the mean of z over the rows at risk, each by its hazard.
        """
        times, events = self._dataset.y, self._dataset.events
        order = np.argsort(-times, kind="stable")
        ends = np.searchsorted(-times[order], -times[order], "right") - 1
        deaths, hazards = np.empty(len(order)), np.exp(risks - risks.max()) * weights
        deaths[order] = np.bincount(ends, (weights * events)[order], len(order))
        size = self._equation.fit.weights.shape[1]
        total, sums = np.zeros((size, size)), np.zeros((size, 1))
        for rows, z in self._blocks(order):
            sums = sums[:, -1:] + (z * hazards[rows]).cumsum(axis=1)
            means = sums / sums[-1] * np.sqrt(deaths[rows])
            total += means @ means.T
        return total

    def _scores(self, gradients: np.ndarray, units: np.ndarray) -> np.ndarray:
        """Σ uuᵀ over the units, times their number over one less."""
        size = self._equation.fit.weights.size
        total, last, unit = np.zeros((size, size)), np.zeros(size), -1
        for rows, z in self._blocks(np.argsort(units, kind="stable")):
            own, codes = np.unique(np.append(unit, units[rows]), return_inverse=True)
            scores = np.vstack([last, (gradients[:, None, rows] * z).reshape(size, -1).T])
            sums = sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes))))) @ scores
            total, last, unit = total + sums[:-1].T @ sums[:-1], sums[-1], own[-1]
        return (total + np.outer(last, last)) * (unit + 1) / max(unit, 1)


def _positions(equation: Equation, dataset: Dataset) -> np.ndarray:
    """Each row's class, by its position among the equation's."""
    known = list(equation.classes)
    return np.array([known.index(c) if c in known else -1 for c in dataset.classes])[dataset.y]
