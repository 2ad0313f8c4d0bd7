"""The products of a model's basis with a response, over many rearrangements of the rows."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Floats, Indices, Matrix
from pcascope.analysis.blocks import blocks
from pcascope.analysis.parallel import parallel_map

# From so many rows on, a few shuffles of the response are each paired with many shuffles of the basis. Every
# pair is a uniformly random rearrangement, and 80 shuffles give 1,000 of them.
CROSSED_FROM = 1_000
_MOST_ENUMERATED_ROWS = 200
_ROUND_DRAWS, _ROUND_CELLS = 1_000, 8_000_000
_PART_ROWS, _GATHERED_CELLS = 10_000, 250_000


@dataclass(frozen=True)
class Exchange:
    """Rows change places within their block. With `flips`, they also change sign."""

    blocks: Indices
    flips: bool = False

    def orders(self, count: int, rng: np.random.Generator) -> Indices:
        """Rearrangements × rows."""
        n = len(self.blocks)
        if not self.blocks.any():
            return rng.permuted(np.broadcast_to(np.arange(n), (count, n)), axis=1)
        places = np.argsort(np.argsort(self.blocks))
        return (self.blocks + rng.random((count, n))).argsort(axis=1)[:, places]

    def every_order(self, basis: Matrix, most: int) -> Indices | None:
        """Each rearrangement that gives another basis, if there are no more than `most`."""
        if self.flips or len(basis) > _MOST_ENUMERATED_ROWS:
            return None
        keys = np.column_stack([self.blocks, basis.round(9) + 0.0])  # adding 0 turns −0 into 0
        _, firsts, kinds = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        # A row stands for all of its block that are like it.
        members = [firsts[kinds[self.blocks == block]].tolist() for block in np.unique(self.blocks)]
        if math.prod(map(_count_orders, members)) > most:
            return None
        orders = [[*itertools.chain(*parts)] for parts in itertools.product(*map(_distinct_orders, members))]
        return np.array(orders)[:, np.argsort(np.argsort(self.blocks, kind="stable"))]


def shuffled_products(
    basis: Matrix, response: Matrix, exchange: Exchange, count: int, rng: np.random.Generator
) -> Iterator[Floats]:
    """In rounds of rearrangements × the basis's columns × the response's."""
    (n, m), p = basis.shape, response.shape[1]
    precision: type[np.floating] = np.float32 if n >= CROSSED_FROM else np.float64
    left, right = np.ascontiguousarray(basis, precision), np.ascontiguousarray(response, precision)
    per_round = max(1, min(_ROUND_DRAWS, _ROUND_CELLS // (m * p)))
    for start in range(0, count, per_round):
        draws = min(per_round, count - start)
        if n < CROSSED_FROM:
            yield _crossed(_Shuffled.of(left, exchange, draws, rng), _Shuffled(right, np.arange(n)[None]))
        else:
            # A shuffle costs as much as moving about ten columns.
            few = round(np.sqrt(draws * (m + 10) / (p + 10)).clip(1, draws))
            bases = _Shuffled.of(left, exchange, -(-draws // few), rng)
            yield _crossed(bases, _Shuffled.of(right, exchange, few, rng))[:draws]


def products_in(orders: Indices, basis: Matrix, response: Matrix) -> Floats:
    """The same for given rearrangements."""
    return _crossed(_Shuffled(basis, orders), _Shuffled(response, np.arange(len(response))[None]))


@dataclass(frozen=True)
class _Shuffled:
    """Copies of a matrix, each with its rows in another order. They are made a few rows at a time."""

    values: Floats
    orders: Indices

    @classmethod
    def of(cls, values: Floats, exchange: Exchange, count: int, rng: np.random.Generator) -> "_Shuffled":
        orders = exchange.orders(count, rng)
        if not exchange.flips:
            return cls(values, orders)
        return cls(np.vstack([values, -values]), orders + len(values) * rng.integers(2, size=orders.shape))

    @property
    def width(self) -> int:
        return len(self.orders) * int(self.values.shape[1])

    def side_by_side(self, rows: slice) -> Floats:
        return self.values.take(self.orders[:, rows].T, axis=0).reshape(-1, self.width)


def _crossed(bases: _Shuffled, responses: _Shuffled) -> Floats:
    """Every copy of the basis times every copy of the response."""
    n, m, p = bases.orders.shape[1], bases.values.shape[1], responses.values.shape[1]
    step = max(200, _GATHERED_CELLS // (bases.width + responses.width))

    def part(rows: slice) -> Floats:
        total = np.zeros((bases.width, responses.width), bases.values.dtype)
        for start in range(rows.start, rows.stop, step):
            some = slice(start, min(start + step, rows.stop))
            total += bases.side_by_side(some).T @ responses.side_by_side(some)
        return total

    total = part(slice(0, n)) if n <= _PART_ROWS else sum(parallel_map(part, blocks(n, 1, _PART_ROWS)))
    return np.reshape(total, (len(bases.orders), m, -1, p)).swapaxes(1, 2).reshape(-1, m, p)


def _count_orders(items: list[int]) -> int:
    return math.factorial(len(items)) // math.prod(map(math.factorial, Counter(items).values()))


def _distinct_orders(items: list[int]) -> Iterator[list[int]]:
    if len(set(items)) == 1:
        yield items
        return
    for first in sorted(set(items)):
        at = items.index(first)
        for rest in _distinct_orders(items[:at] + items[at + 1 :]):
            yield [first, *rest]
