"""The principal components of a prepared matrix."""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import eigsh

from pcascope.analysis.algebra import LARGEST_EXACT, as_symmetric, eigenpairs, squared_norms, summed_products
from pcascope.analysis.arrays import Matrix, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.progress import Progress, between, unwatched

LEADING = 50  # when both sides are longer than LARGEST_EXACT, only so many components are computed
_STEP = 10_000_000_000  # multiplications between reports of progress
_LONG_SIDES = 500

# A matrix of products gives eigenvalues down to this share of the largest to about ten digits.
_RESOLVED = 1e-6
# Scores this much smaller than the terms they are summed from are the rounding of an exact dependence.
_CANCELLED = 1e-9


@dataclass(frozen=True)
class Fit:
    eigenvalues: Vector  # descending and positive: one per component that exists
    weights: Matrix  # variables × components; the largest weight of each component is positive
    variances: Vector  # of the variables analysed
    truncated: bool = False  # only the leading components were computed

    @property
    def explained(self) -> Vector:
        return self.eigenvalues / float(self.variances.sum())

    def scores(self, matrix: Matrix, count: int) -> Matrix:
        """Coordinates of prepared rows on the leading components."""
        return matrix @ self.weights[:, :count]

    def loadings(self, count: int, variables: slice = slice(None)) -> Matrix:
        """Correlations of the variables with the leading components."""
        variances = self.variances[variables, None]
        return self.weights[variables, :count] * np.sqrt(self.eigenvalues[:count] / variances)

    def distances(self, matrix: Matrix, count: int) -> tuple[Vector, Vector]:
        """Squared, of prepared rows: within the leading components in their own units, and from them."""
        weights = np.ascontiguousarray(self.weights[:, :count])
        within, away = np.empty(len(matrix)), np.empty(len(matrix))
        for some in blocks(*matrix.shape):
            scores = matrix[some] @ weights
            within[some] = np.square(scores) @ (1 / self.eigenvalues[:count])
            away[some] = squared_norms(matrix[some].T - weights @ scores.T)
        return within, away

    def count_for_variance(self, target: float) -> int:
        """How many components it takes to reach this share of the variance."""
        short = int(np.sum(np.cumsum(self.explained) < target - 1e-12))
        return min(short + 1, len(self.eigenvalues))


def fit_pca(matrix: Matrix, progress: Progress = unwatched) -> Fit:
    """Fit a centred matrix."""
    n, p = matrix.shape
    truncated = min(n, p) > LARGEST_EXACT
    squares, weights = (_tall if n > p else _wide)(matrix, progress)
    eigenvalues, variances = squares / (n - 1), column_variances(matrix)
    exists = eigenvalues > _CANCELLED**2 * np.einsum("jk,jk,j->k", weights, weights, variances)
    if not exists.all():
        eigenvalues, weights = eigenvalues[exists], weights[:, exists]
    orient(weights)
    return Fit(eigenvalues, weights, variances, truncated and bool(exists.all()))


def column_variances(matrix: Matrix) -> Vector:
    """Of a centred matrix, without copying it."""
    return squared_norms(matrix) / (len(matrix) - 1)


def _products(rows: Matrix, progress: Progress) -> Matrix:
    """X'X, with a chance to cancel several times a second."""
    n, p = rows.shape

    def part(some: slice) -> Matrix:
        progress(some.start / n)
        return rows[some]

    return np.asarray(summed_products(map(part, blocks(n, p * p, _STEP))))


def _is_large(rows: Matrix) -> bool:
    """scikit-learn's solvers would do the same work in one long call, and on several copies."""
    size = rows.shape[1]
    return bool(size > min(_LONG_SIDES, LARGEST_EXACT) or rows.size * size > 2 * _STEP)


def _large_eigenpairs(rows: Matrix, progress: Progress) -> tuple[Vector, Matrix]:
    """Of X'X: all of them by LAPACK, or the leading ones by ARPACK."""
    products = _products(rows, between(progress, 0, 0.5))
    if len(products) > LARGEST_EXACT:
        steps = itertools.count()  # it takes a few hundred
        operator = as_symmetric(products, lambda: progress(1 - 0.5 * 0.995 ** next(steps)))
        start = np.random.default_rng(0).standard_normal(len(products))
        squares, axes = eigsh(operator, LEADING, which="LA", v0=start)
    else:
        progress(0.5)
        squares, axes = eigh(products.T, overwrite_a=True, check_finite=False)
    return np.maximum(squares[::-1], 0), axes[:, ::-1]


def _tall(matrix: Matrix, progress: Progress) -> tuple[Vector, Matrix]:
    if _is_large(matrix):
        return _refined(matrix, *_large_eigenpairs(matrix, progress))
    from sklearn.decomposition import PCA

    model = PCA(svd_solver="covariance_eigh").fit(matrix)
    return _refined(matrix, model.singular_values_**2, model.components_.T)


def _wide(matrix: Matrix, progress: Progress) -> tuple[Vector, Matrix]:
    """The same PCA from the products of the rows, which are far fewer than those of the columns."""
    n, p = matrix.shape
    if _is_large(matrix.T):
        squares, axes = _refined(matrix.T, *_large_eigenpairs(matrix.T, between(progress, 0, 0.8)))
    else:
        from sklearn.decomposition import KernelPCA

        products = _products(matrix.T, between(progress, 0, 0.8))
        model = KernelPCA(n, kernel="precomputed", eigen_solver="dense").fit(products)
        squares, axes = _refined(matrix.T, model.eigenvalues_, model.eigenvectors_)
    count = int(np.count_nonzero(squares[: n - 1]))
    squares, weights = squares[:count], np.empty((p, count), order="F")
    for some in blocks(count, n * p, _STEP // 2):
        progress(0.8 + 0.2 * some.start / count)
        np.matmul(axes[:, some].T, matrix, out=weights.T[some])
    weights /= np.sqrt(squares)
    # What rounding leaves of a large component in the weights of a tiny one would swamp its scores.
    for k in np.flatnonzero(squares < _RESOLVED * squares[0]):
        left = weights[:, k] - weights[:, :k] @ (weights[:, k] @ weights[:, :k])
        if (length := np.linalg.norm(left)) > 0.5:
            weights[:, k] = left / length
        else:  # it was nothing but that rounding
            squares[k], weights[:, k] = 0, 0
    return squares, weights


def _refined(matrix: Matrix, squares: Vector, axes: Matrix) -> tuple[Vector, Matrix]:
    """Make the small eigenpairs of matrix'matrix accurate, by solving again among their own scores."""
    sure = int(np.count_nonzero(squares > _RESOLVED * squares[0]))
    if sure in (0, len(squares)):
        return squares, axes
    large, small = axes[:, :sure], axes[:, sure:]
    leaked = large.T @ (matrix.T @ (matrix @ small)) / squares[:sure, None]
    small = small - large @ leaked
    scores = matrix @ small
    values, turn = _refined(scores, *eigenpairs(scores.T @ scores))
    squares = np.minimum.accumulate(np.concatenate([squares[:sure], values]))
    return squares, np.hstack([large, small @ turn])


def orient(weights: Matrix) -> None:
    """Make each column's largest entry positive; of entries equal but for rounding, the first."""
    for column in weights.T:
        sizes = np.abs(column)
        column *= np.sign(column[np.argmax(sizes >= sizes.max() * (1 - 1e-9))])
