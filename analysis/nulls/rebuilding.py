"""Whole tables under the null, which undergo all that the real one did after its columns were independent."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pcascope.analysis.algebra import squared_norms
from pcascope.analysis.arrays import Floats, Indices, Mask
from pcascope.analysis.design import Design
from pcascope.analysis.nulls.centring import Centring, undo_centring
from pcascope.analysis.nulls.columns import Columns, root_ratio
from pcascope.analysis.nulls.direct import LARGE, products, round_draws
from pcascope.analysis.nulls.flips import Coefficients
from pcascope.analysis.prepared import Prepared


def independent_columns(prepared: Prepared) -> tuple[Columns, Centring | None]:
    """The columns that have nothing in common under the null, and the centring that their rows then need."""
    values, gaps, source = np.asarray(prepared.tested), prepared.missing, prepared.source_of
    if origin := prepared.origin:
        inputs, dummies = origin.values.shape[1], prepared.dummies
        values = np.hstack([origin.values, values[:, dummies]])
        source = np.concatenate([np.arange(inputs), inputs + source[dummies]])
        gaps = np.zeros(values.shape, bool)
        gaps[:, :inputs] = False if origin.missing is None else origin.missing
        gaps[:, inputs:] = False if prepared.missing is None else prepared.missing[:, dummies]
    columns = Columns(
        values=values.T,
        source=np.unique(source, return_inverse=True)[1],
        observed=np.ascontiguousarray(~gaps.T) if gaps is not None and gaps.any() else None,
        # Beside a large variance, single precision would lose the small ones.
        dtype=np.dtype(np.float32 if prepared.scale == "unit" and not origin else np.float64),
    )
    divisors = prepared.divisors[~prepared.dummies]
    return undo_centring(columns, divisors) if prepared.row_centred and len(divisors) > 1 else (columns, None)


class Rebuilding:
    """The route for any design and any preparation."""

    trusted = True

    def __init__(self, prepared: Prepared, design: Design | None) -> None:
        self.prepared, self.basis = prepared, design.basis if design else None
        self.columns, self.centring = independent_columns(prepared)
        self.round_draws, self.round_bytes = round_draws(self.columns, 30), 6 * self.columns.nbytes
        self.numeric = int(np.count_nonzero(~prepared.dummies))
        self.squares = squared_norms(prepared.tested)[: self.numeric]
        if design and design.basis:
            self.coefficients = Coefficients.of(_bridged(self.columns, design.order), design.basis)
            self.source_squares = np.bincount(self.columns.source, squared_norms(self.columns.values.T))

    def grams(self, rng: np.random.Generator, draws: int) -> Iterator[Floats]:
        return map(products, self.tables(rng, draws))

    def tables(self, rng: np.random.Generator, count: int) -> Iterator[Floats]:
        """In batches (tables × p × n), each of which may overwrite the last."""
        for tables in self._dealt(rng, count):
            if self.centring:
                self.centring.apply(tables)
            if self.prepared.origin or self.prepared.removed:
                yield np.stack([self._prepared_again(table) for table in tables])
            else:
                yield tables

    def _dealt(self, rng: np.random.Generator, count: int) -> Iterator[Floats]:
        if self.basis:
            for flipped in self.coefficients.tables(rng, count):
                yield self._with_gaps(self.basis.backward(flipped))
        elif self.columns.values.size <= LARGE or count > 1:
            yield from self.columns.tables(rng, count)
        else:  # in a third of the memory
            yield from self.columns.tables_in_place(rng, count)

    def _with_gaps(self, tables: Floats) -> Floats:
        """Put the gaps back in their places, and centre and scale what is left."""
        observed, source = self.columns.observed, self.columns.source
        if observed is None:
            return tables
        tables *= observed
        tables -= observed * (tables.sum(axis=2) / observed.sum(axis=1, dtype=tables.dtype))[..., None]
        for table in tables:
            squares = np.bincount(source, np.vecdot(table, table))
            table *= root_ratio(self.source_squares, squares)[source, None].astype(table.dtype)
        return tables

    def _prepared_again(self, table: Floats) -> Floats:
        origin, removed = self.prepared.origin, self.prepared.removed
        inputs = origin.values.shape[1] if origin else self.numeric
        numeric = origin.redo(table[:inputs].T) if origin else table[:inputs].T
        if removed:
            numeric = removed.residuals(numeric)
        numeric *= root_ratio(self.squares, squared_norms(numeric))
        return np.concatenate([numeric.T, table[inputs:]], dtype=table.dtype)


def _bridged(columns: Columns, order: Indices) -> Columns:
    """With a neighbour's value in each gap, since a mean there would make the rows seem less alike."""
    if columns.observed is None:
        return columns
    values = np.empty(columns.values.shape, columns.dtype)
    for variable, observed in enumerate(columns.observed):
        values[variable, order] = columns.values[variable, order][_last_seen(observed[order])]
    return replace(columns, values=values)


def _last_seen(observed: Mask) -> Indices:
    """For each place, the last observed one up to it; before the first, that one."""
    return np.maximum.accumulate(np.where(observed, np.arange(len(observed)), observed.argmax()))
