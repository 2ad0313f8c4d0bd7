"""The null of a table whose rows were centred, as by the centred log-ratio."""

from dataclasses import dataclass, replace

import numpy as np

from pcascope.analysis.algebra import squared_norms
from pcascope.analysis.arrays import Floats, Mask, Matrix, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.nulls.columns import Columns, root_ratio


@dataclass(frozen=True)
class Centring:
    """What turns shuffled numeric variables (the first of the table) into those analysed."""

    squares: Vector  # each variable's sum of squares as analysed
    before: Vector  # and as shuffled
    weights: Floats  # the factors that bring the centred variables to the former, on average
    seen: Mask  # variables × rows: the observed cells; a complete table has one row that stands for all

    @property
    def complete(self) -> bool:
        return bool(self.seen.shape[1] == 1)

    def apply(self, tables: Floats) -> None:
        """Centre the rows of shuffled tables (tables × p × n) and scale their columns, in place."""
        numeric, dtype = tables[:, : len(self.squares)], tables.dtype
        numeric -= numeric.sum(axis=1, keepdims=True) / np.maximum(self.seen.sum(axis=0, dtype=dtype), 1)
        if not self.complete:
            numeric *= self.seen
            numeric -= numeric.sum(axis=2, keepdims=True) / self.seen.sum(axis=1, dtype=dtype, keepdims=True)
            numeric *= self.seen
        numeric *= root_ratio(self.squares, np.vecdot(numeric, numeric))[..., None].astype(dtype)

    def apply_to_products(self, grams: Floats, gap_effect: Matrix) -> None:
        """The same on the products of the tables' variables (tables × p × p)."""
        count = len(self.squares)
        rows, columns = grams[:, :count], grams[:, :, :count]
        rows -= rows.mean(axis=1, keepdims=True)
        columns -= columns.mean(axis=2, keepdims=True)
        grams[:, :count, :count] += gap_effect
        factors = root_ratio(self.squares, np.diagonal(grams, axis1=1, axis2=2)[:, :count])
        rows *= factors[:, :, None].astype(grams.dtype)
        columns *= factors[:, None, :].astype(grams.dtype)

    def gap_effect(self) -> Matrix:
        """The mean change in the products from centring each row on its observed cells, not on all."""
        return _mean_products(self.before, self.seen) - _mean_products(self.before, _all_seen(len(self.seen)))


def undo_centring(columns: Columns, divisors: Vector) -> tuple[Columns, Centring]:
    """Columns to shuffle, and their centring. The divisors are those of the numeric variables.

    Centring evens out the variances. Shuffling the centred columns as they are would even them out twice,
    and with them the correlations that centring causes; so each gets back the variance that it had before.
    """
    count = len(divisors)
    seen = _all_seen(count) if columns.observed is None else columns.observed[:count]
    squares = squared_norms(columns.values[:count].T)
    before = _squares_before(columns.values[:count], divisors / divisors.max(), seen)
    values = columns.values.astype(columns.dtype, order="C")
    values[:count] *= root_ratio(before, squares)[:, None]
    shares = seen.mean(axis=1)
    after = before * (1 - 2 / shares.sum()) + shares * before.sum() / shares.sum() ** 2
    return replace(columns, values=values), Centring(squares, before, root_ratio(squares, after), seen)


def _all_seen(count: int) -> Mask:
    return np.ones((count, 1), dtype=bool)


def _mean_products(squares: Vector, seen: Mask) -> Matrix:
    """The expected products of independent variables with these sums of squares, once rows are centred."""
    variances, products = squares / seen.sum(axis=1), np.diag(squares)
    for rows in blocks(seen.shape[1], len(seen)):
        part = seen[:, rows].astype(float)
        shares = 1 / np.maximum(part.sum(axis=0), 1)
        half = (part * shares * (variances @ part * shares / 2 - variances[:, None])) @ part.T
        products += half + half.T
    return products


def _squares_before(values: Floats, units: Vector, seen: Mask) -> Vector:
    """The sums of squares of independent variables that best explain these, given a free level in each row.

    This is restricted maximum likelihood. An estimate from the centred variances alone is noisier, and
    its noise would pass for structure.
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
