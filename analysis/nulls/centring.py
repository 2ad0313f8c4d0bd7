"""The null of a table whose rows were centred, as by the centred log-ratio."""

from dataclasses import dataclass, replace

import numpy as np

from pcascope.analysis.algebra import squared_norms
from pcascope.analysis.arrays import Floats, Mask, Matrix, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.nulls.columns import Columns, root_ratio
from pcascope.analysis.row_levels import squares_before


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
    before = squares_before(columns.values[:count], divisors / divisors.max(), seen)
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
