"""Is a PCA worthwhile? The classical indices of the correlation matrix, beside those of shuffled data."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.special import chdtrc

from pcascope.analysis.algebra import correlations, gram, inverse_root, runs, squared_norms
from pcascope.analysis.arrays import Floats, Indices, Matrix, Vector
from pcascope.analysis.design import Design
from pcascope.analysis.nulls import PermutationTest, shuffled_tables
from pcascope.analysis.options.inference import USUAL_ALPHA
from pcascope.analysis.pca import Fit
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.retention.rules import bartlett_obstacle
from pcascope.analysis.variables.ratings import null_correlations

_HEAT_MAP_SIZE = 60
_LARGEST_INVERTED = 3000
_KAISER_WORDS = ("unacceptable", "miserable", "mediocre", "middling", "meritorious", "marvellous")
_NAMES = {
    "scatter": "Scatter coefficient",
    "psi": "Psi",
    "phi": "Phi",
    "kmo": "Kaiser–Meyer–Olkin (KMO)",
    "bartlett": "Bartlett's sphericity χ²",
}


@dataclass(frozen=True)
class Index:
    key: str
    name: str
    value: float | None
    range: str
    shuffled: float | None  # the median over a few shuffled tables
    reading: str  # in plain words, or why the value is undefined


@dataclass(frozen=True)
class Adequacy:
    indices: tuple[Index, ...]
    variable_kmo: Vector | None
    bartlett_p_value: float | None
    heat_map_variables: Indices  # positions, with correlated variables side by side
    heat_map: Matrix  # their correlations

    @property
    def values(self) -> dict[str, float | None]:
        return {index.key: index.value for index in self.indices}


def adequacy(
    prepared: Prepared, fit: Fit, test: PermutationTest, *, seed: int, design: Design | None = None
) -> Adequacy:
    n, p = prepared.matrix.shape
    design, polychoric = design or Design.of_independent(n), prepared.correlation == "polychoric"
    obstacle = _obstacle(prepared)
    r = fit.weights * fit.eigenvalues @ fit.weights.T if polychoric else _products(prepared.tested)
    values, variable_kmo = _indices(r, n, p, invert=obstacle is None)
    del r
    if obstacle is None and variable_kmo is None:
        obstacle = "some variables are exact combinations of others, so the correlation matrix is singular"

    shuffles = int(np.clip(1e8 / (n * p * (min(n, p) + 100)), 1, 49))
    tables = shuffled_tables(prepared, np.random.default_rng(seed), shuffles, design)
    matrices = null_correlations(prepared, tables) if polychoric else map(_products, tables)
    nulls = [_indices(matrix, n, p, invert=obstacle is None)[0] for matrix in matrices]
    if obstacle is None and (obstacle := bartlett_obstacle(prepared, design)):
        del values["bartlett"]
    drawn = {key: [null[key] for null in nulls if key in null] for key in values if test.permutations}
    shuffled = {key: float(np.median(draws)) for key, draws in drawn.items() if draws}

    pairs = p * (p - 1)
    ranges = {
        "scatter": "0 to 1; low means correlated",
        "psi": f"0 to {pairs:,}",
        "phi": "0 to 1",
        "kmo": "0 to 1",
        "bartlett": f"0 upwards; about {pairs // 2:,} by chance",
    }
    p_value = float(chdtrc(pairs / 2, values["bartlett"])) if "bartlett" in values else None
    readings = _readings(
        values, pairs, p_value, worthwhile=test.count(USUAL_ALPHA) > 0 or not test.permutations
    )
    indices = tuple(
        Index(
            key,
            name,
            values.get(key),
            ranges[key],
            shuffled.get(key),
            readings.get(key, f"Undefined: {obstacle}."),
        )
        for key, name in _NAMES.items()
    )
    return Adequacy(indices, variable_kmo, p_value, *_heat_map(prepared, fit, test))


def _obstacle(prepared: Prepared) -> str | None:
    n, p = prepared.matrix.shape
    if p >= n:
        return "it needs more observations than variables"
    if runs(prepared.source_of):
        return "the dummies of a column determine each other, so the correlation matrix is singular"
    if prepared.row_centred:
        return "the transform makes each row sum to zero, so the correlation matrix is singular"
    if p > _LARGEST_INVERTED:
        return f"it needs every component, which is too slow past {_LARGEST_INVERTED:,} variables"
    return None


def _products(table: Floats) -> Matrix:
    """The correlations or, of a wide table, the products of the rows, which have the same eigenvalues."""
    return gram(table, inverse_root(squared_norms(table)))


def _indices(products: Matrix, n: int, p: int, *, invert: bool) -> tuple[dict[str, float], Vector | None]:
    """The indices that are defined, and each variable's KMO. The products are overwritten."""
    psi = max(float(np.vdot(products, products)) - p, 0)
    values = {"psi": psi, "phi": float(np.sqrt(psi / max(p * (p - 1), 1)))}
    if not invert:
        return values, None
    plain, size = _off_diagonal_squares(products), float(np.abs(products).sum(axis=0).max())
    factor, failed = lapack.dpotrf(products.T, overwrite_a=True)
    if failed or lapack.dpocon(factor, size)[0] < 1e-13:
        return values, None
    log_determinant = min(2 * float(np.log(np.diag(factor)).sum()), 0)
    inverse = lapack.dpotri(factor, overwrite_c=True)[0]  # its upper triangle
    scale = inverse_root(np.diag(inverse))
    inverse *= scale
    inverse *= scale[:, None]
    partial = _off_diagonal_squares(inverse) + _off_diagonal_squares(inverse.T)
    # With no correlation at all, KMO takes its limit of a half.
    plain, partial = plain + 1e-30, partial + 1e-30
    values["scatter"] = float(np.exp(log_determinant))
    values["kmo"] = float(plain.sum() / (plain + partial).sum())
    values["bartlett"] = (n - 1 - (2 * p + 5) / 6) * abs(log_determinant)
    return values, plain / (plain + partial)


