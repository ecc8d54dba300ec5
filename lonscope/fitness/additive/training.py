"""One set of training rows, on which any subset of a table's features can be fitted."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from lonscope.dataset import Dataset
from lonscope.fitness.additive import fitting
from lonscope.fitness.additive.basis import Basis, Columns, basis_of
from lonscope.fitness.additive.families import family_of
from lonscope.fitness.additive.strongest import MOST_FEATURES, strongest
from lonscope.fitness.additive.thinning import thinned
from lonscope.fitness.objective import Folds
from lonscope.runtime.remembering import Recent

#: The bytes of encoded columns that the folds of one table keep between them.
_ROOM = 2.5e8
#: So many rows are predicted at a time.
_BATCH = 20_000


class Training:
    """Encodes a feature when it is first fitted, and keeps the latest that ``room`` bytes hold."""

    def __init__(
        self, dataset: Dataset, fold: tuple[np.ndarray, np.ndarray], counts: bool, room: float
    ) -> None:
        self.matrix, self.categorical, self.test = dataset.matrix, dataset.categorical, fold[1]
        self.train, weights = thinned(dataset, fold[0])
        events = None if dataset.events is None else dataset.events[self.train]
        self.family = family_of(
            dataset.y[self.train], weights, events, len(dataset.classes), counts
        )
        self._bases: dict[int, Basis] = {}
        self.columns = Recent(self._columns, _bytes, room)

    def _columns(self, feature: int) -> Columns:
        cells = self.matrix[:, feature][self.train]
        if feature not in self._bases:
            self._bases[feature] = basis_of(cells, self.categorical[feature])
        return self._bases[feature].columns(cells)

    def fit(self, features: Sequence[int], penalty: float | None = None) -> fitting.Fit:
        used: Sequence[int] = range(len(features))
        if len(features) > MOST_FEATURES:
            cells = self.matrix.T[np.ix_(np.array(features), self.train)]
            used = strongest(cells, [self.categorical[each] for each in features], self.family)
        columns = {position: self.columns(features[position]) for position in used}
        return fitting.fit(columns, self.family, penalty)

    def predictions(self, features: Sequence[int], penalty: float | None = None) -> np.ndarray:
        """For the held-out rows, as ``Family.predictions``."""
        fit, outputs = self.fit(features, penalty), []
        for rows in np.array_split(self.test, len(self.test) // _BATCH + 1):
            columns_of = cache(partial(self._held_out, features, rows))
            outputs.append(fit.solution.weights @ fitting.design(fit.terms, columns_of, len(rows)))
        return self.family.predictions(np.hstack(outputs))

    def _held_out(self, features: Sequence[int], rows: np.ndarray, position: int) -> Columns:
        return self._bases[features[position]].columns(self.matrix[:, features[position]][rows])


def trainings(dataset: Dataset, folds: Folds, counts: bool) -> list[Training]:
    return [Training(dataset, fold, counts, _ROOM / len(folds)) for fold in folds]


def _bytes(columns: Columns) -> int:
    return columns.line.nbytes + columns.levels.nbytes + columns.waves.nbytes
