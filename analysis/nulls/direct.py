"""The route for small and squarish tables: build each shuffled table and multiply it out."""

from collections.abc import Iterator

import numpy as np

from pcascope.analysis.algebra import VERY_LARGE, summed_products
from pcascope.analysis.arrays import Floats
from pcascope.analysis.nulls.centring import Centring
from pcascope.analysis.nulls.columns import Columns
from pcascope.analysis.nulls.eigenvalues import SINGLE_FROM

LARGE = 250_000  # cells


def round_draws(columns: Columns, nanoseconds_per_cell: float) -> int:
    """As many as take about a second, where making a table costs so much."""
    size = min(columns.values.shape)
    nanoseconds = columns.values.size * (nanoseconds_per_cell + size / 80) + size**3 / 20
    return int(np.clip(1e9 / nanoseconds, 1, 100))


def products(tables: Floats) -> Floats:
    """Of the shorter side of each table."""
    short = tables if tables.shape[1] <= tables.shape[2] else tables.mT
    return summed_products([short[0].T])[None] if short.size >= VERY_LARGE else short @ short.mT


class Direct:
    trusted = True

    def __init__(self, columns: Columns, centring: Centring | None) -> None:
        self.columns, self.centring = columns, centring
        size = min(columns.values.shape)
        self.round_draws = round_draws(columns, 3)
        # Centring would spoil a table that is rotated again.
        self.in_place = not centring and columns.values.size > LARGE
        self.round_bytes = (1 if self.in_place else 3) * columns.nbytes + size**2 * columns.dtype.itemsize

    def tables(self, rng: np.random.Generator, draws: int) -> Iterator[Floats]:
        """In batches (tables × p × n), each of which may overwrite the last."""
        shuffled = self.columns.tables_in_place if self.in_place else self.columns.tables
        return map(self._centred, shuffled(rng, draws))

    def grams(self, rng: np.random.Generator, draws: int) -> Iterator[Floats]:
        batches = map(products, self.tables(rng, draws))
        # NumPy lets other threads run only while it decomposes many small matrices at once.
        return (
            iter([np.concatenate(list(batches))]) if min(self.columns.values.shape) < SINGLE_FROM else batches
        )

    def _centred(self, tables: Floats) -> Floats:
        if self.centring:
            self.centring.apply(tables)
        return tables
