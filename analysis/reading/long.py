"""Tables with one measurement a row."""

from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from pcascope.analysis.arrays import Indices, Vector
from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError, Notice, Remedy, counted, listed
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.reading import vocabulary
from pcascope.analysis.reading.header import distinct_names
from pcascope.analysis.reading.numerals import has_fractions
from pcascope.analysis.reading.refusals import check_width, too_many_cells
from pcascope.analysis.table import Table

KEEP_WIDE = Remedy("Do not pivot", {"layout": "wide"})


@dataclass(frozen=True)
class Pivot:
    rows: str
    columns: str
    values: str

    @property
    def options(self) -> dict[str, object]:
        return {
            "layout": "long",
            "pivot_rows": self.rows,
            "pivot_columns": self.columns,
            "pivot_values": self.values,
        }


def guess_pivot(table: Table, options: ReadOptions) -> tuple[Pivot | None, list[Notice]]:
    """The pivot to apply, if one is asked for or nothing else makes sense; else perhaps a question."""
    chosen = (options.pivot_rows, options.pivot_columns, options.pivot_values)
    asked = options.layout == "long" or any(chosen)
    if options.layout == "wide" or not (asked or (3 <= len(table.names) <= 80 and len(table.cells) >= 6)):
        return None, []
    for name in filter(None, chosen):
        table.column(name)
    numeric = [name for name in table.names if name not in table.levels and name not in chosen[:2]]
    named = [name for name in numeric if vocabulary.names(vocabulary.LONG_VALUE, name)]
    if not (asked or named or len(numeric) <= 2):
        return None, []
    values = options.pivot_values or next(iter(named or numeric[::-1]), None)
    keys = _keys(table, options, values, asked) if values else None
    if values is None or keys is None:
        if asked:
            raise InputError(
                "Choose the columns that hold the observation, the variable and the value.", KEEP_WIDE
            )
        return None, []
    pivot = Pivot(*keys, values)
    if asked:
        return pivot, []
    said = f"one row for each “{pivot.rows}” and one column for each “{pivot.columns}”, holding “{values}”"
    by_name = vocabulary.names(vocabulary.LONG_VARIABLE, pivot.columns)
    nothing_else = not set(numeric) - {values, *keys}
    if (by_name and named) or (nothing_else and (by_name or named)):
        return pivot, [Notice(f"The table is long, so it was pivoted to {said}.", (KEEP_WIDE,))]
    text = f"Is this a long table, with one measurement a row? It could be pivoted to {said}."
    return None, [Notice(text, (Remedy("Pivot it", pivot.options), KEEP_WIDE), "warning")]


def _codes(values: Vector) -> tuple[Indices, Indices]:
    """Each row's level, in order of appearance and -1 where missing, and each level's first row."""
    levels, first, codes = np.unique(values, return_index=True, return_inverse=True)
    order = np.argsort(np.where(np.isnan(levels), len(values), first))
    return np.where(np.isnan(values), -1, np.argsort(order)[codes]), first[order[: (~np.isnan(levels)).sum()]]


def _keys(table: Table, options: ReadOptions, values: str, asked: bool) -> tuple[str, str] | None:
    """The two columns whose levels cross best, so that most combinations occur, and few of them often."""
    if options.pivot_rows and options.pivot_columns:
        return options.pivot_rows, options.pivot_columns
    given = (options.pivot_rows, options.pivot_columns)
    codes: dict[str, tuple[Indices, int]] = {}
    for name in sorted(table.names[:80], key=lambda name: not _is_named_key(name)):
        column = table.column(name)
        possible = name in table.levels or _is_named_key(name) or not has_fractions(column)
        if name != values and (name in given or (possible and len(codes) < 8)):
            levels, first = _codes(column)
            if name in given or 2 <= len(first) < len(column):
                codes[name] = levels, len(first)
    merits = {}
    for rows, columns in permutations(codes, 2):
        if options.pivot_rows not in (None, rows) or options.pivot_columns not in (None, columns):
            continue
        (row_codes, height), (column_codes, width) = codes[rows], codes[columns]
        pairs = len(np.unique(row_codes * (width + 1) + column_codes))
        repeats, fill = len(row_codes) / pairs, pairs / max(height * width, 1)
        names_variables = vocabulary.names(vocabulary.LONG_VARIABLE, columns)
        if asked or (
            fill >= 0.5
            and repeats <= (12 if names_variables else 1)
            and (names_variables or columns in table.levels)
        ):
            names_rows = vocabulary.heads_labels(rows)
            merits[rows, columns] = (fill >= 0.5, names_variables, names_rows, -round(repeats), height)
    return max(merits, key=merits.__getitem__, default=None)


def _is_named_key(name: str) -> bool:
    return vocabulary.heads_labels(name) or vocabulary.names_any(
        (vocabulary.LONG_VARIABLE, vocabulary.YEAR), name
    )


