"""Splitting text into cells.

The cells of many rows lie in one Arrow array, so the cost of a table does not depend on
whether it is tall or wide, and no cell becomes a Python object.
"""

import csv
import io
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import TYPE_CHECKING, Self, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcascope.analysis.arrays import Indices, Mask, Vector
from pcascope.analysis.labels import string_buffers
from pcascope.analysis.notices import InputError, Remedy
from pcascope.analysis.reading import code_pages
from pcascope.analysis.reading.containers import Content, as_bytes, as_stream, pieces_of

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}
LONGEST_LINE = 30_000_000
_RETURN, _NEWLINE, _SPACE, _QUOTE = b'\r\n "'
# No-break and zero-width spaces, byte-order marks left by joining files, and the padding of old exports.
_INVISIBLE = "\xa0\u200b\ufeff\0\x1a"
PADDING = " \t\n" + _INVISIBLE


@dataclass(frozen=True)
class Block:
    """Some rows of a file. Blank rows are left out."""

    cells: pa.StringArray  # trimmed, row after row
    starts: Indices  # for each row: the position of its first cell,
    widths: Indices  # how many cells it has,
    filled: Indices  # how many of them are not empty,
    lines: Indices  # and the line that it starts on, from 1
    padded: bool  # some cell may end in spaces, or have invisible characters around it
    numbers: Vector | None = None  # in a workbook: the value of each cell that is a true number, or NaN

    def __len__(self) -> int:
        return len(self.lines)

    def only(self, rows: Mask | Indices | slice) -> Self:
        return replace(
            self,
            starts=self.starts[rows],
            widths=self.widths[rows],
            filled=self.filled[rows],
            lines=self.lines[rows],
        )

    def row(self, row: int, most: int | None = None) -> list[str]:
        width = self.widths[row] if most is None else min(most, self.widths[row])
        return list(self.cells.slice(self.starts[row], width).to_pylist())

    def true_numbers(self, columns: Indices) -> Vector | None:
        """For the cells that `pick` gives."""
        if self.numbers is None:
            return None
        inside = columns < self.widths[:, None]
        return np.where(
            inside, self.numbers.take(self.starts[:, None] + columns, mode="clip"), np.nan
        ).ravel()

    def pick(self, columns: Indices) -> pa.StringArray:
        """These columns' cells, row after row. Cells past the end of a row are empty."""
        whole = len(self.cells) == len(self) * len(columns) and (self.widths == len(columns)).all()
        if whole and np.array_equal(columns, np.arange(len(columns))):
            return self.cells
        absent = columns >= self.widths[:, None]
        positions = (self.starts[:, None] + columns).ravel()
        if not absent.any():
            return self.cells.take(positions)
        return self.cells.take(pa.array(positions, mask=absent.ravel())).fill_null("")


class Rows(ABC):
    """Rows of cells, which can be gone through any number of times."""

    @abstractmethod
    def blocks(self) -> Iterator[Block]: ...

    @abstractmethod
    def rows_from(self, line: int) -> int:
        """The most rows that there can be from this line on."""

    @abstractmethod
    def corner(self, size: int) -> list[list[str]]:
        """The top left cells, blank rows included, as far as they can be had."""

    def cells(self, lines: Indices, places: Indices) -> pa.StringArray:
        """These columns' cells in these lines, row after row."""
        parts = [pa.array([], pa.string())]
        for block in self.blocks() if len(lines) else ():
            near = lines[
                np.searchsorted(lines, block.lines[0]) : np.searchsorted(lines, block.lines[-1], "right")
            ]
            parts.append(block.only(np.searchsorted(block.lines, near)).pick(places))
            if block.lines[-1] >= lines[-1]:
                break
        return pa.concat_arrays(parts)


