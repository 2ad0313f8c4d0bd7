"""Is there one more component in what a factor fit leaves over?"""

from collections.abc import Iterator

import numpy as np
from scipy.special import gammaincc

from pcascope.analysis.algebra import (
    LARGEST_EXACT,
    VERY_LARGE,
    orthonormalise,
    runs,
    squared_norms,
    summed_products,
)
from pcascope.analysis.arrays import Floats, Indices, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.nulls.eigenvalues import as_products, by_lanczos, leading_eigenvalues
from pcascope.analysis.nulls.flips import random_signs
from pcascope.analysis.parallel import parallel_map
from pcascope.analysis.pca import LEADING
from pcascope.analysis.progress import Progress

SETTLED = 1e-6  # a p-value below this needs no more draws
_TRACY_WIDOM_SKEWNESS = 0.29
_LARGEST_DENSE = 200
_LOUDEST = 200
_BATCH_CELLS = 200_000
_FEWEST, _ENOUGH = 6, 30  # draws
_HOPELESS, _FAILED = 0.9, 0.6  # the p-values that end the draws after so many; the first, only dear ones
_BEFORE_DRAWS = 0.15  # of the time


def residual_p_values(
    residuals: Floats,
    retained: Vector,
    source_of: Indices,
    freedom: tuple[int, int],
    determined: int,
    rng: np.random.Generator,
    progress: Progress,
) -> Vector:
    """Compare the residuals' largest eigenvalue with what it would be if their signs were random.

    The p-values after the first are forecasts for the eigenvalues that follow, with no new fit.
    `freedom` is the rows and columns that the fit leaves, of which up to `determined` columns may be
    empty. The residuals are overwritten.
    """
    n, p = residuals.shape
    lines = residuals if n >= p else residuals.T  # of the long side: the terms of the Gram matrix
    eigenvalues, beyond = _spectrum(lines, whole=determined > 0)
    progress(_BEFORE_DRAWS / 2)
    # Where one categorical column determines another, the dimensions that they leave empty are not noise.
    empty = min(determined, int(np.sum(eigenvalues[: min(freedom)] < 1e-3)), freedom[1] - 2)
    freedom = (freedom[0], freedom[1] - empty)
    removed = np.arange(min(min(freedom) - 1, len(eigenvalues)))
    rows, columns = freedom[0] - removed, freedom[1] - removed
    noise = (np.cumsum(eigenvalues[::-1])[::-1][removed] + beyond) / columns
    # Where the factors reproduce the table, only rounding is left.
    ratios = np.where(noise > 1e-6, eigenvalues[removed] / np.maximum(noise, 1e-6), 0)
    observed = _on_edge_scale(ratios, rows, columns)

    residuals /= np.sqrt(retained, dtype=np.float32)[:, None]
    # The fit leaves a column's contrasts correlated. Flips would keep that, and it would pass for chance.
    orthonormalise(residuals, runs(source_of))
    flipped = _SignFlips(lines, source_of if n >= p else np.arange(n))  # a column's contrasts share a sign
    progress(_BEFORE_DRAWS)

    most = int(np.clip(1e6 / min(n, p) ** 2, _ENOUGH, 400))
    draws = np.empty(0)
    for size in sorted({_FEWEST, _ENOUGH, most}):
        for largest in flipped.largest_eigenvalues(size - len(draws), rng):
            draws = np.append(draws, _on_edge_scale(largest, n, p))
            progress(_BEFORE_DRAWS + (1 - _BEFORE_DRAWS) * len(draws) / most)
        p_values = _upper_tail(observed, draws)
        if p_values[0] < SETTLED**2 or (min(n, p) > _LARGEST_DENSE and p_values[0] > _HOPELESS):
            break
        if size >= _ENOUGH and not SETTLED < p_values[0] < _FAILED:
            break
    return p_values


def _spectrum(lines: Floats, *, whole: bool) -> tuple[Vector, float]:
    """The eigenvalues of the lines' products, or only the leading ones; and the sum of those left out."""
    products = summed_products([lines])
    if whole or len(products) <= LARGEST_EXACT:
        return leading_eigenvalues(products[None], len(products))[0].astype(float), 0
    total = float(np.trace(products, dtype=float))
    eigenvalues = leading_eigenvalues(products[None], LEADING)[0].astype(float)
    return eigenvalues, max(total - eigenvalues.sum(), 0)


