"""A ridge on any number of columns and rows."""

import numpy as np
from scipy.linalg import solve
from scipy.sparse.linalg import LinearOperator, cg

from lonscope.selection.constants import RIDGE_ROWS, STEP
from lonscope.selection.design import Design
from lonscope.selection.families import Family

#: Up to so many cells it is solved exactly, and past that in so many steps of conjugate gradients.
_EXACT, _STEPS = 2**24, 200


class Ridge:
    """Least squares for the residuals of a constant, whatever the likelihood.

    It minimises |t − Zβ|² + λ|β|², where rows count by their weights. Classes are each a target of
    zeros and ones, as in discriminant analysis.
    """

    def __init__(self, columns: Design, family: Family) -> None:
        """``columns`` is Z, which is centred."""
        self.columns, self._roots = columns, np.sqrt(family.weights).astype(np.float32)
        self._targets = family.slopes(family.constant()).gradients / self._roots
        self.penalty = self._likeliest_penalty()

    def weights(self, places: np.ndarray) -> np.ndarray:
        """β, by outputs, of the ridge on the columns at these places."""
        if len(places) * self.columns.rows > _EXACT:
            return self._iterated(self.columns.take(places))
        Z, targets = self.columns[places] * self._roots, self._targets
        is_dual = len(Z) > Z.shape[1]
        gram = (Z.T @ Z if is_dual else Z @ Z.T).astype(float)
        gram[np.diag_indices_from(gram)] += self.penalty + 1e-5 * gram.diagonal()
        if is_dual:
            return solve(gram, targets.T, assume_a="pos").T.astype(Z.dtype) @ Z.T
        return solve(gram, Z @ targets.T, assume_a="pos").T

    def _iterated(self, Z: Design) -> np.ndarray:
        """All outputs as one system."""
        pulls = Z.times(self._targets * self._roots)

        def times_gram(weights: np.ndarray) -> np.ndarray:
            fitted = Z.combined(weights.reshape(pulls.shape).astype(np.float32))
            return Z.times(fitted * self._roots**2).ravel() + self.penalty * weights

        gram = LinearOperator((pulls.size,) * 2, times_gram, dtype=float)
        return cg(gram, pulls.ravel(), rtol=1e-3, maxiter=_STEPS)[0].reshape(pulls.shape)

    def _likeliest_penalty(self) -> float:
        """The λ under which the targets are likeliest, each with the noise that suits it best.

        With K = ZᵀZ = U diag(d) Uᵀ, a target's log likelihood is, but for a constant,
        −½ n log Σ(Uᵀt)² / (1 + d/λ) − ½ Σ log(1 + d/λ). As λ is the ratio of two variances, a
        sample of the rows tells it.
        """
        rows = np.sort(np.random.default_rng(0).permutation(len(self._roots))[:RIDGE_ROWS])
        sample, roots = self.columns.of_rows(rows), self._roots[rows].astype(float)
        parts = (sample[part] * self._roots[rows] for part in sample.parts(np.arange(len(sample))))
        kernel, targets = (
            sum((Z.T @ Z for Z in parts), np.zeros((len(rows),) * 2)),
            self._targets[:, rows],
        )
        # The intercept takes one direction, in which centred targets would seem to have no noise.
        free = np.linalg.qr(roots[:, None], mode="complete")[0][:, 1:]
        sizes, axes = np.linalg.eigh(free.T @ kernel @ free)
        squares, sizes = (targets @ free @ axes) ** 2, sizes.clip(0)
        penalties = (sizes.mean() or 1) * STEP ** np.arange(-12, 13)
        spreads = 1 + sizes / penalties[:, None]
        costs = len(sizes) * np.log(1 / spreads @ squares.T + 1e-300).mean(axis=1)
        return float(penalties[(costs + np.log(spreads).sum(axis=1)).argmin()])
