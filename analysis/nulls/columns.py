"""Shuffling: each source column on its own, among its observed cells, with its dummies kept together."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pcascope.analysis.arrays import Floats, Indices, Mask
from pcascope.analysis.blocks import CACHED_CELLS, blocks

MOST_SHARING = 34  # tables from one shuffle


@dataclass(frozen=True)
class Columns:
    """A table on its side, so that each variable is contiguous."""

    values: Floats  # p × n, centred, with 0 in the missing cells
    source: Indices  # of each variable: 0, 1, ... and never decreasing
    observed: Mask | None  # p × n
    dtype: np.dtype[np.floating]  # of the shuffled tables

    @property
    def sources(self) -> int:
        return int(self.source[-1]) + 1

    @property
    def nbytes(self) -> int:
        """Of one shuffled table."""
        return self.values.size * self.dtype.itemsize

    def part(self, variables: Indices) -> Self:
        source = np.unique(self.source[variables], return_inverse=True)[1]
        observed = None if self.observed is None else self.observed[variables]
        return type(self)(self.values[variables], source, observed, self.dtype)

    def shuffled(self, rng: np.random.Generator) -> Iterator[tuple[slice, Floats]]:
        """One shuffle, a few variables at a time: their observed values end to end, in their new order."""
        p, n = self.values.shape
        orders = np.empty((0, n), dtype=np.intp)
        for some in blocks(p, n):
            source = self.source[some] - self.source[some.start]
            carried = int(some.start > 0 and self.source[some.start] == self.source[some.start - 1])
            last, orders = orders[-1:].copy() if carried else 0, np.empty((source[-1] + 1, n), dtype=np.intp)
            orders[:carried] = last  # where a column's dummies straddle two blocks
            orders[carried:] = np.arange(n)
            rng.permuted(orders[carried:], axis=1, out=orders[carried:])
            cells = orders
            if len(source) > 1:
                cells = orders[source]
                cells += n * np.arange(len(source))[:, None]
            values = self.values[some].astype(self.dtype, order="C")
            if self.observed is None:
                yield some, values.take(cells.ravel())
            else:
                np.copyto(values, np.nan, where=~self.observed[some])
                moved = values.take(cells.ravel())
                yield some, moved[~np.isnan(moved)]

    def tables(self, rng: np.random.Generator, count: int, uses: int = 1) -> Iterator[Floats]:
        """Shuffled tables, in batches (tables × p × n), of which each will serve `uses` draws.

        A shuffled column that is rotated is still uniformly shuffled, and rotating is a mere copy. So one
        shuffle serves several tables: few enough that two columns seldom meet at the same lag twice.
        """
        p, n = self.values.shape
        lengths = np.full(p, n) if self.observed is None else np.count_nonzero(self.observed, axis=1)
        starts = 2 * (np.cumsum(lengths) - lengths)
        source_lengths = np.empty(self.sources, dtype=np.intp)
        source_lengths[self.source] = lengths
        filled = None if self.observed is None else np.arange(n) < lengths[:, None]
        # Where each cell's value stands among the observed ones, of which a rotation holds n.
        places = None if self.observed is None else self.observed.cumsum(axis=1) - self.observed
        places = None if places is None else (places + n * np.arange(p)[:, None]).ravel()
        ring = np.zeros(2 * lengths.sum() + n, self.dtype)  # each variable's observed values, twice over
        rotations = sliding_window_view(ring, n)
        for sharing in blocks(count, 1, _sharing(lengths, uses)):
            for some, values in self.shuffled(rng):
                twice = ring[starts[some.start] :][: 2 * len(values)]
                if filled is None:
                    twice.reshape(-1, 2, n)[:] = values.reshape(-1, 1, n)
                else:
                    twice[:] = np.tile(placed(values, filled[some]), 2)[np.tile(filled[some], 2)]
            for batch in blocks(sharing.stop - sharing.start, p * n, CACHED_CELLS):
                shifts = rng.integers(source_lengths, size=(batch.stop - batch.start, self.sources))
                tables = rotations[starts + shifts[:, self.source]]
                if places is not None:
                    tables = tables.reshape(len(tables), -1).take(places, axis=1).reshape(tables.shape)
                    tables *= self.observed
                yield tables
                del tables  # or two would be held while the next is made

    def tables_in_place(self, rng: np.random.Generator, count: int) -> Iterator[Floats]:
        """The same one at a time, in a third of the memory: each table is the last one, rotated again."""
        p, n = self.values.shape
        lengths = np.full(p, n) if self.observed is None else np.count_nonzero(self.observed, axis=1)
        table = np.empty((p, n), self.dtype)
        cells = table.ravel()
        # To close up a variable's observed values, its last few stand in its gaps while it is rotated.
        gaps = early_gaps = last_values = np.arange(0)
        if self.observed is not None:
            early = np.arange(n) < lengths[:, None]
            gaps, early_gaps, last_values = map(
                np.flatnonzero, (~self.observed, early & ~self.observed, ~early & self.observed)
            )
        for sharing in blocks(count, 1, _sharing(lengths)):
            self.shuffle_into(table, rng)
            yield table[None]
            for _ in range(sharing.start + 1, sharing.stop):
                cells[early_gaps] = cells[last_values]
                _rotate(table, lengths, (rng.random(self.sources)[self.source] * lengths).astype(np.intp))
                cells[last_values] = cells[early_gaps]
                cells[gaps] = 0
                yield table[None]

    def shuffle_into(self, table: Floats, rng: np.random.Generator) -> None:
        for some, values in self.shuffled(rng):
            seen = self.observed
            table[some] = values.reshape(table[some].shape) if seen is None else placed(values, seen[some])


def _rotate(table: Floats, lengths: Indices, shifts: Indices) -> None:
    """The first so many cells of each row, in place. The other cells are spoilt."""
    p, n = table.shape
    twice = np.zeros((max(1, CACHED_CELLS // n), 2 * n), table.dtype)
    windows = sliding_window_view(twice, n, axis=1, writeable=True)
    for some in blocks(p, 1, len(twice)):
        rows = np.arange(some.stop - some.start)
        twice[: len(rows), :n] = table[some]
        windows[rows, lengths[some]] = table[some]
        table[some] = windows[rows, shifts[some]]


def _sharing(lengths: Indices, uses: int = 1) -> int:
    """How many tables one shuffle may serve."""
    return min(int(np.median(lengths)) // max(12, uses), MOST_SHARING)


def placed(values: Floats, observed: Mask) -> Floats:
    """The values in the observed cells, and 0 in the others."""
    table = np.zeros(observed.shape, values.dtype)
    table[observed] = values
    return table


def root_ratio(wanted: Floats, found: Floats) -> Floats:
    """The factor that turns one sum of squares into another; 0 where there is nothing to scale."""
    return np.sqrt(np.maximum(wanted, 0) / np.where(found > 0, found, np.inf))
