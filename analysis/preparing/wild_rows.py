"""Rows that dwarf all others, such as a row of totals or one in the wrong unit."""

import numpy as np

from pcascope.analysis.algebra import squared_norms
from pcascope.analysis.arrays import Indices, Mask, Matrix, Vector
from pcascope.analysis.blocks import blocks

MOST = 3  # more than these are a group, or a long tail
FEWEST_ROWS = 6
FEW_VARIABLES = 100  # among more, one wild cell changes little


def find_wild_rows(values: Matrix, missing: Mask | None = None) -> Indices:
    """Among centred numeric variables. They are judged standardised, whatever their scaling."""
    n, p = values.shape
    if n < FEWEST_ROWS or not p:
        return np.arange(0)
    squares = squared_norms(values)
    found = _far_in_many(values, squares, missing)
    return np.sort(found if len(found) or p > FEW_VARIABLES else _far_in_one(values, squares))


def _far_in_many(values: Matrix, squares: Vector, missing: Mask | None) -> Indices:
    n, p = values.shape
    # A row's share of all variance. One cell adds at most 1 / p, so a long tail in one column cannot win.
    shares = np.einsum("ij,ij,j->i", values, values, 1 / (squares * p))
    leaders = np.argpartition(-shares, MOST)[: MOST + 1]
    leaders = leaders[np.argsort(-shares[leaders])]
    for count in range(min(MOST, n // FEWEST_ROWS), 0, -1):
        rows, least = leaders[:count], shares[leaders[count - 1]]
        # Below the spread of noise eigenvalues, a row cannot make a component.
        if least < 2.5 * shares[leaders[count]] or least * p < np.sqrt(p / n):
            continue
        # A row may lead because of columns that are constant without it, as in sparse counts.
        far = _deviations(values[rows], squares, n) > 2 + 12 / n
        seen = np.full(count, p) if missing is None else p - missing[rows].sum(axis=1)
        # Gaps may have fallen on the wild cells, so the share that they ask for is lower by a standard error.
        if (far.sum(axis=1) > 0.4 * (seen - 1) - np.sqrt(0.24 * seen * (1 - seen / p))).all():
            return rows
    return np.arange(0)


def _far_in_one(values: Matrix, squares: Vector) -> Indices:
    """A slipped decimal point: one cell holds nearly all the variance of a column that varies without it."""
    n = len(values)
    rows: set[int] = set()
    peaks = np.maximum(values.max(axis=0), -values.min(axis=0))
    suspects = np.flatnonzero(peaks**2 * n / (n - 1) > squares * max(0.9, 2500 / (2500 + n)))
    for block in blocks(len(suspects) if n >= 12 else 0, n):
        part = values[:, suspects[block]]
        lower, upper = np.quantile(part, [0.25, 0.75], axis=0)
        rows.update(np.abs(part[:, upper > lower]).argmax(axis=0).tolist())
    return np.array(list(rows) if len(rows) <= MOST else [], dtype=np.intp)


def _deviations(rows: Matrix, squares: Vector, n: int) -> Matrix:
    """Distances of these rows' cells from the mean of the others, in the others' standard deviations."""
    others = n - len(rows)
    means = -rows.sum(axis=0) / others
    rest = np.maximum(squares - np.square(rows).sum(axis=0) - others * means**2, squares * 1e-14)
    return np.asarray(np.abs(rows - means) / np.sqrt(rest / (others - 1)))
