"""Tables as CSV and as an Excel workbook. In both, text stays text."""

import codecs
import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import isfinite
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook

from pcascope.analysis.arrays import Matrix
from pcascope.analysis.blocks import blocks

# What a spreadsheet would take for a formula. A plain negative number is none.
FORMULA = r"^[=+\-@\t\r]"
_NEGATIVE = r"^-\d+(\.\d+)?(e[-+]?\d+)?$"
_CELLS_AT_ONCE = 25_000

EXCEL_COLUMNS = 16_384
# Well within Excel's 1,048,576 rows, as a table has two columns or more. Larger ones are slow to write.
SHEET_CELLS = 500_000
_FEWER_COMPONENTS = 10
_LONGEST_TEXT = 32_767


@dataclass(frozen=True)
class Sheet:
    """A table that is made a few rows at a time: columns of any kind, then a matrix of numbers."""

    length: int
    columns: Mapping[str, Callable[[slice], Any]]  # the cells of some rows, as Arrow can take them
    numbered: Sequence[str] = ()  # the names of the matrix's columns
    numbers: Callable[[slice], Matrix] | None = None

    @property
    def names(self) -> list[str]:
        return [*self.columns, *self.numbered]

    def parts(self) -> Iterator[tuple[list[pa.Array], Matrix]]:
        for rows in blocks(self.length, len(self.columns) + len(self.numbered), _CELLS_AT_ONCE):
            numbers = self.numbers(rows) if self.numbers else np.empty((rows.stop - rows.start, 0))
            columns = [pa.array(column(rows), from_pandas=True) for column in self.columns.values()]
            yield columns, numbers[:, : len(self.numbered)]


def _as_sheet(table: Sheet | pa.Table) -> Sheet:
    if isinstance(table, Sheet):
        return table
    return Sheet(len(table), {name: table[name].combine_chunks().__getitem__ for name in table.column_names})


def as_csv(table: Sheet | pa.Table) -> Iterator[bytes]:
    """UTF-8 with the mark by which Excel knows it, and every digit of the numbers."""
    sheet = _as_sheet(table)
    header = ",".join(_fields(pa.array(sheet.names)).to_pylist())
    yield codecs.BOM_UTF8 + f"{header}\n".encode()
    # Arrow's own writer takes a kilobyte for each column, and there can be 40,000.
    for columns, numbers in sheet.parts():
        fields = [_fields(column) for column in columns]
        if numbers.size:
            fields.append(
                _joined(_fields(pa.array(numbers.ravel(), from_pandas=True)), numbers.shape[1], ",")
            )
        lines = pc.binary_join_element_wise(*fields, ",")
        yield _joined(lines, len(lines), "\n")[0].as_buffer().to_pybytes() + b"\n"


def _fields(cells: pa.Array) -> pa.Array:
    if cells.type == pa.string():
        cells = pc.binary_join_element_wise('"', pc.replace_substring(_defused(cells), '"', '""'), '"', "")
    return cells.cast(pa.string()).fill_null("")


def _joined(texts: pa.Array, each: int, separator: str) -> pa.Array:
    """One text for every so many."""
    starts = np.arange(0, len(texts) + 1, each, dtype=np.int32)
    return pc.binary_join(pa.ListArray.from_arrays(starts, texts), separator)


def _defused(texts: Any) -> Any:
    risky = pc.and_not(pc.match_substring_regex(texts, FORMULA), pc.match_substring_regex(texts, _NEGATIVE))
    return pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts)


def as_workbook(tables: Mapping[str, Sheet | pa.Table], about: Sequence[tuple[str, str]]) -> bytes:
    """A sheet for each table that fits, and one with the lines about them and whatever was left out."""
    content, about = io.BytesIO(), list(about)
    with Workbook(content, {"constant_memory": True}) as book:  # which takes rows in order
        for name, given in tables.items():
            whole = _as_sheet(given)
            table = whole if _fits(whole) or name == "prepared" else _with_fewer_components(whole)
            if not _fits(table):
                size = f"{whole.length:,} rows by {len(whole.names):,} columns"
                about.append(("Left out", f"The {name} table is too large ({size}). It is in {name}.csv."))
                continue
            if table is not whole:
                about.append(("Left out", f"The {name} past PC{_FEWER_COMPONENTS} are only in {name}.csv."))
            _add_sheet(book, name, table)
        topics, texts = zip(*about, strict=True)
        _add_sheet(book, "about", _as_sheet(pa.table({"topic": topics, "text": texts})), prose=True)
    return content.getvalue()


def _fits(table: Sheet) -> bool:
    return len(table.names) <= EXCEL_COLUMNS and table.length * len(table.names) <= SHEET_CELLS


def _with_fewer_components(table: Sheet) -> Sheet:
    """Components are the last columns."""
    names, first = table.names, f"PC{_FEWER_COMPONENTS + 1}"
    kept = set(names[: names.index(first)] if first in names else names)
    columns = {name: cells for name, cells in table.columns.items() if name in kept}
    return replace(table, columns=columns, numbered=table.numbered[:_FEWER_COMPONENTS])


def _add_sheet(book: Workbook, name: str, table: Sheet, *, prose: bool = False) -> None:
    sheet = book.add_worksheet(name)
    sheet.freeze_panes(1, 1)
    sheet.set_row(0, None, book.add_format({"bold": True}))
    sheet.set_column(0, len(table.names) - 1, 14)
    sheet.set_column(0, 0, 24)
    if prose:
        sheet.set_column(1, 1, 120, book.add_format({"text_wrap": True}))
    sheet.add_write_handler(str, _write_text)
    sheet.write_row(0, 0, table.names)
    rows = (
        [*cells, *last]
        for columns, numbers in table.parts()
        for *cells, last in zip(*(column.to_pylist() for column in columns), numbers.tolist(), strict=True)
    )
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
