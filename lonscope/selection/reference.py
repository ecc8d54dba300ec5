"""The reference: a fit about which the likelihood is taken to be quadratic."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lonscope.selection.blockwise import Blockwise
from lonscope.selection.design import Design
from lonscope.selection.encoding import Encoding, spans
from lonscope.selection.families import Family

#: Some groups' columns on a block; and by output and group, Σr²z² and Σwz² over their columns z.
_Groups = tuple[Design, np.ndarray]


class Moments(NamedTuple):
    """Weighted sums of products, by output and by each of some equally wide groups Z of columns."""

    #: ZᵀWZ, ZᵀWt, and ZᵀWD for any other columns D.
    grams: np.ndarray
    cross_products: np.ndarray
    cross: np.ndarray

    def sweep(self, sums: np.ndarray, factors: np.ndarray) -> None:
        """Take Σ factor × u uᵀ from W. ``sums`` has Zᵀu and then Dᵀu, by output and vector u."""
        outputs, groups, width = self.cross_products.shape
        own = sums[..., : groups * width].reshape(outputs, sums.shape[1], groups, width)
        weighted = (own * factors[..., None, None]).transpose(0, 2, 3, 1)
        self.grams[:] -= weighted @ own.swapaxes(1, 2)
        self.cross[:] -= weighted @ sums[:, None, :, groups * width :]


class Start(NamedTuple):
    """The least squares whose solution an exact fit starts from: w and wt, without the noise."""

    curvatures: np.ndarray
    weighted_target: np.ndarray


class Reference:
    """Turns any likelihood into weighted least squares for the working target t = η + r / w.

    Each output has its own weights W. The intercept is swept out of them, and where rows come in
    ``units`` (groups, or stretches of time), so is a random intercept for each unit.
    """

    def __init__(
        self, family: Family, predictor: np.ndarray, noise: float, units: np.ndarray | None
    ) -> None:
        _, gradients, curvatures = family.derivatives(predictor, noise)
        self.gradients, self.curvatures = gradients / noise, np.maximum(curvatures, 1e-9) / noise
        self.target = predictor + self.residuals
        self.start = Start(self.curvatures * noise, self.curvatures * self.target * noise)
        #: Many classes, each against the rest, count one degree of freedom too many.
        self.share = 1 - 1 / family.outputs if family.outputs > 1 else 1.0
        self._units = units
        self._sweep_intercepts()

    def on(self, is_kept: np.ndarray) -> "Reference":
        """A copy in which only the kept rows have any weight."""
        other = copy(self)
        vars(other).pop("pulls", None)
        other.gradients, other.curvatures = self.gradients * is_kept, self.curvatures * is_kept
        other._sweep_intercepts()
        return other

    @property
    def residuals(self) -> np.ndarray:
        return self.gradients / self.curvatures

    @cached_property
    def weighted_target(self) -> np.ndarray:
        """Wt: the working target times the weights."""
        return self.weighted(self.target)

    def weighted(self, columns: np.ndarray, output: int | None = None) -> np.ndarray:
        """One ``output``'s W times each of these columns; or each output's times its own."""
        at = slice(None) if output is None else slice(output, output + 1)
        weighted, intercept = self._within(columns, at), self._intercept[at]
        weighted -= (weighted.sum(axis=1) / intercept.sum(axis=1))[:, None] * intercept
        return weighted

    def moments(self, design: Blockwise) -> tuple[np.ndarray, np.ndarray]:
        """By output: ZᵀWZ and ZᵀWt."""

        def make(block: Encoding, *_: np.ndarray) -> Iterator[_Groups]:
            yield design.on(block), np.zeros((2, 1, 1))

        found = self._summed(design.encoding, make, self.weighted_target)[0]
        return found.grams[:, 0], found.cross_products[:, 0]

    def of_groups(
        self,
        encoding: Encoding,
        make: Callable[[Encoding, np.ndarray], np.ndarray],
        groups: list[np.ndarray],
        weighted_target: np.ndarray,
        first: int = 0,
        beside: Blockwise | None = None,
    ) -> tuple[Moments, np.ndarray]:
        """Return the moments of some groups of equally many columns, from one pass.

        ``make`` gives them on a block, by group, column and row, for each item of ``groups``.
        ``weighted_target`` is Wt, and D is what stands ``beside`` them. Second comes each output's
        and group's *inflation*: how much more the slopes of its columns from the ``first`` on vary
        than the curvature says, at least 1. It is White's sandwich variance over the model's.
        """

        def each(block: Encoding, r: np.ndarray, w: np.ndarray) -> Iterator[_Groups]:
            spreads = np.array([r**2, w])
            for stack in (make(block, some) for some in groups):
                lengths = np.einsum("gcr,gcr->gr", stack[:, first:], stack[:, first:])
                yield Design.of(stack.reshape(-1, stack.shape[2])), spreads @ lengths.T

        found, (sandwich, modelled) = self._summed(encoding, each, weighted_target, beside)
        return found, np.maximum(sandwich / (modelled + 1e-12), 1)

    def _summed(
        self,
        encoding: Encoding,
        make: Callable[..., Iterator[_Groups]],
        weighted_target: np.ndarray,
        beside: Blockwise | None = None,
    ) -> tuple[Moments, np.ndarray]:
        """A block sweeps out the units that it holds whole.

        Its sums for the others, and for the intercept, are added up over all blocks first.
        """
        by_row = [self.gradients, self.curvatures, weighted_target, self._intercept]
        factors = 1 / self._intercept.sum(axis=1, keepdims=True)
        if (units := self._units) is not None:
            by_row += [units, self._places[units], self._shrinkage[:, units]]
            factors = np.hstack([self._shrinkage[:, self._places >= 0], factors])
        parts = encoding.map(partial(_of_block, make, beside), *by_row)
        total, spreads, places, sums = next(parts)
        split = np.zeros((*factors.shape, sums.shape[2]))
        split[:, places] = sums
        for found, more, places, sums in parts:
            total, spreads = Moments(*map(np.add, total, found)), spreads + more
            split[:, places] += sums
        total.sweep(split, factors)
        return total, spreads

    @cached_property
    def _places(self) -> np.ndarray:
        """By unit: its number among those that are split over several blocks, or else −1."""
        assert self._units is not None
        present = [np.unique(self._units[span]) for span in spans(len(self._units))]
        is_split = np.bincount(np.concatenate(present)) > 1
        return np.where(is_split, is_split.cumsum() - 1, -1)

    def _sweep_intercepts(self) -> None:
        if self._units is not None:
            self._members = _members(self._units)
            self._shrinkage = self._random_intercepts()
        self._intercept = self._within(np.ones(self.target.shape), slice(None))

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


def _of_block(
    make: Callable[..., Iterator[_Groups]],
    beside: Blockwise | None,
    block: Encoding,
    gradients: np.ndarray,
    curvatures: np.ndarray,
    weighted_target: np.ndarray,
    intercept: np.ndarray,
    *by_unit: np.ndarray,
) -> tuple[Moments, np.ndarray, list[int], np.ndarray]:
    """A block's moments and spreads; and the split units' places, with their sums to sweep.

    ``by_unit`` has each row's unit, and that unit's place and shrinkage.
    """
    others = beside.on(block) if beside else Design.whole(np.empty((0, len(block.rows))))
    weighted, vectors = (
        [others[:] * each for each in curvatures],
        np.vstack([weighted_target, intercept]),
    )
    members, places, shrinkage = [], np.empty(0, int), curvatures[:, :0]
    if by_unit:
        _, firsts, codes = np.unique(by_unit[0], return_index=True, return_inverse=True)
        members = [_members(codes) * each for each in curvatures]
        places, shrinkage = by_unit[1][firsts], by_unit[2][:, firsts]
    is_whole = places < 0

    def to_sweep(design: Design, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By output and vector: the sums of the whole units, and of the others and all rows."""
        own = np.array([design.summed(each) for each in members])
        own = own.reshape(len(totals), len(places), len(design))
        return own[:, is_whole], np.concatenate([own[:, ~is_whole], totals[:, None]], axis=1)

    (of_others, split_others), parts = to_sweep(others, others.times(intercept)), []
    for design, spreads in make(block, gradients, curvatures):
        grams = design.grams(curvatures, spreads.shape[2])
        cross_products, totals = np.split(design.times(vectors), 2)
        cross = np.array([design.times(each).T for each in weighted])
        shape, (whole, split) = grams.shape[:3], to_sweep(design, totals)
        found = Moments(grams, cross_products.reshape(shape), cross.reshape(*shape, len(others)))
        if is_whole.any():
            found.sweep(np.concatenate([whole, of_others], axis=2), shrinkage[:, is_whole])
        parts.append((found, spreads, split))
    moments, all_spreads, splits = zip(*parts, strict=True)
    total = Moments(*(np.concatenate(each, axis=1) for each in zip(*moments, strict=True)))
    sums = np.concatenate([*splits, split_others], axis=2)
    return total, np.concatenate(all_spreads, axis=2), [*places[~is_whole], -1], sums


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
    weighted_target = plain.weighted(way)
    further = np.vdot(weighted_target, plain.residuals) / (np.vdot(weighted_target, way) or 1)
    residuals = plain.gradients - further * weighted_target
    noise = max((residuals**2).sum() / plain.curvatures.sum(), 1e-2)
    reference = Reference(family, middle, noise, units)
    _, gradients, curvatures = family.derivatives(predictor)
    curvatures = reference.curvatures * (curvatures.sum() / reference.curvatures.sum())
    reference.start = Start(curvatures, curvatures * predictor + gradients)
    return reference
