"""The reference: a fit about which the likelihood is taken to be quadratic."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lonscope.selection.blockwise import Blockwise
from lonscope.selection.design import Design
from lonscope.selection.encoding import Encoding, spans
from lonscope.selection.families import Family


class Moments(NamedTuple):
    """By output, and by each of some groups Z of equally many columns."""

    #: ZᵀWZ, ZᵀWt, and ZᵀWD for any other columns D.
    grams: np.ndarray
    slopes: np.ndarray
    cross: np.ndarray

    def sweep(self, sums: np.ndarray, factors: np.ndarray) -> None:
        """Take Σ factor × u uᵀ from W. ``sums`` has Zᵀu and then Dᵀu, by output and vector u."""
        outputs, groups, width = self.slopes.shape
        own = sums[..., : groups * width].reshape(outputs, sums.shape[1], groups, width)
        weighted = (own * factors[..., None, None]).transpose(0, 2, 3, 1)
        self.grams[:] -= weighted @ own.swapaxes(1, 2)
        self.cross[:] -= weighted @ sums[:, None, :, groups * width :]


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
        self.target = predictor + self.residuals
        #: Many classes, each against the rest, count one degree of freedom too many.
        self.share = 1 - 1 / family.outputs if family.outputs > 1 else 1.0
        self._units = units
        if units is not None:
            self._members = _members(units)
            self._shrinkage = self._random_intercepts()
        self._intercept = self._within(np.ones(predictor.shape), slice(None))

    @property
    def residuals(self) -> np.ndarray:
        return self.gradients / self.curvatures

    @cached_property
    def pulls(self) -> np.ndarray:
        """Wt."""
        return self.weighted(self.target)

    def weighted(self, columns: np.ndarray, output: int | None = None) -> np.ndarray:
        """One ``output``'s W times each of these columns; or each output's times its own."""
        at = slice(None) if output is None else slice(output, output + 1)
        weighted, intercept = self._within(columns, at), self._intercept[at]
        weighted -= (weighted.sum(axis=1) / intercept.sum(axis=1))[:, None] * intercept
        return weighted

    def moments(self, design: Blockwise) -> tuple[np.ndarray, np.ndarray]:
        """By output: ZᵀWZ and ZᵀWt."""
        found = self._summed(design.encoding, lambda b, _: (design.on(b), 1, 0), self.pulls)[0]
        return found.grams[:, 0], found.slopes[:, 0]

    def of_groups(
        self,
        encoding: Encoding,
        make: Callable[[Encoding], np.ndarray],
        pulls: np.ndarray,
        first: int = 0,
        beside: Blockwise | None = None,
    ) -> tuple[Moments, np.ndarray]:
        """Return the moments of the columns that ``make`` gives a block, by group, column and row.

        ``pulls`` is Wt, and D is what stands ``beside`` them. Second comes each output's and
        group's *inflation*: how much more the slopes of its columns from the ``first`` on vary than
        the curvature says, at least 1. It is White's sandwich variance over the model's.
        """

        def of_block(block: Encoding, spreads: np.ndarray) -> tuple[Design, int, np.ndarray]:
            stack = make(block)
            lengths = np.einsum("gcr,gcr->gr", stack[:, first:], stack[:, first:])
            lengths = np.array([spreads[0] ** 2, spreads[1]]) @ lengths.T
            return Design.of(stack.reshape(-1, stack.shape[2])), len(stack), lengths

        found, (sandwich, modelled) = self._summed(encoding, of_block, pulls, beside)
        return found, np.maximum(sandwich / (modelled + 1e-12), 1)

    def _summed(
        self,
        encoding: Encoding,
        make: Callable[..., tuple[Design, int, np.ndarray | int]],
        pulls: np.ndarray,
        beside: Blockwise | None = None,
    ) -> tuple[Moments, np.ndarray]:
        """``make`` gives a block's columns, their number of groups, and something more to sum.

        A block sweeps out the units that it holds whole. Its sums for the others, and for the
        intercept, are added up over all blocks first.
        """

        def of_block(block: Encoding, *by_row: np.ndarray) -> tuple:
            gradients, curvatures, pulls, intercept, *units = by_row
            design, groups, more = make(block, (gradients, curvatures))
            others = beside.on(block) if beside else Design.whole(np.empty((0, design.rows)))
            grams, dense = design.grams(curvatures, groups), others[:]
            slopes, totals = np.split(design.times(np.concatenate([pulls, intercept])), 2)
            cross = np.array([design.times(dense * each).T for each in curvatures])
            shape = grams.shape[:3]
            found = Moments(grams, slopes.reshape(shape), cross.reshape(*shape, len(others)))
            places, sums = [-1], np.hstack([totals, others.times(intercept)])[:, None]
            if units:
                own, codes = np.unique(units[0], return_inverse=True)
                members = [_members(codes) * each for each in curvatures]
                by_unit = np.array([np.hstack([design.summed(m), m @ dense.T]) for m in members])
                is_whole = self._places[own] < 0
                found.sweep(by_unit[:, is_whole], self._shrinkage[:, own[is_whole]])
                places = [*self._places[own[~is_whole]], -1]
                sums = np.concatenate([by_unit[:, ~is_whole], sums], axis=1)
            return found, more, places, sums

        by_row = [self.gradients, self.curvatures, pulls, self._intercept]
        factors = 1 / self._intercept.sum(axis=1, keepdims=True)
        if self._units is not None:
            by_row.append(self._units)
            factors = np.hstack([self._shrinkage[:, self._places >= 0], factors])
        parts = encoding.map(of_block, *by_row)
        total, extra, places, sums = next(parts)
        split = np.zeros((*factors.shape, sums.shape[2]))
        split[:, places] = sums
        for found, more, places, sums in parts:
            total, extra = Moments(*map(np.add, total, found)), extra + more
            split[:, places] += sums
        total.sweep(split, factors)
        return total, extra

    @cached_property
    def _places(self) -> np.ndarray:
        """By unit: its number among those that are split over several blocks, or else −1."""
        assert self._units is not None
        present = [np.unique(self._units[span]) for span in spans(len(self._units))]
        is_split = np.bincount(np.concatenate(present)) > 1
        return np.where(is_split, is_split.cumsum() - 1, -1)

    def _within(self, columns: np.ndarray, outputs: slice) -> np.ndarray:
        weighted = columns * self.curvatures[outputs]
        if self._units is not None:
            effects = (self._members @ weighted.T).T * self._shrinkage[outputs]
            weighted -= effects[:, self._units] * self.curvatures[outputs]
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


def _members(units: np.ndarray) -> sparse.csr_array:
    """Units by rows: 1 where the row is the unit's."""
    return sparse.csr_array((np.ones(len(units)), (units, np.arange(len(units)))))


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
    pulls = plain.weighted(way)
    further = np.vdot(pulls, plain.residuals) / (np.vdot(pulls, way) or 1)
    residuals = plain.gradients - further * pulls
    return Reference(
        family, middle, max((residuals**2).sum() / plain.curvatures.sum(), 1e-2), units
    )
