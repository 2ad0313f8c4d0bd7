"""Regularised iterative PCA: a missing cell is estimated from the rest of its row."""

from dataclasses import dataclass, replace

import numpy as np

from pcascope.analysis.algebra import correlations, eigenpairs, inverse_root, spectrum, squared_norms
from pcascope.analysis.arrays import Mask, Matrix, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.preparing.blocks import gather, sample_rows
from pcascope.analysis.progress import Progress

RANKS = (1, 2, 3, 4, 6, 9, 13, 20)
TRAINING_CELLS = 1_000_000
QUICK_CELLS = 100_000  # for the default filling, which nobody asked to wait for
QUICK_COLUMNS = 500
FEWEST_ROWS = 500
HIDDEN_SHARE = 0.1  # of the cells, on which the ranks are compared
MOST_STEPS = 50
SETTLED = 1e-4  # the mean squared change of the filled cells in a step, in variances
CALIBRATED_AXES = 2
BEYOND_NOISE = 1.1
FEWEST_PAIRS = 4  # of observed cells, for a correlation


@dataclass(frozen=True)
class Imputer:
    """A low-rank model of standardised columns."""

    centres: Vector
    axes: Matrix  # variables × rank, orthonormal
    shrinkage: Vector  # the share of each axis's variance that is not noise
    damping: float = 1.0  # the share of the way from the mean to the estimate that a cell goes

    def fill(self, values: Matrix, missing: Mask) -> None:
        """Set missing cells in place to the fixed point of "project, shrink, refill", solved for each row."""
        p, rank = self.axes.shape
        products = (self.axes[:, :, None] * self.axes[:, None, :]).reshape(p, -1)
        incomplete = np.flatnonzero(missing.any(axis=1))
        for block in blocks(len(incomplete), p + rank * rank):
            rows = incomplete[block]
            gaps, part = missing[rows], values[rows]
            systems = np.eye(rank) - self.shrinkage[:, None] * (gaps @ products).reshape(-1, rank, rank)
            known = self.shrinkage * (np.where(gaps, 0, part - self.centres) @ self.axes)
            scores = np.linalg.solve(systems, known[:, :, None])[:, :, 0]
            values[rows] = np.where(gaps, self.centres + self.damping * scores @ self.axes.T, part)


def fit_imputer(values: Matrix, missing: Mask, progress: Progress) -> Imputer:
    """Fit mean-filled, standardised columns, at the rank that best recovers cells hidden from it."""
    n, p = values.shape
    rows = sample_rows(n, max(FEWEST_ROWS, TRAINING_CELLS // p))
    sample, gaps = gather(values, rows, np.arange(p)), missing[rows]
    return _iterate(sample, gaps, _best_rank(sample, gaps, progress)[0], progress, 1.0)


def fit_damped_imputer(values: Matrix, missing: Mask, progress: Progress) -> Imputer | None:
    """The same from fewer cells, with estimates that neither weaken the components nor strengthen them.

    None where nothing suggests that the columns are related, since estimates would invent correlation.
    """
    n, p = values.shape
    rows = sample_rows(n, max(FEWEST_ROWS, QUICK_CELLS // p))
    sample, gaps = gather(values, rows, np.arange(p)), missing[rows]
    some = sample_rows(p, min(QUICK_COLUMNS, QUICK_CELLS // len(rows)))
    rank, beats_means = _best_rank(sample[:, some], gaps[:, some], progress)
    if not (beats_means or _shows_a_component(values[np.ix_(rows, some)])):
        return None
    imputer = _iterate(sample, gaps, rank, progress, 1.0)
    return replace(imputer, damping=_damping((sample - imputer.centres)[:, some], gaps[:, some]))


def _shows_a_component(mean_filled: Matrix) -> bool:
    """A small table hides too few cells for them alone to tell."""
    n, p = mean_filled.shape
    largest_of_noise = (1 + np.sqrt(p / n)) ** 2  # Marchenko and Pastur
    return bool(np.linalg.eigvalsh(correlations(mean_filled))[-1] > BEYOND_NOISE * largest_of_noise)


def _damping(centred: Matrix, missing: Mask) -> float:
    """How far to go from the means to the estimates, for the leading components to hold their true variance.

    Estimates lack the noise of real cells, so they overstate every correlation, as means understate it.
    Each pair of columns tells its true correlation in the rows that have both.
    """
    from scipy.optimize import brentq

    estimated = np.where(missing, centred, 0)
    observed, seen = centred - estimated, (~missing).astype(float)
    squares = np.square(observed).T @ seen
    pairwise = observed.T @ observed * inverse_root(squares * squares.T)
    of_estimates = correlations(centred)
    axes = spectrum(of_estimates.copy(), CALIBRATED_AXES)[1]
    truth = np.where(seen.T @ seen >= FEWEST_PAIRS, pairwise, of_estimates)
    true_variance = np.trace(axes.T @ truth @ axes)

    def excess(damping: float) -> float:
        filled = observed + damping * estimated
        weights = axes * inverse_root(squared_norms(filled))[:, None]
        return float(np.square(filled @ weights).sum() - true_variance)

    if excess(0) >= 0:
        return 0.0
    return 1.0 if excess(1) <= 0 else float(brentq(excess, 0, 1, xtol=1e-9))


def _best_rank(values: Matrix, missing: Mask, progress: Progress) -> tuple[int, bool]:
    """The rank that best recovers hidden cells, and whether it does so better than the means."""
    n, p = values.shape
    hidden = (np.random.default_rng(0).random(values.shape) < HIDDEN_SHARE) & ~missing
    trial = np.where(hidden, 0, values)
    best, least = 1, np.inf
    for step, rank in enumerate(rank for rank in RANKS if rank < min(n - 2, p)):
        _iterate(trial, missing | hidden, rank, progress, step / len(RANKS))
        error = np.square(trial[hidden] - values[hidden]).sum()
        if error < least:
            best, least = rank, error
        elif rank > 2 * best:
            break
    return best, bool(least < np.square(values[hidden]).sum())


def _iterate(values: Matrix, missing: Mask, rank: int, progress: Progress, fraction: float) -> Imputer:
    n, p = values.shape
    # The axes move little from step to step, so one subspace iteration a step keeps up with them.
    basis = np.random.default_rng(0).normal(size=(p, min(rank + 5, n - 1, p)))
    for step in range(MOST_STEPS):
        progress(fraction)
        centres = values.mean(axis=0)
        centred = values - centres
        for _ in range(1 if step else 4):
            basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
        scores = centred @ basis
        squares, turn = eigenpairs(scores.T @ scores)
        squares, axes = np.maximum(squares[:rank], 1e-12), basis @ turn[:, :rank]
        # Filled cells have no residual, which would make the noise look smaller than it is.
        freedom = max(1.0, (n - 1 - rank) * (p - rank) - np.count_nonzero(missing))
        noise = (np.einsum("ij,ij->", centred, centred) - squares.sum()) / freedom * max(n - 1, p)
        imputer = Imputer(centres, axes, np.clip(1 - noise / squares, 0, 1 - 1e-6))
        before = values[missing]
        imputer.fill(values, missing)
        if np.square(values[missing] - before).sum() <= SETTLED * len(before):
            break
    return imputer
