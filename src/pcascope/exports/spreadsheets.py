"""Tables as CSV and as an Excel workbook. In both, text stays text."""

import codecs
import io
from collections.abc import Iterator, Mapping, Sequence
from math import isfinite
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv
from xlsxwriter import Workbook

from pcascope.analysis.parallel import parallel_map

# What a spreadsheet would take for a formula. A plain negative number is none.
FORMULA = r"^[=+\-@\t\r]"
_NEGATIVE = r"^-\d+(\.\d+)?(e[-+]?\d+)?$"
_TEXT = (pa.string(), pa.large_string())
_CELLS_AT_ONCE = 500_000
_FEWEST_ROWS = 48  # at once, since Arrow sets up every column anew for each piece

EXCEL_COLUMNS = 16_384
# Well within Excel's 1,048,576 rows, as a table has two columns or more. Larger ones are slow to write.
SHEET_CELLS = 500_000
_FEWER_COMPONENTS = 10
_LONGEST_TEXT = 32_767


def as_csv(table: pa.Table) -> Iterator[bytes]:
    """UTF-8 with the mark by which Excel knows it, and every digit of the numbers."""
    names = _defused(pa.array(table.column_names)).to_pylist()
    columns = [_defused(cells) if cells.type in _TEXT else cells for cells in table.columns]
    safe = pa.table(columns, names)
    yield codecs.BOM_UTF8
    rows_at_once = max(_CELLS_AT_ONCE // len(names), _FEWEST_ROWS)

    def written(start: int) -> bytes:
        text = io.BytesIO()
        csv.write_csv(safe.slice(start, rows_at_once), text, csv.WriteOptions(include_header=start == 0))
        return text.getvalue()

    yield from parallel_map(written, range(0, max(len(safe), 1), rows_at_once), most_threads=2)


def _defused(texts: Any) -> Any:
    risky = pc.and_not(pc.match_substring_regex(texts, FORMULA), pc.match_substring_regex(texts, _NEGATIVE))
    return pc.if_else(risky, pc.replace_substring_regex(texts, FORMULA, r"'\0"), texts)


def as_workbook(tables: Mapping[str, pa.Table], about: Sequence[tuple[str, str]]) -> bytes:
    """A sheet for each table that fits, and one with the lines about them and whatever was left out."""
    content, about = io.BytesIO(), list(about)
    with Workbook(content, {"constant_memory": True}) as book:  # which takes rows in order
        for name, whole in tables.items():
            table = whole if _fits(whole) or name == "prepared" else _with_fewer_components(whole)
            if not _fits(table):
                size = f"{whole.num_rows:,} rows by {whole.num_columns:,} columns"
                about.append(("Left out", f"The {name} table is too large ({size}). It is in {name}.csv."))
                continue
            if table is not whole:
                about.append(("Left out", f"The {name} past PC{_FEWER_COMPONENTS} are only in {name}.csv."))
            _add_sheet(book, name, table)
        topics, texts = zip(*about, strict=True)
        _add_sheet(book, "about", pa.table({"topic": topics, "text": texts}), prose=True)
    return content.getvalue()


def _fits(table: pa.Table) -> bool:
    return bool(table.num_columns <= EXCEL_COLUMNS and table.num_rows * table.num_columns <= SHEET_CELLS)


def _with_fewer_components(table: pa.Table) -> pa.Table:
    """Components are the last columns."""
    names, first = table.column_names, f"PC{_FEWER_COMPONENTS + 1}"
    return table.select(range(names.index(first))) if first in names else table


def _add_sheet(book: Workbook, name: str, table: pa.Table, *, prose: bool = False) -> None:
    sheet = book.add_worksheet(name)
    sheet.freeze_panes(1, 1)
    sheet.set_row(0, None, book.add_format({"bold": True}))
    sheet.set_column(0, table.num_columns - 1, 14)
    sheet.set_column(0, 0, 24)
    if prose:
        sheet.set_column(1, 1, 120, book.add_format({"text_wrap": True}))
    sheet.add_write_handler(str, _write_text)
    sheet.write_row(0, 0, table.column_names)
    rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
    for number, row in enumerate(rows, 1):
        sheet.write_row(
            number, 0, [None if type(cell) is float and not isfinite(cell) else cell for cell in row]
        )


def _write_text(sheet: Any, row: int, column: int, text: str, *_: object) -> Any:
    """Never as a formula or a link."""
    if len(text) > _LONGEST_TEXT:
        text = text[: _LONGEST_TEXT - 1] + "…"
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own XML
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text)