class _SignFlips:
    """Gram matrices of lines with random signs, at a cost that does not grow with their number.

    The loudest lines are flipped for real. The sum over the many others is close to a Wishart matrix,
    which is drawn whole and given the variance that flipping would give each entry.
    """

    def __init__(self, lines: Floats, labels: Indices) -> None:
        """Cells of a line that have the same label share their sign. The lines are overwritten."""
        length, self.size = lines.shape
        self.labels = np.unique(labels, return_inverse=True)[1]
        self.loud, self.terms = lines, 0
        if length <= _LOUDEST + self.size:
            return
        loud = np.argpartition(-np.einsum("ij,ij->i", lines, lines), _LOUDEST)[:_LOUDEST]
        self.loud, self.terms = lines[loud], length - _LOUDEST
        lines[loud] = 0
        # Signs change neither the squares nor the products within a label.
        self.squares = squared_norms(lines)
        self.within = [(at, lines[:, at].T @ lines[:, at]) for at in runs(self.labels)]
        self.spreads = summed_products([np.square(lines, out=lines)])
        self.spreads *= self.terms
        np.sqrt(self.spreads, out=self.spreads)

    def largest_eigenvalues(self, count: int, rng: np.random.Generator) -> Iterator[Vector]:
        """Of so many draws, in batches."""
        if self.size > _LARGEST_DENSE:
            # Each thread holds a copy of the table, and a very large one is multiplied no faster by two.
            threads = 1 if max(self.loud.size, self.size**2) >= VERY_LARGE else None
            yield from parallel_map(self._largest_of_one, rng.spawn(count), most_threads=threads)
            return
        for batch in blocks(count, self.loud.size, _BATCH_CELLS):
            grams = self._grams(batch.stop - batch.start, rng)
            yield np.linalg.eigvalsh(grams.astype(float))[:, -1]

    def _largest_of_one(self, rng: np.random.Generator) -> Vector:
        as_table = not self.terms and self.size > LARGEST_EXACT / 2
        gram = as_products(self._flipped(1, rng)[0]) if as_table else self._grams(1, rng)[0]
        return by_lanczos(gram, 1, tolerance=1e-3).astype(float)

    def _flipped(self, batch: int, rng: np.random.Generator) -> Floats:
        signs = random_signs(rng, batch, len(self.loud), self.labels[-1] + 1)
        return self.loud * (signs if signs.shape[2] == self.size else signs[:, :, self.labels])

    def _grams(self, batch: int, rng: np.random.Generator) -> Floats:
        quiet = self._quiet_sum(batch, rng) if self.terms else 0
        flipped = self._flipped(batch, rng)
        sums: Floats = flipped.mT @ flipped
        sums += quiet
        return sums

    def _quiet_sum(self, batch: int, rng: np.random.Generator) -> Floats:
        """Over the other lines, with chance correlations drawn by Bartlett's decomposition."""
        diagonal = np.arange(self.size)
        roots = np.zeros((batch, self.size, self.size), np.float32)
        for some in blocks(self.size, self.size):
            normal = rng.standard_normal((batch, some.stop - some.start, some.stop), dtype=np.float32)
            roots[:, some, : some.stop] = np.tril(normal, some.start)
        roots[:, diagonal, diagonal] = np.sqrt(rng.chisquare(self.terms - diagonal, (batch, self.size)))
        roots /= np.sqrt(np.vecdot(roots, roots))[:, :, None]
        sums: Floats = roots @ roots.mT
        sums *= self.spreads
        sums[:, diagonal, diagonal] = self.squares
        for at, products in self.within:
            sums[:, at, at] = products
        return sums


def _on_edge_scale(eigenvalues: Vector, n: int | Indices, p: int | Indices) -> Vector:
    """Centre and scale as in the Tracy–Widom law, which makes tables of different shape comparable."""
    a, b = np.sqrt(n - 0.5), np.sqrt(p - 0.5)
    return np.asarray((eigenvalues * n - (a + b) ** 2) / ((a + b) * (1 / a + 1 / b) ** (1 / 3)))


def _upper_tail(observed: Vector, draws: Vector) -> Vector:
    """From a gamma curve through the draws, so that a few of them serve every α."""
    spread = float(draws.std(ddof=1))
    if spread < 1e-4:
        return np.ones(len(observed))
    skewness = max(float(np.mean((draws - draws.mean()) ** 3)) / spread**3, _TRACY_WIDOM_SKEWNESS)
    if len(draws) < _ENOUGH:
        spread = max(spread, 1.3)  # so few can understate it: take at least the Tracy–Widom law's
    shape = 4 / skewness**2
    distance = (observed - draws.mean()) / (spread * np.sqrt(1 + 1 / len(draws)))
    return np.asarray(gammaincc(shape, np.maximum(0, shape + distance * np.sqrt(shape))))
