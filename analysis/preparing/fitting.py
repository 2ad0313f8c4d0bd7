"""Fit a recipe to some rows: screen, transform, select, fill, scale and encode."""

import numpy as np

from pcascope.analysis.algebra import SCALING_POWER
from pcascope.analysis.arrays import Indices, Mask, Matrix, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError, Notice, Remedy, counted
from pcascope.analysis.options.recipe import Recipe, Role
from pcascope.analysis.pca import column_variances
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.preparing.blocks import sorted_quantile, standardise
from pcascope.analysis.preparing.categories import Encoding, Merges, fit_encoding
from pcascope.analysis.preparing.changes import Changes
from pcascope.analysis.preparing.filling import Imputer, fit_damped_imputer, fit_imputer
from pcascope.analysis.preparing.model import Model, with_dummies, with_dummy_gaps
from pcascope.analysis.preparing.remedies import UNIT_VARIANCE
from pcascope.analysis.preparing.removing import rows_to_adjust
from pcascope.analysis.preparing.roles import with_role
from pcascope.analysis.preparing.screening import Screened, screen, set_aside
from pcascope.analysis.preparing.treating import treat
from pcascope.analysis.preparing.wavelengths import within_range
from pcascope.analysis.progress import Progress, between, unwatched
from pcascope.analysis.table import Table

# Past this standard deviation, or below its inverse, squared eigenvalues leave the range of a float.
EXTREME_SPREAD = 1e60
MEANS_BELOW = 0.01  # with a smaller share of the cells missing, means cost under a point of any variance
MEANS_MISLEAD = 0.05


class TooFewVariablesError(InputError):
    """The caller knows which columns were never offered, and can offer them back."""


def fit_recipe(
    table: Table,
    recipe: Recipe,
    roles: dict[str, Role],
    merges: Merges,
    rows: Indices,
    notices: list[Notice],
    limits: Limits,
    progress: Progress = unwatched,
) -> tuple[Prepared, Model]:
    """Prepare these rows, learning from no others. What it did is added to the notices."""
    changes = Changes(recipe.time, recipe.subject, recipe.where, merges) if recipe.changes else None
    if changes:
        rows = changes.later_rows(table, rows, notices)
    rows = rows_to_adjust(table, recipe, rows, notices)
    offered = within_range(with_role(roles, "variable"), recipe, notices)
    data = screen(table, recipe, rows, offered, with_role(roles, "category"), notices)
    rows, n = data.rows, len(data.rows)
    progress(0.2)
    encodings = _encodings(table, recipe, merges, data, notices)
    treated = treat(table, recipe, merges, data, changes, notices)
    numeric, values = [treated.inputs[at] for at in treated.chosen.tolist()], treated.values
    _check_size(n, numeric, encodings, limits)
    progress(0.4)

    missing = np.isnan(values)
    origins, units, means = standardise(values, missing)
    codes = [encoding.codes(table, rows) for encoding in encodings]
    # With counts over n − 1, a column's dummies weigh against unit variances exactly as they do in FAMD.
    weights = [
        np.sqrt(encoding.shares * np.count_nonzero(levels >= 0) / (n - 1))
        for encoding, levels in zip(encodings, codes, strict=True)
    ]
    mean_filled = None
    method = _filling_method(recipe, missing)
    if method != "mean" and missing.any():
        mean_filled = values.copy(order="F")
        divisors = np.concatenate([_scale(mean_filled, units, recipe, [])[1], *weights])
        mean_filled = with_dummies(mean_filled, encodings, codes, divisors)
    fills, imputer = _fill(values, missing, means, method, between(progress, 0.4, 0.8))
    centres, divisors = _scale(values, units, recipe, notices)
    divisors = np.concatenate([divisors, *weights])
    if gaps := int(np.count_nonzero(missing) + sum(np.count_nonzero(levels < 0) for levels in codes)):
        notices.append(_filled_notice(gaps, n * (len(numeric) + len(encodings)), recipe, imputer))

    sizes = [1] * len(numeric) + [len(encoding.levels) for encoding in encodings]
    prepared = Prepared(
        matrix=with_dummies(values, encodings, codes, divisors),
        variables=(*numeric, *(f"{each.column}: {level}" for each in encodings for level in each.levels)),
        sources=(*numeric, *(encoding.column for encoding in encodings)),
        source_of=np.repeat(np.arange(len(sizes)), sizes),
        dummies=np.arange(len(divisors)) >= len(numeric),
        rows=rows,
        scale=recipe.scale,
        divisors=divisors,
        missing=with_dummy_gaps(missing, encodings, codes) if gaps else None,
        row_centred=treated.row_centred,
        mean_filled=mean_filled,
        origin=treated.origin,
        removed=treated.removed,
        correlation=recipe.correlation,
    )
    return prepared, Model(
        inputs=treated.inputs,
        transform=treated.transform,
        chosen=treated.chosen,
        origins=origins,
        units=units,
        fills=fills,
        imputer=imputer,
        centres=centres,
        encodings=encodings,
        divisors=divisors,
        changes=changes,
        steps=treated.steps,
        ranked_among=treated.ranked_among,
        adjustment=treated.adjustment,
    )


