"""The features that a fit on a very wide table keeps."""

from collections.abc import Sequence

import numpy as np

from lonscope.fitness.additive import fitting
from lonscope.fitness.additive.basis import basis_of
from lonscope.fitness.additive.evidence import SCALES, evidence, share
from lonscope.fitness.additive.families import Family

#: Beyond so many a fit is slow, and no one could read it.
MOST_FEATURES = 200


def strongest(cells: np.ndarray, categorical: Sequence[bool], family: Family) -> list[int]:
    """The positions, in order, of those whose line or categories have the most evidence alone.

    ``cells`` is features by rows.
    """
    if len(cells) <= MOST_FEATURES:
        return list(range(len(cells)))
    residuals, curvatures = fitting.fit({}, family).solution.slopes
    is_known = ~np.isnan(cells)
    counts = np.maximum(is_known.sum(axis=1, keepdims=True), 1)
    lines = np.where(is_known, cells - np.nansum(cells, axis=1, keepdims=True) / counts, 0)
    lines /= np.sqrt((lines**2).sum(axis=1, keepdims=True) / counts) + 1e-300
    variances = np.square(SCALES)[:, None, None]
    shrinkage = 1 + lines**2 @ curvatures.T * variances
    by_output = (lines @ residuals.T) ** 2 * variances / shrinkage - np.log(shrinkage)
    strengths = by_output.sum(axis=2).max(axis=0) * share(len(residuals)) / 2
    for each in np.flatnonzero(categorical):
        line, levels, _ = basis_of(cells[each], True).columns(cells[each])
        strengths[each] = evidence(line, levels, residuals, curvatures)[:, -1].max()
    return np.sort(np.argsort(-strengths, kind="stable")[:MOST_FEATURES]).tolist()
