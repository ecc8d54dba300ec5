"""The solutions for three classes or more, each class with weights of its own.

The whole Hessian has a block for every two classes. From ``MANY`` on, each class keeps its own
block alone. That leads to the same weights, and to a rougher idea of how far they could be off.
"""

import numpy as np
from scipy.linalg import lapack

from lonscope.fitness.additive.algebra import gram, lower_factor
from lonscope.fitness.additive.solver import Solution, reaches
from lonscope.runtime.remembering import lazy

#: From so many classes on, the whole Hessian would take nearly all of a search's time.
MANY = 6


class _Multinomial(Solution):
    def root_for(self, output: int) -> np.ndarray:
        factor = _own_factor(self.design, self.rows.curvatures[output])
        return lapack.dtrtri(factor, lower=True)[0]


class FewClasses(_Multinomial):
    def _information(self) -> np.ndarray:
        (classes, width), rows = self.weights.shape, self.rows
        blocks = np.zeros((classes, width, classes, width))
        for a in range(classes):
            for b in range(a):
                lower = np.tril(
                    gram(self.design, rows.fitted[a] * rows.fitted[b] * self.family.weights)
                )
                contest = lower + np.tril(lower, -1).T
                blocks[a, :, b] = -contest
                blocks[a, :, a] += contest
                blocks[b, :, b] += contest
        # The intercepts could else all move together.
        blocks[:, -1, :, -1] += 1
        return blocks.reshape(classes * width, -1)

    def left_out(self) -> np.ndarray:
        (classes, width), design = self.weights.shape, self.design.astype(float)
        # Against the first class, which leaves one output fewer.
        roots = self.root.reshape(-1, classes, width)
        roots = roots[:, 1:] - roots[:, :1]
        reach = np.empty((design.shape[1], classes - 1, classes - 1))
        for a, b in zip(*np.tril_indices(classes - 1), strict=True):
            covariance = roots[:, a].T @ roots[:, b]
            reach[:, a, b] = reach[:, b, a] = np.einsum("ij,ij->j", covariance @ design, design)
        chances, unit = self.rows.fitted[1:].T, np.eye(classes - 1)
        curvature = (chances * self.family.weights[:, None])[..., None] * (unit - chances[:, None])
        pulls = reach @ self.rows.residuals[1:].T[..., None]
        moves = np.linalg.solve(unit - reach @ curvature, pulls)[..., 0].T
        return self.outputs - np.vstack([0 * moves[:1], moves])


class ManyClasses(_Multinomial):
    def newton(self, gradient: np.ndarray) -> np.ndarray:
        factors = zip(self._factors, gradient, strict=True)
        step = np.array([lapack.dpotrs(factor, each, lower=True)[0] for factor, each in factors])
        return step - step.mean(axis=0)

    @lazy
    def freedom(self) -> float:
        return max(float(np.vdot(self.rows.curvatures, self._reach)) - self.family.contrasts, 0)

    def wald(self, own: np.ndarray) -> float:
        weights, roots = self.weights[:, own, None], self._roots[:, :, own]
        return float(np.vdot(weights, np.linalg.solve(np.swapaxes(roots, 1, 2) @ roots, weights)))

    def left_out(self) -> np.ndarray:
        rest = np.maximum(1 - self._reach * self._curvatures, 1e-3)
        return self.outputs - self._reach * self.rows.residuals / rest

    @lazy
    def _reach(self) -> np.ndarray:
        return np.array([reaches(root, self.design) for root in self._roots])

    @lazy
    def _curvatures(self) -> np.ndarray:
        """Each class's curvature in each row, raised for the blocks that are left out.

        The m classes that contest a row settle only m - 1 contrasts. The root of m / (m - 1) brings
        the held-out losses closest to those of the whole Hessian.
        """
        own = self.rows.curvatures + np.float32(1e-12)
        contestants = np.maximum(own.sum(axis=0) ** 2 / (own**2).sum(axis=0), 2)
        return own * np.sqrt(contestants / (contestants - 1))

    @lazy
    def _factors(self) -> list[np.ndarray]:
        by_row, factors = np.ascontiguousarray(self.design.T), []
        for curvature in self._curvatures:
            # Where classes lie apart, most rows have no say in a given one.
            rows = np.flatnonzero(curvature > 1e-2 * curvature.mean())
            factors.append(_own_factor(by_row[rows].T, curvature[rows]))
        return factors

    @lazy
    def _roots(self) -> np.ndarray:
        return np.array([lapack.dtrtri(factor, lower=True)[0] for factor in self._factors])


def _own_factor(design: np.ndarray, curvature: np.ndarray) -> np.ndarray:
    return lower_factor(gram(design, curvature), np.append(np.ones(len(design) - 1), 1e-3))