def pivoted(
    table: Table, pivot: Pivot, keep_replicates: bool, limits: Limits
) -> tuple[Table, tuple[str, ...], list[Notice]]:
    """The wide table, its leading columns (the label and what is fixed for an observation), and notices."""
    if len({pivot.rows, pivot.columns, pivot.values}) < 3:
        raise InputError("A pivot needs three different columns: observation, variable and value.", KEEP_WIDE)
    if pivot.values in table.levels:
        raise InputError(f"“{pivot.values}” holds text, so it cannot give the values of a pivot.", KEEP_WIDE)
    (rows, first_rows), (columns, first_columns) = (
        _codes(table.column(key)) for key in (pivot.rows, pivot.columns)
    )
    notices = []
    labels = table.texts(pivot.rows, first_rows)
    if keep_replicates and (turns := _turns(rows, columns)).any():
        rows, first_rows = _codes(np.where(rows < 0, np.nan, rows * (turns.max() + 1) + turns))
        labels = list(distinct_names(table.texts(pivot.rows, first_rows)))
        text = (
            f"The replicates of each “{pivot.rows}” are rows of their own, paired across variables in the "
            "file's order. They are not independent observations."
        )
        notices.append(Notice(text, (Remedy("Average them", {"replicates": "average"}),), "warning"))
    height, width = len(first_rows), len(first_columns)
    if not height * width:
        raise InputError(
            f"“{pivot.columns if height else pivot.rows}” is empty, so it cannot pivot.", KEEP_WIDE
        )
    check_width(width, limits)
    if height * width > limits.max_cells:
        raise too_many_cells(limits, "The pivoted table")
    values = table.column(pivot.values)
    keyed = (rows >= 0) & (columns >= 0)
    carried = [
        name
        for name in table.names
        if name not in (pivot.rows, pivot.columns, pivot.values)
        and not np.isnan(column := table.column(name)).all()
        and np.array_equal(column[keyed], column[first_rows][rows[keyed]], equal_nan=True)
        and (name in table.levels or len(np.unique(column)) > 1)
    ]
    leading = (pivot.rows, *carried)
    cells = np.full((height, len(leading) + width), np.nan, order="F")
    cells[:, 0] = np.arange(height)
    cells[:, 1 : len(leading)] = table.cells[first_rows][:, [table.positions[name] for name in carried]]
    known = keyed & ~np.isnan(values)
    places, cell_of, counts = np.unique(
        columns[known] * height + rows[known], return_inverse=True, return_counts=True
    )
    cells[places % height, len(leading) + places // height] = np.bincount(cell_of, values[known]) / counts

    if repeated := int((counts > 1).sum()):
        pairs = f"{counted(repeated, 'combination')} of “{pivot.rows}” and “{pivot.columns}”"
        text = f"Averaged the repeated measurements of {pairs}."
        apart = [
            name for name in table.names if _separates(table, name, known, cell_of) and name not in leading
        ]
        if apart:
            text += f" They differ in {listed(apart)}: check that they are replicates."
        remedy = Remedy("Keep them as rows", {"replicates": "keep"})
        notices.append(Notice(text, (remedy,), "warning" if apart else "info"))
    if unkeyed := int((~keyed).sum()):
        notices.append(
            Notice(f"Left out {counted(unkeyed, 'row')} without “{pivot.rows}” or “{pivot.columns}”.")
        )
    levels = {name: table.levels[name] for name in carried if name in table.levels}
    wide = replace(
        table,
        names=distinct_names([*leading, *table.texts(pivot.columns, first_columns)]),
        cells=cells,
        levels={pivot.rows: tuple(labels), **levels},
        long_columns=table.names,
        pandas_arguments=None,
        origins=None if table.origins is None else table.origins[first_rows],
    )
    return wide, leading, notices


def _turns(rows: Indices, columns: Indices) -> Indices:
    """For each measurement, how many of the same observation and variable come before it."""
    cells = rows * (columns.max() + 2) + columns
    order = np.argsort(cells, kind="stable")
    turns = np.empty_like(cells)
    turns[order] = np.arange(len(cells)) - np.searchsorted(cells[order], cells[order])
    return np.where((rows < 0) | (columns < 0), 0, turns)


def _separates(table: Table, name: str, known: np.ndarray, cell_of: Indices) -> bool:
    """Whether a time, a condition or another factor varies among the averaged rows."""
    patterns = (vocabulary.DATE, vocabulary.YEAR, vocabulary.MAIN_CLASS, vocabulary.OCCASION)
    column = table.column(name)[known]
    if not vocabulary.names_any(patterns, name):
        count = len(table.levels.get(name, ()))
        factor = 2 <= count <= 30 and not vocabulary.names(vocabulary.REPLICATE, name)
        return factor and len(np.unique(cell_of * count + column)) > 1.5 * (cell_of.max() + 1)
    one_of_each = np.empty(cell_of.max() + 1)
    one_of_each[cell_of] = column
    return not np.array_equal(column, one_of_each[cell_of], equal_nan=True)
