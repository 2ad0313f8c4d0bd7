"""A table as k factors plus noise whose variance differs by variable and by row."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pcascope.analysis.algebra import condensed, eigenpairs, gram, inverse_root, orthonormalise, runs
from pcascope.analysis.arrays import Floats, Indices, Matrix, Vector
from pcascope.analysis.blocks import blocks

_LEAST_NOISE = 0.005  # a variable is never taken as noise-free
_SPARE = 6  # further directions, which speed up the iteration and start the next fit
_MOST_STEPS = 100
_COLUMNS_PER_DIRECTION = 100  # with more, condensing the rows takes longer than iterating on them all


@dataclass(frozen=True)
class Noise:
    """The noise covariance Ψ: diagonal, but for a block for the contrasts of each categorical column."""

    variances: Vector
    blocks: tuple[tuple[slice, Vector, Matrix], ...]  # where, and the block's eigenpairs

    @classmethod
    def left_by(cls, loadings: Floats, groups: list[slice]) -> Self:
        """What these loadings (factors × variables) leave of standardised variables."""
        pairs = [
            (at, *eigenpairs(np.matmul(loadings[:, at].T, loadings[:, at], dtype=float))) for at in groups
        ]
        return cls(
            np.maximum(1 - np.einsum("kj,kj->j", loadings, loadings).astype(float), _LEAST_NOISE),
            tuple((at, np.maximum(1 - common, _LEAST_NOISE), vectors) for at, common, vectors in pairs),
        )

    def times(self, rows: Floats, power: float, out: Floats | None = None) -> Floats:
        """Rows times a power of Ψ."""
        factors = self.variances**power
        for at, _, _ in self.blocks:
            factors[at] = 1
        product: Floats = np.multiply(rows, factors.astype(rows.dtype), out=out)
        for at, values, vectors in self.blocks:
            product[:, at] = product[:, at] @ ((vectors * values**power) @ vectors.T).astype(rows.dtype)
        return product


@dataclass(frozen=True)
class Factors:
    count: int
    noise: Noise
    patterns: Floats  # covariances of the whitened table's leading scores (rows) with the variables
    strengths: Vector  # θ: the eigenvalues of the whitened table, where noise alone has 1
    row_weights: Vector  # inverse noise variances

    @property
    def determined(self) -> int:
        """About how many contrasts follow exactly from others: those without noise, less their factors."""
        exact = sum(int(np.sum(values <= _LEAST_NOISE)) for _, values, _ in self.noise.blocks)
        return exact - min(self.count, exact // 2)


@dataclass(frozen=True)
class FactorModel:
    """Fits any number of factors to one table, each fit starting from an earlier one."""

    table: Floats  # columns of unit length
    source_of: Indices  # the contrasts of a categorical column share a number, and are orthonormal
    rng: np.random.Generator
    centre: bool  # whether the columns have means of their own, which each fit takes out

    def start(self) -> Factors:
        n, p = self.table.shape
        none = np.empty((0, p))
        return Factors(0, Noise.left_by(none, runs(self.source_of)), none, np.empty(0), np.ones(n))

    def fit(self, count: int, earlier: Factors) -> tuple[Factors, Floats, Vector]:
        """The fit, its whitened residuals, and the share of each row's noise that they retain."""
        n, p = self.table.shape
        numeric = np.bincount(self.source_of)[self.source_of] == 1
        freedom = np.count_nonzero(numeric) * (1 - count / p)
        # A row of a wide table shows its noise level so exactly that the weights must be as exact.
        rounds = 3 if p > 10 * n else 1
        # Weights taken from skewed cells correlate them faintly. A long table would reveal that, and
        # has power enough without them.
        if n > 30 * p or freedom < 1:
            rounds = 0
        fit, residuals, retained = self.fit_with(earlier.row_weights, count, earlier)
        for _ in range(rounds):
            squares = np.einsum("ij,ij,j->i", residuals, residuals, numeric.astype(np.float32))
            weights = _row_weights(squares / retained / fit.row_weights, freedom)
            if np.std(np.log(weights / fit.row_weights)) < 0.3 / np.sqrt(p):
                break  # far below the sampling error of a row's level
            del residuals
            fit, residuals, retained = self.fit_with(weights, count, fit)
        return fit, residuals, retained

    def fit_with(self, row_weights: Vector, count: int, earlier: Factors) -> tuple[Factors, Floats, Vector]:
        """The same, with the weights of the rows given."""
        shares = row_weights / row_weights.sum()
        of_mean = shares * self.centre
        table = self.table - of_mean.astype(np.float32) @ self.table
        table *= np.sqrt(shares, dtype=np.float32)[:, None]
        orthonormalise(table, runs(self.source_of))
        rows = condensed(table, widest=_COLUMNS_PER_DIRECTION * (count + _SPARE))
        fit = self._iterate(rows, count, replace(earlier, row_weights=row_weights))

        fit.noise.times(table, -0.5, out=table)
        scale = inverse_root(fit.strengths[:count])
        directions = (fit.noise.times(fit.patterns[:count], -0.5).T * scale).astype(np.float32)
        scores = table @ directions
        for some in blocks(table.shape[1], len(table)):
            table[:, some] -= (directions[some] @ scores.T).T
        leverage = of_mean + np.square(scores, out=scores) @ (scale**2).astype(np.float32)
        return fit, table, np.maximum(1 - leverage, 0.05)

    def _iterate(self, rows: Floats, count: int, earlier: Factors) -> Factors:
        """Maximum likelihood, with one step of subspace iteration for each update of Ψ."""
        n, p = self.table.shape
        width = min(count + _SPARE, n - 1, p)
        known = earlier.patterns[:width]
        fresh = self.rng.normal(size=(width - len(known), len(rows))).astype(rows.dtype) @ rows
        patterns = np.vstack([known, fresh], dtype=rows.dtype)
        updated, last = earlier.noise, earlier.strengths[:count] if earlier.count == count else np.inf
        groups = [at for at, _, _ in updated.blocks]
        # Far below the sampling error of log Ψ. Over very many variables, the errors also average out.
        tolerance = (0.3 if p > 10 * n else 0.03) / np.sqrt(n)
        for _ in range(_MOST_STEPS):
            noise = updated
            patterns = np.linalg.qr(rows @ noise.times(patterns, -1).T)[0].T @ rows
            strengths, rotation = eigenpairs(gram(noise.times(patterns, -0.5).T))
            patterns = rotation.T.astype(rows.dtype) @ patterns
            leading = np.maximum(strengths[:count], 1)
            shrunk = np.sqrt(1 - 1 / leading, dtype=rows.dtype)
            updated = Noise.left_by(patterns[:count] * shrunk[:, None], groups)
            moved = np.sqrt(np.mean(np.log(updated.variances / noise.variances) ** 2))
            if moved < tolerance and np.allclose(leading, last, rtol=0.01):
                break
            last = leading
        return Factors(count, noise, patterns, strengths, earlier.row_weights)


def _row_weights(levels: Vector, freedom: float) -> Vector:
    """Expected inverse noise variances, given each row's sum of squares on so many degrees of freedom.

    These are the weights of a multivariate t, whose tail is matched to the spread of the levels.
    Where that spread is no more than chance, they are all equal.
    """
    levels = levels / max(levels.mean(), np.finfo(float).tiny)
    excess = max((levels.var() - 2 / freedom) / (1 + 2 / freedom), 1e-9)
    tail = 4 + 2 / excess
    return np.asarray((tail + freedom) / (tail - 2 + freedom * levels))
