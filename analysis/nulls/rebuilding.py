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
from pcascope.analysis.preparing.origin import Origin

_SMALL_REMOVAL = 40  # degrees of freedom


def independent_columns(prepared: Prepared) -> tuple[Columns, Centring | None]:
    """The columns that have nothing in common under the null, and the centring that their rows then need."""
    values, gaps, source = np.asarray(prepared.tested), prepared.missing, prepared.source_of
    origin, only_closed = prepared.origin, _only_closed(prepared)
    if origin and only_closed:
        values = values.copy(order="F")
        for closure in origin.closures:
            values[:, closure.parts] = origin.values[:, closure.parts]
    elif origin:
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
        dtype=np.dtype(
            np.float32 if prepared.scale == "unit" and (only_closed or not origin) else np.float64
        ),
    )
    divisors = prepared.divisors[~prepared.dummies]
    return undo_centring(columns, divisors) if prepared.row_centred and len(divisors) > 1 else (columns, None)


def _only_closed(prepared: Prepared) -> bool:
    """Whether a fixed total is all that ties the variables together, so that little must be done again."""
    origin = prepared.origin
    if not origin or origin.steps or origin.ranked or origin.transform.kind != "none":
        return False
    return np.array_equal(origin.chosen, np.arange(origin.values.shape[1]))


class Rebuilding:
    """The route for any design and any preparation."""

    trusted = True

    def __init__(self, prepared: Prepared, design: Design | None) -> None:
        self.prepared, self.basis = prepared, design.basis if design else None
        self.columns, self.centring = independent_columns(prepared)
        self.round_draws, self.round_bytes = round_draws(self.columns, 30), 6 * self.columns.nbytes
        self.numeric = int(np.count_nonzero(~prepared.dummies))
        self.squares = squared_norms(prepared.tested)[: self.numeric]
        self.span = None  # of a small removal, which is quicker as two products
        if (removed := prepared.removed) and removed.rank < _SMALL_REMOVAL:
            levels = (np.eye(removed.codes.max() + 1) / np.sqrt(np.bincount(removed.codes)))[removed.codes]
            self.span = np.hstack([levels, removed.basis], dtype=self.columns.dtype)
        if design and design.basis:
            self.coefficients = Coefficients.of(_bridged(self.columns, design.order), design.basis)
            self.source_squares = self._by_source(squared_norms(self.columns.values.T))

    def grams(self, rng: np.random.Generator, draws: int) -> Iterator[Floats]:
        return map(products, self.tables(rng, draws))

    def tables(self, rng: np.random.Generator, count: int) -> Iterator[Floats]:
        """In batches (tables × p × n), each of which may overwrite the last."""
        for tables in self._dealt(rng, count):
            if self.centring:
                self.centring.apply(tables)
            yield self._prepared_again(tables)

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
        _centre_observed(tables, observed)
        for table in tables:
            squares = self._by_source(np.vecdot(table, table))
            table *= root_ratio(self.source_squares, squares)[source, None].astype(table.dtype)
        return tables

    def _by_source(self, squares: Floats) -> Floats:
        return np.asarray(np.bincount(self.columns.source, squares), float)

    def _prepared_again(self, tables: Floats) -> Floats:
        origin, removed = self.prepared.origin, self.prepared.removed
        if origin and _only_closed(self.prepared):
            self._close(tables, origin)
        elif origin:
            inputs = origin.values.shape[1]
            tables = np.stack([np.vstack([origin.redo(each[:inputs].T).T, each[inputs:]]) for each in tables])
        numeric = tables[:, : self.numeric]
        if self.span is not None:
            numeric -= numeric @ self.span @ self.span.T
        elif removed:
            numeric[:] = removed.residuals(numeric.reshape(-1, tables.shape[2]).T).T.reshape(numeric.shape)
        if origin or removed:
            numeric *= root_ratio(self.squares, np.vecdot(numeric, numeric))[..., None].astype(tables.dtype)
        return tables

    def _close(self, tables: Floats, origin: Origin) -> None:
        """Turn log amounts into centred shares, in place."""
        for closure in origin.closures:
            parts = tables[:, closure.parts]
            parts += (origin.means[closure.parts, None] - np.log(closure.total)).astype(tables.dtype)
            np.exp(parts, out=parts)
            parts /= parts.sum(axis=1, keepdims=True)
            if self.columns.observed is None:
                parts -= parts.mean(axis=2, keepdims=True)
            else:
                _centre_observed(parts, self.columns.observed[closure.parts])


def _centre_observed(tables: Floats, observed: Mask) -> None:
    """And put 0 in the gaps."""
    tables *= observed
    tables -= observed * (tables.sum(axis=2) / observed.sum(axis=1, dtype=tables.dtype))[..., None]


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
