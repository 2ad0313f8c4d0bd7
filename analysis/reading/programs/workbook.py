"""Prints the filled cells of one sheet: their rows, their columns and their numbers, as three arrays."""

import datetime
import io
import json
import math
import re
import sys
import zipfile
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby, islice
from xml.etree import ElementTree

import python_calamine as calamine

_Place = tuple[int, int]  # row and column, from 0
_Row = tuple[int, dict[int, object]]  # its number, and its filled cells by column
_HIDDEN = rb"""\bhidden=["'](?:1|true)"""
_NUMERAL = re.compile(r"\s*[-+−<]?\d[\d.,' ]*%?\s*")
_MOSTLY_EMPTY = 1_000_000  # so many more cells than are filled are not worth laying out


@dataclass
class _Sheet:
    rows: Iterable[_Row]
    left: int = 0  # the first column in use
    merged: Sequence[tuple[_Place, _Place]] = ()
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[int] = field(default_factory=list)


class _Workbook:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        self.parts = self.archive.namelist() if self.archive else []

    def open(self) -> list[calamine.SheetMetadata]:
        try:
            self.book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(self.data))
        except calamine.CalamineError as error:
            # It lays out an ods file as it opens it, and gives no reason if that is too large.
            xml = self.archive.read("content.xml") if self.archive and "content.xml" in self.parts else b""
            if re.search(rb'rows-repeated="\d{5,}".*<text:p>', xml, re.DOTALL):
                raise MemoryError from error
            raise
        return [sheet for sheet in self.book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]

    def sheet(self, name: str) -> _Sheet:
        xml = self._xml(name)
        sheet = self._sparse(name, xml) if _is_mostly_empty(xml) else self._dense(name)
        for tag in (
            re.findall(rb"<(?:\w+:)?(?:row|col) [^>]*" + _HIDDEN + rb"[^>]*", xml)
            if b"hidden=" in xml
            else ()
        ):
            at = {key: int(value) for key, value in re.findall(rb""" (r|min|max)=["'](\d+)""", tag)}
            sheet.hidden_rows += [at[b"r"] - 1] if b"r" in at else []
            sheet.hidden_columns += range(at.get(b"min", 1) - 1, min(at.get(b"max", 0), 16_384))
        if self.archive and "content.xml" in self.parts:
            sheet.hidden_rows = _hidden_in_ods(self.archive.read("content.xml"), name)
        return sheet

    def _xml(self, name: str) -> bytes:
        """Of an xlsx file. Calamine tells neither what is hidden nor, beforehand, how far a sheet reaches."""
        with suppress(KeyError, StopIteration):
            if self.archive:
                book, links = (
                    ElementTree.fromstring(self.archive.read(part))
                    for part in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
                )
                sheet = next(sheet for sheet in book.iterfind(".//{*}sheet") if sheet.get("name") == name)
                link = next(value for key, value in sheet.items() if key.endswith("}id"))
                target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
                return self.archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
        return b""

    def _dense(self, name: str) -> _Sheet:
        has_merges = "content.xml" not in self.parts
        sheet = self.book.get_sheet_by_name(name, load_merged_cells=has_merges)
        left = sheet.start[1] if sheet.start else 0
        rows = _filled(sheet.iter_rows() if sheet.height else (), left)
        return _Sheet(rows, left, sheet.merged_cell_ranges if has_merges else ())

    def _sparse(self, name: str, xml: bytes) -> _Sheet:
        """Calamine lays out every cell up to the furthest. openpyxl is slower, but visits only used ones."""
        from openpyxl import load_workbook
        from openpyxl.utils import coordinate_to_tuple

        sheet = load_workbook(io.BytesIO(self.data), read_only=True, data_only=True)[name]
        sheet.reset_dimensions()
        rows = list(_filled(sheet.iter_rows(values_only=True), 0))
        merged = []
        for corners in re.findall(rb'mergeCell ref="(\w+):(\w+)"', xml):
            (top, left), (bottom, right) = (coordinate_to_tuple(corner.decode()) for corner in corners)
            merged.append(((top - 1, left - 1), (bottom - 1, right - 1)))
        return _Sheet(rows, min((min(cells) for _, cells in rows if cells), default=0), merged)


def _filled(rows: Iterable[Sequence[object]], left: int) -> Iterator[_Row]:
    for number, row in enumerate(rows):
        if row.count("") < len(row):
            yield number, {at: cell for at, cell in enumerate(row, left) if cell != "" and cell is not None}


def _is_mostly_empty(xml: bytes) -> bool:
    last = re.compile(rb'row [^>]*?\br="(\d+)').match(xml, max(xml.rfind(b"<row ") + 1, 0))
    far_columns = set(re.findall(rb'<c r="([A-Z]{2,3})\d', xml))
    width = max((int(letters, 36) for letters in far_columns), default=26)  # a little more than it is
    return bool(last and int(last[1]) * width > 30 * xml.count(b"<c ") + _MOSTLY_EMPTY)


