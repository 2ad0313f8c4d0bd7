"""What could mislead in a prepared table, each with its remedy. Nothing is changed without a click."""

from collections.abc import Iterator

import numpy as np

from pcascope.analysis.arrays import Indices, Mask, Matrix
from pcascope.analysis.blocks import blocks
from pcascope.analysis.notices import Notice, Remedy, listed
from pcascope.analysis.options.recipe import Recipe, Role
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.preparing.blocks import (
    extremes,
    gather_named,
    is_whole,
    observed_means,
    sample_rows,
    sorted_quantile,
)
from pcascope.analysis.preparing.redundancy import Redundancy
from pcascope.analysis.preparing.roles import quoted, with_role
from pcascope.analysis.table import Table

SAMPLED_CELLS = 300_000

_LOG = Remedy("Take logs", {"transform": "log"})
_LOG_RATIO = Remedy("Use the centred log-ratio", {"transform": "clr"})
_SHARES = "a large share in one variable lowers all others, which the tests can take for a component"


def distribution_advice(table: Table, recipe: Recipe, numeric: list[str], rows: Indices) -> Iterator[Notice]:
    """Raw counts, strong skew and shares of a total, judged on a sample of the cells as they were read."""
    if recipe.transform == "logcpm":
        yield Notice(f"Counts per million are shares of each row's total: {_SHARES}.", (_LOG_RATIO,))
    if recipe.transform == "clr" or not numeric:
        return
    rows = rows[sample_rows(len(rows), min(5_000, max(30, SAMPLED_CELLS // len(numeric))))]
    values = gather_named(table, rows, numeric)
    lowest, highest = extremes(values)
    values = values if (highest > lowest).all() else values[:, highest > lowest]
    positive = not (lowest < 0).any()
    if positive and recipe.transform != "logcpm" and _are_shares(values):
        yield Notice(f"Every row adds up to the same total: {_SHARES}.", (_LOG_RATIO,), "warning")
    elif recipe.transform != "none" or not values.size:
        return
    elif positive and _are_counts(values):
        yield Notice(
            "These look like raw counts, whose components follow row totals and the largest counts.",
            (Remedy("Take logs of counts per million", {"transform": "logcpm"}), _LOG, _LOG_RATIO),
            "warning",
        )
    elif (skewed := _count_skewed(values)) >= max(2, values.shape[1] / 2):
        scores = Remedy("Use normal scores", {"transform": "normal"})
        yield Notice(
            f"{skewed:,} of {len(numeric):,} variables are strongly skewed: a few rows steer the PCA.",
            (_LOG, scores) if positive else (scores,),
            "warning",
        )


def _are_shares(values: Matrix) -> bool:
    complete = values[~np.isnan(values).any(axis=1)]
    if min(complete.shape) < 3 or not complete.any():
        return False
    complete /= complete.max()
    return bool(complete.sum(axis=1).var() < 2e-3 * complete.var(axis=0).sum() and len(complete) > 4)


def _are_counts(values: Matrix) -> bool:
    """Many columns of whole numbers, some large, with levels that span magnitudes or with long tails."""
    if values.shape[1] < 20 or not is_whole(values):
        return False
    low, high = np.quantile(observed_means(values), [0.1, 0.9])
    highest = extremes(values)[1]
    # Pixels and ratings are whole numbers too, but many of them reach one ceiling.
    if highest.max() < 100 or np.mean(highest == highest.max()) > 0.1:
        return False
    return bool(high > 20 * low) or _count_skewed(values) >= values.shape[1] / 2


def _count_skewed(values: Matrix) -> int:
    """Columns that are lopsided by their third moment and by their quantiles, which no one row moves."""
    if len(values) < 15:
        return 0
    highest = extremes(values)[1]
    if np.mean(highest == highest.max()) >= 0.25 and len(highest) >= 5:  # they reach one ceiling
        return 0
    return sum(int(_lopsided(values[:, some]).sum()) for some in blocks(values.shape[1], len(values)))


def _lopsided(values: Matrix) -> Mask:
    ordered, counts = np.sort(values, axis=0), np.count_nonzero(~np.isnan(values), axis=0)
    lowest, low, median, high, highest = (
        sorted_quantile(ordered, counts, share) for share in (0, 0.05, 0.5, 0.95, 1)
    )
    graded = np.count_nonzero(ordered[1:] > ordered[:-1], axis=0) >= 7
    ordered -= lowest
    ordered /= highest - lowest
    ordered -= observed_means(ordered)
    squares = np.square(ordered)
    skewness = observed_means(squares * ordered) / observed_means(squares) ** 1.5
    return np.asarray(graded & (high - median > 3.5 * (median - low)) & (skewness > 1.5))


def variance_advice(prepared: Prepared) -> Iterator[Notice]:
    if prepared.scale == "unit":
        return
    variances = np.bincount(prepared.source_of, np.einsum("ij,ij->j", prepared.matrix, prepared.matrix))
    order = np.argsort(-variances)
    shares = np.cumsum(variances[order]) / variances.sum()
    few = min(int(np.searchsorted(shares, 0.75)) + 1, 3)
    if (
        few < len(order)
        and shares[few - 1] > 0.5
        and variances[order[few - 1]] > 10 * np.median(variances[order[few:]])
    ):
        names = quoted(prepared.sources[at] for at in order[:few])
        yield Notice(
            f"Variances are very unequal: {shares[few - 1]:.0%} of the total lies in {names}, which the "
            "components will mostly repeat.",
            (Remedy("Scale to unit variance", {"scale": "unit"}),),
            "warning",
        )


def redundancy_advice(found: list[Redundancy], prepared: Prepared) -> Iterator[Notice]:
    if found:
        names = [prepared.variables[each.variable] for each in found]
        gravest = min(found, key=lambda each: each.near)
        more = f" (and {len(found) - 1:,} more)" if len(found) > 1 else ""
        label = f"Set aside “{names[0]}”" if len(names) == 1 else f"Set aside {listed(names, 6)}"
        yield Notice(
            f"Some information counts twice: {gravest.phrase}{more}.",
            (Remedy(label, roles=dict.fromkeys(names, "metadata")),),
            "info" if gravest.near else "warning",
        )


def wild_row_phrase(table: Table, roles: dict[str, Role], rows: Indices) -> str:
    """For these rows of the table: "row 7 (“Total”) dwarfs the others"."""
    labels = next((table.texts(name, rows) for name in with_role(roles, "label")), [""] * len(rows))
    named = zip((rows + 1).tolist(), labels, strict=True)
    names = listed([f"{number} (“{label}”)" if label else str(number) for number, label in named])
    return f"row {names} dwarfs the others" if len(rows) == 1 else f"rows {names} dwarf the others"


def wild_row_advice(phrase: str, recipe: Recipe, rows: Indices) -> Notice:
    label = "Leave it out" if len(rows) == 1 else "Leave them out"
    return Notice(
        f"{phrase[0].upper()}{phrase[1:]}, which is enough to make a component.",
        (Remedy(label, {"drop_rows": (*recipe.drop_rows, *(rows + 1).tolist())}),),
        "warning",
    )
