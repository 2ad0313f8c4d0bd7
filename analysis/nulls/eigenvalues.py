"""Eigenvalues of many symmetric matrices, computed while other threads run."""

import ctypes
from collections.abc import Callable
from functools import cache
from importlib import import_module

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

from pcascope.analysis.algebra import LARGEST_EXACT, as_symmetric
from pcascope.analysis.arrays import Floats
from pcascope.analysis.pca import LEADING

SINGLE_FROM = 64  # below this size, one batched call in double precision is as quick


def leading_eigenvalues(grams: Floats, count: int) -> Floats:
    """The largest eigenvalues of each matrix, descending. The matrices are overwritten."""
    size = grams.shape[1]
    values: Floats
    if size > LARGEST_EXACT and count <= LEADING:
        tolerance = 1e-4 if grams.dtype == np.float32 else 1e-8
        values = np.array([by_lanczos(as_symmetric(gram), count, tolerance) for gram in grams])
    elif size >= SINGLE_FROM and grams.dtype == np.float32 and (ssyev := _ssyev()):
        values = np.array([_single_precision(ssyev, gram) for gram in grams])
    else:
        values = np.linalg.eigvalsh(grams)
    return values[:, ::-1][:, :count].clip(min=0)


def by_lanczos(symmetric: Floats | LinearOperator, count: int, tolerance: float) -> Floats:
    """The largest few, ascending. Their error is about the square of the tolerance."""
    start = np.random.default_rng(0).standard_normal(symmetric.shape[:1]).astype(symmetric.dtype)
    return np.sort(eigsh(symmetric, count, which="LA", tol=tolerance, v0=start, return_eigenvectors=False))


def times_products(table: Floats) -> Callable[[Floats], Floats]:
    """Multiplies by the products of the table's shorter side. For a few vectors, that beats summing them."""
    short = table if table.shape[0] <= table.shape[1] else table.T
    return lambda vector: short @ (vector @ short)


def as_products(table: Floats) -> LinearOperator:
    size = min(table.shape)
    return LinearOperator((size, size), times_products(table), dtype=table.dtype)


@cache
def _ssyev() -> Callable[..., None] | None:
    """LAPACK's routine, if this SciPy lets it be reached. It saves a quarter of a large test's time.

    NumPy would work in double precision, and SciPy's Python wrapper holds the interpreter lock.
    """
    try:
        capsule = import_module("scipy.linalg.cython_lapack").__pyx_capi__["ssyev"]
        api, function = ctypes.pythonapi, ctypes.PYFUNCTYPE
        name = function(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", api))(capsule)
        address = function(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(("PyCapsule_GetPointer", api))
        return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 9)(address(capsule, name))
    except (ImportError, AttributeError, KeyError, ValueError):
        return None


def _single_precision(ssyev: Callable[..., None], gram: Floats) -> Floats:
    gram = np.ascontiguousarray(gram)
    values, work = np.empty(len(gram), np.float32), np.empty(18 * len(gram), np.float32)
    size, room = ctypes.byref(ctypes.c_int(len(gram))), ctypes.byref(ctypes.c_int(len(work)))
    failed = ctypes.c_int()
    ssyev(b"N", b"U", size, gram.ctypes, size, values.ctypes, work.ctypes, room, ctypes.byref(failed))
    if failed.value:
        raise np.linalg.LinAlgError("Eigenvalues did not converge")
    return values
