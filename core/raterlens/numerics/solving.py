"""Newton's method and its linear algebra, for systems with a row or a few per rater."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg, splu

from raterlens.numerics.arrays import Floats, Ints
from raterlens.numerics.matrices import Gram, Matrix, dense, plus_diagonal

_LARGEST_DENSE = 1402
"""Past this size a factorisation's cubic cost outweighs its exactness."""
_PROBES = 100
"""Random probes give a large system's standard errors to about 7%."""
_MOST_ITERATIONS = 300
"""A Newton step need not be exact, and one that takes longer is heading for infinity."""
_HALVINGS = 25


class System:
    """A symmetric matrix plus a diagonal, together positive definite, ready to be solved.

    `clusters` gives one label to unknowns that are closely tied, for iteration to solve together.
    """

    def __init__(
        self, matrix: Matrix, plus: Floats | float = 0, clusters: Ints | None = None
    ) -> None:
        self._given, self._plus, self._clusters = matrix, plus, clusters
        self.size = matrix.shape[0]
        self.is_small = self.size <= _LARGEST_DENSE
        self.converged = True
        """False once an iterative solution has stopped short of its tolerance."""

    @cached_property
    def matrix(self) -> Matrix:
        return plus_diagonal(self._given.copy(), self._plus) if np.any(self._plus) else self._given

    @cached_property
    def diagonal(self) -> Floats:
        return self._given.diagonal() + self._plus

    @cached_property
    def _factor(self) -> Floats:
        """The upper triangular R for which this system is R'R."""
        # Transposed, the same matrix is in the order in which LAPACK can work on it in place.
        matrix = plus_diagonal(dense(self._given).copy(), self._plus).T
        factor, failed = linalg.lapack.dpotrf(matrix, overwrite_a=True)
        if failed:
            raise linalg.LinAlgError("The system is not positive definite.")
        return factor

    @cached_property
    def _root(self) -> Floats:
        """The factor's inverse, which times its own transpose is the system's inverse."""
        return linalg.lapack.dtrtri(self._factor)[0]

    @cached_property
    def _roughly(self) -> Callable[[Floats], Floats]:
        """The solution if nothing were tied but within clusters: a block Jacobi preconditioner."""
        if self._clusters is None:
            diagonal = self.diagonal
            return lambda target: target / diagonal
        entries = sparse.coo_array(self.matrix)
        keep = self._clusters[entries.row] == self._clusters[entries.col]
        within = entries.data[keep], (entries.row[keep], entries.col[keep])
        return splu(sparse.csc_array(within, entries.shape), "NATURAL", diag_pivot_thresh=0).solve

    def solve(self, target: Floats) -> Floats:
        """The x for which this system times x is `target`: exact if small, else iterative."""
        if self.is_small:
            return linalg.lapack.dpotrs(self._factor, target)[0]
        return self.iterate(target, 1e-6, _MOST_ITERATIONS)

    def iterate(self, target: Floats, tolerance: float, most: int | None = None) -> Floats:
        """The solution by conjugate gradients, to this share of the target's length."""
        shape = self.size, self.size
        whole = LinearOperator(shape, lambda x: self._given @ x + self._plus * x, dtype=float)
        rough = LinearOperator(shape, self._roughly, dtype=float)
        solution, unfinished = cg(whole, target, M=rough, rtol=tolerance, atol=1e-12, maxiter=most)
        self.converged &= not unfinished
        return solution

    def variances(self) -> Floats:
        """The inverse's diagonal; in a large system, as if the other unknowns were known."""
        return np.einsum("ij,ij->i", self._root, self._root) if self.is_small else 1 / self.diagonal

    def sandwich(self, scores: sparse.csr_array) -> Floats:
        """Robust variances, given each independent unit's contribution to the gradient."""
        if self.is_small:
            inverse, spread = self._root @ self._root.T, Gram.of(scores)(np.ones(scores.shape[0]))
            return np.einsum("ij,ij->i", inverse @ dense(spread), inverse).clip(0)
        # With u of random signs, x = A^-1 S'u has covariance A^-1 S'S A^-1, so the mean of x^2
        # is that matrix's diagonal. This is Hutchinson's estimator.
        rng = np.random.default_rng(0)
        total = np.zeros(self.size)
        for _ in range(_PROBES):
            total += self.iterate(scores.T @ rng.choice([-1.0, 1.0], scores.shape[0]), 1e-2) ** 2
        return total / _PROBES


Objective = Callable[[Floats], tuple[float, Callable[[], Floats]]]
"""From a point to the height there and, on demand, the Newton step from it."""


def maximise(
    objective: Objective, point: Floats, most_steps: int = 60, within: float = 4e-6
) -> tuple[Floats, bool]:
    """The point reached by Newton's method on a concave function, and whether it is the top.

    The error squares at each step, so the last is one whose square is `within` that distance.
    """
    height, next_step = objective(point)
    for _ in range(most_steps):
        step = next_step()
        if np.abs(step).max(initial=0) ** 2 < within:
            return point + step, True
        for _ in range(_HALVINGS):
            reached, next_step = objective(point + step)
            if reached >= height - 1e-10 * abs(height):
                break
            step = step / 2
        else:
            break
        point, height = point + step, reached
    return point, False
