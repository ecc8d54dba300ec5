"""The reference: a fit about which the likelihood is taken to be quadratic."""

import numpy as np
from scipy import sparse

from lonscope.selection.design import Design
from lonscope.selection.families import Family


class Reference:
    """Turns any likelihood into weighted least squares for the working target t = η + r / w.

    Each output has its own weights W. The intercept is swept out of them, and where rows come in
    ``units`` (groups, or stretches of time), so is a random intercept for each unit.
    """

    def __init__(
        self, family: Family, predictor: np.ndarray, noise: float, units: np.ndarray | None
    ) -> None:
        _, gradients, curvatures = family.slopes(predictor, noise)
        self.gradients, self.curvatures = gradients / noise, np.maximum(curvatures, 1e-9) / noise
        self.residuals = self.gradients / self.curvatures
        self.target = predictor + self.residuals
        #: Many classes, each against the rest, count one degree of freedom too many.
        self.share = 1 - 1 / family.outputs if family.outputs > 1 else 1.0
        self._units, self._roots = units, np.sqrt(self.curvatures)
        if units is not None:
            self._members = sparse.csr_array((np.ones(len(units)), (units, np.arange(len(units)))))
            self._shrinkage = self._random_intercepts()
        ones = np.ones((1, predictor.shape[1]))
        self._intercept = np.array([self._within(ones, k)[0] for k in range(family.outputs)])

    def weighted(self, columns: np.ndarray, output: int) -> np.ndarray:
        """W times each of these columns, which are columns by rows."""
        weighted, intercept = self._within(columns, output), self._intercept[output]
        weighted -= np.outer(weighted.sum(axis=1) / intercept.sum(), intercept)
        return weighted

    def moments(self, columns: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By output: ZᵀWZ and ZᵀWt, for the columns Z and a ``target`` t of outputs by rows."""
        grams = np.empty((len(target), len(columns), len(columns)))
        slopes = np.empty((len(target), len(columns)))
        design = Design.of(columns)
        for output, (root, intercept) in enumerate(zip(self._roots, self._intercept, strict=True)):
            rooted = design.rooted(root)
            vectors = np.concatenate([self.weighted(target[[output]], output), intercept[None]])
            slopes[output], sums = rooted.times(vectors / root)
            grams[output] = rooted.gram() - np.outer(sums, sums / intercept.sum())
            if self._units is not None:
                by_unit = rooted.summed(self._members * root)
                grams[output] -= by_unit.T * self._shrinkage[output] @ by_unit
        return grams, slopes

    def diagonal(self, design: Design) -> np.ndarray:
        """By output: zᵀWz for each column z."""
        out = design.squared().times(self.curvatures)
        out -= design.times(self._intercept) ** 2 / self._intercept.sum(axis=1, keepdims=True)
        for part in design.parts(np.arange(len(design))) if self._units is not None else ():
            for output, curvatures in enumerate(self.curvatures):
                by_unit = (self._members * curvatures) @ design[part].T
                out[output, part] -= self._shrinkage[output] @ by_unit**2
        return out

    def inflation(self, columns: np.ndarray) -> np.ndarray:
        """By output: how much more these columns' slopes vary than the curvature says, at least 1.

        It is the ratio of White's sandwich variance to the model's, which uneven noise raises.
        ``columns`` may be a stack of such blocks.
        """
        lengths = np.einsum("...ij,...ij->...j", columns, columns)
        return np.maximum(lengths @ self.gradients.T**2 / (lengths @ self.curvatures.T + 1e-12), 1)

    def _within(self, columns: np.ndarray, output: int) -> np.ndarray:
        weighted = columns * self.curvatures[output]
        if self._units is not None:
            effects = (self._members @ weighted.T).T * self._shrinkage[output]
            weighted -= effects[:, self._units] * self.curvatures[output]
        return weighted

    def _random_intercepts(self) -> np.ndarray:
        """By output and unit: 1 / (Σw + 1/τ²).

        τ² is the sum of r·r′ over all pairs of rows in one unit, over that of w·w′ (Liang and Zeger
        1986). A likelihood would let the few units with next to no curvature set it.
        """
        sums, sizes = ((self._members @ each.T).T for each in (self.gradients, self.curvatures))
        shared = (sums**2).sum() - (self.gradients**2).sum()
        variance = max(shared, 0) / max((sizes**2).sum() - (self.curvatures**2).sum(), 1e-12)
        return variance / (1 + variance * sizes)


def halfway(family: Family, predictor: np.ndarray, units: np.ndarray | None) -> Reference:
    """Return the reference that lies halfway from a constant to this fit of classes.

    About the fit itself, the rows that it is sure of have next to no curvature, so the strongest
    features would seem the least needed (Hauck and Donner 1977). Halfway, the quadratic serves both
    ends. Its curvature then exceeds the variance of its residuals, and so it gets a dispersion:
    their squares over the curvatures, at the quadratic's best point on the line through the fit.
    """
    way = predictor - family.constant()
    middle = family.constant() + way / 2
    plain = Reference(family, middle, 1.0, None)
    pulls = np.concatenate([plain.weighted(way[[k]], k) for k in range(len(way))])
    further = np.vdot(pulls, plain.residuals) / (np.vdot(pulls, way) or 1)
    residuals = plain.gradients - further * pulls
    return Reference(
        family, middle, max((residuals**2).sum() / plain.curvatures.sum(), 1e-2), units
    )
