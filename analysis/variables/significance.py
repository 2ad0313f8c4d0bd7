"""Does a variable share anything with the others? Each is tested against their leading components."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.linalg.lapack import dlasd4
from scipy.special import betaincc, chdtrc, chdtri

from pcascope.analysis.algebra import runs, squared_norms
from pcascope.analysis.arrays import Indices, Mask, Matrix, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.design import Design
from pcascope.analysis.notices import counted
from pcascope.analysis.pca import Fit, fit_pca
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.progress import Progress, unwatched
from pcascope.analysis.variables.description import leading_components

_CHUNK = 32_768  # rows at a time
_LARGEST_DENSE = 16
_WILD_ROW = 0.001  # the chance that normal scores put any row so far out


@dataclass(frozen=True)
class VariableTests:
    p_values: Vector  # one per variable; NaN where undefined
    q_values: Vector  # Benjamini–Hochberg
    version: Literal["exact", "robust", "undefined"]
    note: str  # what was tested and why in this way, or why nothing was

    def count(self, alpha: float) -> int:
        return int(np.sum(self.q_values <= alpha))


def variable_tests(
    prepared: Prepared, fit: Fit, kept: int, design: Design, progress: Progress = unwatched
) -> VariableTests:
    from scipy.stats import false_discovery_control

    matrix = prepared.tested
    n, p = matrix.shape
    p_values, q_values = np.full(p, np.nan), np.full(p, np.nan)
    if obstacle := _obstacle(prepared, fit, kept):
        return VariableTests(p_values, q_values, "undefined", obstacle)
    if prepared.mean_filled is not None:
        fit = fit_pca(matrix)

    roots = np.sqrt(fit.eigenvalues)
    # Of a tall table, all the scores would be as large as the table: they are mixed from its columns instead.
    scores = matrix if n > p else matrix @ fit.weights / roots
    robust = not design.independent or (prepared.has_rows and _noise_follows_scores(matrix, fit, kept))
    targets, gaps = matrix, prepared.missing
    if not design.independent:
        # In the design's basis the rows are independent again, and the robust test allows for their unequal
        # variances. The weights only add power: they give the quiet rows their say.
        targets, gaps = (
            np.asarray(design.coefficients(matrix) * np.square(design.weights(matrix))[:, None]),
            None,
        )
        scores = np.asarray(design.coefficients(scores), float)
    freedom = np.full(p, n - 1.0) - (0 if prepared.missing is None else prepared.missing.sum(axis=0))
    left = 1 - (prepared.removed.rank if prepared.removed else 0) / (n - 1)
    numeric = int(np.count_nonzero(~prepared.dummies))
    batches = blocks(numeric, min(n, _CHUNK) * kept)
    for at in [*batches, *runs(prepared.source_of)]:
        progress(at.start / p)
        # A numeric variable is left out alone, and a dummy with its siblings.
        patterns = fit.weights[at] * roots
        removed = patterns[:, None] if at.start < numeric else patterns[None]
        mixtures = components_without(fit.eigenvalues, removed, kept)
        if n > p:
            mixtures = _each_mixed(fit.weights, mixtures / roots[:, None])
        observed = None if gaps is None else ~gaps[:, at].T
        statistics = _regression_statistics(targets[:, at].T, scores, mixtures, observed, robust)
        p_values[at] = _p_values(statistics, robust, mixtures.any(axis=1).sum(axis=1), freedom[at], left)

    tested = ~np.isnan(p_values)
    if not tested.any():
        obstacle = f"No variable has enough observed cells for a test against {counted(kept, 'component')}."
        return VariableTests(p_values, q_values, "undefined", obstacle)
    q_values[tested] = false_discovery_control(p_values[tested])
    note = _note(n, kept, design, robust, untested=p - int(tested.sum()))
    return VariableTests(p_values, q_values, "robust" if robust else "exact", note)


def _note(rows: int, kept: int, design: Design, robust: bool, untested: int) -> str:
    note = f"Each variable is tested against {leading_components(kept)} of the other columns"
    if not design.independent:
        note += f", allowing for {design.allowance}."
    elif robust:
        note += ". Rows far out on those components are noisier, so the test allows for that."
    else:
        note += ", by an F test."
    if robust and rows < 10 * (kept + 2):
        note += f" With {rows} observations it can detect little."
    if untested:
        note += f" Too few cells were observed to test {counted(untested, 'variable')}."
    return note


def _obstacle(prepared: Prepared, fit: Fit, kept: int) -> str | None:
    n = len(prepared.matrix)
    if kept < 1:
        return "No component is kept, so there is nothing to test the variables against."
    if len(prepared.sources) < 2:
        return "There is no other column to test against."
    if not prepared.has_rows and prepared.sample_size is None:
        return "The variables cannot be tested without the number of rows behind the matrix."
    if prepared.origin is not None:
        cause = "the preparation of the spectra" if prepared.origin.steps else "the rows' fixed total"
        return f"The variables are not tested: {cause} ties each to the others, even in pure noise."
    if fit.truncated:
        return "The test needs every component, and only the leading ones of so large a table are computed."
    if kept > n - 2:
        return f"{n} observations allow a test against at most {counted(n - 2, 'component')}."
    return None


def components_without(eigenvalues: Vector, removed: Matrix, count: int) -> Matrix:
    """The leading components once some variables are removed, as mixtures of all the present ones.

    They are the eigenvectors of diag(λ) − A'A, for each A in the stack of removed variables' patterns.
    Those that no longer exist are zero.
    """
    if removed.shape[1] == 1 and len(eigenvalues) > max(count, _LARGEST_DENSE):
        return _by_secular_equation(eigenvalues, removed[:, 0], count)
    return _by_decomposition(eigenvalues, removed, count)


def _by_decomposition(eigenvalues: Vector, removed: Matrix, count: int) -> Matrix:
    values, vectors = np.linalg.eigh(np.diag(eigenvalues) - removed.mT @ removed)
    return np.asarray(vectors * (values > 1e-13 * eigenvalues[0])[:, None])[:, :, ::-1][:, :, :count]


def _by_secular_equation(eigenvalues: Vector, patterns: Matrix, count: int) -> Matrix:
    # LAPACK's solver wants distinct poles and no zero entry, which a nudge at rounding level provides.
    poles = np.sqrt(1 - eigenvalues / eigenvalues[0] + 1e-14 * np.arange(len(eigenvalues)))
    squares = squared_norms(patterns.T)
    units = np.copysign(np.maximum(np.abs(patterns) / np.sqrt(squares)[:, None], 1e-10), patterns, order="C")
    gaps, failed = np.empty((len(patterns), count, len(poles))), np.zeros(len(patterns), bool)
    for at, (unit, size) in enumerate(zip(units, squares / eigenvalues[0], strict=True)):
        for k in range(count):
            below, _, above, error = dlasd4(k, poles, unit, size)
            if error:
                gaps[at], failed[at] = 1, True
                break
            gaps[at, k] = below * above
    vectors = units[:, None] / gaps
    vectors /= np.sqrt(np.vecdot(vectors, vectors))[..., None]
    for at in np.flatnonzero(failed).tolist():
        vectors[at] = _by_decomposition(eigenvalues, patterns[at, None, None], count)[0].T
    return vectors.mT


def _each_mixed(columns: Matrix, mixtures: Matrix) -> Matrix:
    """columns @ mixtures, as one product rather than one for each of the stack."""
    return np.tensordot(mixtures, columns, (1, 1)).mT


def _regression_statistics(
    targets: Matrix, scores: Matrix, mixtures: Matrix, observed: Mask | None, robust: bool
) -> Vector:
    """Regress each row of `targets` on its mixtures of the scores, over the cells that were observed.

    Returns R², or the robust χ².
    """
    width = mixtures.shape[2]
    sizes = np.full(len(targets), len(scores)) if observed is None else observed.sum(axis=1)
    links, spreads = np.zeros((len(targets), width, 1)), np.zeros((len(targets), width, width))
    sums, squared_sums = np.zeros((len(targets), 1, width)), np.zeros(len(targets))
    if observed is not None:
        sums = (observed @ scores)[:, None] @ mixtures
    for start in range(0, len(scores), _CHUNK):
        rows = slice(start, start + _CHUNK)
        # The targets are centred already, and their filled cells are zero.
        x, y = _each_mixed(scores[rows], mixtures), targets[:, rows, None]
        if observed is not None:
            x = (x - sums / sizes[:, None, None]) * observed[:, rows, None]
        links += x.mT @ y
        squared_sums += np.sum(y**2, axis=(1, 2))
        # The robust score test takes the variance of the links from their own terms.
        terms = x * y if robust else x
        spreads += terms.mT @ terms
    spreads += 1e-12 * np.eye(width)  # keeps a component that does not exist out of the sum
    statistics = np.sum(links * np.linalg.solve(spreads, links), axis=(1, 2))
    return np.asarray(statistics if robust else np.minimum(statistics / squared_sums, 1 - 1e-15))


def _p_values(statistics: Vector, robust: bool, counts: Indices, freedom: Vector, left: float) -> Vector:
    """Of regressions on `counts` components. `left` is the share of the freedom that a removal has left."""
    spare = freedom * left - counts
    # The F test is written in terms of R².
    p_values = chdtrc(counts, statistics * left) if robust else betaincc(counts / 2, spare / 2, statistics)
    return np.where((counts > 0) & (spare > 0), p_values, np.nan)


def _noise_follows_scores(matrix: Matrix, fit: Fit, kept: int) -> bool:
    """Whether rows far out on the kept components are also noisier, which is what misleads an F test."""
    n = len(matrix)
    if kept >= len(fit.eigenvalues):
        return False
    leverage, noise = fit.distances(matrix, kept)
    # A very noisy row makes a component of its own, and so leaves no residual to show it by.
    if leverage.max() > chdtri(kept, _WILD_ROW / n):
        return True
    noise /= np.maximum(1 - 1 / n - leverage / (n - 1), 0.05)
    leverage, noise = leverage / leverage.mean() - 1, noise / noise.mean() - 1
    # Their mean product is the share by which the F test would understate its variance.
    return bool(np.mean(leverage * noise) > max(0.05, 2 * leverage.std() * noise.std() / np.sqrt(n)))
