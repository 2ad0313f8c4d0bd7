"""The matrix that a design is guessed from.

How the rows depend on each other is a matter of the table, whichever of its columns the user predicts, sets
aside or adds. So the evidence is the table's own measurements.
"""

import numpy as np

from pcascope.analysis.arrays import Matrix
from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError
from pcascope.analysis.options.recipe import Recipe, Role
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.preparing.categories import resolve_merges
from pcascope.analysis.preparing.fitting import fit_recipe
from pcascope.analysis.preparing.removing import holds_levels
from pcascope.analysis.preparing.roles import resolve_roles, with_numbers, with_role
from pcascope.analysis.table import Table

_NOTHING_ASIDE = {"target": None, "label": None, "metadata": (), "exclude": ()}
_NOTHING_ADDED = {"include": (), "encode": ()}
_SAME_ROWS = {"missing": "mean", "max_row_missing": 1.0}


def evidence(
    table: Table, recipe: Recipe, prepared: Prepared, suspects: list[str | None], limits: Limits
) -> Matrix:
    """Without the suspects: variables that may be times or subjects, and would vouch for themselves."""
    whole = _measurements(table, recipe, prepared, limits)
    others = ~np.isin(whole.source_of, [at for at, name in enumerate(whole.sources) if name in suspects])
    return whole.tested if others.all() or others.sum() < 2 else whole.tested[:, others]


def _measurements(table: Table, recipe: Recipe, prepared: Prepared, limits: Limits) -> Prepared:
    """In the same rows, and prepared in the same way."""
    analysed = _variables(resolve_roles(table, recipe))
    recipe = recipe.model_copy(update=_NOTHING_ASIDE | _SAME_ROWS)
    roles, own = _roles(table, recipe), _roles(table, recipe.model_copy(update=_NOTHING_ADDED))
    if 2 * len(_variables(own)) >= len(_variables(roles)):  # a few cannot speak for many that were added
        roles = own
    if _variables(roles) == analysed:
        return prepared
    table, merges = with_numbers(table, roles), resolve_merges(table, recipe)
    try:
        whole = fit_recipe(table, recipe, roles, merges, prepared.rows, [], limits)[0]
    except InputError:  # which may be why a column was set aside
        return prepared
    return whole if len(whole.rows) == len(prepared.rows) else prepared


def _roles(table: Table, recipe: Recipe) -> dict[str, Role]:
    """A column that is only named like a target is a measurement too, unless it holds classes."""
    roles = resolve_roles(table, recipe)
    for name in with_role(roles, "target"):
        if name not in (*recipe.remove, recipe.time) and not holds_levels(table, name, recipe):
            roles[name] = "variable"
    return roles


def _variables(roles: dict[str, Role]) -> dict[str, Role]:
    return {name: roles[name] for name in with_role(roles, "variable", "category")}
