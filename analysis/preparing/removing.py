"""Take batches, subjects and covariates out of the numeric variables, by least squares."""

import re
from dataclasses import dataclass, replace

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix
from pcascope.analysis.blocks import blocks
from pcascope.analysis.notices import InputError, Notice, Remedy, counted, listed
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.preparing.blocks import is_whole, observed_means
from pcascope.analysis.preparing.categories import Encoding, Merges, fit_encoding
from pcascope.analysis.preparing.filters import as_numbers
from pcascope.analysis.preparing.roles import no_such_column, quoted
from pcascope.analysis.removed import Removed, level_means
from pcascope.analysis.table import Table

FEW_LEVELS = 12  # so few whole numbers are codes
FEWEST_LEFT = 2  # degrees of freedom
MOST_TERMS = 300  # levels and covariates, apart from the column with the most levels
DEPENDENT = 1e-8  # a term of unit size that the others leave less of adds nothing
_KEEP = Remedy("Remove nothing", {"remove": ()})
_NAMES_A_UNIT = re.compile(
    r"(?<![a-z])(id|batch|run|plate|lot|block|site|plot|subject|patient|participant|donor|animal|pair)(?![a-z])"
)


@dataclass(frozen=True)
class Covariate:
    column: str
    mean: float
    spread: float


@dataclass(frozen=True)
class Adjustment:
    """The fitted effects, as departures from the mean of the training rows."""

    factors: tuple[Encoding, ...]  # the one with the most levels first
    covariates: tuple[Covariate, ...]
    of_levels: Matrix  # the first factor's levels × inputs
    of_terms: Matrix  # the other factors' levels and the covariates × inputs

    def effects(self, table: Table, rows: Indices, notices: list[Notice]) -> Matrix:
        """What to subtract from these rows. An unknown level or value has no effect."""
        codes, terms = _design(self, table, rows, notices)
        return np.asarray(np.pad(self.of_levels, ((0, 1), (0, 0)))[codes] + terms @ self.of_terms)


def rows_to_adjust(table: Table, recipe: Recipe, rows: Indices, notices: list[Notice]) -> Indices:
    """Those that have a value in every removed column."""
    for name in recipe.remove:
        if name not in table.positions:
            raise no_such_column(table, name, _sparing(recipe, name).options)
        known = ~np.isnan(table.column(name)[rows])
        if numbers := [str(row + 1) for row in rows[~known].tolist()]:
            text = f"Set aside {counted(len(numbers), 'row')} with no “{name}” to remove: {listed(numbers)}."
            notices.append(Notice(text, (_sparing(recipe, name),), "warning"))
        rows = rows[known]
    return rows


def _sparing(recipe: Recipe, name: str) -> Remedy:
    others = tuple(other for other in recipe.remove if other != name)
    return Remedy(f"Do not remove “{name}”", {"remove": others})


def remove_effects(
    table: Table, recipe: Recipe, merges: Merges, rows: Indices, values: Matrix, notices: list[Notice]
) -> tuple[Adjustment, Removed]:
    """Fit each column on its observed cells, and subtract the effects in place."""
    columns = tuple(dict.fromkeys(recipe.remove))
    adjustment = _unfitted(table, recipe, merges, rows, columns)
    if sum(len(each.levels) for each in adjustment.factors[1:]) + len(adjustment.covariates) > MOST_TERMS:
        raise InputError(f"Only one of the removed columns can have more than {MOST_TERMS} levels.", _KEEP)
    codes, terms = _design(adjustment, table, rows, [])
    removed = Removed(columns, codes, _decomposed(codes, terms)[0])
    if len(rows) - 1 - removed.rank < FEWEST_LEFT:
        text = f"Removing {quoted(columns)} would leave too little: nearly every row has a level of its own."
        raise InputError(text, _KEEP)

    levels, p = int(codes.max()) + 1, values.shape[1]
    of_levels, of_terms = np.empty((levels, p)), np.empty((terms.shape[1], p))
    centred = values - observed_means(values)
    gapped = np.isnan(centred).any(axis=0)
    of_levels[:, ~gapped], of_terms[:, ~gapped] = _fitted(centred[:, ~gapped], codes, terms, levels)
    for at in np.flatnonzero(gapped):
        seen = np.flatnonzero(~np.isnan(centred[:, at]))
        of_levels[:, [at]], of_terms[:, [at]] = _fitted(
            centred[seen, at, None], codes[seen], terms[seen], levels
        )
    for some in blocks(p, len(rows)):
        values[:, some] -= of_levels[:, some][codes] + terms @ of_terms[:, some]
    notices.append(Notice(f"Removed from the numeric variables: {removed_effects(adjustment)}.", (_KEEP,)))
    return replace(adjustment, of_levels=of_levels, of_terms=of_terms), removed


def _unfitted(
    table: Table, recipe: Recipe, merges: Merges, rows: Indices, columns: tuple[str, ...]
) -> Adjustment:
    factors, covariates = [], []
    for name in columns:
        cells = table.column(name)[rows]
        if cells.min() == cells.max():
            text = f"“{name}” is the same in every analysed row, so there is nothing to remove."
            raise InputError(text, _sparing(recipe, name))
        if name in merges or holds_levels(table, name, recipe):
            factors.append(fit_encoding(table, name, rows, merges, pool_below=0))
        else:
            covariates.append(Covariate(name, float(cells.mean()), float(np.ptp(cells))))
    factors.sort(key=lambda factor: -len(factor.levels))
    return Adjustment(tuple(factors), tuple(covariates), np.empty((0, 0)), np.empty((0, 0)))


