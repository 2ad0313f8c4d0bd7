"""From null eigenvalues to p-values and a count."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from pcascope.analysis.algebra import leading
from pcascope.analysis.arrays import Floats, Indices, Vector
from pcascope.analysis.options.inference import MAX_ALPHA
from pcascope.analysis.pca import Fit, fit_pca
from pcascope.analysis.prepared import Prepared

CONFIDENCE = 0.95  # of the Monte Carlo interval around a p-value


@dataclass(frozen=True)
class Band:
    """Quantiles of each component's null eigenvalue."""

    low: Vector  # 2.5%
    median: Vector
    critical: Vector  # 95%
    high: Vector  # 97.5%


@dataclass(frozen=True)
class PermutationTest:
    """Every vector has one entry per component of the fit. Past the draws' width, p is 1 and the band NaN."""

    permutations: int  # the components that failed in a pilot may have had only its draws
    draws: Floats  # shuffled tables × components, without those that were screened
    observed: Vector  # the eigenvalues tested: those of the mean-filled table
    p_values: Vector
    p_low: Vector  # the Monte Carlo interval of each p-value
    p_high: Vector
    band: Band

    @property
    def undecided(self) -> int:
        """How many components come before the first that has clearly failed, at any α."""
        return leading(self.p_low[: self.draws.shape[1]] <= MAX_ALPHA)

    def count(self, alpha: float) -> int:
        """The number of components before the first that is not significant."""
        return leading(self.p_values <= alpha)

    def borderline(self, alpha: float) -> Indices:
        """Positions of the components for which more permutations could change the count."""
        within_reach = leading(np.minimum(self.p_low, self.p_values) <= alpha)
        return np.flatnonzero(self.p_high[:within_reach] > alpha)


def summarise(observed: Vector, draws: Floats, screened: Floats | None = None) -> PermutationTest:
    """Compare each eigenvalue with the same one of every shuffled table drawn so far.

    `screened` are further draws of the leading components, which are exact only where they reach one.
    """
    width = draws.shape[1]
    # Tied data give draws that equal the observed value but for rounding; they count against it.
    tolerance = (1e-5 if draws.dtype == np.float32 else 1e-12) * float(draws[:, 0].mean())
    reached, total = np.full((2, len(observed)), len(draws))
    quantiles = np.full((4, len(observed)), np.nan)
    for start in range(0, width, 32):
        some = slice(start, min(start + 32, width))
        reached[some] = np.sum(draws[:, some] >= observed[some] - tolerance, axis=0)
        quantiles[:, some] = np.quantile(draws[:, some], [0.025, 0.5, 0.95, 0.975], axis=0)
    if screened is not None:
        some = slice(screened.shape[1])
        reached[some] += np.sum(screened >= observed[some] - tolerance, axis=0)
        total[some] += len(screened)
    tail = (1 - CONFIDENCE) / 2  # Clopper and Pearson's interval
    return PermutationTest(
        permutations=int(total[0]),
        draws=draws,
        observed=observed,
        p_values=(1 + reached) / (1 + total),
        p_low=np.where(reached == 0, 0.0, betaincinv(reached, total - reached + 1, tail)),
        p_high=np.where(reached == total, 1.0, betaincinv(reached + 1, total - reached, 1 - tail)),
        band=Band(*quantiles),
    )


def untested(fit: Fit) -> PermutationTest:
    """For a table that allows no test: one without draws, which nothing passes."""
    ones = np.ones(len(fit.eigenvalues))
    band = Band(*np.full((4, len(ones)), np.nan))
    return PermutationTest(0, np.empty((0, 0)), fit.eigenvalues, ones, ones, ones, band)


def observed_eigenvalues(prepared: Prepared, fit: Fit) -> Vector:
    """The tested matrix's eigenvalue for each component of the fit."""
    if prepared.mean_filled is None or prepared.correlation == "polychoric":  # which uses no filled cell
        return fit.eigenvalues
    found = fit_pca(prepared.mean_filled).eigenvalues[: len(fit.eigenvalues)]
    return np.pad(found, (0, len(fit.eigenvalues) - len(found)))
