"""Polychoric correlations: those of the normal variables that ratings are taken to be cut from.

Each item's thresholds come from its own answers. Then the correlation of each pair is the one that makes
their table of counts most likely (Olsson's two steps). All pairs are solved at once.
"""

from functools import cache

import numpy as np
from scipy.special import ndtr, ndtri

from pcascope.analysis.algebra import eigenpairs, inverse_root
from pcascope.analysis.arrays import Indices, Matrix, Vector
from pcascope.analysis.blocks import CACHED_CELLS, blocks

_LARGEST = 0.9999  # a table with an empty corner is likeliest at ±1
_CLOSE = 1e-5  # the search ends at a step this small
_MOST_STEPS = 60
_FAR = 8.0  # stands for an infinite threshold
_IMPOSSIBLE = 1e-14  # a cell's probability is a difference, and this is its rounding
# How many nodes the integral needs for ten digits, by the size of the correlation.
_NODES = ((0.1, 3), (0.3, 6), (0.75, 12), (0.925, 20), (1.0, 64))


def polychoric(answers: Indices) -> Matrix:
    """Of items × rows, coded 0, 1, ... with −1 for no answer. A pair uses the rows that answered both."""
    counts = _counts(answers)
    items = np.arange(len(answers))
    totals = np.cumsum(counts[items, items].sum(axis=2), axis=1)
    cuts = np.clip(ndtri(totals[:, :-1] / totals[:, -1:]), -_FAR, _FAR)
    result = np.eye(len(answers))
    firsts, seconds = np.triu_indices(len(answers), 1)
    for some in blocks(len(firsts), counts[0, 0].size, CACHED_CELLS):
        first, second = firsts[some], seconds[some]
        found = _likeliest(counts[first, second], cuts[first][:, :, None], cuts[second][:, None, :])
        result[first, second] = result[second, first] = found
    return result


def without_negative_eigenvalues(correlations: Matrix) -> Matrix:
    """Pairs estimated singly need not fit together. Set such eigenvalues to 0, and restore the diagonal."""
    if np.linalg.eigvalsh(correlations)[0] >= 0:
        return correlations
    values, vectors = eigenpairs(correlations)
    repaired = vectors * values @ vectors.T
    scale = inverse_root(np.diag(repaired))
    return np.asarray(repaired * scale * scale[:, None])


def _counts(answers: Indices) -> Matrix:
    """Items × items × levels × levels, as one product of indicators."""
    items, levels = len(answers), int(answers.max()) + 1
    counts = np.zeros((items * levels, items * levels))
    for some in blocks(answers.shape[1], items * levels, 16 * CACHED_CELLS):
        chosen = answers[:, None, some].astype(np.int8) == np.arange(levels, dtype=np.int8)[:, None]
        indicators = chosen.reshape(items * levels, -1).astype(np.float32)
        counts += indicators @ indicators.T
    return counts.reshape(items, levels, items, levels).transpose(0, 2, 1, 3)


def _likeliest(tables: Matrix, rows: Matrix, columns: Matrix) -> Vector:
    """Newton's method on each table's likelihood. A step that leaves the bracket halves it instead."""
    independent = _shares(rows, 1) * _shares(columns, 2)
    found = np.zeros(len(tables))
    low, high = np.full(len(tables), -_LARGEST), np.full(len(tables), _LARGEST)
    unsolved = np.flatnonzero(tables.any(axis=(1, 2)))  # two items that nobody answered both stay at 0
    for _ in range(_MOST_STEPS):
        if not len(unsolved):
            break
        at = unsolved
        now = found[at]
        slope, curvature = _derivatives(tables[at], independent[at], rows[at], columns[at], now)
        low[at], high[at] = np.where(slope > 0, now, low[at]), np.where(slope < 0, now, high[at])
        aim = now + slope / np.where(curvature > 0, curvature, np.nan)
        found[at] = np.where((low[at] <= aim) & (aim <= high[at]), aim, (low[at] + high[at]) / 2)
        unsolved = at[np.abs(found[at] - now) > _CLOSE]
    return found


def _derivatives(
    tables: Matrix, independent: Matrix, rows: Matrix, columns: Matrix, correlations: Vector
) -> tuple[Vector, Vector]:
    """The slope of the log-likelihood, and its downward curvature.

    The bivariate normal distribution function has the density as its derivative in the correlation
    (Plackett 1954). So it is the value at independence plus an integral, taken over the arcsine.
    """
    rho = correlations[:, None, None]
    product, squares = rows * columns, (rows**2 + columns**2) / 2

    def kernel(sine: Matrix) -> Matrix:
        return np.exp((sine * product - squares) / (1 - sine**2)) / (2 * np.pi)

    angle, spare = np.arcsin(rho), 1 - rho**2
    nodes = next(count for size, count in _NODES if np.abs(correlations).max() <= size)
    integral = angle * sum(weight * kernel(np.sin(angle * node)) for node, weight in _quadrature(nodes))
    density = kernel(rho) / np.sqrt(spare)
    bend = density * (rho * spare + product * (1 + rho**2) - 2 * rho * squares) / spare**2

    cells = independent + _cells(integral)
    possible = cells > _IMPOSSIBLE
    cells[~possible] = np.inf
    relative = _cells(density) / cells
    slope = np.sum(tables * relative, axis=(1, 2))
    curvature = np.sum(tables * (relative**2 - _cells(bend) / cells), axis=(1, 2))
    # Answers in a cell that this correlation rules out: it has gone too far.
    too_far = np.any((tables > 0) & ~possible, axis=(1, 2))
    return np.where(too_far, -correlations, slope), np.where(too_far, 0, curvature)


@cache
def _quadrature(count: int) -> list[tuple[float, float]]:
    """Gauss and Legendre's nodes and weights on [0, 1]."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return list(zip((nodes + 1) / 2, weights / 2, strict=True))


def _shares(cuts: Matrix, axis: int) -> Matrix:
    return np.diff(ndtr(cuts), axis=axis, prepend=0, append=1)


def _cells(corners: Matrix) -> Matrix:
    """Each cell's part of a cumulative function that is given at the inner corners and is 0 at the edges."""
    steps = _steps(corners.shape[1])
    return np.asarray(steps @ corners @ steps.T)


@cache
def _steps(cuts: int) -> Matrix:
    return np.diff(np.eye(cuts), axis=0, prepend=0, append=0)
