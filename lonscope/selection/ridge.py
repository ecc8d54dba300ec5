"""A ridge on any number of columns and rows."""

import numpy as np
from scipy.linalg import solve
from scipy.sparse.linalg import LinearOperator, cg

from lonscope.selection.blockwise import Blockwise
from lonscope.selection.constants import SEARCHED, STEP
from lonscope.selection.encoding import BLOCK
from lonscope.selection.families import Family

#: Up to so many cells it is solved exactly, and past that in so many steps of conjugate gradients.
_EXACT, _STEPS = 2**24, 200
#: The penalty rests on so many random vectors, and so many eigenvalues for each.
_PROBES, _NODES = 4, 30


class Ridge:
    """Least squares for the residuals of a constant, whatever the likelihood.

    It minimises |t − Zβ|² + λ|β|², where rows count by their weights. Classes are each a target of
    zeros and ones, as in discriminant analysis.
    """

    def __init__(self, columns: Blockwise, family: Family) -> None:
        """``columns`` is Z, which is centred."""
        self.columns, self._roots = columns, np.sqrt(family.weights).astype(np.float32)
        self._targets = family.derivatives(family.constant()).gradients / self._roots
        #: ZᵀZ and Zᵀt, where the rows are so many that one pass for those is quicker.
        self._gram = None
        if len(columns) <= SEARCHED and columns.rows > BLOCK:
            self._gram = columns.encoding.sum(
                lambda block, own: columns.on(block).grams(own)[0, 0], family.weights[None]
            )
            self._cross_products = columns.times(self._targets * self._roots)
        self.penalty = self._likeliest_penalty()

    def weights(self, places: np.ndarray) -> np.ndarray:
        """β, by outputs, of the ridge on the columns at these places."""
        if self._gram is not None:
            return self._solved(self._gram[np.ix_(places, places)], self._cross_products[:, places])
        if len(places) * self.columns.rows > _EXACT:
            return self._iterated(self.columns.take(places))
        Z, targets = self.columns[places] * self._roots, self._targets
        if len(Z) > Z.shape[1]:
            return self._solved((Z.T @ Z).astype(float), targets).astype(Z.dtype) @ Z.T
        return self._solved((Z @ Z.T).astype(float), targets @ Z.T)

    def _solved(self, gram: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        gram[np.diag_indices_from(gram)] += self.penalty + 1e-5 * gram.diagonal()
        return solve(gram, vectors.T, assume_a="pos").T

    def _iterated(self, Z: Blockwise) -> np.ndarray:
        """β by conjugate gradients, with all outputs as one system."""
        right_side = Z.times(self._targets * self._roots)

        def times_gram(weights: np.ndarray) -> np.ndarray:
            fitted = Z.combined(weights.reshape(right_side.shape).astype(np.float32))
            return (
                Z.times((fitted * self._roots**2).astype(np.float32)).ravel()
                + self.penalty * weights
            )

        gram = LinearOperator((right_side.size,) * 2, times_gram, dtype=float)
        return cg(gram, right_side.ravel(), rtol=1e-3, maxiter=_STEPS)[0].reshape(right_side.shape)

    def _likeliest_penalty(self) -> float:
        """The λ under which the targets are likeliest, each with the noise that suits it best.

        With K = ZᵀZ = U diag(d) Uᵀ, a target's log likelihood is, but for a constant,
        −½ n log Σ(Uᵀt)² / (1 + d/λ) − ½ Σ log(1 + d/λ). Without a Gram, both sums come from Gauss's
        quadrature, the second as a mean over ``_PROBES`` vectors of random signs (Ubaru, Chen and
        Saad 2017).
        """
        sizes, shares = self._spectra() if self._gram is None else self._exact_spectra(self._gram)
        typical = (sizes * shares)[:_PROBES].sum() / _PROBES
        penalties = (typical or 1) * STEP ** np.arange(-12, 13)
        spreads = 1 + sizes / penalties[:, None, None]
        misfit = np.log((shares / spreads)[:, _PROBES:].sum(axis=2) + 1e-300).mean(axis=1)
        volume = (shares * np.log(spreads))[:, :_PROBES].sum(axis=2).mean(axis=1)
        return float(penalties[(misfit + volume).argmin()])

    def _exact_spectra(self, gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As ``_spectra``, where the last eigenvalue is that of all the other directions: 0."""
        sizes, axes = np.linalg.eigh(gram)
        is_spanned = sizes > 1e-9 * sizes.max(initial=0)
        sizes, axes = sizes[is_spanned], axes[:, is_spanned]
        lengths = (self._targets**2).sum(axis=1, keepdims=True) + 1e-300
        probes = np.full((_PROBES, len(sizes)), 1 / (len(self._roots) - 1))
        shares = np.vstack([probes, (self._cross_products @ axes) ** 2 / sizes / lengths])
        shares = np.column_stack([shares, (1 - shares.sum(axis=1)).clip(0)])
        return np.tile(np.append(sizes, 0), (len(shares), 1)), shares

    def _spectra(self) -> tuple[np.ndarray, np.ndarray]:
        """For each probe and target: some eigenvalues of K and its share at each, by Lanczos."""
        signs = np.random.default_rng(0).choice([-1.0, 1.0], (_PROBES, len(self._roots)))
        vectors = np.concatenate([signs, self._targets])
        roots, count = self._roots, min(_NODES, len(self._roots) - 1)
        basis = np.zeros((len(vectors), 1 + count, len(roots)))
        # The intercept takes one direction, in which centred targets would seem to have no noise.
        basis[:, 0], images = roots / np.linalg.norm(roots.astype(float)), np.empty_like(basis)
        for step in range(1, 1 + count):
            for _ in range(2):  # Once leaves as much of the earlier ones as rounding does.
                known = basis[:, :step]
                vectors = vectors - ((known @ vectors[..., None]).swapaxes(1, 2) @ known)[:, 0]
                vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-300
            basis[:, step] = vectors
            right_side = self.columns.times(vectors.astype(np.float32) * roots)
            images[:, step] = vectors = self.columns.combined(
                right_side.astype(np.float32)
            ) * roots.astype(float)
        sizes, axes = np.linalg.eigh(basis[:, 1:] @ images[:, 1:].swapaxes(1, 2))
        return sizes.clip(0), axes[:, 0] ** 2
