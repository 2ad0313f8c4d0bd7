"""For dependent rows, random signs in the design's basis take the place of shuffling."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pcascope.analysis.algebra import squared_norms
from pcascope.analysis.arrays import Floats
from pcascope.analysis.blocks import CACHED_CELLS, blocks
from pcascope.analysis.design.basis import Basis
from pcascope.analysis.nulls.centring import Centring
from pcascope.analysis.nulls.columns import Columns

_ROW_GROUPS = 32  # with fewer, the draws of a round would be too alike


def random_signs(rng: np.random.Generator, *shape: int) -> NDArray[np.int8]:
    count = int(np.prod(shape))
    bits = np.unpackbits(np.frombuffer(rng.bytes(-(-count // 8)), np.uint8), count=count)
    return (2 * bits.view(np.int8) - 1).reshape(shape)


@dataclass(frozen=True)
class Coefficients(Columns):
    """Columns in the basis. It is orthonormal, so their eigenvalues need no way back to the rows."""

    @classmethod
    def of(cls, columns: Columns, basis: Basis) -> Self:
        p, n = columns.values.shape
        values = np.empty((p, n - 1), columns.dtype)
        for some in blocks(p, n):
            values[some] = basis.forward(columns.values[some])
        return cls(values, columns.source, None, columns.dtype)

    def tables(self, rng: np.random.Generator, count: int, uses: int = 1) -> Iterator[Floats]:
        p, n = self.values.shape
        for batch in blocks(count, p * n, CACHED_CELLS):
            signs = random_signs(rng, batch.stop - batch.start, self.sources, n)
            yield np.multiply(
                self.values, signs if self.sources == p else signs[:, self.source], dtype=self.dtype
            )

    def tables_in_place(self, rng: np.random.Generator, count: int) -> Iterator[Floats]:
        return self.tables(rng, count)


class TallFlips:
    """The route for many dependent rows: the products within a few groups of rows serve a whole round.

    A draw gives each column one more random sign in each group, which only changes the signs of products.
    """

    trusted = True
    round_draws = 100

    def __init__(self, columns: Columns, centring: Centring | None) -> None:
        self.columns, self.centring = columns, centring
        # A few slow waves may hold most of the variance. Dealt out in turn, each gets a sign of its own.
        loudest_first = np.argsort(-squared_norms(columns.values).astype(np.float32), kind="stable")
        groups = (np.sort(loudest_first[start::_ROW_GROUPS]) for start in range(_ROW_GROUPS))
        self.groups = [columns.values.take(rows, axis=1) for rows in groups]
        self.round_bytes = 3 * _ROW_GROUPS * len(columns.values) ** 2 * columns.dtype.itemsize

    def grams(self, rng: np.random.Generator, draws: int) -> Iterator[Floats]:
        sources, source = self.columns.sources, self.columns.source
        flipped = (group * random_signs(rng, sources, group.shape[1])[source] for group in self.groups)
        products = np.stack([group @ group.T for group in flipped], axis=1)  # p × groups × p
        for batch in blocks(draws, len(source) ** 2):
            signs = random_signs(rng, batch.stop - batch.start, _ROW_GROUPS, sources)[..., source]
            grams = np.stack([self._signed_sum(products, each.astype(products.dtype)) for each in signs])
            if self.centring:
                self.centring.apply_to_products(grams, self.centring.gap_effect())
            yield grams

    @staticmethod
    def _signed_sum(products: Floats, signs: Floats) -> Floats:
        """Entry (i, j) is the sum over the groups of their product, times their signs of i and of j."""
        return (np.ascontiguousarray(signs.T)[:, None] @ (products * signs))[:, 0]
