"""The two rules that keep the number of components at the lowest point of a curve."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg.blas import dger

from pcascope.analysis.algebra import (
    condensed,
    dimensions,
    inverse_root,
    runs,
    spectrum,
    squared_norms,
    summed_products,
)
from pcascope.analysis.arrays import Floats, Matrix, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.design import Design
from pcascope.analysis.pca import Fit
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.progress import Progress
from pcascope.analysis.reweighting import refit

_FOLDS = 7
_FIRST_REACH = 40  # components


def _settled(curve: list[float] | Vector, strong: int) -> bool:
    """Whether a curve is well past its lowest point. It may rise for as long as strong components remain."""
    return len(curve) > max(2 * int(np.argmin(curve)), strong) + 20


def partial_correlations(fit: Fit, strong: int, progress: Progress) -> Vector:
    """Velicer's mean squared partial correlation after 0, 1, ... components of the correlation matrix."""
    p, components = fit.weights.shape

    # Under any scaling the full loadings L give R = LL', so the table is not needed again.
    def loadings() -> Iterator[Matrix]:
        return (fit.loadings(components, some) for some in blocks(p, components))

    def partial(removed: Matrix, variances: list[float]) -> Iterator[Matrix]:
        for rest in loadings():
            rest -= rest @ removed @ removed.T
            left = squared_norms(rest.T)
            variances.append(left.min())
            rest *= inverse_root(left)[:, None]
            yield rest

    curve: list[float] = []
    leading = np.empty((components, 0))
    for count in range(max(components - 1, 1)):
        progress(count / components)
        if count > leading.shape[1]:
            leading = spectrum(summed_products(loadings()), max(_FIRST_REACH, 4 * count))[1]
        variances: list[float] = []
        squares = squared_norms(summed_products(partial(leading[:, :count], variances))).sum()
        if min(variances) < 1e-12:
            break
        curve.append((squares - p) / (p * (p - 1)))
        if _settled(curve, strong):
            break
    return np.array(curve)


def prediction_errors(
    prepared: Prepared, design: Design, components: int, strong: int, seed: int, progress: Progress
) -> Vector:
    """The error of predicting each cell of a held-out row from the row's other columns.

    A cell has no part in its own prediction, so the error rises once components fit noise.
    """
    matrix, groups = prepared.tested, runs(prepared.source_of)
    # A series is tested on later rows only, and its first folds would have too few before them.
    folds = design.folds(_FOLDS, np.random.default_rng(seed))
    folds = [fold for fold in folds if len(fold[0]) >= len(matrix) / 3]
    most = min(components, dimensions(prepared) - 1, min(len(train) for train, _ in folds) - 1)
    reach = min(most, _FIRST_REACH)
    while True:
        errors = np.zeros(reach + 1)
        for done, (train, held) in enumerate(folds):
            progress(done / len(folds))
            rest = refit(matrix, train, reach)
            errors += _held_out_errors(condensed(matrix[held] - rest.means), rest.weights, groups)
            del rest
        if reach == most or _settled(errors, strong):
            return np.asarray(errors / errors[0])
        reach = min(most, 4 * reach)


def _held_out_errors(rows: Floats, weights: Floats, groups: list[slice]) -> Vector:
    """Least squares without a cell leaves its residual ÷ (1 − leverage); dummies go out together."""
    scores = rows @ weights
    residuals, spare = np.array(rows, order="F"), np.ones(len(weights))
    errors = [squared_norms(rows).sum()]
    for count, weight in enumerate(weights.T, start=1):
        residuals = dger(-1, scores[:, count - 1], weight, a=residuals, overwrite_a=True)
        spare -= weight**2
        by_variable = squared_norms(residuals) / np.maximum(spare, 1e-9) ** 2
        for at in groups:
            # The dummies' leverage is a matrix.
            shared, basis = np.linalg.eigh(weights[at, :count] @ weights[at, :count].T)
            by_variable[at] = squared_norms(residuals[:, at] @ basis) / np.maximum(1 - shared, 1e-9) ** 2
        errors.append(by_variable.sum())
    return np.array(errors)
