"""The choice among the three ways to draw the null."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from pcascope.analysis.arrays import Floats
from pcascope.analysis.nulls import tall, wide
from pcascope.analysis.nulls.centring import Centring, undo_centring
from pcascope.analysis.nulls.columns import Columns
from pcascope.analysis.nulls.direct import Direct
from pcascope.analysis.prepared import Prepared


class Route(Protocol):
    round_draws: int
    round_bytes: int  # roughly what a thread holds while it draws a round
    trusted: bool  # whether it can follow this table's missing cells

    def grams(self, rng: np.random.Generator, draws: int) -> Iterator[Floats]:
        """Sums of products of the shuffled tables' shorter side, in batches (draws × size × size)."""


def choose_route(prepared: Prepared) -> Route:
    columns, centring = _columns(prepared)
    route: Route | None = None
    if tall.suits(columns):
        route = tall.Tall(columns, centring)
    elif wide.suits(columns):
        route = wide.Wide(columns, centring)
    return route if route and route.trusted else Direct(columns, centring)


def shuffled_tables(prepared: Prepared, rng: np.random.Generator, count: int) -> Iterator[Floats]:
    """Whole tables under the null, for other statistics than eigenvalues. Each overwrites the last."""
    columns, centring = _columns(prepared)
    table = np.empty(columns.values.shape, columns.dtype)
    for _ in range(count):
        columns.shuffle_into(table, rng)
        if centring:
            centring.apply(table[None])
        yield table.T


def _columns(prepared: Prepared) -> tuple[Columns, Centring | None]:
    gaps = prepared.missing
    columns = Columns(
        values=np.asarray(prepared.tested).T,
        source=np.unique(prepared.source_of, return_inverse=True)[1],
        observed=np.ascontiguousarray(~gaps.T) if gaps is not None and gaps.any() else None,
        # Beside a large variance, single precision would lose the small ones.
        dtype=np.dtype(np.float32 if prepared.scale == "unit" else np.float64),
    )
    divisors = prepared.divisors[~prepared.dummies]
    return undo_centring(columns, divisors) if prepared.row_centred and len(divisors) > 1 else (columns, None)