def holds_levels(table: Table, name: str, recipe: Recipe) -> bool:
    """Whether a column names groups, perhaps by number, rather than measuring something."""
    if name in table.levels or name in (recipe.subject, *recipe.encode):
        return True
    column = table.column(name)
    counts = np.unique(column[~np.isnan(column)], return_counts=True)[1]
    if not is_whole(column[:, None]) or not len(counts) or len(counts) == counts.sum():
        return False
    coded = table.guesses.reasons.get(name) in ("identifier", "class code")
    few = len(counts) <= min(FEW_LEVELS, counts.sum() / 2)
    return bool(coded or few or counts.min() == counts.max() or _NAMES_A_UNIT.search(name.casefold()))


def _design(
    adjustment: Adjustment, table: Table, rows: Indices, notices: list[Notice]
) -> tuple[Indices, Matrix]:
    """The first factor's levels (−1 is unknown), and the other terms, centred as in the training rows."""
    first, terms = np.zeros(len(rows), dtype=np.intp), [np.empty((len(rows), 0))]
    for factor in adjustment.factors:
        codes = factor.codes(table, rows) if factor.column in table.positions else np.full(len(rows), -1)
        notices += _unknown_notice(factor.column, np.count_nonzero(codes < 0))
        if factor is adjustment.factors[0]:
            first = codes
        else:
            indicators = codes[:, None] == np.arange(len(factor.levels))
            terms.append((indicators - factor.shares) * (codes >= 0)[:, None])
    for covariate in adjustment.covariates:
        cells = np.full(len(rows), np.nan)
        if covariate.column in table.positions:
            cells = as_numbers(table, covariate.column, rows)
        notices += _unknown_notice(covariate.column, np.count_nonzero(np.isnan(cells)))
        terms.append(np.nan_to_num((cells[:, None] - covariate.mean) / covariate.spread))
    return first, np.hstack(terms)


def _unknown_notice(column: str, count: int | np.intp) -> list[Notice]:
    text = (
        f"The effect of “{column}” was not removed from {counted(int(count), 'new row')}: "
        "the value is missing, or is a level that the training rows lack."
    )
    return [Notice(text, level="warning")] if count else []


def _decomposed(codes: Indices, terms: Matrix) -> tuple[Matrix, Matrix]:
    """An orthonormal basis of the terms within the levels, and what turns its coefficients into theirs."""
    left, sizes, right = np.linalg.svd(terms - level_means(terms, codes)[codes], full_matrices=False)
    exists = sizes > DEPENDENT
    return left[:, exists], right[exists].T / sizes[exists]


def _fitted(values: Matrix, codes: Indices, terms: Matrix, levels: int) -> tuple[Matrix, Matrix]:
    """The terms are fitted within the levels, and the levels to what they leave (Frisch and Waugh)."""
    basis, to_terms = _decomposed(codes, terms)
    of_terms = to_terms @ (basis.T @ values)
    return level_means(values - terms @ of_terms, codes, levels), of_terms


def removed_effects(adjustment: Adjustment) -> str:
    """For a sentence: "the means of the 4 levels of “donor” and the linear trend with “age”"."""
    means = [
        f"the means of the {len(each.levels):,} levels of “{each.column}”" for each in adjustment.factors
    ]
    return listed([*means, *(f"the linear trend with “{each.column}”" for each in adjustment.covariates)])


def refuse_confounded(
    table: Table, recipe: Recipe, rows: Indices, removed: Removed, groups: str | None
) -> None:
    """`groups` are those that the user chose. Guessed ones may be the very batch that is being removed."""
    name = groups or table.guesses.group
    if name is None or name not in table.positions:
        return
    if groups is None and name in (*removed.columns, *recipe.exclude):
        return
    if not _is_confounded(table, name, recipe, rows, removed):
        return
    remedies = [_KEEP]
    if groups is None:
        remedies.append(Remedy(f"Remove “{name}” too", {"remove": (*recipe.remove, name)}))
    else:
        remedies.append(Remedy(f"Do not compare “{name}”", {"groups": None}))
    raise InputError(
        f"The groups of “{name}” are confounded with {quoted(removed.columns)}: removing the one would "
        "remove the differences between the groups as well. Remove nothing, or compare other groups.",
        *remedies,
    )


def _is_confounded(table: Table, name: str, recipe: Recipe, rows: Indices, removed: Removed) -> bool:
    """Whether some difference between the groups lies wholly in what is removed."""
    cells = table.column(name)[rows]
    known = ~np.isnan(cells)
    levels = np.unique(cells[known])
    if len(levels) < 2:
        return False
    if not holds_levels(table, name, recipe):
        terms = (cells[known, None] - levels[0]) / np.ptp(levels)
    elif len(levels) <= MOST_TERMS:
        terms = (cells[known, None] == levels[1:]).astype(float)
    else:
        return name in removed.columns
    codes, basis = removed.codes[known], removed.basis[known]
    together = _decomposed(codes, np.hstack([basis, terms]))[0].shape[1]
    return bool(together < _decomposed(codes, basis)[0].shape[1] + terms.shape[1])
