"""The route for many rows: one shuffle and its Fourier transform serve a whole round.

The shuffled rows are cut into blocks. A draw rotates every block of a column by that column's own shift, so
the product of two columns is their circular cross-correlation at the difference of their shifts.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from pcascope.analysis.arrays import Floats, Mask
from pcascope.analysis.blocks import CACHED_CELLS, blocks
from pcascope.analysis.nulls.centring import Centring
from pcascope.analysis.nulls.columns import Columns, placed, root_ratio
from pcascope.analysis.nulls.gaps import order_by_pattern, overlaps, trustworthy

_FEWEST_ROWS, _FEWEST_DRAWS = 1_500, 5  # below these the direct route is as quick
_LONG, _MANY_COLUMNS = 50_000, 256
_SPARE_PRODUCTS = 3_000_000  # what a round may hold, however small the table


def suits(columns: Columns) -> bool:
    p, n = columns.values.shape
    return n >= max(_FEWEST_ROWS, p) and _round_draws(n, p) >= _FEWEST_DRAWS


class Tall:
    def __init__(self, columns: Columns, centring: Centring | None) -> None:
        self.columns, self.centring = columns, centring
        p, n = columns.values.shape
        self.round_draws = _round_draws(n, p)
        # Lags outnumber draws, so that two draws share few products. Among many products, each counts less.
        self.length = _block_length(n, (8 if p <= _MANY_COLUMNS else 4) * self.round_draws)
        self.blocks = n // self.length
        self.round_bytes = columns.nbytes + self.round_draws * p**2 * columns.dtype.itemsize // 2 + 24 * n
        self.layout: Mask | None = None
        self.corrections: Floats | None = None
        self.trusted = True
        if columns.observed is not None:
            self._follow_gaps(columns.observed)
        if centring:
            self.gap_effect = centring.gap_effect()
            # That restores the mean. The variance is off by about the share of gaps over the variables.
            self.trusted &= bool(1 - centring.seen.mean() <= len(centring.seen) / 200)

    def grams(self, rng: np.random.Generator, draws: int) -> Iterator[Floats]:
        p, strips = len(self.columns.source), self._lower_strips(rng, draws)
        for batch in blocks(draws, p**2):
            grams = np.empty((batch.stop - batch.start, p, p), self.columns.dtype)
            for some, strip in strips:
                grams[:, some, : some.stop], grams[:, : some.stop, some] = strip[batch], strip[batch].mT
            if self.centring:
                self.centring.apply_to_products(grams, self.gap_effect)
            yield grams

    def _lower_strips(self, rng: np.random.Generator, draws: int) -> list[tuple[slice, Floats]]:
        """The products of a few variables with all up to them, in every draw: half the memory of squares."""
        spectra, leftover = self._transformed_shuffle(rng)
        p, source = len(leftover), self.columns.source
        shifts = rng.integers(self.length, size=(draws, self.columns.sources), dtype=np.int32)[:, source]
        fixed = leftover @ leftover.T
        strips: list[tuple[slice, Floats]] = []
        height = min(p // 6 + 1, max(4, p // 32, CACHED_CELLS // (p * self.length)))
        # The longest first, so that their working arrays come while little else is held.
        for some in reversed(list(blocks(p, 1, height))):
            upto = slice(some.stop)
            by_lag = fft.irfft(spectra[:, some].conj() @ spectra[:, upto].mT, self.length, axis=0)
            lags = shifts[:, None, upto] - shifts[:, some, None]
            strip = _at_lags(by_lag, lags) + fixed[some, upto]
            if self.corrections is not None:
                strip *= self.corrections[some, upto]
            strips.append((some, strip))
        return strips

    def _transformed_shuffle(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """The blocks' spectra (frequencies × p × blocks), and the few rows that fill no block.

        Row r lies in block r mod blocks, which lets one transform run along many blocks at once.
        """
        p, n = self.columns.values.shape
        whole, dtype = self.length * self.blocks, self.columns.dtype
        spectra = np.empty((self.length // 2 + 1, p, self.blocks), np.result_type(dtype, np.complex64))
        leftover = np.empty((p, n - whole), dtype)
        for some, values in self.columns.shuffled(rng):
            table = values.reshape(-1, n) if self.layout is None else placed(values, self.layout[some])
            cut = table[:, :whole].reshape(-1, self.length, self.blocks)
            spectra[:, some] = fft.rfft(cut, axis=1).swapaxes(0, 1)
            leftover[some] = table[:, whole:]
        return spectra, leftover

    def _follow_gaps(self, observed: Mask) -> None:
        """Put rows of like pattern in one block, and correct for the patterns that still mix."""
        p, whole, source = len(observed), self.length * self.blocks, self.columns.source
        shared = overlaps(observed)
        order = order_by_pattern(observed, shared)
        in_blocks = order[:whole].reshape(self.blocks, self.length)
        order[:whole] = np.random.default_rng(0).permuted(in_blocks, axis=1).T.ravel()
        self.layout = observed.take(order, axis=1)
        counts = self.layout[:, :whole].reshape(p, self.length, self.blocks).sum(axis=1, dtype=np.int32)
        expected = counts @ (counts.T / self.length) + overlaps(self.layout[:, whole:])
        corrections = np.where(source[:, None] == source, 1, root_ratio(shared, expected))
        self.corrections = corrections.astype(self.columns.dtype)
        variances = expected / np.outer(np.diag(shared), np.diag(shared))
        self.trusted = trustworthy(corrections, variances, observed.shape[1])


def _at_lags(by_lag: Floats, lags: NDArray[np.int32]) -> Floats:
    """Each pair's product at its lag in each draw. A negative lag counts from the end, as an index does."""
    pairs = np.arange(by_lag[0].size).reshape(by_lag[0].shape)
    return np.asarray(by_lag.take(lags * np.intp(pairs.size) + pairs))


def _round_draws(n: int, p: int) -> int:
    """As many as the rows have lags for, and whose products take a third of the table's memory or 6 MB."""
    return min(300 if n >= _LONG else 100, n // 32, max(_SPARE_PRODUCTS, 4 * n * p // 3) // p**2)


def _block_length(n: int, least: int) -> int:
    """A length that transforms quickly and leaves few rows over, since those rest within a round."""
    quick = sorted({fft.next_fast_len(length) for length in range(least, 2 * least)})
    return min(quick, key=lambda length: max(n % length, n // 500))
