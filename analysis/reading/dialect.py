"""The encoding, separator and decimal mark of a text file."""

import csv
import re
from collections import Counter
from typing import Literal

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcascope.analysis.arrays import Matrix
from pcascope.analysis.notices import InputError, Notice, Remedy
from pcascope.analysis.reading.containers import Content, as_bytes, pieces_of, start_of
from pcascope.analysis.reading.header import Head
from pcascope.analysis.reading.numerals import Notation, matches, misfit, parse
from pcascope.analysis.reading.tokens import LONGEST_LINE, SEPARATORS, opened, split_lines

Decimal = Literal["point", "comma"]

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
# Text often holds spaces and commas, and seldom tabs.
_HEAD_START = {"tab": 0.4, "semicolon": 0.35, "comma": 0.3, "pipe": 0.3, "space": 0.0}
_NUMERAL = re.compile(r"[-+−]?(\d{1,3}([., ]\d{3})+|\d*)[.,]?\d+([eE][-+]?\d+)?")
_MARKUP = re.compile(r"""\s*(<(!doctype|html|\?xml|table)|\[?\s*\{\s*"[^"]*"\s*:|\{\\rtf)""", re.IGNORECASE)


def guess_encoding(content: Content) -> str:
    data = start_of(content) if all(map(bytes.isascii, pieces_of(content))) else as_bytes(content)
    encoding = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    if encoding is None:
        raise InputError("The file is binary, not a table. Save it as CSV or Excel.")
    return encoding.lower()


def guess_separator(content: Content, encoding: str) -> str:
    """The one that gives rows of equal width, made of numbers."""
    lines: list[str] = []
    with opened(content, encoding) as stream:
        room = 200_000
        while len(lines) < 400 and room > 0 and (line := stream.readline(LONGEST_LINE)):
            lines += [line[:20_000]] if line.strip() else []
            room -= min(len(line), 20_000)
    if _MARKUP.match("".join(lines[:3])):
        raise InputError("The file holds HTML, XML or JSON, not a table. Save it as CSV, Excel or Parquet.")
    if lines and (declared := re.match(r'\ufeff?"?sep=(.)', lines[0], re.IGNORECASE)):
        return next((name for name, mark in SEPARATORS.items() if mark == declared[1]), "comma")
    lines = [line for line in lines if not line.startswith("#")] or lines
    sample = "".join(lines)
    marks = SEPARATORS | {"space": "\t" if "\t" in sample else " "}
    scores = {name: _score(lines, name) for name, mark in marks.items() if mark in sample}
    best = max(scores, key=scores.__getitem__) if any(scores.values()) else "comma"
    return "space" if best == "tab" and _aligned_by_tabs(lines) else best


def _aligned_by_tabs(lines: list[str]) -> bool:
    """Some rows have extra tabs, and all have the same number of values."""
    by_tabs = {len(line.rstrip().split("\t")) for line in lines}
    return len(by_tabs) > 1 and {len(line.split()) for line in lines} in ({min(by_tabs)}, {max(by_tabs)})


def _score(lines: list[str], name: str) -> float:
    try:
        # Very long lines were cut, so their widths only count as "many".
        rows = [row[:200] for row in split_lines(iter(lines), SEPARATORS[name])]
    except csv.Error:
        return 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width = max(widths, key=lambda width: width * widths[width])
    regular = [row for row in rows if len(row) == width]
    cells = [cell.strip() for row in regular[-20:] for cell in row[:50] if cell.strip()]
    numeric = sum(bool(_NUMERAL.fullmatch(cell)) for cell in cells) / max(len(cells), 1)
    if name == "space" and not numeric:  # prose, or one column of names
        return 0
    return len(regular) / len(rows) * (1 + numeric + _HEAD_START[name])


def guess_decimal(head: Head, separator: str | None) -> tuple[Decimal, list[Notice]]:
    """The mark, and a warning where all numbers look like 1,234 or 1.234."""
    # The true numbers of a workbook say nothing about how those in its text cells are written.
    cells = pc.if_else(np.isnan(head.numbers).ravel(), head.cells(), "")
    if not matches(cells, "[.,]").any():
        return "point", []
    comma, point = _evidence(cells, ",", r"\."), _evidence(cells, r"\.", ",")
    if comma or point:
        return "comma" if comma > point else "point", []
    if by_size := _by_size(cells, head.numbers):
        return by_size, []
    marks: tuple[tuple[str, Decimal, Decimal], ...] = ((",", "comma", "point"), (".", "point", "comma"))
    for mark, as_decimal, as_thousands in marks:
        doubtful = matches(cells, rf"^[^\pL\d.,]*[1-9]\d{{0,2}}[{mark}]\d{{3}}[^\pL\d.,]*$")
        # With decimals, a column that writes 1.170 would write 723.000 as well.
        bare = matches(cells, r"^-?[1-9]\d{0,2}$").reshape(len(head.rows), -1)[1:].any(axis=0)
        mixed = (bare & doubtful.reshape(len(head.rows), -1).any(axis=0)).any() and doubtful.sum() > 2
        if not doubtful.any() or (
            mark == "." and separator != "semicolon" and (not mixed or separator != "tab")
        ):
            continue
        chosen = as_thousands if mixed or separator in ("comma", None) else as_decimal
        other = as_decimal if chosen == as_thousands else as_thousands
        readings = {as_decimal: "a decimal mark", as_thousands: "a thousands separator"}
        example = cells.filter(doubtful)[0].as_py()
        text = (
            f"In numbers such as {example}, “{mark}” was read as {readings[chosen]}. The file does not say."
        )
        return chosen, [
            Notice(text, (Remedy(f"Read it as {readings[other]}", {"decimal": other}),), "warning")
        ]
    # Exponents come last: programs write them with a point whatever the rest of the file has.
    return "comma" if matches(cells, r"^[-+]?\d+,\d+[eE][-+]?\d+$").any() else "point", []


def _by_size(cells: pa.StringArray, numbers: Matrix) -> Decimal | None:
    """The mark that makes text such as 12,881 about as large as the true numbers of its column."""
    misfits = []
    for comma in (False, True):
        values = parse(cells, Notation(comma))[0].reshape(numbers.shape)
        columns = np.flatnonzero(np.isfinite(values).any(axis=0) & np.isfinite(numbers).any(axis=0))
        misfits.append(sum(misfit(values[:, column], numbers[:, column]) for column in columns))
    return None if misfits[0] == misfits[1] else "comma" if misfits[1] < misfits[0] else "point"


def _evidence(cells: pa.StringArray, mark: str, other: str) -> int:
    """The number of cells that only make sense with this decimal mark."""
    spellings = (
        rf"\d*{mark}(\d{{1,2}}|\d{{4,}})",
        rf"(0|\d{{4,}}){mark}\d+",
        rf"\d{{1,3}}([{other} '’\x{{a0}}\x{{202f}}]\d{{3}})+{mark}\d+",
        rf"\d{{1,3}}({other}\d{{3}}){{2,}}",
    )
    return int(matches(cells, rf"^[^\pL\d.,]*({'|'.join(spellings)})[^\pL\d.,]*$").sum())
