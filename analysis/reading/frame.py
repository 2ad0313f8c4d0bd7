"""A grid seen with its observations in rows, whichever way the file has them."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from pcascope.analysis.arrays import Indices, Matrix
from pcascope.analysis.notices import InputError
from pcascope.analysis.reading.grid import Grid
from pcascope.analysis.reading.header import among, distinct_names, naming_row, spread
from pcascope.analysis.reading.numerals import Kind, Kinds, Notation, mostly_words, parse


@dataclass(frozen=True)
class Frame:
    names: tuple[str, ...]
    values: Matrix  # column-major
    kinds: Kinds
    fetch: Callable[[Indices], list[pa.StringArray]]  # whole columns, as written
    spell_top: Callable[[Indices], list[list[str]]]  # their first cells
    cite: Callable[[int, int], tuple[str, str]]  # a cell's spelling, and where it is in the file
    origins: Indices  # for each row, its line or column in the file
    label_column: bool = False  # the first column is known to name the observations
    annotations: int = 0  # leading columns that are known to describe them
    unnamed: tuple[int, ...] = ()  # columns whose name was made up
    known_text: tuple[int, ...] = ()  # columns that the source declares as text
    _spelled: dict[int, pa.StringArray] = field(default_factory=dict)

    def spell(self, columns: Indices) -> dict[int, pa.StringArray]:
        """By column. Each is fetched once, as that may take a pass through the file."""
        if new := [column for column in columns.tolist() if column not in self._spelled]:
            self._spelled.update(zip(new, self.fetch(np.array(new)), strict=True))
        return {column: self._spelled[column] for column in columns.tolist()}

    def spell_column(self, column: int) -> pa.StringArray:
        return self.spell(np.array([column]))[column]

    def first(self, kind: Kind, column: int) -> int:
        """The first row that has a cell of this kind."""
        return int(np.argmax(self.kinds[:, column] == kind.value))


def as_written(grid: Grid) -> Frame:
    given = grid.names
    names = distinct_names(given)

    def cite(row: int, column: int) -> tuple[str, str]:
        return grid.spell_cell(row, column), f"{grid.line_noun} {grid.lines[row]:,}, column “{names[column]}”"

    return Frame(
        names,
        grid.values,
        grid.kinds,
        lambda columns: grid.spell(np.arange(len(grid.lines)), columns),
        lambda columns: [
            cells.to_pylist() for cells in grid.spell(np.arange(min(len(grid.lines), 50)), columns)
        ],
        cite,
        grid.lines,
        label_column=grid.label_column,
        known_text=tuple(np.flatnonzero(np.isin(grid.columns, list(grid.known_text))).tolist()),
        unnamed=tuple(column for column, name in enumerate(given) if not name),
    )


def transposed(
    grid: Grid, annotation_rows: int, annotation_columns: int, details: tuple[str, ...], notation: Notation
) -> Frame:
    """The header rows become the leading columns, and an annotation column gives the names."""
    count, width = grid.values.shape
    if annotation_columns >= width or annotation_rows >= count:
        raise InputError(
            f"No data is left beside {annotation_rows:,} annotation rows and {annotation_columns:,} "
            f"annotation columns: the table has {count:,} rows and {width:,} columns."
        )
    # Columns of text further right, such as a taxonomy, describe the variables too.
    samples = np.flatnonzero(~mostly_words(grid.kinds[annotation_rows:]) & ~among(grid.names, details))
    samples = samples[samples >= annotation_columns]
    if not len(samples):
        raise InputError("With observations in columns, the table has no column of numbers.")
    main = naming_row(grid.header) if grid.header else 0
    header = [*grid.header[main : main + 1], *map(spread, grid.header[:main]), *grid.header[main + 1 :]]
    heads = [pa.array([row[column] for column in samples], pa.string()) for row in header]
    head_names = [row[0] if annotation_columns else "" for row in header]
    if header:
        head_names[0] = "Observation"
    names = distinct_names([*head_names, *_variable_names(grid, annotation_rows, annotation_columns)], "Row")

    values = np.empty((len(samples), len(names)), order="F")
    kinds = np.empty(values.shape, np.uint8, order="F")
    for column, cells in enumerate(heads):
        values[:, column], kinds[:, column] = parse(cells, notation)
    step = max(1, 100_000 // width)
    for start in range(0, count, step):
        rows, columns = slice(start, start + step), slice(len(heads) + start, len(heads) + start + step)
        values[:, columns], kinds[:, columns] = grid.values[rows, samples].T, grid.kinds[rows, samples].T

    def spell(columns: Indices) -> list[pa.StringArray]:
        from_header = [heads[column] for column in columns[columns < len(heads)]]
        return from_header + grid.spell_rows(columns[columns >= len(heads)] - len(heads), samples)

    def cite(row: int, column: int) -> tuple[str, str]:
        row_at = column - len(heads)
        line = f"{grid.line_noun} {grid.lines[row_at]:,}" if row_at >= 0 else "the header"
        return spell(np.array([column]))[0][row].as_py(), f"{line}, column {grid.columns[samples[row]] + 1:,}"

    origins, described_by = grid.columns[samples] + 1, len(heads) + annotation_rows
    return Frame(names, values, kinds, spell, lambda columns: [], cite, origins, bool(heads), described_by)


def _variable_names(grid: Grid, annotation_rows: int, annotation_columns: int) -> list[str]:
    """From the first annotation column that tells most rows apart."""
    if not annotation_columns:
        return [""] * len(grid.lines)
    columns = grid.spell(np.arange(len(grid.lines)), np.arange(annotation_columns))
    distinct = [len(column[annotation_rows:].unique()) for column in columns]
    best = next(column for column, count in zip(columns, distinct, strict=True) if count >= max(distinct) / 2)
    return [*columns[0][:annotation_rows].to_pylist(), *best[annotation_rows:].to_pylist()]
