"""What T² and Q look like for ordinary rows, as tables of their upper tails."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainccinv, betaincinv, log_ndtr, stdtrit

from pcascope.analysis.arrays import Vector

_P_VALUES = np.geomspace(0.9999, 1e-12, 2000)


@dataclass(frozen=True)
class Tail:
    """Limits and p-values are read from one table, so a row is past the limit exactly when p < α."""

    values: Vector  # ascending
    log_p: Vector

    def limit(self, alpha: float) -> float:
        return float(np.interp(-np.log(alpha), -self.log_p, self.values))

    def p_values(self, values: Vector) -> Vector:
        return np.exp(np.interp(values, self.values, self.log_p, left=0))


def fitted_t2(n: int, kept: int) -> Tail:
    """A row that helped to fit the components follows a beta distribution."""
    return Tail((n - 1) ** 2 / n * betainccinv(kept / 2, (n - kept - 1) / 2, _P_VALUES), np.log(_P_VALUES))


def new_t2(n: int, kept: int) -> Tail:
    """A new row follows kept (n² − 1) / (n (n − kept)) × F(kept, n − kept)."""
    beta = betaincinv((n - kept) / 2, kept / 2, _P_VALUES)
    return Tail((n * n - 1) / n * (1 - beta) / beta, np.log(_P_VALUES))


def fitted_q(n: int, eigenvalues: Vector, repeats: Vector) -> Tail:
    """Q of a fitted row, from the eigenvalues left over and how often each occurs.

    Given the eigenvalues, a normal row has Q = (n − 1)² / n × Σ λ u², with u uniform on the sphere in n − 1
    dimensions. Its tail is that of Σ (λ − q) χ² at zero, for which the saddlepoint is explicit. The usual
    limits treat the u as independent, and flag nothing on a wide table.
    """
    largest = eigenvalues.max()
    shares, repeats = np.append(eigenvalues / largest, 0), np.append(repeats, n - 1 - repeats.sum())
    steps = np.geomspace(1e-3, 25, 250)
    tilt = -np.expm1(-np.concatenate([-steps[::-1], steps]))[:, None]
    damping = 1 / (1 - tilt * shares)
    q = (damping * shares) @ repeats / (damping @ repeats)
    terms = tilt * (shares - q[:, None]) * damping
    sign = np.sign(tilt[:, 0])
    w = sign * np.sqrt(-np.log1p(terms) @ repeats)
    u = sign * np.sqrt(np.square(terms) @ repeats / 2)
    log_p = np.minimum.accumulate(log_ndtr(-w - np.log(u / w) / w))
    return Tail(np.maximum.accumulate(q) * largest * (n - 1) ** 2 / n, np.maximum(log_p, -700))


def like(held_out: Vector) -> Tail:
    """A further value like these sums of squares, whose cube roots are close to normal."""
    roots, count = np.cbrt(held_out), len(held_out)
    spread = max(roots.std(ddof=1), roots.mean() * 1e-9) * np.sqrt(1 + 1 / count)
    return Tail((roots.mean() - spread * stdtrit(count - 1, _P_VALUES)) ** 3, np.log(_P_VALUES))
