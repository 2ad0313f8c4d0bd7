"""How a file becomes a table."""

from typing import Literal

from pydantic import Field, PositiveInt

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
    footer_rows: int | None = Field(None, ge=0, le=100_000_000)
    """Rows at the end to leave out, such as totals and footnotes."""
    skip_lines: tuple[PositiveInt, ...] = ()
    """A line of the file that is no observation, such as a subtotal."""
    hidden_rows: Literal["keep", "skip"] | None = None
    """Whether the hidden rows of a workbook are read."""
    short_rows: Literal["refuse", "fill"] = "refuse"
    """Whether a row with too few cells is an error, or ends in missing cells."""
    text_columns: tuple[str, ...] = ()
    """A column to read as text although it holds numbers."""
    number_columns: tuple[str, ...] = ()
    """A column to read as numbers: each cell's leading number, or else missing."""
    ratings: Literal["numbers", "text"] | None = None
    """What answers such as "Strongly agree" become."""
    missing_codes: tuple[str, ...] = ()
    """A further value that means "missing", such as -999."""
    missing_in: tuple[str, ...] = ()
    """A value that means "missing" in one column only, as COLUMN=CODE."""
    far_codes: Literal["missing", "numbers"] | None = None
    """What codes such as -999 are, where they lie far from their column's other values."""
    dashes: Literal["missing", "zero"] | None = None
    """What a dash among numbers means."""
    observations: Literal["rows", "columns"] | None = None
    """Whether each observation (sample) is a row or a column of the file."""
    annotation_rows: int | None = Field(None, ge=0, le=1_000)
    """With observations in columns: rows below the header that describe them."""
    annotation_columns: int | None = Field(None, ge=0, le=1_000)
    """With observations in columns: leading columns that name and describe the variables."""
    layout: Literal["wide", "long", "matrix"] | None = None
    """A long table has one measurement a row, and is pivoted. A matrix holds correlations or covariances."""
    sample_size: int | None = Field(None, ge=3, le=1_000_000_000)
    """The number of observations behind a correlation or covariance matrix."""
    pivot_rows: str | None = None
    """Long table: the column that names the observation."""
    pivot_columns: str | None = None
    """Long table: the column that names the variable."""
    pivot_values: str | None = None
    """Long table: the column that holds the measurement."""
    replicates: Literal["average", "keep"] | None = None
    """Long table: repeated measurements are averaged, or kept as rows of their own."""
    name_parts: tuple[str, ...] = ()
    """A title for the next part of names such as WT_day3_rep1, which becomes a column; - skips the part."""
    samples: str | None = None
    """A sample sheet, joined by name as metadata."""
    samples_sheet: str | None = None
    """Sheet of the sample sheet's workbook."""
    join_on: str | None = None
    """The sample sheet's column of names."""
    join_by: str | None = None
    """The table's column that the sample sheet's names match."""
    average_by: str | None = None
    """Average the rows that share a value of this column or, where few do, its stem (S3 in S3_1)."""
