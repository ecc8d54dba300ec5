"""How much each feature could still add to a subset, from score tests on that subset's fit."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtri, chndtrinc

from lonscope.selection.constants import LARGE_EFFECT, SMOOTH
from lonscope.selection.design import Design
from lonscope.selection.fitting import Fit
from lonscope.selection.model import Model
from lonscope.selection.reference import Reference
from lonscope.selection.screening import Outline
from lonscope.selection.sketch import WIDE, root_of
from lonscope.selection.table import Subset

#: So many cells are tested at a time.
_CELLS = 2**22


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
        outline, contrasts = model.outline, max(family.outputs - 1, 1)
        #: By test and feature.
        self.squares, self.freedom, self.inflation = _tests(model, reference, fit, partners)
        self.squares[1] += outline.products(reference, partners)[0].sum(axis=1) / self.inflation
        self.freedom[1] += len(partners) * contrasts
        luck = chdtri(contrasts, error_rate / (model.sketch.features * (SMOOTH - 1)) ** 2)
        pairs = outline.pairs(reference, partners, outline.likeliest(reference, partners))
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
    model: Model, reference: Reference, fit: Fit, core: Subset
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return both tests' chi-squares and degrees of freedom, and each feature's inflation.

    A chi-square is uᵀ(C + I/s²)⁻¹u, with C and u as for adding a feature to the fit. A line may be
    as steep as it likes. The other columns have the prior of a large effect, ``LARGE_EFFECT``, so
    that one which few rows speak for counts as less than a degree of freedom.

    A fit with more than ``WIDE`` columns and rows is too large to sweep out. Then only the terms of
    its ``core`` may change when a feature is added, and the others keep their weights.
    """
    outline, count, targets = model.outline, model.sketch.features, reference.target
    if min(fit.weights.shape[1] - 1, targets.shape[1]) > WIDE:
        fit = fit.part(core)
        targets = reference.residuals + model.predictor(fit)
    design = model.design(fit).astype(float)
    if len(design) > design.shape[1]:
        # As many columns as rows span the same fits, under the same prior.
        design = np.asarray(np.linalg.qr(design, mode="r"))
    grams, slopes = reference.moments(design, targets)
    roots = [root_of(gram * (1 + 1e-12) + np.eye(len(design))) for gram in grams]
    squares, freedom, inflation = np.zeros((2, count)), np.zeros((2, count)), np.ones(count)
    for output, (root, target) in enumerate(zip(roots, targets, strict=True)):
        whitened, z = (reference.weighted(design, output).T @ root.T).T, root @ slopes[output]
        for features, blocks, lines, plain in _blocks(model, outline):
            rows, priors = blocks.shape[2], np.full(blocks.shape[1], LARGE_EFFECT**-2)
            weighted = reference.weighted(blocks.reshape(-1, rows), output).reshape(blocks.shape)
            own, columns = weighted @ blocks.swapaxes(1, 2), Design.of(blocks.reshape(-1, rows))
            shared = columns.times(whitened).T.reshape(*blocks.shape[:2], len(whitened))
            priors[:lines] = 1e-3
            schur = own + np.eye(len(priors)) * (priors + 1e-9 * own)
            schur -= shared @ shared.swapaxes(1, 2)
            inverses = np.linalg.inv(np.linalg.cholesky(schur))
            by_column = (inverses @ (weighted @ target - shared @ z)[..., None])[..., 0] ** 2
            settled = 1 - priors * np.einsum("fii->fi", inverses) ** 2
            squares[:, features] += by_column.cumsum(axis=1).T[[plain - 1, -1]]
            freedom[:, features] += settled.cumsum(axis=1).T[[plain - 1, -1]]
            if not output:
                inflation[features] = reference.inflation(blocks).mean(axis=-1)
    return squares * reference.share / inflation, freedom * reference.share, inflation


def _blocks(model: Model, outline: Outline) -> Iterator[tuple[np.ndarray, np.ndarray, int, int]]:
    """Features of one shape, some at a time, with their lines, levels and first cosines.

    Those come by feature, column and row; then how many are lines, and how many a linear model has.
    """
    shapes, kinds = np.unique(outline.widths, axis=0, return_inverse=True)
    for kind, (lines, levels, cosines) in enumerate(shapes.tolist()):
        alike = np.flatnonzero(kinds == kind)
        cells = len(alike) * (lines + levels + cosines) * outline.lines.rows
        for part in np.array_split(alike, min(cells // _CELLS + 1, len(alike))) if cells else ():
            blocks = [outline.lines[part][:, None][:, :lines]]
            if levels:
                blocks.append(np.array([model.training.encoding(j).levels for j in part.tolist()]))
            blocks.append(outline.smooth_of(part, cosines).transpose(1, 0, 2))
            yield part, np.concatenate(blocks, axis=1, dtype=float), lines, lines or levels