@dataclass(frozen=True)
class Text(Rows):
    """A file of delimited text."""

    content: Content
    encoding: str
    separator: str  # the character
    line_count: int  # too many in 16-bit encodings, never too few
    bare_returns: bool  # some lines end as on old Macs
    size: int  # in bytes

    @classmethod
    def of(cls, content: Content, encoding: str, separator: str) -> Self:
        size = newlines = bare_returns = 0
        piece = b""
        for piece in pieces_of(content):
            data = np.frombuffer(piece, np.uint8)
            size += len(data)
            newlines += int(np.count_nonzero(data == _NEWLINE))
            if b"\r" in piece:
                bare = (data[:-1] == _RETURN) & (data[1:] != _NEWLINE)
                bare_returns += int(np.count_nonzero(bare)) + piece.endswith(b"\r")
        lines = newlines + bare_returns + (not piece.endswith((b"\n", b"\r")))
        return cls(content, encoding, separator, lines, bool(bare_returns), size)

    def rows_from(self, line: int) -> int:
        return self.line_count - line + 1

    def corner(self, size: int) -> list[list[str]]:
        rows = []
        with opened(self.content, self.encoding) as stream, suppress(csv.Error):
            lines = (line[:5000] for line in iter(lambda: stream.readline(LONGEST_LINE), ""))
            for row in islice(split_lines(lines, self.separator), size):
                rows.append(row[:size])
        return rows

    def blocks(self) -> Iterator[Block]:
        line, size = 1, 1 << 16
        with opened(self.content, self.encoding) as stream:
            while chunk := _whole_lines(stream, size):
                split = _split_quickly(chunk, self.separator) or _split(chunk, stream, self.separator, line)
                cells, widths, lines = split
                if len(cells) and len(block := self._block(chunk, cells, widths, line + lines[:-1])):
                    yield block
                # Large blocks are quicker, but those under way must stay a small part of the table's memory.
                line, size = line + int(lines[-1]), min(max(self.size // 48, 1 << 18), 1 << 21)

    def _block(self, chunk: str, cells: pa.StringArray, widths: Indices, lines: Indices) -> Block:
        unusual = any(mark in chunk for mark in _INVISIBLE)
        cells = pc.utf8_trim(cells, PADDING) if unusual else pc.ascii_trim_whitespace(cells)
        starts = np.cumsum(widths) - widths
        empty = np.flatnonzero(np.diff(string_buffers(cells)[0]) == 0)
        filled = widths - np.diff(np.searchsorted(empty, starts), append=len(empty))
        padded = unusual or _has_padding(chunk, self.separator)
        return Block(cells, starts, widths, filled, lines, padded).only(filled > 0)


@contextmanager
def opened(content: Content, encoding: str) -> Iterator[TextIO]:
    """A text file with any line ending. A wrong encoding is explained."""
    try:
        with io.TextIOWrapper(as_stream(content), encoding) as stream:
            yield stream
    except LookupError as error:
        remedy = Remedy("Recognise the encoding", {"encoding": None})
        raise InputError(f"“{encoding}” is not a known text encoding.", remedy) from error
    except UnicodeError as error:
        raise InputError(
            f"The file is not {encoding} text throughout. Choose its encoding, or save it as UTF-8.",
            *code_pages.remedies(code_pages.previews(as_bytes(content))),
            Remedy("Read as Western European", {"encoding": "latin-1"}),
        ) from error


def _has_padding(chunk: str, separator: str) -> bool:
    if separator == " ":
        return False
    if separator != "\t" and "\t" in chunk:
        return True
    if " " not in chunk:
        return False
    data = np.frombuffer(chunk.encode(), np.uint8)
    spaces, quotes = data == _SPACE, data == _QUOTE
    ends = quotes | (data == ord(separator)) | (data == _NEWLINE)
    return bool((spaces[:-1] & ends[1:]).any() or (quotes[:-1] & spaces[1:]).any())


def _whole_lines(stream: TextIO, size: int) -> str:
    chunk = stream.read(size)
    rest = stream.readline(LONGEST_LINE)
    if len(rest) == LONGEST_LINE:
        raise InputError(
            f"A line is over {LONGEST_LINE:,} characters long: the file is not a table, "
            "or has far more columns than PCASCOPE_MAX_VARIABLES allows."
        )
    chunk += rest
    return chunk if not chunk or chunk.endswith("\n") else chunk + "\n"


# The cells, each row's number of cells, and the number of lines before each row and after the last.
_Split = tuple[pa.StringArray, Indices, Indices]


def _split_quickly(chunk: str, separator: str) -> _Split | None:
    """Split with array operations. None unless quotes come in pairs around whole cells."""
    if separator == " " and "\t" in chunk:
        return None
    data = np.frombuffer(bytearray(chunk, "utf-8"), np.uint8)
    breaks = data == _NEWLINE
    boundaries = breaks | (data == ord(separator))
    ends = np.flatnonzero(boundaries)
    escapes = False
    if '"' in chunk:
        quotes = np.flatnonzero(data == _QUOTE)
        if len(quotes) % 2:
            return None
        opening, closing = quotes[::2], quotes[1::2]
        doubled = opening[1:] == closing[:-1] + 1
        opening, closing = opening[np.append(True, ~doubled)], closing[np.append(~doubled, True)]
        if not (boundaries[opening - 1].all() and boundaries[closing + 1].all()):
            return None
        places = np.searchsorted(ends, quotes)
        if (places[::2] < places[1::2]).any():  # some boundaries lie inside quotes
            outside = np.arange(len(quotes) + 1) % 2 == 0
            ends = ends[np.repeat(outside, np.diff(places, prepend=0, append=len(ends)))]
        data[opening] = data[closing] = _SPACE
        escapes = bool(doubled.any())
    newlines = np.flatnonzero(breaks)
    last_cells = np.searchsorted(ends, newlines)
    unquoted = np.flatnonzero(ends[last_cells] == newlines)
    last_cells, lines = last_cells[unquoted], np.append(0, unquoted + 1)
    # Each cell keeps its boundary, as a space that trimming removes.
    data[ends] = _SPACE
    offsets = np.zeros(len(ends) + 1, np.int32)
    np.add(ends, 1, out=offsets[1:])
    cells = pa.StringArray.from_buffers(len(ends), pa.py_buffer(offsets), pa.py_buffer(data))
    counts: Indices = last_cells + 1
    if separator == " ":  # a run of spaces is one separator
        nonempty = np.diff(offsets) > 1
        cells, counts = cells.filter(nonempty), np.cumsum(nonempty, dtype=np.intp)[last_cells]
    if escapes:
        cells = pc.replace_substring(cells, '""', '"')
    return cells, np.diff(counts, prepend=0), lines


def split_lines(lines: Iterator[str], separator: str) -> "Reader":
    if separator == " ":
        lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _split(chunk: str, stream: TextIO, separator: str, line: int) -> _Split:
    """Split any text, reading on where a quoted cell runs past the chunk."""
    count = chunk.count("\n")
    past_the_end = iter(["\n"])
    following = iter(lambda: _whole_lines(stream, 0), "")
    reader = split_lines(chain(io.StringIO(chunk), following, past_the_end), separator)
    rows, lines = [], [0]
    try:
        while lines[-1] < count:
            rows.append(next(reader))
            lines.append(reader.line_num)
        unclosed = None if next(past_the_end, None) else lines[-2]
    except csv.Error:  # the cell outgrew the csv module's limit
        unclosed = lines[-1]
    if unclosed is not None:
        raise InputError(f"Line {line + unclosed:,} opens a quotation mark that is never closed.")
    return pa.array(chain.from_iterable(rows), pa.string()), np.array([*map(len, rows)]), np.array(lines)
