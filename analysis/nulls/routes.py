"""The choice among the ways to draw the null."""

from collections.abc import Iterator
from typing import Protocol, runtime_checkable

import numpy as np

from pcascope.analysis.arrays import Floats
from pcascope.analysis.design import Design
from pcascope.analysis.nulls import tall, wide
from pcascope.analysis.nulls.direct import Direct
from pcascope.analysis.nulls.flips import Coefficients, TallFlips
from pcascope.analysis.nulls.gaps import are_scattered
from pcascope.analysis.nulls.rebuilding import Rebuilding, independent_columns
from pcascope.analysis.nulls.removing import Removing
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.removed import Removed
from pcascope.analysis.variables.ratings import null_correlations

_NEGLIGIBLE_REMOVAL, _SLIGHT_REMOVAL = 1 / 500, 1 / 20  # of the rows' degrees of freedom, in a tall table


class Route(Protocol):
    round_draws: int
    round_bytes: int  # roughly what a thread holds while it draws a round
    trusted: bool  # whether it can follow this table's missing cells

    def grams(self, rng: np.random.Generator, draws: int) -> Iterator[Floats]:
        """Sums of products of the null tables' shorter side, in batches (draws × size × size)."""


@runtime_checkable
class TableRoute(Route, Protocol):
    def tables(self, rng: np.random.Generator, draws: int, /) -> Iterator[Floats]:
        """The null tables themselves, in batches (tables × p × n), each of which may overwrite the last."""


def choose_route(prepared: Prepared, design: Design | None = None, *, whole_tables: bool = False) -> Route:
    """Without a design, the rows are independent. With `whole_tables`, the route has them if any does."""
    if prepared.correlation == "polychoric":
        return Polychoric(Rebuilding(prepared, design))
    n, p = prepared.matrix.shape
    removed = prepared.removed
    if prepared.origin:
        return Rebuilding(prepared, design)
    if removed and removed.rank > _NEGLIGIBLE_REMOVAL * (n - p):
        quick = None if whole_tables else _after_removal(prepared, removed, design)
        return quick or Rebuilding(prepared, design)
    columns, centring = independent_columns(prepared)
    if design and design.basis:
        if columns.observed is not None and (centring or not are_scattered(columns.observed, columns.source)):
            return Rebuilding(prepared, design)
        columns = Coefficients.of(columns, design.basis)
    if whole_tables:
        return Direct(columns, centring)
    route: Route | None = None
    if tall.suits(columns):
        flipped = isinstance(columns, Coefficients)
        route = TallFlips(columns, centring) if flipped else tall.Tall(columns, centring)
    elif wide.suits(columns):
        route = wide.Wide(columns, centring)
    return route if route and route.trusted else Direct(columns, centring)


def _after_removal(prepared: Prepared, removed: Removed, design: Design | None) -> Route | None:
    """A fast route, where all variables underwent the removal alike."""
    plain = prepared.missing is None and not prepared.dummies.any() and not prepared.row_centred
    if not plain or (design and design.basis):
        return None
    columns = independent_columns(prepared)[0]
    if tall.suits(columns) and removed.rank <= _SLIGHT_REMOVAL * (len(prepared.rows) - columns.sources):
        return Removing(tall.Tall(columns, None), removed)
    return Removing(wide.Wide(columns, None), removed) if wide.suits(columns) else None


def shuffled_tables(
    prepared: Prepared, rng: np.random.Generator, count: int, design: Design | None = None
) -> Iterator[Floats]:
    """Whole tables under the null, for other statistics than eigenvalues. Each may overwrite the last."""
    return (table.T for tables in Rebuilding(prepared, design).tables(rng, count) for table in tables)


class Polychoric:
    """Each null table's correlations are estimated as those of the real one were."""

    trusted = True
    round_draws = 50

    def __init__(self, null: Rebuilding) -> None:
        self.null, self.round_bytes = null, null.round_bytes

    def grams(self, rng: np.random.Generator, draws: int) -> Iterator[Floats]:
        prepared = self.null.prepared
        tables = (table.T for batch in self.null.tables(rng, draws) for table in batch)
        return (matrix[None] * (len(prepared.matrix) - 1) for matrix in null_correlations(prepared, tables))
