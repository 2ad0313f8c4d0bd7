"""How far the components would move in another sample of the same size."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pcascope.analysis.algebra import eigenpairs, inverse_root, leading
from pcascope.analysis.arrays import Floats, Indices, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.design import Design
from pcascope.analysis.notices import InputError
from pcascope.analysis.parallel import parallel_map
from pcascope.analysis.pca import Fit
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.progress import Progress, unwatched
from pcascope.analysis.retention.rules import kaiser_threshold
from pcascope.analysis.reweighting import refit, rescaling

_MOST_LOADINGS = 20
_FEWEST_GROUPS, _MOST_GROUPS = 100, 400
_FEW_ROWS, _FEW_RESAMPLES = 30, 50
_FEWEST_SUBJECTS = 4
_DEAR, _VERY_DEAR = 5e8, 5e9  # multiplications in one resample
RESAMPLED = {"independent": "observations", "repeated": "subjects", "series": "stretches of the series"}
_CHI_SQUARE_95 = 5.99  # on two degrees of freedom

# The eigenvalues, the leading weights and the variances of one resample.
Resample = tuple[Vector, Floats, Vector]
Draw = Callable[[np.random.Generator], Resample]


@dataclass(frozen=True)
class Bootstrap:
    """95% intervals."""

    explained_low: Vector  # for every component of the fit
    explained_high: Vector
    loadings_low: Floats  # variables × the leading components, 20 at most
    loadings_high: Floats
    kaiser: int  # among the components of the fit, which may be the leading ones only
    ties: tuple[tuple[int, ...], ...]  # runs of leading components (from 0) that cannot be told apart
    resamples: int
    caution: str | None = None


def bootstrap(
    prepared: Prepared, fit: Fit, *, seed: int, design: Design | None = None, progress: Progress = unwatched
) -> Bootstrap:
    """Resample as the design says, scale again, and match components by order and sign."""
    n, p = prepared.matrix.shape
    design = design or Design.of_independent(n)
    stretches = design.stretches()
    if reason := bootstrap_obstacle(prepared, design):
        raise InputError(reason)
    count = min(len(fit.eigenvalues), _MOST_LOADINGS)
    rng = np.random.default_rng(seed)
    grouped = n >= _FEWEST_GROUPS * p
    draw = _by_groups(prepared, fit, stretches, rng) if grouped else _by_rows(prepared, fit, design)
    work = p**3 if grouped else n * p * (min(n, p) + 50)
    resamples = _FEW_RESAMPLES if work > _VERY_DEAR else int(np.clip(2e9 / work, 100, 1000))
    drawn = parallel_map(draw, rng.spawn(resamples), most_threads=None if work > _DEAR else 1)

    estimate = _fisher(fit.loadings(count).astype(np.float32))  # ample for an interval
    squared_errors = np.zeros_like(estimate)
    explained = np.zeros((resamples, len(fit.eigenvalues)))
    for index, (eigenvalues, weights, variances) in enumerate(drawn):
        progress(index / resamples)
        explained[index, : len(eigenvalues)] = eigenvalues / max(variances.sum(), np.finfo(float).tiny)
        found = min(count, len(eigenvalues))  # a resample of few rows has fewer components
        signs = np.copysign(1, np.einsum("jk,jk->k", weights[:, :found], fit.weights[:, :found]))
        sizes, scales = signs * np.sqrt(eigenvalues[:found]), inverse_root(variances)[:, None]
        for some in blocks(p, 4 * count):
            loadings = np.zeros_like(estimate[some])
            loadings[:, :found] = weights[some, :found] * sizes * scales[some]
            squared_errors[some] += (_fisher(loadings) - estimate[some]) ** 2

    # Repeated rows inflate the leading eigenvalues, so the intervals are moved onto the estimate.
    low, middle, high = np.quantile(explained, [0.025, 0.5, 0.975], axis=0)
    if resamples == _FEW_RESAMPLES:  # they tell the spread better than the tails
        low, high = middle - 1.96 * explained.std(axis=0), middle + 1.96 * explained.std(axis=0)
    low, high = (np.clip(bound - middle + fit.explained, 0, 1) for bound in (low, high))
    margin = 1.96 * np.sqrt(squared_errors / resamples)
    kaiser = leading(low * fit.variances.sum() > kaiser_threshold(prepared, fit))
    caution = None
    if (units := stretches.max() + 1) < _FEW_ROWS:
        caution = f"With only {units} {RESAMPLED[design.rows]} to resample, the intervals are rough."
    elif fit.truncated and kaiser == len(fit.eigenvalues):
        caution = f"Bootstrap Kaiser keeps all {kaiser} components that were computed, and might keep more."
    return Bootstrap(
        low,
        high,
        np.tanh(estimate - margin),
        np.tanh(estimate + margin),
        kaiser,
        _ties(prepared, fit, stretches, count),
        resamples,
        caution,
    )


def bootstrap_obstacle(prepared: Prepared, design: Design) -> str | None:
    if not prepared.has_rows:
        return "The file has no rows for the bootstrap to resample."
    if prepared.correlation == "polychoric":
        return "There are no bootstrap intervals for polychoric correlations."
    if design.rows == "repeated" and len(design.lengths) < _FEWEST_SUBJECTS:
        return "There are too few subjects for the bootstrap to resample."
    return (
        "A series that drifts has no like stretches for the bootstrap to resample." if design.drifts else None
    )


def _fisher(correlations: Floats) -> Floats:
    return np.arctanh(np.clip(correlations, -1 + 1e-6, 1 - 1e-6))


def _by_rows(prepared: Prepared, fit: Fit, design: Design) -> Draw:
    def draw(rng: np.random.Generator) -> Resample:
        found = refit(
            prepared.matrix,
            design.resample(rng),
            min(len(fit.eigenvalues), _MOST_LOADINGS),
            rescaling(prepared, fit.variances),
            eigenvalues=len(fit.eigenvalues),
            # Unscaled variances can differ by more than single precision resolves.
            precision=np.float32 if prepared.scale == "unit" else np.float64,
        )
        return found.eigenvalues, found.weights, found.variances

    return draw


def _by_groups(prepared: Prepared, fit: Fit, stretches: Indices, rng: np.random.Generator) -> Draw:
    """Resample random groups of stretches, which are as independent as these, through their sums."""
    n, p = prepared.matrix.shape
    group_of = (rng.permutation(stretches.max() + 1) % min(n // p, _MOST_GROUPS))[stretches]
    sizes = np.bincount(group_of)
    groups = np.split(np.argsort(group_of, kind="stable"), np.cumsum(sizes)[:-1])
    sums, products = np.empty((len(groups), p)), np.empty((len(groups), p, p))
    for index, group in enumerate(groups):
        rows = prepared.matrix[group]
        sums[index], products[index] = rows.sum(axis=0), rows.T @ rows

    def draw(rng: np.random.Generator) -> Resample:
        times = np.bincount(rng.integers(len(groups), size=len(groups)), minlength=len(groups)).astype(float)
        size, total = times @ sizes, times @ sums
        covariance = (np.tensordot(times, products, 1) - np.outer(total, total) / size) / (size - 1)
        factors = rescaling(prepared, fit.variances)(np.diag(covariance), slice(None))
        covariance *= np.outer(factors, factors)
        eigenvalues, weights = eigenpairs(covariance)
        return eigenvalues[: len(fit.eigenvalues)], weights, np.diag(covariance)

    return draw


def _ties(prepared: Prepared, fit: Fit, stretches: Indices, count: int) -> tuple[tuple[int, ...], ...]:
    """Neighbours whose gap two equal eigenvalues would show by chance, 1 time in 20 or more."""
    n = len(prepared.matrix)
    count = min(count + 1, len(fit.eigenvalues))
    # The sampling variance of the covariance of neighbouring scores.
    scores = (prepared.matrix @ weights for weights in fit.weights.T[:count])
    sums = (np.bincount(stretches, one * other) / (n - 1) for one, other in pairwise(scores))
    noise = np.array([each @ each for each in sums])
    # Between equal eigenvalues, gap² ÷ (4 × that variance) is χ² with two degrees of freedom.
    apart = np.diff(fit.eigenvalues[:count]) ** 2 > 4 * noise * _CHI_SQUARE_95
    groups = np.split(np.arange(count), np.flatnonzero(apart) + 1)
    return tuple(tuple(group.tolist()) for group in groups if len(group) > 1)
