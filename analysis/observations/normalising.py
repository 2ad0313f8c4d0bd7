"""A table as it would be if its columns were normal, so that a long tail does not pass for outliers.

Each cell becomes the normal score of its rank. Ranks would also hide a gross error, so the outermost cells
are placed on Tukey's g-and-h curve through their column's quantiles, and keep that score if it is larger.
"""

import numpy as np
from scipy.special import ndtri

from pcascope.analysis.arrays import Matrix, Vector
from pcascope.analysis.blocks import blocks

OUTERMOST = 0.05  # of a column, at each end
LARGEST_SCORE = 12.0  # a wilder cell would hide the others
# A tail counts as normal until it is this many standard errors longer. It is then lengthened by one more,
# since too short a tail is the error that makes false outliers.
EVIDENT = 1.5
FEW_CELLS = 400


def normal_scores(matrix: Matrix, seed: int) -> Matrix:
    """Centred columns of about unit variance. Ties are broken at random, so rare levels are no outliers."""
    n, p = matrix.shape
    rng = np.random.default_rng(seed)
    by_rank = ndtri((np.arange(n) + 0.625) / (n + 0.25))
    order = np.empty((p, n), np.int32)
    for some in blocks(p, n):
        shuffled = rng.permuted(np.broadcast_to(np.arange(n), order[some].shape), axis=1)
        cells = np.take_along_axis(matrix.T[some], shuffled, axis=1)
        order[some] = np.take_along_axis(shuffled, cells.argsort(axis=1), axis=1)
    scores = np.empty((p, n))
    np.put_along_axis(scores, order, by_rank, axis=1)

    def ranked(ranks: list[int] | slice) -> Matrix:
        return np.take_along_axis(matrix.T, order[:, ranks], axis=1)

    outer, quarter = max(1, round(OUTERMOST * n)), n // 4
    if quarter > outer:
        low, lower, upper, high = ranked([outer, quarter, -1 - quarter, -1 - outer]).T
        middle = ranked([(n - 1) // 2, n // 2]).mean(axis=1)
        # A column that is mostly one value has no curve, and keeps its ranks.
        spread = np.flatnonzero((low < lower) & (lower < middle) & (middle < upper) & (upper < high))
        if len(spread):
            quantiles = np.array([low, lower, upper, high])[:, spread] - middle[spread]
            edge = -by_rank[outer]
            skew, skew_error = _skews(quantiles, edge, n)
            weight = _tail_weight(quantiles, skew, edge, -by_rank[quarter], n)
            for side, ranks, quantile in (
                (-1, slice(outer), quantiles[0]),
                (1, slice(n - outer, n), quantiles[3]),
            ):
                ratios = (ranked(ranks)[spread] - middle[spread, None]) / quantile[:, None]
                curve = _on_curve(ratios, _if_evident(side * skew, skew_error), weight, edge)
                scores[spread[:, None], order[spread, ranks]] = side * np.maximum(
                    curve, side * by_rank[ranks]
                )
    scores -= scores.mean(axis=1, keepdims=True)
    return scores.T


def _quantile_error(score: float, n: int) -> float:
    """The standard error of a normal sample's quantile at this score."""
    from scipy.stats import norm

    return float(np.sqrt(norm.cdf(score) * norm.sf(score) / n) / norm.pdf(score))


def _if_evident(estimate: Vector, error: float) -> Vector:
    return np.where(estimate > EVIDENT * error, estimate + error, 0)


def _skews(quantiles: Matrix, edge: float, n: int) -> tuple[Vector, float]:
    """Each column's g, drawn towards their mean as far as the columns are alike, and its standard error."""
    own = np.log(quantiles[3] / -quantiles[0]) / edge
    noise = (2 * _quantile_error(edge, n) ** 2 + 2 * _quantile_error(0, n) ** 2) / edge**4
    trust = max(0.0, 1 - noise / max(float(own.var()), 1e-12))
    return own.mean() + trust * (own - own.mean()), float(np.sqrt(noise * (trust + (1 - trust) / len(own))))


def _tail_weight(quantiles: Matrix, skew: Vector, edge: float, quartile: float, n: int) -> float:
    """One h for all columns: how much longer both tails are than the skew explains."""
    low, lower, upper, high = quantiles
    skew = np.maximum(np.abs(skew), 1e-6)
    excess = np.log((high - low) / (upper - lower) * np.sinh(skew * quartile) / np.sinh(skew * edge))
    error = _quantile_error(quartile, n) / quartile / np.sqrt(3 * len(skew))
    # A few cells could not make a long tail evident.
    longer = max(excess.mean() + error, 0) if n * len(skew) < FEW_CELLS else _if_evident(excess.mean(), error)
    return 2 * float(longer) / (edge**2 - quartile**2)


def _on_curve(ratios: Matrix, skew: Vector, weight: float, edge: float) -> Matrix:
    """The scores of cells that lie so many times as far from the median as the quantile at `edge` does."""
    skew = np.maximum(skew, 1e-6)[:, None]
    unskewed = np.log1p(ratios * np.expm1(np.minimum(skew * edge, 100))) / skew
    scores = np.linspace(edge, LARGEST_SCORE, 200)
    stretched = np.log(scores) + weight * (scores**2 - edge**2) / 2
    return np.asarray(np.interp(np.log(unskewed), stretched, scores))
