"""How much each feature could still add to a subset, from score tests on that subset's fit."""

import numpy as np
from scipy.special import chdtri, chndtrinc

from lonscope.selection.constants import SMOOTH
from lonscope.selection.model import Model
from lonscope.selection.reference import Reference
from lonscope.selection.screening import Outline
from lonscope.selection.table import Subset


class Bounds:
    """By feature: an upper confidence limit for what it adds, as a share of what the subset gains.

    A score test's chi-square has a noncentrality of twice the nats that the feature adds. Its limit
    is the noncentrality under which so small a chi-square has the error rate as its chance. There
    are two tests, and the larger limit counts. One is of the feature's line or levels. The other
    adds its gap, its smooth columns, its product with each feature of the subset, and any other
    product that is beyond the luck of all.
    """

    def __init__(self, model: Model, subset: Subset, error_rate: float, by_rank: bool) -> None:
        """``by_rank`` says that the metric looks only at the order or the choice of classes."""
        family, units = model.training.family, model.training.units
        predictor = model.predictor(fit := model.fit(subset))
        noise = family.noise(predictor, np.nan_to_num(fit.freedom))
        reference = Reference(family, predictor, noise, units)
        #: By test and feature.
        self.squares, self.freedom, self.inflation = _tests(model, reference, model.design(fit))
        outline, contrasts = Outline(model.training.encoding), max(family.outputs - 1, 1)
        self.squares[1] += outline.products(reference, subset)[0, :, 0].sum(axis=1) / self.inflation
        self.freedom[1] += len(subset) * contrasts
        luck = chdtri(contrasts, error_rate / (model.sketch.features * (SMOOTH - 1)) ** 2)
        pairs = outline.pairs(reference, subset, outline.likeliest(reference, subset))
        for pair, square in pairs.items():
            self.squares[1, list(pair)] += square * (square > luck)
        nats = (family.slopes(family.constant()).loss - family.slopes(predictor).loss) / noise
        # Such a metric's gain grows no faster than the root of the likelihood's.
        self._gain = max(2 * nats, 1e-9) * np.array([[1], [1 + by_rank]])
        self._error_rate = error_rate
        model.training.encoding.forget()

    def share(self, features: Subset) -> float:
        """The limit for these features together. What they have in common counts more than once."""
        at = sorted(features)
        squares, freedom = (each[:, at].sum(axis=1) for each in (self.squares, self.freedom))
        limits = chndtrinc(squares, np.maximum(freedom, 1e-3), self._error_rate)
        limits = np.where(squares < 1e-6, 0, limits) * self.inflation[at].max()
        return float((limits / self._gain[:, 0]).max())


def _tests(
    model: Model, reference: Reference, design: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return both tests' chi-squares and degrees of freedom, and each feature's inflation.

    A chi-square is uᵀ(C + I/s²)⁻¹u, with C and u as for adding a feature to the ``design``. A
    line may be as steep as it likes. The other columns have the prior of a large effect, s² = 5, so
    that one which few rows speak for counts as less than a degree of freedom.
    """
    design, count = design.astype(float), model.sketch.features
    grams, slopes = reference.moments(design, reference.target)
    roots = np.linalg.inv(np.linalg.cholesky(grams * (1 + 1e-12) + np.eye(len(design))))
    whitened = np.array([root @ reference.weighted(design, k) for k, root in enumerate(roots)])
    z = roots @ slopes[..., None]
    squares, freedom, inflation = np.zeros((2, count)), np.zeros((2, count)), np.ones(count)
    for feature in range(count):
        columns = model.training.encoding(feature)
        if not len(columns.plain):
            continue
        block = np.concatenate([*columns[:2], columns.cosines[: SMOOTH - 1]], dtype=float)
        own, left = reference.moments(block, reference.target)
        shared, priors = (whitened @ block.T).transpose(0, 2, 1), np.full(len(block), 1 / 5)
        priors[: len(columns.line)] = 1e-3
        schur = (
            own + np.eye(len(block)) * (priors + 1e-9 * own) - shared @ shared.transpose(0, 2, 1)
        )
        inverses = np.linalg.inv(np.linalg.cholesky(schur))
        by_column = (inverses @ (left[..., None] - shared @ z))[..., 0] ** 2
        settled = 1 - priors * np.einsum("kii->ki", inverses) ** 2
        ends, inflation[feature] = [len(columns.plain) - 1, -1], reference.inflation(block).mean()
        squares[:, feature] = by_column.sum(axis=0).cumsum()[ends] / inflation[feature]
        freedom[:, feature] = settled.sum(axis=0).cumsum()[ends]
    return squares * reference.share, freedom * reference.share, inflation
