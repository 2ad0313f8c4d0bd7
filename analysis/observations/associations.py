"""How much of each component the metadata explain."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

from pcascope.analysis.algebra import squared_norms
from pcascope.analysis.arrays import Mask, Matrix, Vector
from pcascope.analysis.observations.grouping import Categorical, grouping
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.pca import Fit
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.preparing.roles import resolve_roles, with_role
from pcascope.analysis.progress import Progress, unwatched
from pcascope.analysis.table import Table

LEADING = 10
MOST_COLUMNS = 200


@dataclass(frozen=True)
class Associations:
    """Matrices are columns × leading components."""

    columns: tuple[str, ...]
    categorical: Mask  # η² for these columns, r² for the others
    explained: Matrix
    p_values: Matrix  # of the F test, adjusted over the whole matrix by Benjamini and Hochberg
    correlations: Matrix  # for supplementary arrows; NaN for categorical columns
    skipped: tuple[str, ...]  # identifiers, constants, and columns past the first MOST_COLUMNS


def associate(
    table: Table, recipe: Recipe, prepared: Prepared, fit: Fit, kept: int, *, progress: Progress = unwatched
) -> Associations:
    """Test metadata and target against the kept components, and at least the leading ten."""
    scores = (fit.weights[:, : max(kept, LEADING)].T @ prepared.matrix.T).T  # each component contiguous
    names = with_role(resolve_roles(table, recipe), "metadata", "target")
    found: dict[str, tuple[Vector, Vector, Vector]] = {}
    for done, name in enumerate(names[:MOST_COLUMNS]):
        progress(done / len(names[:MOST_COLUMNS]))
        if name != recipe.target and table.guesses.reasons.get(name) in ("identifier", "row number"):
            continue
        column = grouping(table, name, prepared.rows, recipe)
        result = (
            _groups(column, scores) if isinstance(column, Categorical) else _numbers(column.values, scores)
        )
        if result:
            found[name] = result
    explained, p_values, correlations = np.reshape([*found.values()], (-1, 3, scores.shape[1])).swapaxes(0, 1)
    categorical = np.isnan(correlations[:, 0])
    skipped = tuple(name for name in names if name not in found)
    return Associations(tuple(found), categorical, explained, _adjusted(p_values), correlations, skipped)


def _centred(scores: Matrix, present: Mask) -> tuple[Matrix, Vector]:
    """The scores of the rows that have a value, and their sums of squares."""
    if not present.all():
        scores = scores.T.compress(present, axis=1).T
        scores -= scores.mean(axis=0)
    return scores, np.maximum(squared_norms(scores), np.finfo(float).tiny)


def _groups(column: Categorical, scores: Matrix) -> tuple[Vector, Vector, Vector] | None:
    codes = column.codes[column.codes >= 0]
    sizes = np.bincount(codes)
    groups = int(np.count_nonzero(sizes))
    if groups < 2 or np.count_nonzero(sizes == 1) > len(codes) / 2:
        return None
    scores, total = _centred(scores, column.codes >= 0)
    sums = np.array([np.bincount(codes, weights=component) for component in scores.T])
    explained = np.minimum((sums**2 / np.maximum(sizes, 1)).sum(axis=1) / total, 1)
    return explained, _f_test(explained, groups - 1, len(codes)), np.full(len(total), np.nan)


def _numbers(values: Vector, scores: Matrix) -> tuple[Vector, Vector, Vector] | None:
    present = ~np.isnan(values)
    values = values[present]
    if len(values) < 3 or not np.ptp(values):
        return None
    values = (values - values.min()) / np.ptp(values)
    values -= values.mean()
    scores, total = _centred(scores, present)
    correlations = np.clip(values @ scores / np.sqrt(total * (values @ values)), -1, 1)
    return correlations**2, _f_test(correlations**2, 1, len(values)), correlations


def _f_test(explained: Vector, terms: int, n: int) -> Vector:
    return np.asarray(betainc((n - 1 - terms) / 2, terms / 2, 1 - explained))


def _adjusted(p_values: Matrix) -> Matrix:
    from scipy.stats import false_discovery_control

    return np.reshape(false_discovery_control(p_values.ravel()), p_values.shape)
