"""The two rules that keep the number of components at the lowest point of a curve."""

import numpy as np
from scipy.linalg.blas import dger

from pcascope.analysis.algebra import (
    condensed,
    dimensions,
    eigenpairs,
    inverse_root,
    runs,
    squared_norms,
    summed_products,
)
from pcascope.analysis.arrays import Floats, Vector
from pcascope.analysis.blocks import product_blocks
from pcascope.analysis.design import Design
from pcascope.analysis.pca import Fit
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.progress import Progress
from pcascope.analysis.reweighting import refit

_FOLDS = 7
_FIRST_REACH, _PAST_LOWEST = 40, 20  # components
_WIDE = 4  # variables per component


def _settled(curve: list[float] | Vector, strong: int) -> bool:
    """Whether a curve is well past its lowest point. It may rise for as long as strong components remain."""
    return len(curve) > max(2 * int(np.argmin(curve)), strong) + _PAST_LOWEST


def partial_correlations(fit: Fit, strong: int, progress: Progress) -> Vector:
    """Velicer's mean squared partial correlation after 0, 1, ... components of the correlation matrix."""
    loadings = _standardised_loadings(fit)
    p, components = loadings.shape

    def partial(some: slice, count: int, left: Vector) -> Floats:
        return loadings[some, count:] * inverse_root(left[some, None]).astype(loadings.dtype)

    curve: list[float] = []
    for count in range(max(components - 1, 1)):
        progress(count / min(components, max(count, strong + _PAST_LOWEST) + 1))
        left = squared_norms(loadings[:, count:].T)  # of each variable's variance
        if left.min() < 1e-12:
            break
        products = summed_products(partial(some, count, left) for some in product_blocks(p, components))
        curve.append((squared_norms(products).sum() - p) / (p * (p - 1)))
        if _settled(curve, strong):
            break
    return np.array(curve)


def _standardised_loadings(fit: Fit) -> Floats:
    """On all components of the correlation matrix R. Under any scaling, the fit's loadings give R = LL'."""
    p, components = fit.weights.shape
    parts = list(product_blocks(p, components))
    turn = None
    if not np.allclose(fit.variances, 1):
        turn = eigenpairs(
            np.asarray(summed_products(fit.loadings(components, some) for some in parts), float)
        )[1]
    # In a wide table, chance alone makes the correlations far larger than single precision's rounding.
    loadings = np.empty((p, components), np.float32 if p > _WIDE * components else np.float64)
    for some in parts:
        own = fit.loadings(components, some)
        loadings[some] = own if turn is None else own @ turn
    return loadings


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
