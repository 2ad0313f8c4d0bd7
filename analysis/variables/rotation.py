"""Rotations of the kept components towards a simple structure, in which each variable loads on few."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Matrix, Vector
from pcascope.analysis.options.components import RotationMethod
from pcascope.analysis.pca import Fit
from pcascope.analysis.progress import Progress, unwatched

PROMAX_POWER = 4
_MOST_STEPS = 5000
_MOST_HALVINGS = 30
_FLAT = 1e-7  # a gradient this small is the minimum, for loadings whose squares sum to one a variable


@dataclass(frozen=True)
class Rotation:
    method: RotationMethod
    turn: Matrix  # the unrotated loadings times this are the pattern; 0 × 0 when nothing is rotated
    converged: bool = True

    @property
    def oblique(self) -> bool:
        """Whether the rotated components may correlate."""
        return self.method in ("oblimin", "promax")


UNROTATED = Rotation("none", np.empty((0, 0)))


def rotate(fit: Fit, kept: int, method: RotationMethod, progress: Progress = unwatched) -> Rotation:
    """The largest rotated component comes first, and each one's largest weight is positive."""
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
    signs = np.sign(turned[np.abs(turned).argmax(axis=0), np.arange(kept)])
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
    """Direct oblimin with γ = 0, by Jennrich's gradient projection from the unrotated components."""
    loadings = loadings / np.sqrt(np.sum(loadings**2) / len(loadings))
    axes, step = np.eye(loadings.shape[1]), 1.0  # each rotated component, as a mixture of unit length
    value, gradient = _quartimin(loadings, axes)
    for done in range(_MOST_STEPS):
        progress(1 - 0.99**done)  # it takes a few hundred
        slope = float(np.linalg.norm(gradient))
        if slope < _FLAT:
            break
        step *= 2
        for _ in range(_MOST_HALVINGS):
            tried = axes - step * gradient
            tried /= np.linalg.norm(tried, axis=0)
            tried_value, tried_gradient = _quartimin(loadings, tried)
            if value - tried_value > step * slope**2 / 2:
                break
            step /= 2
        else:  # what is left to gain is below the rounding
            break
        axes, value, gradient = tried, tried_value, tried_gradient
    else:
        return np.linalg.inv(axes).T, slope < 100 * _FLAT
    return np.linalg.inv(axes).T, True


def _quartimin(loadings: Matrix, axes: Matrix) -> tuple[float, Matrix]:
    """How much variables load on two components at once, and its gradient among axes of unit length."""
    inverse = np.linalg.inv(axes)
    pattern = loadings @ inverse.T
    squares = pattern**2
    elsewhere = squares.sum(axis=1, keepdims=True) - squares
    gradient = -(pattern.T @ (pattern * elsewhere) @ inverse).T / len(pattern)
    gradient -= axes * np.sum(axes * gradient, axis=0)
    return float(np.sum(squares * elsewhere)) / 4 / len(pattern), gradient
