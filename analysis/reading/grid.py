"""The body of a table as a rectangle of parsed cells, before anything is known about its columns."""

from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np
import pyarrow as pa

from pcascope.analysis.arrays import Indices, Mask, Matrix
from pcascope.analysis.notices import InputError, Remedy, counted
from pcascope.analysis.reading.header import column_names, full_names
from pcascope.analysis.reading.numerals import Kinds


class Origin(Protocol):
    def cells(self, lines: Indices, places: Indices) -> pa.StringArray:
        """These columns' cells in these lines as they are written, row after row."""


@dataclass(frozen=True)
class Grid:
    origin: Origin
    header: list[list[str]]
    values: Matrix  # column-major
    kinds: Kinds
    lines: Indices  # for each row, where it is in the file
    columns: Indices  # for each column, likewise, from 0
    kept: dict[int, pa.StringArray]  # the spelling of columns that look like text, by place in the file
    label_column: bool  # the first column is known to name the rows
    width: int  # before any column was left out
    widest: int  # the most cells in a row
    ragged: dict[int, int] = field(default_factory=dict)  # the width of rows that do not fit, by line
    regular: bool = True  # all rows are equally wide, and no cell is padded at its end
    markers: frozenset[str] = frozenset()  # the spellings of missing cells
    known_text: frozenset[int] = frozenset()  # the places of columns that the source declares as text
    line_noun: str = "line"
    remarks: tuple[int, ...] = ()  # the lines of comments and repeated headers, which are left out
    first_names: bool = False  # columns are named as under the first revision

    @property
    def names(self) -> list[str]:
        """From the header. They may still be blank or repeat."""
        return (column_names if self.first_names else full_names)(self.header, len(self.columns))

    def spell(self, rows: Indices, columns: Indices) -> list[pa.StringArray]:
        """For each column, these rows' cells as written. Rows are in ascending order."""
        places = self.columns[columns].tolist()
        found = {place: self.kept[place] for place in places if place in self.kept}
        leading = not len(rows) or rows[-1] == len(rows) - 1
        found = {place: cells[: len(rows)] if leading else cells.take(rows) for place, cells in found.items()}
        if absent := [place for place in places if place not in found]:
            cells = self.origin.cells(self.lines[rows], np.array(absent))
            found |= {
                place: cells.take(np.arange(at, len(cells), len(absent))) for at, place in enumerate(absent)
            }
        return [found[place] for place in places]

    def spell_column(self, rows: Indices, column: int) -> pa.StringArray:
        return self.spell(rows, np.array([column]))[0]

    def spell_cell(self, row: int, column: int) -> str:
        return str(self.spell_column(np.array([row]), column)[0].as_py())

    def spell_rows(self, rows: Indices, columns: Indices) -> list[pa.StringArray]:
        """For each row, these columns' cells as written."""
        cells = self.origin.cells(self.lines[rows], self.columns[columns])
        return [cells.slice(at * len(columns), len(columns)) for at in range(len(rows))]

    def leading_labels(self, count: int) -> list[pa.StringArray]:
        """The first cells of the columns of text at the left."""
        return [cells[:count] for place, cells in self.kept.items() if place <= 2]

    def cut(self, rows: Mask, columns: Mask) -> "Grid":
        """Some rows of some columns. The cells move within their memory, which spoils this grid."""
        chosen, count = np.flatnonzero(columns), np.count_nonzero(rows)
        leading = rows[:count].all()
        which = slice(count) if leading else np.flatnonzero(rows)
        return replace(
            self,
            header=[[row[column] for column in chosen] for row in self.header],
            values=_compact(self.values, which, chosen),
            kinds=_compact(self.kinds, which, chosen),
            lines=self.lines[which],
            columns=self.columns[chosen],
            kept=self.kept if leading else {at: cells.take(which) for at, cells in self.kept.items()},
        )


def _compact(matrix: np.ndarray, rows: slice | Indices, columns: Indices) -> np.ndarray:
    count = len(matrix[rows, 0])
    if matrix.shape == (count, len(columns)) and matrix.flags.f_contiguous:
        return matrix
    memory = matrix if matrix.base is None else matrix.base
    out = memory.ravel(order="K")[: count * len(columns)].reshape((count, len(columns)), order="F")
    step = max(1, 100_000 // max(count, 1))
    for start in range(0, len(columns), step):
        out[:, start : start + step] = matrix[:, columns[start : start + step]][rows]
    return out


def refuse_ragged(grid: Grid) -> None:
    lines = grid.lines[np.isin(grid.lines, list(grid.ragged))].tolist() if grid.ragged else []
    if not lines:
        return
    found, width = grid.ragged[lines[0]], grid.width
    others = f" ({counted(len(lines) - 1, 'later line')} also)" if len(lines) > 1 else ""
    text = f"Line {lines[0]:,} has {counted(found, 'cell')} where the table has {width:,} columns{others}."
    if found > width:
        raise InputError(f"{text} A cell that holds the separator must be in quotation marks.")
    raise InputError(text, Remedy("Treat the absent last cells as missing", {"short_rows": "fill"}))
