"""How much each feature could still add to a subset, from score tests on that subset's fit."""

from functools import partial

import numpy as np
from scipy.special import chdtri, chndtrinc

from lonscope.selection.blockwise import Blockwise
from lonscope.selection.constants import LARGE_EFFECT, SCREENED, SMOOTH
from lonscope.selection.design import Design, alike, stacks
from lonscope.selection.encoding import Encoding
from lonscope.selection.fitting import Fit
from lonscope.selection.model import Model
from lonscope.selection.reference import Reference
from lonscope.selection.screening import largest
from lonscope.selection.sketch import WIDE, root_of
from lonscope.selection.table import Subset


class Bounds:
    """By feature: an upper confidence limit for what it adds, as a share of what the subset gains.

    A score test's chi-square has a noncentrality of twice the nats that the feature adds. Its limit
    is the noncentrality under which so small a chi-square has the error rate as its chance. There
    are two tests, and the larger limit counts. One is of the feature's line or levels. The other
    adds its gap, its smooth columns, its product with each feature of the subset, and any other
    product that is beyond the luck of all.
    """

    def __init__(
        self,
        model: Model,
        subset: Subset,
        error_rate: float,
        by_rank: bool,
        partners: Subset | None = None,
    ) -> None:
        """``by_rank`` says that the metric looks only at the order or the choice of classes.

        Products are taken with the ``partners``, which by default are the subset.
        """
        partners = subset if partners is None else partners
        family, units = model.training.family, model.training.units
        predictor = model.predictor(fit := model.fit(subset))
        noise = family.noise(predictor, np.nan_to_num(fit.freedom))
        reference = Reference(family, predictor, noise, units)
        screen, contrasts = model.screen, max(family.outputs - 1, 1)
        #: By test and feature.
        self.squares, self.freedom, self.inflation = _tests(model, reference, fit, partners)
        tests = screen.tests(reference, partners)
        self.squares[1] += tests.first.sum(axis=1) / self.inflation
        self.freedom[1] += len(partners) * contrasts
        luck = chdtri(contrasts, error_rate / (model.sketch.features * (SMOOTH - 1)) ** 2)
        pairs = screen.pairs(reference, tests, largest(tests.squares, partners, SCREENED))
        for pair, square in pairs.items():
            self.squares[1, list(pair)] += square * (square > luck)
        nats = (
            family.derivatives(family.constant()).loss - family.derivatives(predictor).loss
        ) / noise
        # Such a metric's gain grows no faster than the root of the likelihood's.
        self._gain = max(2 * nats, 1e-9) * np.array([[1], [1 + by_rank]])
        self._error_rate = error_rate

    def share(self, features: Subset) -> float:
        """The limit for these features together. What they have in common counts more than once."""
        at = sorted(features)
        squares, freedom = (each[:, at].sum(axis=1) for each in (self.squares, self.freedom))
        limits = chndtrinc(squares, np.maximum(freedom, 1e-3), self._error_rate)
        limits = np.where(squares < 1e-6, 0, limits) * self.inflation[at].max()
        return float((limits / self._gain[:, 0]).max())


def _tests(
    model: Model, reference: Reference, fit: Fit, core: Subset
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return both tests' chi-squares and degrees of freedom, and each feature's inflation.

    A chi-square is uᵀ(C + I/s²)⁻¹u, with C and u as for adding a feature to the fit. A line may be
    as steep as it likes. The other columns have the prior of a large effect, ``LARGE_EFFECT``, so
    that one which few rows speak for counts as less than a degree of freedom.

    A fit with more than ``WIDE`` columns and rows is too large to sweep out. Then only the terms of
    its ``core`` may change when a feature is added, and the others keep their weights.
    """
    encoding, count, weighted_target = (
        model.training.encoding,
        model.sketch.features,
        reference.weighted_target,
    )
    if min(fit.weights.shape[1] - 1, len(encoding.rows)) > WIDE:
        fit = fit.part(core)
        weighted_target = reference.weighted(reference.residuals + model.predictor(fit))
    design = Blockwise.of(encoding, fit.terms)
    if len(design) > design.rows == encoding.block_rows:
        # As many columns as rows span the same fits, under the same prior.
        fewer = Design.whole(np.asarray(np.linalg.qr(design[:].astype(float), mode="r")))
        design = Blockwise(encoding, len(fewer), lambda _, places: fewer.take(places))
    unit = np.eye(len(design))
    roots = np.array([root_of(gram * (1 + 1e-12) + unit) for gram in reference.moments(design)[0]])
    z = roots @ design.times(weighted_target)[..., None]
    squares, freedom, inflation = np.zeros((2, count)), np.zeros((2, count)), np.ones(count)
    widths = encoding.bases.widths.clip(max=[1, np.inf, SMOOTH - 1]).astype(int)
    for features, shape in alike(widths, len(design)):
        groups, (lines, levels, _) = stacks(features, sum(shape), encoding.block_rows), shape
        moments, inflated = reference.of_groups(
            encoding, partial(_stack, shape), groups, weighted_target, beside=design
        )
        (own, cross_products, cross), priors = moments, np.full(sum(shape), LARGE_EFFECT**-2)
        shared = cross @ roots.swapaxes(1, 2)[:, None]
        priors[:lines] = 1e-3
        schur = own + np.eye(len(priors)) * (priors + 1e-9 * own) - shared @ shared.swapaxes(2, 3)
        inverses = np.linalg.inv(np.linalg.cholesky(schur))
        by_column = (inverses @ (cross_products[..., None] - shared @ z[:, None]))[..., 0] ** 2
        settled = 1 - priors * np.einsum("...ii->...i", inverses) ** 2
        ends = [(lines or levels) - 1, -1]
        squares[:, features] = by_column.sum(axis=0).cumsum(axis=1).T[ends]
        freedom[:, features] = settled.sum(axis=0).cumsum(axis=1).T[ends]
        inflation[features] = inflated.mean(axis=0)
    return squares * reference.share / inflation, freedom * reference.share, inflation


def _stack(shape: list[int], block: Encoding, features: np.ndarray) -> np.ndarray:
    return block.stack(features, *shape)
