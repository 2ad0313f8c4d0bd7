"""Fit a recipe to some rows: screen, transform, select, fill, scale and encode."""

from dataclasses import replace

import numpy as np

from pcascope.analysis.arrays import Indices, Mask, Matrix, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError, Notice, Remedy, counted
from pcascope.analysis.options.recipe import Recipe, Role
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.preparing.blocks import extremes, gather, gather_named, sorted_quantile
from pcascope.analysis.preparing.categories import Encoding, Merges, categories, fit_encoding, recoded
from pcascope.analysis.preparing.filling import Imputer, fit_imputer
from pcascope.analysis.preparing.model import Model, with_dummies, with_dummy_gaps
from pcascope.analysis.preparing.roles import with_role
from pcascope.analysis.preparing.screening import Screened, constants_notice, screen, varies
from pcascope.analysis.preparing.transforms import Transform, fit_transform
from pcascope.analysis.progress import Progress, unwatched
from pcascope.analysis.table import Table

# Past this standard deviation, or below its inverse, squared eigenvalues leave the range of a float.
EXTREME_SPREAD = 1e60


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
    data = screen(table, recipe, rows, with_role(roles, "variable"), with_role(roles, "category"), notices)
    rows, n = data.rows, len(data.rows)
    progress(0.2)
    encodings = _encodings(table, recipe, merges, data, notices)
    data, transform, chosen = _transformed(table, recipe, data, notices)
    numeric, values = [data.numeric[at] for at in chosen.tolist()], data.values
    _check_size(n, numeric, encodings, limits)
    progress(0.4)

    missing = np.isnan(values)
    origins, units, means = _standardise(values, missing)
    codes = [_training_codes(table, rows, encoding) for encoding in encodings]
    # With counts over n − 1, a column's dummies weigh against unit variances exactly as they do in FAMD.
    weights = [
        np.sqrt(encoding.shares * np.count_nonzero(levels >= 0) / (n - 1))
        for encoding, levels in zip(encodings, codes, strict=True)
    ]
    mean_filled = None
    if recipe.missing in ("median", "iterative") and missing.any():
        mean_filled = values.copy(order="F")
        divisors = np.concatenate([_scale(mean_filled, units, recipe, [])[1], *weights])
        mean_filled = with_dummies(mean_filled, encodings, codes, divisors)
    fills, imputer = _fill(values, missing, means, recipe, lambda done: progress(0.4 + 0.4 * done))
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
        row_centred=transform.kind in ("clr", "snv") and len(chosen) == len(data.numeric),
        mean_filled=mean_filled,
    )
    inputs = tuple(data.numeric)
    return prepared, Model(
        inputs, transform, chosen, origins, units, fills, imputer, centres, encodings, divisors
    )


def _encodings(
    table: Table, recipe: Recipe, merges: Merges, data: Screened, notices: list[Notice]
) -> tuple[Encoding, ...]:
    fitted = [fit_encoding(table, name, data.rows, merges, recipe.pool_below) for name in data.categorical]
    notices += constants_notice([encoding.column for encoding in fitted if len(encoding.levels) < 2])
    return tuple(encoding for encoding in fitted if len(encoding.levels) > 1)


def _training_codes(table: Table, rows: Indices, encoding: Encoding) -> Indices:
    codes, spellings = categories(table, encoding.column, rows)
    return recoded(codes, encoding.positions(spellings))


