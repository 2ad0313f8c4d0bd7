"""Eigenvalues of many symmetric matrices, computed while other threads run."""

import ctypes

import numpy as np
from scipy.linalg import cython_lapack

from pcascope.analysis.algebra import LARGEST_EXACT
from pcascope.analysis.arrays import Floats
from pcascope.analysis.pca import LEADING

SINGLE_FROM = 64  # below this size, one batched call in double precision is as quick


def leading_eigenvalues(grams: Floats, count: int) -> Floats:
    """The largest eigenvalues of each matrix, descending. The matrices are overwritten."""
    size = grams.shape[1]
    values: Floats
    if size > LARGEST_EXACT and count <= LEADING:
        from scipy.sparse.linalg import eigsh

        # The eigenvalues' error is about the square of this tolerance.
        tolerance = 1e-4 if grams.dtype == np.float32 else 1e-8
        values = np.sort(
            [eigsh(gram, count, tol=tolerance, return_eigenvectors=False, rng=0) for gram in grams]
        )
    elif size >= SINGLE_FROM and grams.dtype == np.float32:
        values = np.array([_single_precision(gram) for gram in grams])
    else:
        values = np.linalg.eigvalsh(grams)
    return values[:, ::-1][:, :count].clip(min=0)


def _lapack_address(name: str) -> int:
    capsule = vars(cython_lapack)["__pyx_capi__"][name]
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
    prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return int(prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, name_of(capsule)))


# NumPy would work in double precision, and SciPy's Python wrapper holds the interpreter lock.
_SSYEV = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 9)(_lapack_address("ssyev"))


def _single_precision(gram: Floats) -> Floats:
    gram = np.ascontiguousarray(gram)
    values, work = np.empty(len(gram), np.float32), np.empty(18 * len(gram), np.float32)
    size, room = ctypes.byref(ctypes.c_int(len(gram))), ctypes.byref(ctypes.c_int(len(work)))
    failed = ctypes.c_int()
    _SSYEV(b"N", b"U", size, gram.ctypes, size, values.ctypes, work.ctypes, room, ctypes.byref(failed))
    if failed.value:
        raise np.linalg.LinAlgError("Eigenvalues did not converge")
    return values