def _hidden_in_ods(xml: bytes, name: str) -> list[int]:
    if b"table:visibility=" not in xml:
        return []
    table = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
    hidden: list[int] = []
    number = 0
    for sheet in ElementTree.fromstring(xml).iter(f"{table}table"):
        for row in sheet.iter(f"{table}table-row") if sheet.get(f"{table}name") == name else ():
            count = min(int(row.get(f"{table}number-rows-repeated", 1)), 1_048_576)
            if row.get(f"{table}visibility", "visible") != "visible" and "".join(row.itertext()):
                hidden.extend(range(number, number + count))
            number += count
    return hidden


def convert(
    data: bytes, wanted: str | None, max_cells: int, max_bytes: int
) -> tuple[dict[str, object], bytes]:
    book = _Workbook(data)
    if book.archive and sum(member.file_size for member in book.archive.infolist()) > max_bytes:
        return {"problem": "size"}, b""
    sheets = book.open()
    names = [sheet.name for sheet in sheets]
    visible = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
    ranked = [wanted] if wanted else _with_data(book, visible or names)
    name = ranked[0] if ranked else None
    if name is None or name not in names:
        return {"sheets": names, "problem": "sheet"}, b""
    sheet = book.sheet(name)
    rows, columns, numbers, size = array("i"), array("i"), array("d"), 0
    texts: list[str | None] = []
    for number, cells in _with_merged_labels(sheet):
        rows.extend([number] * len(cells))
        columns.extend(cells)
        numbers.extend(map(_number, cells.values()))
        spelled = [*map(_spelled, cells.values())]
        texts += spelled
        size += sum(map(len, filter(None, spelled)))
        if len(rows) > max_cells or size > max_bytes:
            return {"sheets": names, "problem": "size" if size > max_bytes else "cells"}, b""
    others = [*ranked[1:], *(other for other in names if other not in [*visible, *ranked])]
    hidden = {"others": others, "hidden_rows": sheet.hidden_rows, "hidden_columns": sheet.hidden_columns}
    answer = {"sheets": names, "sheet": name, "left": sheet.left, "texts": texts, **hidden}
    return answer, numbers.tobytes() + rows.tobytes() + columns.tobytes()


def _with_merged_labels(sheet: _Sheet) -> Iterator[_Row]:
    """A label that is merged down beside rows of numbers holds for each of them."""
    merges: dict[int, list[_Place]] = {}
    for (top, column), (bottom, _) in sheet.merged:
        merges.setdefault(top, []).append((column, bottom))
    labels: dict[int, tuple[object, int]] = {}
    for number, cells in sheet.rows:
        labels = {column: label for column, label in labels.items() if label[1] >= number}
        if labels and any(isinstance(cell, int | float) for cell in cells.values()):
            cells |= {column: label for column, (label, _) in labels.items()}
        for column, bottom in merges.get(number, ()):
            if column in cells and (column == sheet.left or isinstance(cells[column], str)):
                labels[column] = cells[column], bottom
        yield number, cells


def _with_data(book: _Workbook, names: list[str]) -> list[str]:
    """The sheets that are not empty. Cover pages and notes, whose tables are small, come last."""
    if len(names) < 2:
        return names
    sizes = {name: _largest_table(book.sheet(name)) for name in names}
    filled = [name for name in names if sizes[name]] or names[:1]
    return sorted(filled, key=lambda name: sizes[name] < max(sizes.values()) / 5)


def _largest_table(sheet: _Sheet) -> float:
    """The most numbers, typed as text or not, in rows that follow each other. Text alone counts a little."""
    rows = [cells.values() for _, cells in islice(sheet.rows, 200)]
    counts = [
        sum(isinstance(cell, int | float) or bool(_NUMERAL.fullmatch(str(cell))) for cell in row)
        for row in rows
    ]
    return max((sum(run) for _, run in groupby(counts, bool)), default=0) + sum(map(len, rows)) / 100


def _number(cell: object) -> float:
    return cell if isinstance(cell, int | float) and not isinstance(cell, bool) else math.nan


def _spelled(cell: object) -> str | None:
    """None for the usual numbers, which Arrow spells as Python does, only faster."""
    if isinstance(cell, float):
        if 1e-4 <= abs(cell) < 1e10:
            return None
        cell = int(cell) if cell.is_integer() and abs(cell) < 1e18 else cell
    elif isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        cell = cell.date()
    return re.sub(r"\r\n?", "\n", str(cell))


if __name__ == "__main__":
    request = json.loads(sys.stdin.buffer.readline())
    del request["kind"]
    try:
        answer, payload = convert(sys.stdin.buffer.read(), **request)
    except calamine.PasswordError:
        answer, payload = {"problem": "password"}, b""
    except (calamine.CalamineError, OSError) as error:
        answer, payload = {"problem": "memory" if "limit exceeded" in str(error) else "damaged"}, b""
    sys.stdout.buffer.writelines([json.dumps(answer).encode(), b"\n", payload])
