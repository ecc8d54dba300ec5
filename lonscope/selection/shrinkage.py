"""How far a subset's own model shrinks each of its terms."""

from typing import NamedTuple

import numpy as np

from lonscope.selection.constants import SCALES, TUNINGS
from lonscope.selection.sketch import root_of


class Tuned(NamedTuple):
    #: By column: the factor by which its prior standard deviation changes.
    stretch: np.ndarray
    #: The factor by which the noise does.
    noise: float
    #: By output: ``root_of`` the Hessian of the stretched columns, if they are few enough.
    roots: np.ndarray | None
    #: How many of one output's weights the rows settle.
    freedom: float


def tuned(
    grams: np.ndarray,
    cross_products: np.ndarray,
    groups: np.ndarray,
    scales: np.ndarray,
    spread: tuple[float, float] | None,
    steps: int = TUNINGS,
    flatter: float = 1.0,
) -> Tuned:
    """Return the prior scales under which a subset's sketch has more evidence (MacKay 1992).

    ``grams`` and ``cross_products`` are its G and b. Each column has one of the ``scales``, which
    it shares with the columns of its one of the ``groups``. Each of so many ``steps`` sets a
    group's variance to Σβ² / Σγ, within ``SCALES``, where γ = 1 − (G⁻¹)_jj is how far the rows
    settle a weight.

    ``spread`` is tᵀWt and the number of rows, if the noise is to be told too: it is multiplied by
    the residual sum of squares over the rows less Σγ, and never falls below the reference's.

    The roots are for an exact fit, whose curvature is about ``flatter`` times the sketch's.
    """
    unit, stretch, noise = np.eye(len(groups)), np.ones(len(groups)), 1.0
    information = grams - unit
    for step in range(steps + 1):
        factors = stretch / np.sqrt(noise / (flatter if step == steps else 1))
        roots = np.array(
            [root_of(each * np.outer(factors, factors) + unit) for each in information]
        )
        settled = 1 - np.einsum("kij,kij->j", roots, roots) / len(roots)
        if step == steps:
            break
        right_side = cross_products * stretch / noise
        weights = ((roots @ right_side[..., None]).transpose(0, 2, 1) @ roots)[:, 0]
        squares = (weights**2).mean(axis=0)
        if spread:
            left = spread[0] - noise * (np.vdot(weights, right_side) + squares.sum())
            noise = max(left / max(spread[1] - 1 - settled.sum(), 1), 1)
        ratios = np.bincount(groups, squares) / np.maximum(np.bincount(groups, settled), 1e-12)
        stretch = (scales * stretch * np.sqrt(ratios[groups])).clip(SCALES[0], SCALES[-1]) / scales
    return Tuned(stretch, noise, roots, float(settled.sum()))
