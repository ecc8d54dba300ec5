"""A ridge on any number of columns, in its dual form if they outnumber the rows."""

import numpy as np
from scipy.linalg import solve

from lonscope.selection.constants import RIDGE_ROWS, STEP
from lonscope.selection.families import Family


class Ridge:
    """Least squares for the residuals of a constant, whatever the likelihood.

    It minimises |t − Zβ|² + λ|β|², where rows count by their weights. Classes are each a target of
    zeros and ones, as in discriminant analysis.
    """

    def __init__(self, columns: np.ndarray, family: Family) -> None:
        """``columns`` is Z, centred, as columns by rows."""
        self.columns, self._roots = columns, np.sqrt(family.weights).astype(np.float32)
        self._targets = family.slopes(family.constant()).gradients / self._roots
        self.penalty = self._likeliest_penalty()

    def weights(self, places: np.ndarray) -> np.ndarray:
        """β, by outputs, of the ridge on the columns at these places."""
        Z, targets = self._rows(places, RIDGE_ROWS[1] if len(places) > RIDGE_ROWS[1] else None)
        is_dual = len(Z) > Z.shape[1]
        gram = (Z.T @ Z if is_dual else Z @ Z.T).astype(float)
        gram[np.diag_indices_from(gram)] += self.penalty + 1e-5 * gram.diagonal()
        if is_dual:
            return solve(gram, targets.T, assume_a="pos").T.astype(Z.dtype) @ Z.T
        return solve(gram, Z @ targets.T, assume_a="pos").T

    def _likeliest_penalty(self) -> float:
        """The λ under which the targets are likeliest, each with the noise that suits it best.

        With K = ZᵀZ = U diag(d) Uᵀ, a target's log likelihood is, but for a constant,
        −½ n log Σ(Uᵀt)² / (1 + d/λ) − ½ Σ log(1 + d/λ). As λ is the ratio of two variances, a
        sample of the rows tells it.
        """
        Z, targets = self._rows(np.arange(len(self.columns)), RIDGE_ROWS[0])
        # The intercept takes one direction, in which centred targets would seem to have no noise.
        roots = self._roots[self._sample(RIDGE_ROWS[0])].astype(float)
        free = np.linalg.qr(roots[:, None], mode="complete")[0][:, 1:]
        sizes, axes = np.linalg.eigh(free.T @ (Z.T @ Z) @ free)
        squares, sizes = (targets @ free @ axes) ** 2, sizes.clip(0)
        penalties = (sizes.mean() or 1) * STEP ** np.arange(-12, 13)
        spreads = 1 + sizes / penalties[:, None]
        costs = len(sizes) * np.log(1 / spreads @ squares.T + 1e-300).mean(axis=1)
        return float(penalties[(costs + np.log(spreads).sum(axis=1)).argmin()])

    def _sample(self, count: int | None) -> np.ndarray:
        return np.sort(np.random.default_rng(0).permutation(len(self._roots))[:count])

    def _rows(self, places: np.ndarray, count: int | None) -> tuple[np.ndarray, np.ndarray]:
        rows = self._sample(count)
        return self.columns[places][:, rows] * self._roots[rows], self._targets[:, rows]
