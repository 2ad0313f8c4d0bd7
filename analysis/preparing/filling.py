"""Regularised iterative PCA: a missing cell is estimated from the rest of its row."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Mask, Matrix, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.preparing.blocks import gather, sample_rows
from pcascope.analysis.progress import Progress

RANKS = (1, 2, 3, 4, 6, 9, 13, 20)
TRAINING_CELLS = 1_000_000


@dataclass(frozen=True)
class Imputer:
    """A low-rank model of standardised columns."""

    centres: Vector
    axes: Matrix  # variables × rank, orthonormal
    shrinkage: Vector  # the share of each axis's variance that is not noise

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
            values[rows] = np.where(gaps, self.centres + scores @ self.axes.T, part)


def fit_imputer(values: Matrix, missing: Mask, progress: Progress) -> Imputer:
    """Fit mean-filled, standardised columns, at the rank that best recovers cells hidden from it."""
    n, p = values.shape
    rows = sample_rows(n, max(500, TRAINING_CELLS // p))
    sample, gaps = gather(values, rows, np.arange(p)), missing[rows]
    hidden = (np.random.default_rng(0).random(sample.shape) < 0.1) & ~gaps
    trial = np.where(hidden, 0, sample)
    best, least = 1, np.inf
    for step, rank in enumerate(rank for rank in RANKS if rank < min(len(rows) - 2, p)):
        _iterate(trial, gaps | hidden, rank, progress, step / len(RANKS))
        error = np.square(trial[hidden] - sample[hidden]).sum()
        if error < least:
            best, least = rank, error
        elif rank > 2 * best:
            break
    return _iterate(sample, gaps, best, progress, 1.0)


def _iterate(values: Matrix, missing: Mask, rank: int, progress: Progress, fraction: float) -> Imputer:
    n, p = values.shape
    # The axes move little from step to step, so one subspace iteration a step keeps up with them.
    basis = np.random.default_rng(0).normal(size=(p, min(rank + 5, n - 1, p)))
    for step in range(50):
        progress(fraction)
        centres = values.mean(axis=0)
        centred = values - centres
        for _ in range(1 if step else 4):
            basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
        scores = centred @ basis
        squares, turn = np.linalg.eigh(scores.T @ scores)
        squares, axes = np.maximum(squares[::-1][:rank], 1e-12), basis @ turn[:, ::-1][:, :rank]
        # Filled cells have no residual, which would make the noise look smaller than it is.
        freedom = max(1.0, (n - 1 - rank) * (p - rank) - np.count_nonzero(missing))
        noise = (np.einsum("ij,ij->", centred, centred) - squares.sum()) / freedom * max(n - 1, p)
        imputer = Imputer(centres, axes, np.clip(1 - noise / squares, 0, 1 - 1e-6))
        before = values[missing]
        imputer.fill(values, missing)
        if np.square(values[missing] - before).sum() <= 1e-4 * len(before):
            break
    return imputer
