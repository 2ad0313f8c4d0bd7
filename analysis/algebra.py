"""The array arithmetic that the statistics share."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from scipy.linalg import eigh_tridiagonal, eigvalsh_tridiagonal, get_blas_funcs, lapack
from scipy.sparse.linalg import LinearOperator

from pcascope.analysis.arrays import Floats, Indices, Mask, Matrix, Vector
from pcascope.analysis.blocks import blocks, product_blocks
from pcascope.analysis.parallel import parallel_map
from pcascope.analysis.prepared import Prepared

# The power of its standard deviation that each scaling divides a variable by.
SCALING_POWER = {"unit": 1.0, "pareto": 0.5, "none": 0.0}

LARGEST_EXACT = 2000
_SMALL = 100  # up to this size, all eigenvectors cost little more than a few
VERY_LARGE = 12_000_000  # cells
_STRIP = 128  # rows of a matrix of products
_WORTH_THREADS = 300_000_000  # multiplications


def gram(rows: Floats, factors: Vector | None = None) -> Matrix:
    """The smaller of X'X and XX', which share their positive eigenvalues. Factors scale the columns."""
    n, p = rows.shape
    parts: Iterable[Floats]
    if factors is None:
        parts = [rows if n >= p else rows.T]
    elif n >= p:
        parts = (rows[some] * factors for some in product_blocks(n, p))
    else:
        parts = ((rows[:, some] * factors[some]).T for some in product_blocks(p, n))
    return summed_products(parts).astype(np.float64, copy=False)


def summed_products(parts: Iterable[Floats]) -> Floats:
    """X'X, from X a few rows at a time."""
    parts = iter(parts)
    first = next(parts)
    size = first.shape[1]
    if size < 3 * _STRIP:
        return sum((part.T @ part for part in parts), first.T @ first)
    # In strips below the diagonal, which the cores share, and which need no second matrix of this size.
    total, strips = np.zeros((size, size), first.dtype), list(blocks(size, 1, _STRIP))

    def add(part: Floats, some: slice) -> None:
        total[some, : some.stop] += part[:, some].T @ part[:, : some.stop]

    for part in chain([first], parts):
        spread = parallel_map if len(part) * size**2 > _WORTH_THREADS else map
        list(spread(partial(add, part), reversed(strips)))
    for some in strips:
        total[: some.start, some] = total[some, : some.start].T
    return total


def as_symmetric(symmetric: Floats, step: Callable[[], object] = lambda: None) -> LinearOperator:
    """For ARPACK, which calls `step` with each product. Reading one triangle takes half the time."""
    stored, times = np.ascontiguousarray(symmetric).T, get_blas_funcs("symv", [symmetric])

    def matvec(vector: Floats) -> Floats:
        step()
        return np.asarray(times(1, stored, vector))

    return LinearOperator(symmetric.shape, matvec, dtype=symmetric.dtype)


def squared_norms(rows: Floats) -> Vector:
    """Of the columns."""
    return np.asarray(np.einsum("ij,ij->j", rows, rows, dtype=np.float64))


def eigenpairs(symmetric: Matrix) -> tuple[Vector, Matrix]:
    """Largest first, and never negative."""
    values, vectors = np.linalg.eigh(symmetric)
    return np.maximum(values[::-1], 0), vectors[:, ::-1]


def spectrum(symmetric: Floats, count: int) -> tuple[Vector, Matrix]:
    """The same with only the leading eigenvectors, in a third of the time. Overwrites the matrix."""
    size = len(symmetric)
    if size <= max(_SMALL, 4 * count):
        values, vectors = eigenpairs(symmetric.astype(np.float64, copy=False))
        return values, vectors[:, :count]
    single = symmetric.dtype == np.float32
    reduce: Any = lapack.ssytrd if single else lapack.dsytrd
    reflect: Any = lapack.sormqr if single else lapack.dormqr
    reflectors, diagonal, beside, taus, _ = reduce(symmetric.T, lower=True, lwork=32 * size, overwrite_a=True)
    bands = diagonal.astype(np.float64), beside.astype(np.float64)
    found = eigh_tridiagonal(*bands, select="i", select_range=(size - count, size - 1))[1]
    vectors = np.asarray(found[:, ::-1], dtype=np.float64)
    # Undo the reflections that made the matrix tridiagonal.
    vectors[1:] = reflect("L", "N", reflectors[1:, :-1], taus, vectors[1:], 64 * size)[0]
    return np.maximum(eigvalsh_tridiagonal(*bands, lapack_driver="sterf")[::-1], 0), vectors


def axes(rows: Floats, count: int) -> tuple[Vector, Matrix]:
    """The leading eigenvalues and eigenvectors of X'X."""
    if min(rows.shape) > LARGEST_EXACT:
        from sklearn.utils.extmath import randomized_svd

        _, singular, right = randomized_svd(rows, count, random_state=0)
        return singular.astype(np.float64) ** 2, right.T.astype(np.float64)
    values, vectors = spectrum(gram(rows), count)
    if rows.shape[0] < rows.shape[1]:
        vectors = rows.T @ vectors.astype(rows.dtype) * inverse_root(values[:count])
    return values[:count], vectors


def condensed(rows: Floats, widest: int = LARGEST_EXACT) -> Floats:
    """As few rows as it pays to make, with the same X'X."""
    if rows.shape[0] <= rows.shape[1] or rows.shape[1] > min(widest, LARGEST_EXACT):
        return rows
    products = gram(rows)
    lengths = np.sqrt(np.diag(products))
    products *= inverse_root(lengths**2)
    products *= inverse_root(lengths**2)[:, None]
    # Cholesky's factor, with pivots since the columns may depend on each other.
    rounding = 10 * float(np.finfo(rows.dtype).eps)
    factor, order, rank, _ = lapack.dpstrf(products.T, tol=rounding, overwrite_a=True)
    factor[rank:] = 0
    factor[np.tri(len(factor), k=-1, dtype=bool)] = 0
    root: Matrix = factor[:, np.argsort(order)]
    root *= lengths
    return root


def inverse_root(squares: Vector) -> Vector:
    """1/√x, and zero where there is nothing to scale."""
    return np.asarray(np.divide(1, np.sqrt(np.abs(squares)), out=np.zeros(squares.shape), where=squares > 0))


def correlations(centred: Matrix) -> Matrix:
    products = centred.T @ centred
    scale = inverse_root(np.diag(products))
    products *= scale
    products *= scale[:, None]
    return products


def orthonormalise(table: Floats, groups: list[slice]) -> None:
    """Give the columns unit length and make those of each group uncorrelated, in place."""
    table *= inverse_root(squared_norms(table)).astype(table.dtype)
    for at in groups:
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
