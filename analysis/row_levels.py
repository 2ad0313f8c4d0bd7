"""Variables that are known only up to a level that each row adds to all, as log-ratios are."""

import numpy as np

from pcascope.analysis.algebra import squared_norms
from pcascope.analysis.arrays import Floats, Mask, Vector
from pcascope.analysis.blocks import blocks


def squares_before(values: Floats, units: Vector, seen: Mask) -> Vector:
    """The sums of squares of independent variables that best explain these, given a free level in each row.

    This is restricted maximum likelihood. An estimate from the centred variances alone is noisier, and
    its noise would pass for structure. The values are variables × rows, centred both ways, with 0 in gaps.
    """
    p, n = values.shape
    centred = squared_norms(values.T) * units**2
    counts = seen.mean(axis=1) * n
    variances = np.maximum(centred / counts, floor := 1e-6 * centred.mean() / n)
    for _ in range(25):
        residual, freedom = centred.copy(), counts.copy()
        for rows in blocks(n, p, 2**20):
            part = seen.astype(float) if seen.shape[1] == 1 else seen[:, rows].astype(float)
            precisions = 1 / variances @ part
            doubts = 1 / np.where(precisions > 0, precisions, np.inf)
            levels = (units / variances) @ values[:, rows] * doubts
            sums = np.column_stack([levels**2, np.broadcast_to(doubts, levels.shape)])
            sums = part @ (sums.sum(axis=0, keepdims=True) if seen.shape[1] == 1 else sums)
            residual += sums[:, 0] - 2 * units * (values[:, rows] @ levels)
            freedom -= sums[:, 1] / variances
        previous, variances = variances, np.maximum(residual / np.maximum(freedom, 1e-9), floor)
        if np.all(np.abs(variances - previous) * n < 0.1 / np.sqrt(n) * centred):
            break
    before: Vector = variances * counts
    return before
