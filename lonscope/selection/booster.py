"""Boosted trees on what a subset's model leaves over. They show what the sketch is blind to."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri
from sklearn.ensemble import HistGradientBoostingRegressor

from lonscope.runtime.budget import Budget
from lonscope.selection.constants import BOOSTED_FITS, BOOSTED_ROWS, NEGLIGIBLE, SCREENED, TREES
from lonscope.selection.model import Model
from lonscope.selection.table import EMPTY, Subset
from lonscope.selection.threads import one_thread

#: Stands for a gap, as the booster refuses a column that has nothing else.
_GAP = -1e300


class Boost(NamedTuple):
    #: The features outside the subset on which a clear gain of the trees rests.
    overlooked: Subset = EMPTY
    #: Whether their gain is clear and not negligible.
    is_promising: bool = False


def boost(models: Sequence[Model], subset: Subset, error_rate: float, budget: Budget) -> Boost:
    """Return what trees add for any target, at the error rate that the targets share."""
    found = [_boost(model, subset, error_rate / len(models), budget) for model in models]
    overlooked, are_promising = zip(*found, strict=True)
    return Boost(EMPTY.union(*overlooked), any(are_promising))


def likeliest(models: Sequence[Model], subset: Subset) -> Subset:
    """What trees are shown: the subset, and the ``SCREENED`` best additions for each target."""
    ranked = (np.argsort(-model.sketch.flips(subset).round(3), kind="stable") for model in models)
    return subset.union(*(each[:SCREENED].tolist() for each in ranked))


def _boost(model: Model, subset: Subset, error_rate: float, budget: Budget) -> Boost:
    """Return what trees add to the subset's fit.

    Trees learn the residuals of the subset's fit from the ``SCREENED`` likeliest features, and
    predict rows that they did not learn from. If their agreement with those rows' residuals is
    beyond chance, each outside feature is shuffled. It is overlooked if that lowers the agreement
    beyond the luck of all features, and by half of what is negligible: predictions are shrunk.
    """
    encoding, family, units = model.training
    if len(encoding.rows) < BOOSTED_ROWS[0]:
        return Boost()
    random = np.random.default_rng(0)
    rows = np.sort(random.permutation(len(encoding.rows))[: BOOSTED_ROWS[1]])
    units = np.unique(rows if units is None else units[rows], return_inverse=True)[1]
    folds = (random.permutation(units.max() + 1) % BOOSTED_FITS)[units]
    shown = sorted(likeliest([model], subset))
    cells = np.nan_to_num(np.array([encoding.cells(j)[rows] for j in shown]).T, nan=_GAP)
    residuals, whole = (
        family.slopes(predictor).gradients[:, rows] / np.sqrt(family.weights[rows])
        for predictor in (model.predictor(model.fit(subset)), family.constant())
    )
    least, found = NEGLIGIBLE / 2 * (whole**2 - residuals**2).mean(), set()
    outputs = np.argsort(-residuals.var(axis=1), kind="stable")[:BOOSTED_FITS]
    is_promising = False
    with one_thread(user_api=None):
        for output in outputs if np.ptp(folds) else ():
            booster = _Booster(cells, residuals[output], folds, budget)
            agreement = booster.agreement()
            if not _is_clear(agreement, units, error_rate / 2 / len(outputs)):
                continue
            is_promising |= bool(agreement.mean() > 2 * least)
            for column, feature in enumerate(shown):
                if feature not in subset:
                    budget.check()
                    lost = agreement - booster.agreement(shuffled=column)
                    if lost.mean() > least and _is_clear(lost, units, error_rate / len(shown)):
                        found.add(feature)
    return Boost(frozenset(found), is_promising)


class _Booster:
    """One fit without each fold of the rows."""

    def __init__(
        self, cells: np.ndarray, residuals: np.ndarray, folds: np.ndarray, budget: Budget
    ) -> None:
        self.cells, self.residuals, self.fits = cells, residuals, []
        self.predicted = np.empty(len(cells))
        for is_tested in folds == np.unique(folds)[:, None]:
            budget.check()
            model = HistGradientBoostingRegressor(early_stopping=False, **TREES)
            self.fits.append((model.fit(cells[~is_tested], residuals[~is_tested]), is_tested))
            self.predicted[is_tested] = model.predict(cells[is_tested])

    def agreement(self, shuffled: int | None = None) -> np.ndarray:
        """Each row's residual times its prediction, with one column shuffled if asked."""
        predicted = self.predicted.copy()
        for model, is_tested in self.fits if shuffled is not None else ():
            own = self.cells[rows := np.flatnonzero(is_tested), shuffled]
            others = np.random.default_rng(0).permutation(own)
            if (is_changed := own != others).any():
                cells = self.cells[rows[is_changed]]
                cells[:, shuffled] = others[is_changed]
                predicted[rows[is_changed]] = model.predict(cells)
        return (predicted - predicted.mean()) * self.residuals


def _is_clear(gains: np.ndarray, units: np.ndarray, error_rate: float) -> bool:
    """A one-sided z-test of their sum, in which each unit is one draw."""
    sums = np.bincount(units, gains - gains.mean())
    return bool(gains.sum() > -ndtri(error_rate) * math.sqrt(sums @ sums) > 0)
