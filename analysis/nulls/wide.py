"""The route for many columns: the products of a group of columns serve several draws.

The n × n products of a shuffled table are the sum of those of its groups of columns. A draw reorders the
rows of each group on their own, which only reorders that group's products. Dependent rows get
random signs instead.
"""

from collections.abc import Iterator

import numpy as np

from pcascope.analysis.algebra import squared_norms
from pcascope.analysis.arrays import Floats, Indices, Mask, Matrix
from pcascope.analysis.blocks import CACHED_CELLS, blocks
from pcascope.analysis.nulls.centring import Centring
from pcascope.analysis.nulls.columns import Columns, root_ratio
from pcascope.analysis.nulls.flips import Coefficients, random_signs
from pcascope.analysis.nulls.gaps import order_by_pattern, overlaps, trustworthy

_STEPS_PER_DOUBLING = 64


def suits(columns: Columns) -> bool:
    return _group_count(columns) >= 8


def _group_count(columns: Columns) -> int:
    """More groups make a draw dearer and let more draws share a shuffle; this balances the two."""
    return min(int(np.sqrt(columns.sources / 25)), 2 * columns.sources // columns.values.shape[1])


class Wide:
    def __init__(self, columns: Columns, centring: Centring | None) -> None:
        self.columns, self.centring = columns, centring
        p, n = columns.values.shape
        count = _group_count(columns)
        self.sharing = int(0.72 * count)  # draws from one set of products
        self.round_draws = min(100, max(self.sharing, max(2**21, n * p // 2) // n**2))
        self.round_bytes = (self.round_draws * n**2 * columns.dtype.itemsize) + 8 * columns.nbytes // count
        squares = squared_norms(columns.values.T)
        if centring:
            self.total = squares[len(centring.squares) :].sum() + centring.squares.sum()
            squares[: len(centring.weights)] *= centring.weights**2
            self.counts, self.shared_weight = _shared_weight(centring)
        self.groups = _groups(columns, squares, count)
        # Rows change places only with rows of their kind: those that mostly have the group's cells, or not.
        self.lacking = np.zeros((count, n), dtype=bool)
        self.means: Floats | None = None
        self.trusted = True
        if columns.observed is not None:
            self._follow_gaps(columns.observed, squares)

    def grams(self, rng: np.random.Generator, draws: int) -> Iterator[Floats]:
        n = self.columns.values.shape[1]
        grams = np.zeros((draws, n, n), self.columns.dtype)
        sums = np.zeros((2, draws, n))
        shares, flipped = list(blocks(draws, 1, self.sharing)), isinstance(self.columns, Coefficients)
        for index, variables in enumerate(self.groups):
            moves = _Signs(rng, n, draws) if flipped else _Orders(rng, self.lacking[index], draws)
            batches = self.columns.part(variables).tables(rng, len(shares), self.sharing)
            for share, table in zip(shares, (table for batch in batches for table in batch), strict=True):
                if self.centring:
                    sums[:, share] += moves.of_sums(_scale_and_sum(table, variables, self.centring), share)
                gram = table.T @ table
                if self.means is not None:
                    gram -= self.means[index]
                moves.add(gram, share, grams[share])
        if self.means is not None:
            grams *= self.corrections
            grams += self.means.sum(axis=0)
            sums *= np.diag(self.corrections)
        if self.centring:
            self._centre(grams, sums[0] / self.counts, sums[1])
        yield grams

    def _centre(self, grams: Floats, means: Floats, weighted_sums: Floats) -> None:
        """With row means m and weights w, Σ w²(x − m)(x − m)' = Σ w²xx' − hm' − mh' for h = Σ w²(x − m/2)."""
        own = np.diag(self.shared_weight)
        halves = weighted_sums / np.where(own > 0, own, np.inf) - means / 2
        for gram, mean, half in zip(grams, means, halves, strict=True):
            gram -= self.shared_weight * (np.outer(half, mean) + np.outer(mean, half))
            gram *= self.total / np.trace(gram)  # as rescaling each variable would

    def _follow_gaps(self, observed: Mask, squares: Floats) -> None:
        """Find each product's mean with the gaps in place, and the factor that restores its variance."""
        n, dtype = observed.shape[1], self.columns.dtype
        counts = np.count_nonzero(observed, axis=1)
        variances = squares / counts
        self.means = np.empty((len(self.groups), n, n), dtype)
        wanted, moved = np.zeros((2, n, n))
        for index, variables in enumerate(self.groups):
            seen, variance = observed[variables].astype(dtype), variances[variables]
            self.lacking[index] = seen.mean(axis=0) < 0.5
            self.means[index] = _moment(seen, variance, -variance / np.maximum(counts[variables] - 1, 1))
            spread = _moment(seen, variance**2, variance**2)
            wanted += spread
            moved += _averaged(spread, self.lacking[index])
        self.corrections = root_ratio(wanted, moved).astype(dtype)
        self.trusted = trustworthy(self.corrections, moved, len(observed))


def _groups(columns: Columns, squares: Floats, count: int) -> list[Indices]:
    """The variables of each group: alike in their gaps, or else dealt out so that no group dominates."""
    group_of = np.empty(columns.sources, dtype=np.intp)
    ranks = np.arange(columns.sources)
    if columns.observed is None:
        sizes = np.bincount(columns.source, squares)
        # Scaled columns differ only by rounding, which differs by processor and must not decide.
        steps = np.round(np.log2(np.maximum(sizes / sizes.max(), 1e-30)) * _STEPS_PER_DOUBLING)
        group_of[np.argsort(steps, kind="stable")] = ranks % count
    else:
        observed = columns.observed[np.searchsorted(columns.source, ranks)].T
        group_of[order_by_pattern(observed, overlaps(observed))] = ranks * count // columns.sources
    return [np.flatnonzero(group_of[columns.source] == group) for group in range(count)]


class _Orders:
    """For each draw, a new order of a group's rows."""

    def __init__(self, rng: np.random.Generator, lacking: Mask, draws: int) -> None:
        self.orders = np.empty((draws, len(lacking)), dtype=np.intp)
        for kind in (lacking, ~lacking):
            self.orders[:, kind] = rng.permuted(np.tile(np.flatnonzero(kind), (draws, 1)), axis=1)

    def of_sums(self, sums: Floats, draws: slice) -> Floats:
        return sums[:, self.orders[draws]]

    def add(self, gram: Floats, draws: slice, totals: Floats) -> None:
        for some in blocks(len(totals), gram.size, CACHED_CELLS):
            order = self.orders[draws][some]
            by_column = gram.take(order, axis=1).reshape(-1, len(gram))  # each row, once for each draw
            totals[some] += by_column.take(order * len(order) + np.arange(len(order))[:, None], axis=0)


class _Signs:
    """For each draw, new signs of a group's rows."""

    def __init__(self, rng: np.random.Generator, rows: int, draws: int) -> None:
        self.signs = random_signs(rng, draws, rows).astype(np.float32)

    def of_sums(self, sums: Floats, draws: slice) -> Floats:
        return sums[:, None] * self.signs[draws]

    def add(self, gram: Floats, draws: slice, totals: Floats) -> None:
        for some in blocks(len(totals), gram.size, CACHED_CELLS):
            signs = self.signs[draws][some]
            totals[some] += gram * signs[:, None] * signs[:, :, None]


def _moment(seen: Floats, alone: Floats, paired: Floats) -> Matrix:
    """Sums over the variables that two rows both have; on the diagonal, over those that the row has."""
    moment = ((seen.T * paired.astype(seen.dtype)) @ seen).astype(float)
    np.fill_diagonal(moment, alone @ seen)
    return moment


def _averaged(moment: Matrix, lacking: Mask) -> Matrix:
    """The mean of a moment over all the orders of the rows."""
    kinds, kind = np.column_stack([~lacking, lacking]).astype(float), lacking.astype(np.intp)
    sizes, diagonal = kinds.sum(axis=0), np.diag(moment) @ kinds
    pairs = np.outer(sizes, sizes) - np.diag(sizes)
    averaged: Matrix = ((kinds.T @ moment @ kinds - np.diag(diagonal)) / np.maximum(pairs, 1))[kind][:, kind]
    np.fill_diagonal(averaged, (diagonal / np.maximum(sizes, 1))[kind])
    return averaged


def _scale_and_sum(table: Floats, variables: Indices, centring: Centring) -> Floats:
    """Scale the numeric variables in place. Returns the rows' plain and weighted sums, for `_centre`."""
    weights = centring.weights[variables[variables < len(centring.weights)]].astype(table.dtype)
    numeric = table[: len(weights)]
    sums: Floats = np.stack([np.ones_like(weights), weights**2]) @ numeric
    numeric *= weights[:, None]
    return sums


def _shared_weight(centring: Centring) -> tuple[Floats, Matrix]:
    """How many numeric cells each row has, and Σ w² over those that two rows both have."""
    parts = [(centring.seen[some], centring.weights[some] ** 2) for some in blocks(*centring.seen.shape)]
    shared = np.asarray(sum(_moment(seen.astype(float), square, square) for seen, square in parts))
    return np.maximum(centring.seen.sum(axis=0, dtype=float), 1), shared
