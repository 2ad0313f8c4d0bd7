"""The array arithmetic that the statistics share."""

import numpy as np

from analysis.arrays import Floats, Indices, Mask, Matrix, Vector
from analysis.prepared import Prepared

# The power of its standard deviation that each scaling divides a variable by.
SCALING_POWER = {"unit": 1.0, "pareto": 0.5, "none": 0.0}

_LARGEST_EXACT = 2000


def gram(rows: Floats) -> Matrix:
    """The smaller of X'X and XX', which share their positive eigenvalues."""
    product = rows.T @ rows if rows.shape[0] >= rows.shape[1] else rows @ rows.T
    return product.astype(np.float64, copy=False)


def squared_norms(rows: Floats) -> Vector:
    """Of the columns."""
    return np.asarray(np.einsum("ij,ij->j", rows, rows, dtype=np.float64))


def eigenpairs(symmetric: Matrix) -> tuple[Vector, Matrix]:
    """Largest first, and never negative."""
    values, vectors = np.linalg.eigh(symmetric)
    return np.maximum(values[::-1], 0), vectors[:, ::-1]


def axes(rows: Floats, count: int, most_vectors: int | None = None) -> tuple[Vector, Matrix]:
    """The leading eigenvalues and eigenvectors of X'X."""
    if min(rows.shape) > _LARGEST_EXACT:
        from sklearn.utils.extmath import randomized_svd

        _, singular, right = randomized_svd(rows, count, random_state=0)
        return singular.astype(np.float64) ** 2, right.T.astype(np.float64)
    values, vectors = eigenpairs(gram(rows))
    values, vectors = values[:count], vectors[:, :count][:, :most_vectors]
    if rows.shape[0] < rows.shape[1]:
        vectors = rows.T @ vectors.astype(rows.dtype) * inverse_root(values[:most_vectors])
    return values, vectors


def condensed(rows: Floats) -> Floats:
    """As few rows as it pays to make, with the same X'X."""
    if rows.shape[0] <= rows.shape[1] or rows.shape[1] > _LARGEST_EXACT:
        return rows
    values, vectors = eigenpairs(gram(rows))
    return (vectors * np.sqrt(values)).T


def inverse_root(squares: Vector) -> Vector:
    """1/√x, and zero where there is nothing to scale."""
    return np.asarray(np.divide(1, np.sqrt(np.abs(squares)), out=np.zeros(squares.shape), where=squares > 0))


def correlations(centred: Matrix) -> Matrix:
    products = centred.T @ centred
    scale = inverse_root(np.diag(products))
    products *= scale
    products *= scale[:, None]
    return products


def orthonormalise(table: Floats, blocks: list[slice]) -> None:
    """Give the columns unit length and make those of each block uncorrelated, in place."""
    table *= inverse_root(squared_norms(table)).astype(table.dtype)
    for at in blocks:
        values, vectors = eigenpairs(np.matmul(table[:, at].T, table[:, at], dtype=float))
        factors = inverse_root(np.where(values > 1e-6, values, 0))  # below that lies only rounding
        table[:, at] = table[:, at] @ (vectors * factors @ vectors.T).astype(table.dtype)


def leading(passed: Mask) -> int:
    """How many come before the first that fails."""
    return int(np.logical_and.accumulate(passed).sum())


def runs(labels: Indices) -> list[slice]:
    """The stretches of several equal labels: of `source_of`, the dummies of each column."""
    edges = np.flatnonzero(np.diff(labels, prepend=-1, append=-1))
    return [slice(int(edges[at]), int(edges[at + 1])) for at in np.flatnonzero(np.diff(edges) > 1)]


def dimensions(prepared: Prepared) -> int:
    """The number of variables, less one for each set of them that was made to sum to a constant."""
    return len(prepared.variables) - len(runs(prepared.source_of)) - prepared.row_centred