def _encodings(
    table: Table, recipe: Recipe, merges: Merges, data: Screened, notices: list[Notice]
) -> tuple[Encoding, ...]:
    fitted = [fit_encoding(table, name, data.rows, merges, recipe.pool_below) for name in data.categorical]
    notices += set_aside("constant", [encoding.column for encoding in fitted if len(encoding.levels) < 2])
    return tuple(encoding for encoding in fitted if len(encoding.levels) > 1)


def _check_size(n: int, numeric: list[str], encodings: tuple[Encoding, ...], limits: Limits) -> None:
    dimensions = len(numeric) + sum(len(encoding.levels) - 1 for encoding in encodings)
    if len(numeric) + len(encodings) < 2:
        found = "no numeric column to analyse" if not dimensions else "only one column to analyse"
        raise TooFewVariablesError(f"A PCA needs at least 2 variables, and this table has {found}.")
    p = dimensions + len(encodings)
    if p > limits.max_variables or n * p > limits.max_cells:
        setting = "PCASCOPE_MAX_VARIABLES" if p > limits.max_variables else "PCASCOPE_MAX_CELLS"
        text = f"{n:,} rows by {p:,} variables is more than the limit that {setting} sets."
        widest = max(encodings, key=lambda encoding: len(encoding.levels), default=None)
        if widest and len(widest.levels) > len(numeric):
            text += f" “{widest.column}” alone has {len(widest.levels):,} levels."
            raise InputError(
                text, Remedy(f"Do not encode “{widest.column}”", roles={widest.column: "metadata"})
            )
        top = max(2, min(limits.max_variables, limits.max_cells // n) - (p - len(numeric)))
        raise InputError(text, Remedy(f"Keep the {top:,} most variable", {"top": top}))


def _filling_method(recipe: Recipe, missing: Mask) -> str:
    if recipe.missing != "auto":
        return recipe.missing
    return "auto" if np.count_nonzero(missing) > MEANS_BELOW * missing.size else "mean"


def _fill(
    values: Matrix, missing: Mask, means: Vector, method: str, progress: Progress
) -> tuple[Vector, Imputer | None]:
    """Replace the means in the missing cells where the recipe asks for more. New rows are filled alike."""
    n, p = values.shape
    if method in ("auto", "iterative") and p > 1:
        imputer = (fit_damped_imputer if method == "auto" else fit_imputer)(values, missing, progress)
        if imputer:
            imputer.fill(values, missing)
        return means, imputer
    if method != "median":
        return means, None
    medians = np.empty(p)
    for block in blocks(p, n):
        ordered = np.sort(np.where(missing[:, block], np.nan, values[:, block]), axis=0)
        medians[block] = sorted_quantile(ordered, n - missing[:, block].sum(axis=0), 0.5)
    np.copyto(values, medians, where=missing)
    return medians, None


def _scale(values: Matrix, units: Vector, recipe: Recipe, notices: list[Notice]) -> tuple[Vector, Vector]:
    """Centre and scale standardised columns in place. Returns the centres and the divisors."""
    centres = values.mean(axis=0)
    values -= centres
    spreads = np.sqrt(column_variances(values)) * units
    divisors = spreads ** SCALING_POWER[recipe.scale]
    scaled = spreads / divisors if len(units) else np.ones(1)
    if scaled.min() < (largest := scaled.max()) / EXTREME_SPREAD:
        raise InputError(
            f"Unscaled, some variables vanish beside others that vary {EXTREME_SPREAD:.0e} times as much.",
            UNIT_VARIANCE,
        )
    if not 1 / EXTREME_SPREAD < largest < EXTREME_SPREAD:
        factor = 10.0 ** np.floor(np.log10(largest))
        divisors *= factor
        notices.append(
            Notice(f"Every numeric variable was divided by {factor:.0e}, to keep variances in range.")
        )
    values *= units / divisors
    return centres, divisors


def _filled_notice(gaps: int, cells: int, recipe: Recipe, imputer: Imputer | None) -> Notice:
    share = f"{gaps / cells:.1%}" if gaps / cells >= 0.001 else "under 0.1%"
    filled = f"Filled {counted(gaps, 'missing cell')} ({share})"
    drop = Remedy("Drop incomplete rows", {"missing": "drop"})
    if imputer and recipe.missing == "auto":
        return Notice(f"{filled} with estimates from the other variables.", (drop,))
    if imputer:
        components = counted(len(imputer.shrinkage), "component")
        return Notice(f"{filled} by iterative PCA with {components}.", (drop,))
    filled += " with column medians" if recipe.missing == "median" else " with column means"
    if recipe.missing in ("auto", "iterative") or gaps < MEANS_BELOW * cells:
        return Notice(f"{filled}.", (drop,))
    return Notice(
        f"{filled}, which makes the components look weaker than they are.",
        (Remedy("Estimate them from the other variables", {"missing": "auto"}), drop),
        "warning" if gaps > MEANS_MISLEAD * cells else "info",
    )
