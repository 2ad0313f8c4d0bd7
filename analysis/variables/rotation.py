"""Rotations of the kept components towards a simple structure, in which each variable loads on few."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from pcascope.analysis.arrays import Matrix, Vector
from pcascope.analysis.options.components import RotationMethod
from pcascope.analysis.pca import Fit
from pcascope.analysis.progress import Progress, unwatched

OBLIQUE = ("oblimin", "promax")
PROMAX_POWER = 4
_MOST_STEPS = 5000
_OUT_OF_STEPS = 1  # the status that SciPy then gives
_FLAT = 1e-9  # a gradient this small is the minimum, for loadings whose squares sum to one a variable


@dataclass(frozen=True)
class Rotation:
    method: RotationMethod
    turn: Matrix  # the unrotated loadings times this are the pattern; 0 × 0 when nothing is rotated
    converged: bool = True

    @property
    def oblique(self) -> bool:
        """Whether the rotated components may correlate."""
        return self.method in OBLIQUE


UNROTATED = Rotation("none", np.empty((0, 0)))


def rotate(fit: Fit, kept: int, method: RotationMethod, progress: Progress = unwatched) -> Rotation:
    """The largest rotated component comes first."""
    kept = min(kept, len(fit.eigenvalues))
    if method == "none" or kept < 2:
        return UNROTATED
    patterns = fit.weights[:, :kept] * np.sqrt(fit.eigenvalues[:kept])
    converged = True
    if method == "oblimin":
        turn, converged = _oblimin(patterns, progress)
    else:
        turn = _varimax(patterns) if method == "varimax" else _promax(patterns)
    turned = patterns @ turn
    # As for a PC, the largest weight is positive. Oblique components serve as scales, which should have
    # few reverse-keyed items, so there it is the sum.
    largest = turned[np.abs(turned).argmax(axis=0), np.arange(kept)]
    signs = np.copysign(1, turned.sum(axis=0) if method in OBLIQUE else largest)
    order = np.argsort(-variance_held(fit, turn), kind="stable")
    return Rotation(method, (turn * signs)[:, order], converged)


def variance_held(fit: Fit, turn: Matrix) -> Vector:
    """By each rotated component: the sum of pattern × structure. Together they hold what the PCs did."""
    return np.asarray(fit.eigenvalues[: len(turn)] @ (turn * np.linalg.inv(turn).T))


def _varimax(loadings: Matrix) -> Matrix:
    """With Kaiser's normalisation and the stopping rule of R's stats::varimax."""
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    rows = loadings / np.where(lengths > 1e-12 * lengths.max(), lengths, np.inf)
    turn, reached = np.eye(rows.shape[1]), 0.0
    for _ in range(1000):
        turned = rows @ turn
        squares = turned * turned
        squares -= squares.mean(axis=0)
        squares *= turned
        left, singular, right = np.linalg.svd(rows.T @ squares)
        turn = left @ right
        if singular.sum() <= reached * (1 + 1e-5):
            break
        reached = singular.sum()
    return turn


def _promax(loadings: Matrix) -> Matrix:
    """Fit the varimax loadings to a power of themselves, in which the small ones vanish."""
    orthogonal = _varimax(loadings)
    simple = loadings @ orthogonal / np.abs(loadings).max()
    fitted = np.linalg.lstsq(simple, simple * np.abs(simple) ** (PROMAX_POWER - 1))[0]
    unit_variance = np.linalg.norm(np.linalg.inv(fitted), axis=1)
    return np.asarray(orthogonal @ fitted * unit_variance)


def _oblimin(loadings: Matrix, progress: Progress) -> tuple[Matrix, bool]:
    """Direct oblimin with γ = 0, from the unrotated components, and whether the search came to rest."""
    from scipy.optimize import minimize

    loadings = loadings / np.sqrt(np.sum(loadings**2) / len(loadings))
    count, calls = loadings.shape[1], itertools.count()

    def criterion(flat: Vector) -> tuple[float, Vector]:
        progress(1 - 0.99 ** next(calls))  # it takes about a hundred
        mixtures = flat.reshape(count, count)  # of the unrotated components, a column for each rotated one
        lengths = np.linalg.norm(mixtures, axis=0)
        value, gradient = _quartimin(loadings, mixtures / lengths)
        return value, (gradient / lengths).ravel()

    stops: Any = {"ftol": 0, "gtol": _FLAT, "maxiter": _MOST_STEPS}
    found = minimize(criterion, np.eye(count).ravel(), jac=True, method="L-BFGS-B", options=stops)
    mixtures = found.x.reshape(count, count)
    return np.linalg.inv(mixtures / np.linalg.norm(mixtures, axis=0)).T, bool(found.status != _OUT_OF_STEPS)


def _quartimin(loadings: Matrix, axes: Matrix) -> tuple[float, Matrix]:
    """How much variables load on two components at once, and its gradient among axes of unit length."""
    inverse = np.linalg.inv(axes)
    pattern = loadings @ inverse.T
    squares = pattern**2
    elsewhere = squares.sum(axis=1, keepdims=True) - squares
    gradient = -(pattern.T @ (pattern * elsewhere) @ inverse).T / len(pattern)
    gradient -= axes * np.sum(axes * gradient, axis=0)
    return float(np.sum(squares * elsewhere)) / 4 / len(pattern), gradient
