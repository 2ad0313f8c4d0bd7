"""Two cases in which T² and Q misjudge a row: the rough spells of a series, and a slip in a small table."""

import numpy as np
from scipy.special import ndtri

from pcascope.analysis.arrays import Matrix, Vector
from pcascope.analysis.observations.tails import Tail

_LOW, _HIGH = 0.25, 0.9  # the quantiles that show how far the rows' sizes vary
_FEWEST_ROWS, _MOST_ROWS = 10, 100
_MARGIN = 5  # for skewed columns, whose skew a few cells do not show
_ORDINARY_REST = 5.0  # a column's second furthest cell, in median distances from its median


def roughness(values: Vector, tail: Tail) -> float:
    """The standard deviation of the log of a factor that each row's distance has beyond its tail."""
    low, high = np.quantile(values, [_LOW, _HIGH])
    if low <= 0:
        return 0.0
    # Too small a spread is the error that makes false outliers, so it is raised by a standard error or two.
    seen = np.log(high / low) * (1 + 1.5 / np.sqrt(len(values)))
    expected = np.log(tail.limit(1 - _HIGH) / tail.limit(1 - _LOW))
    return float(np.sqrt(max(seen**2 - expected**2, 0)) / (ndtri(_HIGH) - ndtri(_LOW)))


def among_rough_rows(values: Vector, tail: Tail, spread: float) -> Vector:
    """The p-values of distances that each have a log-normal factor of this spread."""
    scores, steps = (
        np.linspace(-7, 7, 400),
        np.geomspace(tail.limit(0.99), values.max() + tail.limit(0.5), 500),
    )
    chances = np.exp(-(scores**2) / 2)
    mixed = tail.p_values(steps[:, None] * np.exp(spread * scores)) @ chances / chances.sum()
    return np.asarray(np.interp(values, steps, mixed))


def slips(matrix: Matrix) -> Vector:
    """For each row, the p-value of a cell that lies many times as far out as the next in its column.

    Among few rows such a cell inflates its column's variance so much that it hides itself. Even under a tail
    too long to have a variance, the furthest lies r times as far out as the next with a chance of 1 / r².
    """
    (n, p), p_values = matrix.shape, np.ones(len(matrix))
    if not _FEWEST_ROWS <= n <= _MOST_ROWS:
        return p_values
    distances = np.abs(matrix - np.median(matrix, axis=0))
    (second, first), typical = np.sort(distances, axis=0)[-2:], np.median(distances, axis=0)
    # A column that is mostly one value, or plainly skewed, says nothing of its next cell.
    varied = typical > 1e-12 * first
    ordinary = varied & (second <= _ORDINARY_REST * typical)
    if 3 * np.count_nonzero(ordinary) > 2 * np.count_nonzero(varied):
        chances = _MARGIN * p / n * np.square(second[ordinary] / first[ordinary])
        np.minimum.at(p_values, distances.argmax(axis=0)[ordinary], chances)
    return p_values