def _off_diagonal_squares(r: Matrix) -> Vector:
    """Of each column, whose diagonal entry is 1."""
    np.fill_diagonal(r, 0)
    squares = squared_norms(r)
    np.fill_diagonal(r, 1)
    return squares


def _readings(
    values: dict[str, float],
    pairs: int,
    p_value: float | None,
    *,
    worthwhile: bool,
) -> dict[str, str]:
    readings = {
        "psi": f"The eigenvalues are {values['psi'] / max(pairs, 1):.1%} of the way from all equal to "
        "a single component.",
        "phi": f"A typical correlation between two variables is ±{values['phi']:.2g}.",
    }
    if "kmo" not in values:
        return readings
    volume = values["scatter"]
    amount = "next to none" if volume < 1e-6 else f"{np.sqrt(volume):.1%}"
    readings["scatter"] = f"The observations fill {amount} of the volume that uncorrelated variables would."
    word = _KAISER_WORDS[int(np.clip(10 * values["kmo"] + 1e-9 - 4, 0, 5))]
    shared = "by many variables" if values["kmo"] >= 0.6 else "by pairs of variables at most"
    readings["kmo"] = f"Correlation is shared {shared}: “{word}” on Kaiser's scale."
    if pairs == 2:
        readings["kmo"] = "With two variables it is always a half."
    elif not worthwhile and values["kmo"] >= 0.6:
        readings["kmo"] = f"That is “{word}” on Kaiser's scale, but chance correlations raise it too."
    if p_value is None:
        return readings
    shown = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
    if p_value > USUAL_ALPHA:
        readings["bartlett"] = f"The correlations together are no more than chance gives ({shown})."
    elif worthwhile:
        readings["bartlett"] = f"The variables are correlated beyond chance ({shown})."
    else:
        readings["bartlett"] = (
            f"It finds correlation ({shown}), but the permutation test finds no component. "
            "Bartlett's test fires too easily on skewed data."
        )
    return readings


def _heat_map(prepared: Prepared, fit: Fit, test: PermutationTest) -> tuple[Indices, Matrix]:
    """The strongest variables of each leading component in turn, clustered by absolute correlation."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    strengths = np.abs(fit.loadings(int(np.clip(test.count(USUAL_ALPHA), 2, 10))))
    by_rank = np.argsort(-strengths, axis=0, kind="stable")[:_HEAT_MAP_SIZE].ravel().tolist()
    chosen = np.sort(list(dict.fromkeys(by_rank))[:_HEAT_MAP_SIZE])
    everything = len(chosen) == len(strengths)
    r = np.clip(correlations(prepared.tested if everything else prepared.tested[:, chosen]), -1, 1)
    if len(chosen) < 3:
        return chosen, r
    distances = 1 - np.abs(r[np.triu_indices(len(chosen), 1)])
    order = leaves_list(linkage(distances, "average", optimal_ordering=True))
    return chosen[order], r[np.ix_(order, order)]
