"""What could mislead in a prepared table, each with its remedy. Nothing is changed without a click."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from pcascope.analysis.algebra import squared_norms
from pcascope.analysis.arrays import Indices, Matrix
from pcascope.analysis.notices import Notice, Remedy, counted, listed
from pcascope.analysis.options.recipe import Recipe, Role
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.preparing.blocks import extremes, gather_named, sample_rows
from pcascope.analysis.preparing.redundancy import Redundancy
from pcascope.analysis.preparing.remedies import NORMAL_SCORES, UNIT_VARIANCE
from pcascope.analysis.preparing.roles import quoted, with_role
from pcascope.analysis.preparing.skew import count_skewed
from pcascope.analysis.table import Table

SAMPLED_CELLS = 300_000
SAMPLED_ROWS = (30, 5_000)  # at least and at most
DOMINANT_SHARE = 0.75  # of the variance: the few columns that reach it are named
_LONGEST_LABEL = 70  # characters
MOST_DOMINANT = 3
VERY_UNEQUAL = 10  # times the median variance of the rest


def sample_as_read(table: Table, names: Sequence[str], rows: Indices) -> tuple[Matrix, list[str]]:
    """Some of these rows, and the names of the columns that vary in them."""
    most = int(np.clip(SAMPLED_CELLS // max(1, len(names)), *SAMPLED_ROWS))
    values = gather_named(table, rows[sample_rows(len(rows), most)], names)
    lowest, highest = extremes(values)
    varying = highest > lowest
    return values if varying.all() else values[:, varying], list(compress(names, varying))


def distribution_advice(values: Matrix, recipe: Recipe, prepared: Prepared) -> Iterator[Notice]:
    """Shares of a total and strong skew, from a sample of the cells as they were read."""
    closures = prepared.origin.closures if prepared.origin else ()
    if recipe.transform == "logcpm" and not closures:
        yield Notice(
            "Counts per million are shares of each row's total: a large share in one variable lowers all "
            "others, which the tests can take for a component.",
            (Remedy("Use the centred log-ratio", {"transform": "clr"}),),
        )
    if prepared.kind or recipe.transform != "none" or recipe.correlation != "pearson" or not values.size:
        return
    if (skewed := count_skewed(values)) >= max(2, values.shape[1] / 2):
        logs = Remedy("Take logs", {"transform": "log"})
        yield Notice(
            f"{skewed:,} of {values.shape[1]:,} variables are strongly skewed: a few rows steer the PCA.",
            (NORMAL_SCORES,) if (values < 0).any() else (logs, NORMAL_SCORES),
            "warning",
        )


def shares_advice(prepared: Prepared, inputs: Sequence[str]) -> Iterator[Notice]:
    """Of shares among other variables. A table that holds nothing else gets the offer for its kind."""
    for closure in prepared.origin.closures if prepared.origin and not prepared.kind else ():
        parts = quoted(inputs[closure.parts])
        yield Notice(f"{parts} add up to {closure.total:.4g} in every row, which the tests allow for.")


def variance_advice(prepared: Prepared, recipe: Recipe) -> Iterator[Notice]:
    # The usual way for counts, spectra and shares is unscaled.
    if prepared.scale == "unit" or (prepared.kind and recipe.transform != "none"):
        return
    variances = np.bincount(prepared.source_of, squared_norms(prepared.matrix))
    order = np.argsort(-variances)
    shares = np.cumsum(variances[order]) / variances.sum()
    few = min(int(np.searchsorted(shares, DOMINANT_SHARE)) + 1, MOST_DOMINANT)
    if (
        few < len(order)
        and shares[few - 1] > 0.5
        and variances[order[few - 1]] > VERY_UNEQUAL * np.median(variances[order[few:]])
    ):
        names = quoted(prepared.sources[at] for at in order[:few])
        yield Notice(
            f"Variances are very unequal: {shares[few - 1]:.0%} of the total lies in {names}, which the "
            "components will mostly repeat.",
            (UNIT_VARIANCE,),
            "warning",
        )


def redundancy_advice(found: list[Redundancy], prepared: Prepared) -> Iterator[Notice]:
    if found:
        names = [prepared.variables[each.variable] for each in found]
        gravest = min(found, key=lambda each: each.near)
        more = f" (and {len(found) - 1:,} more)" if len(found) > 1 else ""
        label = f"Set aside “{names[0]}”" if len(names) == 1 else f"Set aside {listed(names, 6)}"
        if len(label) > _LONGEST_LABEL:
            label = f"Set aside {counted(len(names), 'redundant column')}"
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
