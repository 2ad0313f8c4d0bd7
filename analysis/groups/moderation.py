"""Smyth's empirical Bayes: with few rows, each variable's variance borrows from those of the others."""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, polygamma

from pcascope.analysis.arrays import Vector

_FREEDOMS = np.geomspace(200, 0.01, 2_000)  # that a prior may have


@dataclass(frozen=True)
class Prior:
    """What is added to each variable's residual sum of squares, and to its degrees of freedom."""

    squares: float = 0
    freedom: float = 0


def fit_prior(unexplained: Vector, freedom: int) -> Prior:
    """By the mean and the variance of the log variances. Where most are zero, there is nothing to borrow."""
    variances = unexplained / freedom
    if not (typical := np.median(variances)) > 1e-12 * variances.max():
        return Prior()
    logs = np.log(np.maximum(variances, 1e-5 * typical)) - digamma(freedom / 2) + np.log(freedom / 2)
    beyond_chance = logs.var(ddof=1) - polygamma(1, freedom / 2)
    borrowed = float(np.interp(beyond_chance, polygamma(1, _FREEDOMS / 2), _FREEDOMS))
    return Prior(float(2 * np.exp(logs.mean() + digamma(borrowed / 2))), borrowed)
