"""Rows that have exactly the correlations or covariances of a file that holds nothing else."""

from dataclasses import replace

import numpy as np

from pcascope.analysis.algebra import correlations, eigenpairs
from pcascope.analysis.arrays import Matrix
from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError, Notice, Remedy, listed
from pcascope.analysis.options.recipe import Recipe, Role
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.preparing.fitting import fit_recipe
from pcascope.analysis.preparing.model import Model
from pcascope.analysis.preparing.roles import with_role
from pcascope.analysis.table import Table

NEEDING_ROWS = (
    *("encode", "target", "where", "drop_rows", "transform", "msc", "smooth", "derivative", "changes"),
    *("remove", "correlation"),
)
ROUNDING = 1e-9  # of a correlation
GRAVE_REPAIR = 0.05  # a correlation that must change by more is probably mistyped
_FORGET_SIZE = Remedy("Forget the sample size", {"sample_size": None})


def fit_stand_in(
    table: Table, recipe: Recipe, roles: dict[str, Role], notices: list[Notice], limits: Limits
) -> tuple[Prepared, Model]:
    """They are otherwise normal noise, so shuffling them is Horn's parallel analysis."""
    _refuse_what_needs_rows(recipe)
    names, size = with_role(roles, "variable"), table.guesses.reading.sample_size
    if len(names) < 2:
        raise InputError("A PCA needs at least 2 variables.")
    n = size or len(names) + 1
    if n * len(names) > limits.max_cells:
        text = f"{n:,} observations of {len(names):,} variables are more than PCASCOPE_MAX_CELLS allows."
        raise InputError(text, _FORGET_SIZE)
    columns = np.array([table.positions[name] for name in names])
    covariances = table.cells[np.ix_(columns - 1, columns)]  # the first column names the rows
    rows = replace(table, names=tuple(names), cells=_rows_with(covariances, n, notices), levels={})
    variables: dict[str, Role] = dict.fromkeys(names, "variable")
    prepared, model = fit_recipe(rows, recipe, variables, {}, np.arange(n), notices, limits)
    if size is None:
        text = "How many observations lie behind this matrix? The tests need that as its “Sample size”."
        notices.append(Notice(text, (Remedy("Enter the sample size", {"tab": "data"}),), "warning"))
    if table.matrix == "covariance" and recipe.scale == "unit":
        unscaled = Remedy("Analyse the covariances", {"scale": "none"})
        notices.append(Notice("Scaling to unit variance has turned them into correlations.", (unscaled,)))
    no_rows = np.zeros(n, dtype=np.intp)
    return replace(prepared, rows=no_rows, origin=None, has_rows=False, sample_size=size), model


def repair_notice(cause: str, repair: float) -> Notice:
    text = (
        f"{cause} Its negative eigenvalues were set to zero, which changed no correlation by more than "
        f"{max(repair, 0.001):.3f}."
    )
    return Notice(text, level="warning" if repair > GRAVE_REPAIR else "info")


def _refuse_what_needs_rows(recipe: Recipe) -> None:
    defaults = {name: Recipe.model_fields[name].default for name in NEEDING_ROWS}
    if asked := {name: default for name, default in defaults.items() if getattr(recipe, name) != default}:
        text = f"A matrix has no observations, so these options cannot apply: {listed(list(asked))}."
        raise InputError(text, Remedy("Do without them", asked))


def _rows_with(covariances: Matrix, n: int, notices: list[Notice]) -> Matrix:
    spreads = np.sqrt(covariances.diagonal())
    given = covariances / spreads / spreads[:, None]
    eigenvalues, axes = eigenpairs(given)  # negative ones become zero
    root = (axes * np.sqrt(eigenvalues)).T
    if (repair := np.abs(correlations(root) - given).max()) > ROUNDING:
        cause = "No data could have exactly these correlations (the matrix is not positive definite)."
        notices.append(repair_notice(cause, repair))
    if np.abs(root[n - 1 :].T @ root[n - 1 :]).max() > GRAVE_REPAIR:
        raise InputError(f"{n:,} observations are too few to have given this matrix.", _FORGET_SIZE)
    root = root[: n - 1]
    noise = np.random.default_rng(0).normal(size=(n, len(root)))
    uncorrelated = np.linalg.qr(noise - noise.mean(axis=0))[0] * np.sqrt(n - 1)
    return np.asfortranarray(uncorrelated @ root * (spreads / np.linalg.norm(root, axis=0)))
