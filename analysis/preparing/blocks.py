"""Work on large column-major matrices without whole temporary copies."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from pcascope.analysis.algebra import squared_norms
from pcascope.analysis.arrays import Indices, Mask, Matrix, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.table import Table


def gather(matrix: Matrix, rows: Indices, columns: Indices) -> Matrix:
    """A writable column-major copy of these rows and columns."""
    result = np.empty((len(rows), len(columns)), order="F")
    every_row = np.array_equal(rows, np.arange(len(matrix)))
    for block in blocks(len(columns), len(rows)):
        chosen = columns[block]
        result.T[block] = matrix.T[chosen] if every_row else matrix.T[chosen[:, None], rows]
    return result


def gather_named(table: Table, rows: Indices, names: Sequence[str]) -> Matrix:
    return gather(table.cells, rows, np.array([table.positions[name] for name in names], dtype=np.intp))


def by_level(cells: Vector, numbers: ArrayLike) -> Vector:
    """The cells of a text column, each replaced by the number given for its level."""
    return np.append(numbers, np.nan)[np.nan_to_num(cells, nan=-1).astype(np.intp)]


def extremes(values: Matrix) -> tuple[Vector, Vector]:
    """Each column's smallest and largest value; NaN where it has none."""
    return np.fmin.reduce(values, axis=0, initial=np.nan), np.fmax.reduce(values, axis=0, initial=np.nan)


def observed_means(values: Matrix) -> Vector:
    """Column means without the missing cells."""
    means = values.mean(axis=0)
    if np.isnan(means).any():
        for block in blocks(values.shape[1], len(values)):
            missing = np.isnan(values[:, block])
            means[block] = np.where(missing, 0, values[:, block]).sum(axis=0) / (~missing).sum(axis=0)
    return np.asarray(means)


def sorted_quantile(ordered: Matrix, counts: Indices, share: float) -> Vector:
    """A quantile of each sorted column, of which the first `counts` cells are present."""
    position = share * np.maximum(counts - 1, 0)
    below, columns = position.astype(np.intp), np.arange(ordered.shape[1])
    low, high = ordered[below, columns], ordered[np.ceil(position).astype(np.intp), columns]
    return np.asarray(low + (position - below) * (high - low))


def sample_rows(count: int, most: int, seed: int = 0) -> Indices:
    """Every row, or a seeded sample of them in their order."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, most, replace=False))


def is_whole(values: Matrix) -> bool:
    """Whether every present cell is a whole number."""
    parts = (values[:, block] for block in blocks(values.shape[1], len(values)))
    return not any((part > np.floor(part)).any() for part in parts)


def standardise(values: Matrix, missing: Mask) -> tuple[Vector, Vector, Vector]:
    """Fill with means and standardise, in place. Returns origins, units, and the means left by rounding."""
    n, p = values.shape
    origins, units, means = np.empty(p), np.empty(p), np.empty(p)
    for block in blocks(p, n):
        part, gaps = values[:, block], missing[:, block]
        counts = n - gaps.sum(axis=0) if gaps.any() else np.full(part.shape[1], n)
        lowest, highest = extremes(part)
        span = highest - lowest
        shrunk = (part - lowest) / span
        np.copyto(shrunk, 0, where=gaps)
        middle = shrunk.sum(axis=0) / counts
        shrunk -= middle
        np.copyto(shrunk, 0, where=gaps)
        origins[block] = lowest + middle * span
        units[block] = np.sqrt(squared_norms(shrunk) / (n - 1)) * span
        part -= origins[block]
        part /= units[block]
        np.copyto(part, 0, where=gaps)
        means[block] = part.sum(axis=0) / counts
        np.copyto(part, means[block], where=gaps)
    return origins, units, means
