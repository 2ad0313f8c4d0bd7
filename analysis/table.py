"""A table as read from a file, with observations in rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pydantic import BaseModel

from pcascope.analysis.arrays import Indices, Matrix, Vector
from pcascope.analysis.labels import as_strings
from pcascope.analysis.notices import InputError, Notice
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.options.recipe import Role

if TYPE_CHECKING:
    import pandas as pd

PandasArguments = dict[str, str | int | bool | tuple[str, ...] | tuple[int, ...] | None]


@dataclass(frozen=True)
class Source:
    """A file or data in memory, and the name that its user knows it by."""

    content: "Path | pd.DataFrame | NDArray[np.generic]"
    name: str

    @property
    def path(self) -> Path:
        if not isinstance(self.content, Path):
            raise InputError(f"This needs a file, but “{self.name}” is a table in memory.")
        return self.content


class Guesses(BaseModel, frozen=True):
    """Every guess about a file. Stored, so that a better guesser cannot change an old link."""

    reading: ReadOptions  # with each guessed option filled in
    roles: dict[str, Role]  # columns that are absent here are variables
    reasons: dict[str, str]  # why a column that looks like a measurement is not one: "identifier"
    group: str | None  # the column that colours the points
    text_columns: tuple[str, ...] = ()  # before any pivot or join
    other_mark_columns: tuple[str, ...] = ()  # those that use the other decimal mark
    summary_rows: tuple[int, ...] = ()  # rows of totals above the footer, by line
    detail_columns: tuple[str, ...] = ()  # with observations in columns: numeric columns that are none
    notices: tuple[Notice, ...] = ()  # what the reading said, apart from the join
    sample_sheet: "Guesses | None" = None
    joined_by: str | None = None  # the table's column that the sample sheet's names match
    far_codes: dict[str, tuple[str, ...]] = {}  # the numbers that mean "missing", by column
    unit_columns: tuple[str, ...] = ()  # of their cells, the leading number is read
    ratings: dict[str, dict[str, int]] = {}  # the number for each answer, by column
    # Revision 1 read workbooks and Parquet as CSV, and named some columns otherwise. Its tables stay so.
    revision: int = 1

    @property
    def label(self) -> str | None:
        """The column that names the observations."""
        return next((name for name, role in self.roles.items() if role == "label"), None)


@dataclass(frozen=True)
class Table:
    """All columns share one matrix, so that 40,000 of them cost no more than their cells."""

    names: tuple[str, ...]  # distinct and not blank
    cells: Matrix  # column-major; NaN is missing; a text column holds positions in its levels
    levels: dict[str, Sequence[str]]  # of the text columns only
    guesses: Guesses
    notices: tuple[Notice, ...] = ()
    sheets: tuple[str, ...] = ()
    preview: tuple[tuple[str, ...], ...] = ()  # the file's top left corner, before any reshaping
    header: tuple[tuple[str, ...], ...] = ()  # the first cells of each header row
    long_columns: tuple[str, ...] = ()  # the columns before the pivot, if there was one
    sample_columns: tuple[str, ...] = ()  # the columns of the sample sheet
    sample_sheets: tuple[str, ...] = ()  # the sheets of its workbook
    # With these, pandas.read_csv gives the same rows, and the same numeric columns at the same positions.
    pandas_arguments: PandasArguments | None = None
    encodings: dict[str, str] = field(default_factory=dict)  # how a name reads in each, unless it is Unicode
    descriptions: dict[str, str] = field(default_factory=dict)  # of columns: SPSS's variable labels
    # The rows are no observations: after a first column of names comes this symmetric matrix.
    matrix: Literal["correlation", "covariance"] | None = None
    # Where each row comes from, counted from 1: its line, its column if observations are in columns,
    # or its first line in a long table. The lines of a DataFrame are its rows.
    origins: Indices | None = None

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def column(self, name: str) -> Vector:
        if name not in self.positions:
            raise InputError(f"The table has no column named “{name}”.")
        return self.cells[:, self.positions[name]]

    def rows_in(self, other: "Table") -> Indices:
        """For each row, its position in another reading of the same file, or -1 if it is no row there."""
        mine, theirs = (
            table.guesses.reading.model_dump(include={"sheet", "observations", "pivot_rows", "average_by"})
            for table in (self, other)
        )
        found = np.full(len(self.cells), -1)
        if mine == theirs and self.origins is not None and other.origins is not None:
            _, here, there = np.intersect1d(self.origins, other.origins, return_indices=True)
            found[here] = there
        return found

    def strings(self, name: str, rows: Indices) -> pa.StringArray:
        """The cells of a text column; a missing one is null."""
        positions = pa.array(self.column(name)[rows], from_pandas=True).cast(pa.int64())
        return as_strings(self.levels[name]).take(positions)

    def texts(self, name: str, rows: Indices) -> list[str]:
        """Cells as people would write them; a missing one is empty."""
        if name in self.levels:
            return list(self.strings(name, rows).fill_null("").to_pylist())
        return ["" if math.isnan(value) else f"{value:.15g}" for value in self.column(name)[rows].tolist()]
