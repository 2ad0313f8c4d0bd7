"""How a file becomes a table."""

from typing import Literal

from pydantic import Field

from pcascope.analysis.options.base import OptionGroup


class ReadOptions(OptionGroup):
    """None means "guess from the file"."""

    sheet: str | None = None
    """Sheet of a workbook."""
    encoding: str | None = None
    """Text encoding, such as shift_jis. UTF-8, UTF-16 and Windows-1252 are recognised."""
    separator: Literal["comma", "semicolon", "tab", "pipe", "space"] | None = None
    """What separates the cells."""
    decimal: Literal["point", "comma"] | None = None
    """Decimal mark."""
    skip_rows: int | None = Field(None, ge=0, le=10_000)
    """Lines above the header to skip."""
    header_rows: int | None = Field(None, ge=0, le=100)
    """Number of header rows; 0 for none."""
    footer_rows: int | None = Field(None, ge=0, le=10_000)
    """Rows at the end to leave out, such as totals and footnotes."""
    short_rows: Literal["refuse", "fill"] = "refuse"
    """Whether a row with too few cells is an error, or ends in missing cells."""
    text_columns: tuple[str, ...] = ()
    """A column to read as text although it holds numbers."""
    missing_codes: tuple[str, ...] = ()
    """A further value that means "missing", such as -999."""
    observations: Literal["rows", "columns"] | None = None
    """Whether each observation (sample) is a row or a column of the file."""
    annotation_rows: int | None = Field(None, ge=0, le=1_000)
    """With observations in columns: rows below the header that describe them."""
    annotation_columns: int | None = Field(None, ge=0, le=1_000)
    """With observations in columns: leading columns that name and describe the variables."""
    layout: Literal["wide", "long"] | None = None
    """A long table has one measurement a row, and is pivoted."""
    pivot_rows: str | None = None
    """Long table: the column that names the observation."""
    pivot_columns: str | None = None
    """Long table: the column that names the variable."""
    pivot_values: str | None = None
    """Long table: the column that holds the measurement."""
    replicates: Literal["average", "keep"] | None = None
    """Long table: repeated measurements are averaged, or kept as rows of their own."""
    samples: str | None = None
    """A sample sheet, joined by name as metadata."""
    samples_sheet: str | None = None
    """Sheet of the sample sheet's workbook."""
    join_on: str | None = None
    """The sample sheet's column of names."""
    join_by: str | None = None
    """The table's column that the sample sheet's names match."""
