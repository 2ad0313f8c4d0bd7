"""The whole preparation: the matrix, the fitted model, and what the user should know about them."""

from dataclasses import dataclass, replace

import numpy as np

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import Notice
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.preparing import advice
from pcascope.analysis.preparing.categories import resolve_merges
from pcascope.analysis.preparing.columns import level_variants, unused_columns
from pcascope.analysis.preparing.filters import chosen_rows
from pcascope.analysis.preparing.fitting import TooFewVariablesError, fit_recipe
from pcascope.analysis.preparing.kinds import kind_of, offer
from pcascope.analysis.preparing.model import Model
from pcascope.analysis.preparing.redundancy import find_redundancies
from pcascope.analysis.preparing.removing import refuse_confounded
from pcascope.analysis.preparing.roles import resolve_roles, with_numbers, with_role
from pcascope.analysis.preparing.screening import refusal
from pcascope.analysis.preparing.stand_in import fit_stand_in
from pcascope.analysis.preparing.wavelengths import axis_of
from pcascope.analysis.preparing.wild_rows import find_wild_rows
from pcascope.analysis.progress import Progress, unwatched
from pcascope.analysis.table import Table


@dataclass(frozen=True)
class Preparation:
    prepared: Prepared
    model: Model
    notices: tuple[Notice, ...]
    artefacts: tuple[str, ...] = ()  # phrases that name duplicate columns, total columns and wild rows
    redundant: tuple[int, ...] = ()  # variables whose removal ends the duplication or the total
    wild_rows: tuple[int, ...] = ()  # rows of the matrix


def prepare(
    table: Table,
    recipe: Recipe,
    *,
    groups: str | None = None,
    limits: Limits = Limits(),
    progress: Progress = unwatched,
) -> Preparation:
    """Fit the recipe to the table, and look for what could mislead. Warnings come before other notices.

    `groups` is the column that the user chose to compare, which a removal must leave intact.
    """
    roles, merges = resolve_roles(table, recipe), resolve_merges(table, recipe)
    if table.matrix:
        notices: list[Notice] = []
        return Preparation(*fit_stand_in(table, recipe, roles, notices, limits), tuple(notices))
    table = with_numbers(table, roles)
    rows, notices = chosen_rows(table, recipe, merges)
    try:
        prepared, model = fit_recipe(table, recipe, roles, merges, rows, notices, limits, progress)
    except TooFewVariablesError as error:
        raise refusal(str(error), [*unused_columns(table, recipe, roles), *notices]) from None
    if prepared.removed:
        refuse_confounded(table, recipe, prepared.rows, prepared.removed, groups)
    progress(0.8)

    numeric = len(model.chosen)
    gaps = None if prepared.missing is None else prepared.missing[:, :numeric]
    wild = find_wild_rows(prepared.tested[:, :numeric], gaps)
    wild_phrases = [advice.wild_row_phrase(table, roles, prepared.rows[wild])] if len(wild) else []
    # A narrow range of wavelengths is still part of a spectrum.
    ranged = recipe.wavelength_from is not None or recipe.wavelength_to is not None
    inputs = with_role(roles, "variable") if ranged else model.inputs
    sample, sampled = advice.sample_as_read(table, inputs, np.delete(prepared.rows, wild))
    kind = kind_of(sample, sampled) if sampled else None
    as_spectra = kind == "spectra" or ranged or model.steps
    prepared = replace(prepared, kind=kind, wavelengths=axis_of(model.numeric) if as_spectra else None)
    redundancies = [] if as_spectra else find_redundancies(table, prepared, numeric, wild)
    notices = [
        *offer(kind, recipe, sample, sampled),
        *unused_columns(table, recipe, roles),
        *notices,
        *level_variants(table, recipe, roles, merges, prepared.rows),
        *advice.distribution_advice(sample, recipe, prepared),
        *advice.shares_advice(prepared, model.inputs),
        *advice.variance_advice(prepared, recipe),
        *(advice.wild_row_advice(phrase, recipe, prepared.rows[wild]) for phrase in wild_phrases),
        *advice.redundancy_advice(redundancies, prepared),
    ]
    return Preparation(
        prepared,
        model,
        tuple(sorted(notices, key=lambda notice: notice.level != "warning")),
        artefacts=(*(each.phrase for each in redundancies), *wild_phrases),
        redundant=tuple(sorted(each.variable for each in redundancies)),
        wild_rows=tuple(wild.tolist()),
    )
