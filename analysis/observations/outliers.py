"""Hotelling's T², a row's distance within the kept components, and Q, its squared distance from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pcascope.analysis.arrays import Indices, Mask, Matrix, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.observations import tails
from pcascope.analysis.observations.allowances import among_rough_rows, roughness, slips
from pcascope.analysis.observations.discoveries import adjusted
from pcascope.analysis.observations.normalising import normal_scores
from pcascope.analysis.observations.tails import Tail
from pcascope.analysis.options.inference import MAX_ALPHA
from pcascope.analysis.pca import Fit, column_variances, fit_pca
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.progress import Progress, unwatched
from pcascope.analysis.reweighting import refit, rescaling

# With this many rows per variable, new rows behave as the textbook says.
TALL = 20
HELD_OUT_ROWS = 400
REFIT_OPERATIONS = 2e9
_RANKED_AT = 0.001  # the α of the limits that make T² and Q comparable
_MOST_REASONS, _NOTABLE = 3, 0.25  # variables, and their least part beside the largest


@dataclass(frozen=True)
class Distance:
    """T² or Q of each row."""

    values: Vector
    p_values: Vector
    tail: Tail

    def excesses(self) -> Vector:
        """0 for a typical row, and 1 at a far limit."""
        typical = self.tail.limit(0.5)
        return (self.values - typical) / (self.tail.limit(_RANKED_AT) - typical or 1)


@dataclass(frozen=True)
class Outliers:
    kept: int
    t2: Distance
    q: Distance | None  # None when the kept components leave nothing over
    p_values: Vector  # of each row on its own, allowing for the two distances
    q_values: Vector  # the same, adjusted over the rows by Benjamini and Hochberg

    @property
    def distances(self) -> dict[str, Distance]:
        return {"T²": self.t2, **({"Q": self.q} if self.q else {})}

    def limits(self, alpha: float) -> tuple[float, float | None]:
        """The T² and the Q that an ordinary row exceeds with probability α."""
        return self.t2.tail.limit(alpha), self.q.tail.limit(alpha) if self.q else None

    def flagged(self, alpha: float) -> Mask:
        """The outliers, of which a share α at most is expected to be false."""
        return self.q_values <= alpha

    def fits(self, alpha: float) -> Mask:
        """Whether each row, judged alone, is like the training rows. A share α of such rows fails."""
        return self.p_values >= alpha

    def excesses(self) -> Matrix:
        """Rows × distances, each on the same scale."""
        return np.column_stack([each.excesses() for each in self.distances.values()])

    def worst_first(self) -> Indices:
        """By the distances, since the p-values of the worst rows all lie at their floor."""
        return np.argsort(-self.excesses().max(axis=1), kind="stable")


@dataclass(frozen=True)
class Contributions:
    """Each variable's part of one row's T² and Q. They sum to these; a part of T² can be negative."""

    t2: Vector
    q: Vector | None


def find_outliers(
    prepared: Prepared, fit: Fit, kept: int, *, in_series: bool = False, seed: int = 0
) -> Outliers:
    """Judge the rows that the components were fitted to."""
    found = _judge_fitted(prepared.matrix, fit, kept)
    q_values = found.q_values
    if found.flagged(MAX_ALPHA).any():
        doubted = adjusted(_doubted(found, prepared.matrix, fit, in_series, seed))
        # A row that lies further out than an outlier is one too.
        mildest_first = found.worst_first()[::-1]
        doubted[mildest_first] = np.minimum.accumulate(doubted[mildest_first])
        q_values = np.maximum(q_values, doubted)
    return replace(found, q_values=np.minimum(q_values, adjusted(slips(prepared.matrix))))


def _doubted(found: Outliers, matrix: Matrix, fit: Fit, in_series: bool, seed: int) -> Vector:
    """The limits hold for normal rows. So a p-value must also hold once the columns are made normal."""
    normal = normal_scores(matrix, seed)
    normal *= np.sqrt(fit.variances)
    p_values = np.maximum(found.p_values, _judge_fitted(normal, fit_pca(normal), found.kept).p_values)
    if not in_series:
        return p_values
    gauge = found.q or found.t2
    spread = roughness(gauge.values, gauge.tail)
    rough = [among_rough_rows(each.values, each.tail, spread) for each in found.distances.values()]
    return np.asarray(np.clip(len(rough) * np.min(rough, axis=0), p_values, 1))


def _judge_fitted(matrix: Matrix, fit: Fit, kept: int) -> Outliers:
    n, kept = len(matrix), min(kept, len(fit.eigenvalues))
    # With n − 1 components every row has the same T², and none can pass the limit.
    t2 = tails.fitted_t2(n, kept) if kept < n - 1 else Tail(np.array([n - 1.0, n]), np.array([0.0, -30]))
    return _judge(matrix, fit, kept, t2, _fitted_q(matrix, fit, kept))


def judge_new_rows(
    matrix: Matrix, prepared: Prepared, fit: Fit, kept: int, *, seed: int = 0, progress: Progress = unwatched
) -> Outliers:
    """Judge rows that took no part in the fit. Their limits depend on the training table alone."""
    (n, p), kept = prepared.matrix.shape, min(kept, len(fit.eigenvalues))
    if n >= TALL * p or n < 5:
        return _judge(matrix, fit, kept, tails.new_t2(n, kept), _fitted_q(prepared.matrix, fit, kept))
    # Components fit their own rows too well: a new row has a smaller T² and a far larger Q.
    t2, q = _held_out(prepared, kept, seed, progress)
    return _judge(matrix, fit, kept, tails.like(t2), tails.like(q) if _leaves_something(fit, kept) else None)


def contributions(row: Vector, fit: Fit, kept: int) -> Contributions:
    """For a row of the prepared matrix, or a projected one."""
    of_t2, residuals = _parts(row, fit, kept)
    return Contributions(of_t2, residuals**2 if _leaves_something(fit, kept) else None)


def reasons(matrix: Matrix, rows: Indices, fit: Fit, found: Outliers, names: Sequence[str]) -> list[str]:
    """For each of these rows, the variables that do most to make it stand out: "area high, depth low".

    Under Q, high means higher than the row's other values imply.
    """
    texts, by_q = [], found.excesses()[rows].argmax(axis=1) == 1
    for some in blocks(len(rows), matrix.shape[1]):
        values, away = matrix[rows[some]], by_q[some, None]
        of_t2, residuals = _parts(values, fit, found.kept)
        parts = np.where(away, residuals**2, of_t2)
        high = np.where(away, residuals, values) > 0
        for row, top in enumerate(np.argsort(-parts, axis=1, kind="stable")[:, :_MOST_REASONS]):
            named = top[parts[row, top] >= _NOTABLE * parts[row, top[0]]]
            texts.append(", ".join(f"{names[at]} {'high' if high[row, at] else 'low'}" for at in named))
    return texts


def _parts(rows: Matrix, fit: Fit, kept: int) -> tuple[Matrix, Matrix]:
    """Each cell's part of its row's T², and its residual, whose square is its part of Q."""
    weights = np.ascontiguousarray(fit.weights[:, :kept])
    scores = rows @ weights
    return rows * (scores / fit.eigenvalues[:kept] @ weights.T), rows - scores @ weights.T


def _leaves_something(fit: Fit, kept: int) -> bool:
    return fit.truncated or kept < len(fit.eigenvalues)


def _judge(matrix: Matrix, fit: Fit, kept: int, t2_tail: Tail, q_tail: Tail | None) -> Outliers:
    t2, q = fit.distances(matrix, kept)
    within = Distance(t2, t2_tail.p_values(t2), t2_tail)
    away = Distance(q, q_tail.p_values(q), q_tail) if q_tail else None
    p_values = np.minimum(2 * np.minimum(within.p_values, away.p_values), 1) if away else within.p_values
    return Outliers(kept, within, away, p_values, adjusted(p_values))


def _fitted_q(matrix: Matrix, fit: Fit, kept: int) -> Tail | None:
    if not _leaves_something(fit, kept):
        return None
    n, left = len(matrix), fit.eigenvalues[kept:]
    repeats = np.ones(len(left))
    if fit.truncated and (rest := fit.variances.sum() - fit.eigenvalues.sum()) > 1e-9 * fit.eigenvalues[0]:
        # The eigenvalues that were not computed count as equal ones with their sum and sum of squares.
        probes = np.random.default_rng(0).normal(size=(matrix.shape[1], 32))
        probes -= fit.weights @ (fit.weights.T @ probes)
        squares = np.square(matrix.T @ (matrix @ probes) / (n - 1)).sum() / 32
        count = min(rest**2 / squares, n - 1 - len(fit.eigenvalues))
        left, repeats = np.append(left, rest / count), np.append(repeats, count)
    return tails.fitted_q(n, left, repeats) if len(left) else None


def _held_out(prepared: Prepared, kept: int, seed: int, progress: Progress) -> tuple[Vector, Vector]:
    """T² and Q of training rows under a centring, a scaling and components that were fitted without them."""
    matrix = prepared.matrix
    n, p = matrix.shape
    refits = int(np.clip(REFIT_OPERATIONS / (n * p * min(n, p)), 5, min(n, 50)))
    # Few rows are held out at a time, so that each refit is nearly the real one.
    size = min(-(-min(n, HELD_OUT_ROWS) // refits), -(-n // 15))
    order = np.random.default_rng(seed).permutation(n)[: refits * size]
    scaled_anew, results = rescaling(prepared, column_variances(matrix)), []
    for done, held in enumerate(np.array_split(order, refits)):
        progress(done / refits)
        rest = refit(matrix, np.delete(np.arange(n), held), kept, scaled_anew)
        if rest.factors.any():
            weights = np.asarray(rest.weights[:, : rest.rank], float)
            fit = Fit(rest.eigenvalues[: rest.rank], weights, rest.variances)
            results.append(fit.distances((matrix[held] - rest.means) * rest.factors, kept))
    t2, q = np.concatenate(results, axis=1)
    return t2, q
