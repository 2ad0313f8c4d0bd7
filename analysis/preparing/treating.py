"""From the numeric columns as they were read to the variables that are filled and scaled."""

from dataclasses import dataclass, replace

import numpy as np

from pcascope.analysis.arrays import Indices, Mask, Matrix, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.notices import InputError, Notice, Remedy, counted
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.preparing.blocks import extremes, gather, gather_named, standardise
from pcascope.analysis.preparing.categories import Merges
from pcascope.analysis.preparing.changes import Changes
from pcascope.analysis.preparing.origin import Origin, origin_of
from pcascope.analysis.preparing.remedies import PEARSON, UNIT_VARIANCE
from pcascope.analysis.preparing.removing import Adjustment, remove_effects
from pcascope.analysis.preparing.roles import quoted
from pcascope.analysis.preparing.screening import Screened, set_aside, varies
from pcascope.analysis.preparing.shares import find_closures, has_fixed_total
from pcascope.analysis.preparing.spectral import SpectralSteps, fit_steps
from pcascope.analysis.preparing.transforms import ROW_CENTRING, Transform, fit_transform, rank_among
from pcascope.analysis.removed import Removed
from pcascope.analysis.table import Table

ROUNDING = 1e-10  # a column that a subtraction leaves this share of its range has nothing left


@dataclass(frozen=True)
class Treated:
    values: Matrix  # of the chosen inputs
    inputs: tuple[str, ...]
    chosen: Indices
    transform: Transform
    steps: SpectralSteps | None
    ranked_among: Matrix | None
    adjustment: Adjustment | None
    removed: Removed | None
    origin: Origin | None = None
    row_centred: bool = False


def treat(
    table: Table,
    recipe: Recipe,
    merges: Merges,
    data: Screened,
    changes: Changes | None,
    notices: list[Notice],
) -> Treated:
    """Transform, take changes, filter, rank, remove and choose, in this order. Overwrites the values."""
    _check_combination(recipe)
    p, remarks = len(data.numeric), list[Notice]()
    if changes:
        transform, values = _transformed_changes(table, recipe, data, changes, remarks)
    else:
        transform, remarks = fit_transform(recipe.transform, data.values, data.numeric)
        transform.apply(values := data.values)
    if steps := fit_steps(recipe, values, remarks):
        values = np.asfortranarray(steps.apply(values))
    usable = np.ones(p, dtype=bool) if transform.kind == "none" and not (changes or steps) else varies(values)
    remarks += set_aside("constant", _named(data, ~usable))

    spreads, ranked_among = None, None
    if recipe.correlation == "spearman":
        spreads = _spreads(values, usable) if recipe.top else None  # ranks all vary alike
        ranked_among = np.sort(values, axis=0)
        rank_among(values, ranked_among)
    adjustment, removed = None, None
    if recipe.remove:
        ranges = _ranges(values)
        adjustment, removed = remove_effects(table, recipe, merges, data.rows, values, remarks)
        emptied = usable & ~(_ranges(values) > ROUNDING * ranges)
        usable &= ~emptied
        if names := _named(data, emptied):
            what = counted(len(names), "column")
            remarks.append(Notice(f"Set aside {what} of which the removal leaves nothing: {quoted(names)}."))

    chosen = np.flatnonzero(usable)
    if recipe.top and recipe.top < len(chosen):
        text = f"Kept the {recipe.top:,} most variable of {len(chosen):,} numeric variables."
        notices.append(Notice(text, (Remedy("Keep all variables", {"top": None}),)))
        spreads = _spreads(values, usable) if spreads is None else spreads
        chosen = np.sort(np.argsort(-spreads, kind="stable")[: recipe.top])
        if transform.kind in ROW_CENTRING and not steps:
            # Once more among the chosen only: rows then sum to zero, which the null can reproduce.
            names = [data.numeric[at] for at in chosen]
            parts = replace(data, numeric=names, values=gather_named(table, data.rows, names))
            return treat(table, recipe, merges, parts, changes, notices)
    notices += remarks
    if len(chosen) < p:
        values = gather(values, np.arange(len(values)), chosen)
    inputs = tuple(data.numeric)
    treated = Treated(values, inputs, chosen, transform, steps, ranked_among, adjustment, removed)
    return _with_ties(treated, table, recipe, data, changes)


def _check_combination(recipe: Recipe) -> None:
    if recipe.correlation == "spearman" and recipe.scale != "unit":
        raise InputError("Spearman correlations need scaling to unit variance.", UNIT_VARIANCE, PEARSON)
    if recipe.changes and recipe.msc:
        raise InputError(
            "Scatter correction needs whole spectra, not their changes.",
            Remedy("Use SNV instead", {"msc": False, "transform": "snv"}),
        )


def _transformed_changes(
    table: Table, recipe: Recipe, data: Screened, changes: Changes, notices: list[Notice]
) -> tuple[Transform, Matrix]:
    previous = changes.previous_rows(table)[data.rows]
    used = np.union1d(data.rows, previous)
    levels = gather_named(table, used, data.numeric)
    transform, remarks = fit_transform(recipe.transform, levels, data.numeric)
    notices += remarks
    transform.apply(levels)
    values = np.asfortranarray(levels[used.searchsorted(data.rows)] - levels[used.searchsorted(previous)])
    values[:, ~(_ranges(values) > ROUNDING * _ranges(levels))] = 0  # a steady rise
    return transform, values


def _with_ties(
    treated: Treated, table: Table, recipe: Recipe, data: Screened, changes: Changes | None
) -> Treated:
    """Add what a null must know of the ties between the variables that are no component."""
    transform, steps, ranked = treated.transform, treated.steps, treated.ranked_among is not None
    centring = transform.kind in ROW_CENTRING
    closures = () if centring or changes else find_closures(table, data.rows, data.numeric)
    if not (closures or steps or (centring and ranked)):
        sums_to_zero = centring or (not ranked and has_fixed_total(treated.values))
        return replace(treated, row_centred=sums_to_zero and len(treated.chosen) == len(treated.inputs))
    if changes:
        read = _transformed_changes(table, recipe, data, changes, [])[1]
        transform = replace(transform, kind="none")
    else:
        read = gather_named(table, data.rows, data.numeric)
    return replace(treated, origin=origin_of(read, transform, closures, steps, ranked, treated.chosen))


def _named(data: Screened, which: Mask) -> list[str]:
    return [data.numeric[at] for at in np.flatnonzero(which)]


def _ranges(values: Matrix) -> Vector:
    lowest, highest = extremes(values)
    return highest - lowest


def _spreads(values: Matrix, usable: Mask) -> Vector:
    """Standard deviations; −1 for a column that is not usable."""
    spreads, columns = np.full(len(usable), -1.0), np.flatnonzero(usable)
    for block in blocks(len(columns), len(values)):
        part = values[:, columns[block]]
        spreads[columns[block]] = standardise(part, np.isnan(part))[1]
    return spreads
