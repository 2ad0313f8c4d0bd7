"""Columns with a long upper tail."""

import numpy as np

from pcascope.analysis.arrays import Mask, Matrix
from pcascope.analysis.blocks import blocks
from pcascope.analysis.preparing.blocks import extremes, observed_means, sorted_quantile

FEWEST_ROWS = 15
FEWEST_VALUES = 8  # different ones
AT_ONE_CEILING = 0.25  # where so many columns share their maximum, the scale is bounded, as that of pixels is
LONGER_TAIL = 3.5  # times the lower one
SKEWNESS = 1.5


def count_skewed(values: Matrix) -> int:
    """Columns that are lopsided by their third moment and by their quantiles, which no one row moves."""
    if len(values) < FEWEST_ROWS:
        return 0
    highest = extremes(values)[1]
    if np.mean(highest == highest.max()) >= AT_ONE_CEILING and len(highest) >= 5:
        return 0
    return sum(int(_lopsided(values[:, some]).sum()) for some in blocks(values.shape[1], len(values)))


def _lopsided(values: Matrix) -> Mask:
    ordered, counts = np.sort(values, axis=0), np.count_nonzero(~np.isnan(values), axis=0)
    lowest, low, median, high, highest = (
        sorted_quantile(ordered, counts, share) for share in (0, 0.05, 0.5, 0.95, 1)
    )
    graded = np.count_nonzero(ordered[1:] > ordered[:-1], axis=0) >= FEWEST_VALUES - 1
    ordered -= lowest
    ordered /= highest - lowest
    ordered -= observed_means(ordered)
    squares = np.square(ordered)
    skewness = observed_means(squares * ordered) / observed_means(squares) ** 1.5
    return np.asarray(graded & (high - median > LONGER_TAIL * (median - low)) & (skewness > SKEWNESS))
