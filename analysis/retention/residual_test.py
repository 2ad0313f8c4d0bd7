"""Is there one more component in what a factor fit leaves over?"""

from collections.abc import Iterator

import numpy as np
from scipy.special import gammaincc

from pcascope.analysis.algebra import gram, orthonormalise, runs
from pcascope.analysis.arrays import Floats, Indices, Vector

SETTLED = 1e-6  # a p-value below this needs no more draws
_TRACY_WIDOM_SKEWNESS = 0.29
_LARGEST_DENSE = 200
_LOUDEST = 200


def residual_p_values(
    residuals: Floats,
    retained: Vector,
    source_of: Indices,
    freedom: tuple[int, int],
    determined: int,
    rng: np.random.Generator,
) -> Vector:
    """Compare the residuals' largest eigenvalue with what it would be if their signs were random.

    The p-values after the first are forecasts for the eigenvalues that follow, with no new fit.
    `freedom` is the rows and columns that the fit leaves, of which up to `determined` columns may be
    empty. The residuals are overwritten.
    """
    n, p = residuals.shape
    eigenvalues = np.linalg.eigvalsh(gram(residuals))[::-1]
    # Where one categorical column determines another, the dimensions that they leave empty are not noise.
    empty = min(determined, int(np.sum(eigenvalues[: min(freedom)] < 1e-3)), freedom[1] - 2)
    freedom = (freedom[0], freedom[1] - empty)
    removed = np.arange(min(freedom) - 1)
    rows, columns = freedom[0] - removed, freedom[1] - removed
    noise = np.cumsum(eigenvalues[::-1])[::-1][removed] / columns
    # Where the factors reproduce the table, only rounding is left.
    ratios = np.where(noise > 1e-6, eigenvalues[removed] / np.maximum(noise, 1e-6), 0)
    observed = _on_edge_scale(ratios, rows, columns)

    residuals /= np.sqrt(retained, dtype=np.float32)[:, None]
    # The fit leaves a column's contrasts correlated. Flips would keep that, and it would pass for chance.
    orthonormalise(residuals, runs(source_of))
    # The lines of the long side are the terms of the Gram matrix, and a column's contrasts share a sign.
    lines, blocks = (residuals, source_of) if n >= p else (residuals.T, np.arange(n))
    flipped = _SignFlips(lines, blocks)

    most = int(np.clip(1e6 / min(n, p) ** 2, 30, 400))
    draws = np.empty(0)
    for size in sorted({6, 30, most}):
        drawn = list(map(_largest, flipped.grams(size - len(draws), rng)))
        draws = np.append(draws, _on_edge_scale(np.concatenate(drawn), n, p))
        p_values = _upper_tail(observed, draws)
        if p_values[0] < SETTLED**2 or (size >= 30 and not SETTLED < p_values[0] < 0.6):
            break
    return p_values


class _SignFlips:
    """Gram matrices of lines with random signs, at a cost that does not grow with their number.

    The loudest lines are flipped for real. The sum over the many others is close to a Wishart matrix,
    which is drawn whole and given the variance that flipping would give each entry.
    """

    def __init__(self, lines: Floats, blocks: Indices) -> None:
        length, self.size = lines.shape
        self.blocks = np.unique(blocks, return_inverse=True)[1]
        loud = np.argpartition(-np.einsum("ij,ij->i", lines, lines), min(_LOUDEST, length - 1))
        loud = loud[: _LOUDEST if length > _LOUDEST + self.size else length]
        self.loud, self.terms = lines[loud], length - len(loud)
        lines[loud] = 0
        same = blocks[:, None] == blocks
        self.fixed = np.where(same, lines.T @ lines, 0)
        squares = np.square(lines, out=lines)
        self.spreads = np.where(same, 0, np.sqrt(squares.T @ squares * self.terms))

    def grams(self, count: int, rng: np.random.Generator) -> Iterator[Floats]:
        """In batches."""
        most = max(1, 200_000 // self.loud.size)
        for done in range(0, count, most):
            batch = min(most, count - done)
            signs = rng.integers(2, size=(batch, *self.loud.shape), dtype=np.int8) * 2 - 1
            flipped = self.loud * signs[:, :, self.blocks]
            yield (self._quiet_sum(batch, rng) if self.terms else 0) + flipped.mT @ flipped

    def _quiet_sum(self, batch: int, rng: np.random.Generator) -> Floats:
        """Over the other lines, with chance correlations drawn by Bartlett's decomposition."""
        diagonal = np.arange(self.size)
        roots = np.tril(rng.standard_normal((batch, self.size, self.size), dtype=np.float32))
        roots[:, diagonal, diagonal] = np.sqrt(rng.chisquare(self.terms - diagonal, (batch, self.size)))
        roots /= np.sqrt(np.vecdot(roots, roots))[:, :, None]
        sums: Floats = roots @ roots.mT
        sums *= self.spreads
        sums += self.fixed
        return sums


def _largest(stack: Floats) -> Vector:
    """The largest eigenvalue of each symmetric matrix."""
    if stack.shape[1] <= _LARGEST_DENSE:
        return np.linalg.eigvalsh(stack.astype(float))[:, -1]
    from scipy.sparse.linalg import eigsh

    start = np.cos(np.arange(stack.shape[1]))
    return np.array([eigsh(matrix, 1, which="LA", v0=start, tol=1e-5)[0][0] for matrix in stack])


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
    if len(draws) < 30:
        spread = max(spread, 1.3)  # so few can understate it: take at least the Tracy–Widom law's
    shape = 4 / skewness**2
    distance = (observed - draws.mean()) / (spread * np.sqrt(1 + 1 / len(draws)))
    return np.asarray(gammaincc(shape, np.maximum(0, shape + distance * np.sqrt(shape))))