def _transformed(
    table: Table, recipe: Recipe, data: Screened, notices: list[Notice]
) -> tuple[Screened, Transform, Indices]:
    """Transform, then choose the inputs that become variables. The result's values are the chosen ones."""
    values, p = data.values, len(data.numeric)
    transform, remarks = fit_transform(recipe.transform, values, data.numeric)
    transform.apply(values)
    usable = np.ones(p, dtype=bool) if transform.kind == "none" else varies(values)
    remarks += constants_notice([data.numeric[at] for at in np.flatnonzero(~usable)])
    chosen = np.flatnonzero(usable)
    if recipe.top and recipe.top < len(chosen):
        text = f"Kept the {recipe.top:,} most variable of {len(chosen):,} numeric variables."
        notices.append(Notice(text, (Remedy("Keep all variables", {"top": None}),)))
        chosen = np.sort(chosen[np.argsort(-_spreads(values, chosen), kind="stable")[: recipe.top]])
        if transform.kind in ("clr", "snv"):
            # Once more among the chosen only: rows then sum to zero, which the null can reproduce.
            names = [data.numeric[at] for at in chosen]
            parts = replace(data, numeric=names, values=gather_named(table, data.rows, names))
            return _transformed(table, recipe, parts, notices)
    notices += remarks
    if len(chosen) < p:
        data = replace(data, values=gather(values, np.arange(len(values)), chosen))
    return data, transform, chosen


def _spreads(values: Matrix, columns: Indices) -> Vector:
    parts = (values[:, columns[block]] for block in blocks(len(columns), len(values)))
    return np.concatenate([_standardise(part, np.isnan(part))[1] for part in parts])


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


def _standardise(values: Matrix, missing: Mask) -> tuple[Vector, Vector, Vector]:
    """Fill with means and standardise, in place. Returns origins, units, and the means left by rounding."""
    n, p = values.shape
    origins, units, means = np.empty(p), np.empty(p), np.empty(p)
    for block in blocks(p, n):
        part, gaps = values[:, block], missing[:, block]
        counts = n - gaps.sum(axis=0) if gaps.any() else np.full(part.shape[1], n)
        lowest, highest = extremes(part)
        span = highest - lowest
        shrunk = (part - lowest) / span
        np.copyto(shrunk, 0, where=gaps)
        middle = shrunk.sum(axis=0) / counts
        shrunk -= middle
        np.copyto(shrunk, 0, where=gaps)
        origins[block] = lowest + middle * span
        units[block] = np.sqrt(np.einsum("ij,ij->j", shrunk, shrunk) / (n - 1)) * span
        part -= origins[block]
        part /= units[block]
        np.copyto(part, 0, where=gaps)
        means[block] = part.sum(axis=0) / counts
        np.copyto(part, means[block], where=gaps)
    return origins, units, means


def _fill(
    values: Matrix, missing: Mask, means: Vector, recipe: Recipe, progress: Progress
) -> tuple[Vector, Imputer | None]:
    """Replace the means in the missing cells where the recipe asks for more. New rows are filled alike."""
    n, p = values.shape
    if recipe.missing == "iterative" and p > 1:
        imputer = fit_imputer(values, missing, progress)
        imputer.fill(values, missing)
        return means, imputer
    if recipe.missing != "median":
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
    spreads = np.sqrt(np.einsum("ij,ij->j", values, values) / (len(values) - 1)) * units
    divisors = spreads ** {"unit": 1.0, "pareto": 0.5, "none": 0.0}[recipe.scale]
    scaled = spreads / divisors if len(units) else np.ones(1)
    if scaled.min() < (largest := scaled.max()) / EXTREME_SPREAD:
        raise InputError(
            f"Unscaled, some variables vanish beside others that vary {EXTREME_SPREAD:.0e} times as much.",
            Remedy("Scale to unit variance", {"scale": "unit"}),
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
    how = "with column medians" if recipe.missing == "median" else "with column means"
    remedies = [Remedy("Drop incomplete rows", {"missing": "drop"})]
    if imputer:
        how = f"by iterative PCA with {counted(len(imputer.shrinkage), 'component')}"
    elif recipe.missing != "iterative":
        remedies.insert(0, Remedy("Estimate them by iterative PCA", {"missing": "iterative"}))
    share = f"{gaps / cells:.1%}" if gaps / cells >= 0.001 else "under 0.1%"
    return Notice(f"Filled {counted(gaps, 'missing cell')} ({share}) {how}.", tuple(remedies))
