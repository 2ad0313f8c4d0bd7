"""Columns that repeat another, or add others up."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Indices, Mask, Matrix, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.preparing.blocks import gather, gather_named, sample_rows
from pcascope.analysis.preparing.totals import EXACT, find_totals, support
from pcascope.analysis.table import Table

MOST_VARIABLES = 2_000  # among more, one repeated column changes nothing
MOST_ROWS = 10_000
ROWS_WITH_GAPS = 2_000  # the search for totals is slower then
OPERATIONS = 1_500_000_000
DUPLICATE = 0.98
LONE_DUPLICATE = 0.94  # for a pair that is far closer than either is to any other column


@dataclass(frozen=True)
class Redundancy:
    variable: int  # without it, the redundancy ends
    phrase: str
    near: bool = False  # two measurements may well be this alike


def find_redundancies(table: Table, prepared: Prepared, numeric: int, wild_rows: Indices) -> list[Redundancy]:
    """Among the first `numeric` variables. Nothing where likeness is the rule, as in spectra."""
    if numeric < 2 or len(prepared.sources) < 3:
        return []
    # A wild row makes all columns look alike.
    tame = np.delete(np.arange(len(prepared.rows)), wild_rows)
    rows = tame[sample_rows(len(tame), min(MOST_ROWS, max(30, OPERATIONS // numeric**2)))]
    found = _duplicates(prepared, numeric, rows, tame) if numeric <= MOST_VARIABLES else []
    if found is None:
        return []
    rest = np.delete(np.arange(numeric), [each.variable for each in found])
    if prepared.origin and prepared.origin.closures:
        # A share follows from the others, and is no less needed for that.
        last_parts = [closure.stop - 1 for closure in prepared.origin.closures]
        rest = rest[~np.isin(prepared.origin.chosen[rest], last_parts)]
    names = [prepared.variables[at] for at in rest.tolist()]
    if prepared.missing is not None:
        rows = rows[sample_rows(len(rows), max(ROWS_WITH_GAPS, 2 * numeric))]
    # Sums hold among the values as they were read, before any transform.
    totals = find_totals(gather_named(table, prepared.rows[rows], names), names)
    return found + [Redundancy(int(rest[at]), phrase) for at, phrase in totals]


def _correlations(
    prepared: Prepared, rows: Indices, columns: Indices, precision: type[np.floating]
) -> tuple[Matrix, Vector]:
    """Absolute correlations over the rows that have both cells, and how many rows each column rests on."""
    values, supports = np.empty((len(rows), len(columns)), precision, order="F"), np.empty(len(columns))
    present: Mask | None = None if prepared.missing is None else ~prepared.missing[np.ix_(rows, columns)]
    for block in blocks(len(columns), 2 * len(rows)):
        part = gather(prepared.tested, rows, columns[block])
        part -= part.mean(axis=0)
        part /= np.maximum(np.abs(part).max(axis=0), 1e-300)
        part *= True if present is None else present[:, block]
        values[:, block], supports[block] = part, support(part)
    correlations = np.abs(values.T @ values)
    if present is None:
        lengths = np.sqrt(np.diagonal(correlations))[:, None]
    else:
        values *= values
        seen = present.astype(precision)
        lengths = values.T @ seen
        del values
        np.sqrt(lengths, out=lengths)
        correlations[seen.T @ seen < present.sum(axis=0) / 2] = 0
    correlations /= np.maximum(lengths * lengths.T, 1e-30)
    np.fill_diagonal(correlations, 0)
    return np.minimum(correlations, correlations.T), supports


def _duplicates(prepared: Prepared, p: int, rows: Indices, all_rows: Indices) -> list[Redundancy] | None:
    """Of each set of duplicates the first stays. None where duplicates are the nature of the table."""
    r, supports = _correlations(prepared, rows, np.arange(p), np.float32)  # close pairs are measured again
    if p >= 8 and np.quantile(np.diagonal(r, 1), 0.35) > LONE_DUPLICATE:
        return None
    if np.count_nonzero(r > DUPLICATE, axis=0).max() >= max(3, p / 2):
        return None
    runner_up = np.partition(r, -2, axis=0)[-2]
    found: dict[int, Redundancy] = {}
    for later, first in np.argwhere(np.tril(r > LONE_DUPLICATE)).tolist():
        if later in found or first in found:
            continue
        likeness = min(float(r[later, first]), 1)
        chance = max(1 - likeness**2, 1e-4) ** (max(0, supports[[later, first]].min() - 2) / 2) * p * p / 2
        least = LONE_DUPLICATE if 1 - runner_up[[later, first]].max() > 5 * (1 - likeness) else DUPLICATE
        if chance > 1e-3 or likeness < least:
            continue
        likeness = _correlations(prepared, all_rows, np.array([later, first]), np.float64)[0][0, 1]
        if likeness >= least:
            near = bool(likeness < 1 - EXACT)
            verb = "nearly duplicates" if near else "duplicates"
            found[later] = Redundancy(
                later, f"“{prepared.variables[later]}” {verb} “{prepared.variables[first]}”", near
            )
    return list(found.values()) if len(found) <= max(10, p / 5) else None
