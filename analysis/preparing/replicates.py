"""One row for each sample, from several measurements of it."""

from dataclasses import replace

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix
from pcascope.analysis.design.candidates import grouping_by
from pcascope.analysis.design.columns import stem
from pcascope.analysis.notices import InputError, Notice, Remedy, counted
from pcascope.analysis.preparing.roles import no_such_column, quoted
from pcascope.analysis.removed import level_means
from pcascope.analysis.table import Table

_KEEP_ROWS = Remedy("Keep the single rows", {"average_by": None})


def averaged(table: Table, column: str | None, *, if_present: bool = False) -> Table:
    """The mean of the rows that share a value of the column or, where few do, the stem of one.

    Text and codes are kept where these rows agree. With `if_present`, a table without replicates is let be.
    """
    if column is None or (if_present and column not in table.positions):
        return table
    if column not in table.positions:
        raise no_such_column(table, column, _KEEP_ROWS.options)
    rows = np.arange(len(table.cells))
    grouping = grouping_by(table, column, rows)
    units, by_stem = grouping.units, grouping.by_stem
    if grouping.count == len(rows):
        if if_present:
            return table
        raise InputError(f"No two rows share a value of “{column}”, so none can be averaged.", _KEEP_ROWS)
    # Number the samples in their order of appearance.
    firsts, units = np.unique(np.unique(units, return_index=True)[1][units], return_inverse=True)

    cells, levels = _means(table.cells, units), dict(table.levels)
    mixed = []
    for name in table.names:
        if name in levels or table.guesses.reasons.get(name) in ("class code", "identifier", "row number"):
            at, (lowest, highest) = table.positions[name], _extremes(table, name, units)
            cells[:, at] = np.where(lowest == highest, lowest, np.nan)
            mixed += [name] if (lowest < highest).any() else []
    label = next((name for name, role in table.guesses.roles.items() if role == "label"), None)
    if named := (column if by_stem else label if label in mixed and label in levels else None):
        names = table.texts(column, firsts)
        if by_stem:
            names = [stem(name) for name in names]
        levels[named] = tuple(dict.fromkeys(filter(None, names)))
        position = {name: at for at, name in enumerate(levels[named])}
        cells[:, table.positions[named]] = [position.get(name, np.nan) for name in names]
        mixed = [name for name in mixed if name != named]

    by = f"the stem of “{column}”" if by_stem else f"“{column}”"
    text = f"Averaged {counted(len(rows), 'row')} into {len(firsts):,}, by {by}."
    if mixed:
        text += f" Where those rows disagree, {quoted(mixed)} became blank."
    return replace(
        table,
        cells=cells,
        levels=levels,
        notices=(*table.notices, Notice(text, (_KEEP_ROWS,))),
        origins=None if table.origins is None else table.origins[firsts],
        pandas_arguments=None,
    )


def _means(cells: Matrix, units: Indices) -> Matrix:
    missing = np.isnan(cells)
    shares = level_means((~missing).astype(float), units)
    return np.asfortranarray(
        level_means(np.where(missing, 0, cells), units) / np.where(shares, shares, np.nan)
    )


def _extremes(table: Table, name: str, units: Indices) -> Matrix:
    found = np.full((2, units.max() + 1), np.nan)
    np.fmin.at(found[0], units, table.column(name))
    np.fmax.at(found[1], units, table.column(name))
    return found
