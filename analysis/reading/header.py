"""Where the table starts in its file, how many header rows it has, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from pcascope.analysis.arrays import Indices, Mask, Matrix, Vector
from pcascope.analysis.notices import InputError, Notice, Remedy
from pcascope.analysis.reading import vocabulary
from pcascope.analysis.reading.numerals import (
    Kind,
    Kinds,
    Notation,
    columns_are_alike,
    has_fractions,
    is_number,
    is_word,
    mostly_numbers,
    parse,
)
from pcascope.analysis.reading.tokens import Rows

CORNER = 12  # the rows and columns of a file that are shown as they are
_COLUMNS = 120  # the guesses look no further to the right


@dataclass(frozen=True)
class Head:
    """The top left of a file, without its blank rows."""

    rows: list[list[str]]  # all equally long
    widths: Indices  # of the whole rows
    lines: Indices
    open_ended: Mask  # the whole row's last cell is empty
    numbers: Matrix  # the cells that a workbook has as true numbers; NaN elsewhere

    @classmethod
    def of(cls, text: Rows, after_line: int = 0) -> "Head":
        rows: list[list[str]] = []
        widths: list[int] = []
        lines: list[int] = []
        last_cells: list[str] = []
        numbers: list[Vector] = []
        for block in text.blocks():
            block = block.only(block.lines > after_line).only(slice(400 - len(rows)))
            rows += [block.row(row, _COLUMNS) for row in range(len(block))]
            widths += block.widths.tolist()
            lines += block.lines.tolist()
            last_cells += block.cells.take(block.starts + block.widths - 1).to_pylist()
            true = block.true_numbers(np.arange(_COLUMNS))
            numbers.append(np.full(len(block) * _COLUMNS, np.nan) if true is None else true)
            if len(rows) == 400 or sum(widths) > 300_000 * (1 if len(rows) > 12 else 10):
                break
        if not rows:
            raise InputError(f"Nothing follows line {after_line:,}." if after_line else "The file is empty.")
        width = max(map(len, rows))
        rows = [row + [""] * (width - len(row)) for row in rows]
        open_ended = np.array([not cell for cell in last_cells])
        known = np.concatenate(numbers).reshape(len(rows), _COLUMNS)[:, :width]
        return cls(rows, np.array(widths), np.array(lines), open_ended, known)

    def triangle_tip(self) -> int | None:
        """The row from which each has one cell more, as in a triangle of correlations."""
        tip = int(np.flatnonzero(np.diff(self.widths) != 1).max(initial=-1)) + 1
        return tip if len(self.rows) - tip > 3 and self.widths[tip] <= 2 else None

    def cells(self) -> pa.StringArray:
        return pa.array([cell for row in self.rows for cell in row], pa.string())


@dataclass(frozen=True)
class Top:
    """The head with its cells parsed, and what its lower rows say about the table's body."""

    head: Head
    values: Matrix
    kinds: Kinds
    body: Indices  # rows that surely hold data
    numeric: Mask  # columns
    width: int

    @classmethod
    def of(cls, head: Head, notation: Notation) -> "Top":
        flat_values, flat_kinds = parse(head.cells(), notation, known=head.numbers.ravel())
        values, kinds = flat_values.reshape(len(head.rows), -1), flat_kinds.reshape(len(head.rows), -1)
        widths, counts = np.unique(head.widths, return_counts=True)
        width = int(widths[np.argmax(widths * counts)] if head.triangle_tip() is None else head.widths[-1])
        full = head.widths == width
        with_numbers = full & is_number(kinds).any(axis=1)
        body = np.flatnonzero(with_numbers if with_numbers.any() else full)
        body = body[min((len(body) + 2) // 3, len(body) - 1) :]
        numeric = mostly_numbers(kinds[body])
        return cls(head, values, kinds, body, numeric, width)

    def is_data(self, row: int) -> bool:
        return bool(mostly_numbers(self.kinds[row, self.numeric])) and not self.is_years(row)

    def is_years(self, row: int) -> bool:
        """Whether the row has nothing but years, above columns of other numbers."""
        columns = self.numeric & is_number(self.kinds[row])
        values, below = self.values[row, columns], self.values[self.body][:, columns]
        if len(values) < 2 or row >= self.body[0] or not np.isin(values, np.arange(1900, 2101)).all():
            return False
        return bool(((below > 1500) & (below < 2500)).mean() < 0.3)

    @property
    def used(self) -> Indices:
        """The columns that hold anything in the body."""
        return np.flatnonzero((self.kinds[self.body] != Kind.BLANK).any(axis=0))

    def filled(self, row: int) -> int:
        return int((self.kinds[row] != Kind.BLANK).sum())


def guess_skip(top: Top) -> int:
    """The number of lines of titles, comments and export details."""
    head, count, used = top.head, len(top.head.rows), len(top.used)
    if (tip := head.triangle_tip()) is not None:  # names may stand above it
        return int(head.lines[tip - bool(tip and head.widths[tip - 1] >= top.width - 1)]) - 1

    def belongs(row: int) -> bool:
        first, filled = head.rows[row][0], top.filled(row)
        if first.lower().startswith(("sep=", "```")):
            return False
        if row + 1 == count:
            return True
        if first.startswith(("#", "!", "//")):  # a comment, unless it is the header: "#OTU ID"
            fits = head.widths[row] - (first == "#") in (top.width, top.width - (first == "#"))
            last = not head.rows[row + 1][0].startswith(("#", "!", "//"))
            return bool(fits and filled >= used and (top.is_data(row + 1) if last else first[1:2].isalnum()))
        heading_follows = not top.is_data(row + 1) and top.filled(row + 1) >= used
        set_apart = head.lines[row + 1] > head.lines[row] + 1
        if heading_follows and filled < used and (filled <= 2 or set_apart):
            return False
        narrow = head.widths[row] < top.width
        above_data = top.is_data(row + 1) and head.widths[row + 1] >= top.width
        if narrow and filled <= 2 and (head.widths[row] < top.width - 1 or not above_data):
            return False
        # Names that do not fit the rows below are reported, not skipped. Others may head a block each.
        only_names = first and not is_number(top.kinds[row]).any()
        if (narrow or only_names) and filled > 2 and above_data and not set_apart:
            return True
        filled += above_data and not first  # the corner above row names is often blank
        return 2 * filled > used or (top.is_data(row) and filled > 2 and not heading_follows)

    start = next((row for row in range(count) if belongs(row)), 0)
    # Export details can be as wide as a narrow table: then a gap and a row of names follow them.
    for row in range(start + 1, min(int(top.body[0]) + 1, count - 1)):
        if head.lines[row] == head.lines[row - 1] + 1:
            continue
        names = top.filled(row) >= used and top.numeric.any() and is_word(top.kinds[row, top.numeric]).all()
        fewer = top.filled(row) > top.filled(start) or used == 2
        if names and fewer and top.is_data(row + 1):
            start = row
    names_row = start
    while start and _completes_names(top, start - 1, names_row):
        start -= 1
    return int(head.lines[start]) - 1


def _completes_names(top: Top, row: int, last: int) -> bool:
    """A sparse row is part of the header where the names below it repeat, or it fills their gaps."""
    above, below = top.head.rows[row], full_names(top.head.rows[row + 1 : last + 1], len(top.numeric))
    names = [name for name in below if name]
    gaps = [above[column] for column in top.used if not below[column]]
    fills = bool(gaps) and all(gaps) and not is_number(top.kinds[row]).any()
    adjacent = top.head.lines[row] + 1 == top.head.lines[row + 1]
    groups = any(above[1:]) and top.head.widths[row] == top.head.widths[row + 1]
    return bool(adjacent and groups and (fills or len(set(names)) < len(names)) and not top.is_data(row + 1))


def guess_header_rows(top: Top) -> int:
    """`top` starts at the table."""
    # A matrix in a paper has its columns numbered as far as its rows go.
    numbered = top.head.rows[0][1:] == [str(row) for row in range(1, len(top.head.rows))]
    if not top.numeric.any() or (numbered and top.width > 3):
        return 1
    if not (
        _has_names(top)
        or top.is_years(0)
        or top.head.widths[0] == top.width - 1
        or _is_numeric_header(top, 0)
    ):
        return 0
    count = 1
    while count < min(len(top.head.rows) - 1, 10) and (
        _continues_header(top, count) or (top.numeric.sum() >= 8 and _is_numeric_header(top, count))
    ):
        count += 1
    return count


def _has_names(top: Top) -> bool:
    """Words above numbers. A lone one is a stray cell of data if the row is otherwise like those below."""
    words, rows = is_word(top.kinds[0, top.numeric]).sum(), top.head.rows
    if words == 1 and top.is_data(0):
        texts = np.flatnonzero(~top.numeric)
        return not any(rows[0][column] == row[column] != "" for column in texts for row in rows[1:])
    return bool(words or not is_number(top.kinds[0]).any())


def header_notices(top: Top, count: int) -> list[Notice]:
    """One row of words is routine; anything else is a guess that changes the numbers."""
    if not count:
        text = "The first row looks like data, so the columns were numbered."
        return [Notice(text, (Remedy("Read it as the header", {"header_rows": 1}),))]
    if count > 1:
        text = f"Read {count} rows as the header, down to line {top.head.lines[count - 1]:,}."
        return [Notice(text, (Remedy("Use only the first", {"header_rows": 1}),))]
    corner = top.head.rows[0][0]
    if top.is_data(0) and not (corner and vocabulary.heads_labels(corner)):
        text = "The first row holds numbers, but was read as the header."
        return [Notice(text, (Remedy("Read it as data", {"header_rows": 0}),))]
    return []


def _continues_header(top: Top, row: int) -> bool:
    cells, kinds = top.head.rows[row], top.kinds[row, top.numeric]
    if all(re.fullmatch(r"[-–—=:]*", cell) for cell in cells):  # a rule, or "no unit" throughout
        return True
    if vocabulary.LIMITS_ROW.fullmatch(cells[0]):
        return True
    if top.is_years(row) and (not cells[0] or is_word(top.kinds[0, top.numeric]).any()):
        return not (cells[0] and _names_columns(top, row))
    if top.filled(row) == 1 and cells[0] and row > 1 and not top.numeric[0]:  # pandas names its index here
        return True
    measured = [bool(re.match(r"[-+−]?\d*[.,]\d", cell)) for cell in cells]  # 0.45**
    words = (is_word(top.kinds[row]) & top.numeric & ~np.array(measured)).sum()
    if words <= is_number(kinds).sum() or (is_class_row(cells, top.numeric) and _names_columns(top, row)):
        return False
    return bool(2 * words >= len(kinds) or any(map(vocabulary.UNIT.fullmatch, cells)))


def _names_columns(top: Top, count: int) -> bool:
    """Whether the first rows could name samples in columns, which a further row then describes."""
    names = {tuple(row[column] for row in top.head.rows[:count]) for column in np.flatnonzero(top.numeric)}
    return 2 * len(names) > top.numeric.sum() or columns_are_alike(top.values[top.body][:, top.numeric])


def is_class_row(cells: Sequence[str], numeric: Mask) -> bool:
    """A named row of repeated words across numeric columns describes samples that lie in columns."""
    words = [cell for cell, chosen in zip(cells, numeric, strict=False) if chosen and cell]
    if not cells[0] or numeric[0] or len(words) < 3 or vocabulary.UNITS_ROW.fullmatch(cells[0]):
        return False
    if vocabulary.names(vocabulary.CLASS, cells[0]):
        return True
    if vocabulary.heads_labels(cells[0]):  # the lower row of a header: "name, x, y, x, y"
        return False
    units = sum(bool(vocabulary.UNIT.fullmatch(word)) for word in words)
    return 2 * len(set(words)) <= len(words) and 2 * units < len(words)


def _is_numeric_header(top: Top, row: int) -> bool:
    """Wavelengths, years and column numbers run in order, and are unlike the values below them."""
    below = top.values[top.body[top.body > row]][:, top.numeric]
    below[np.isinf(below)] = np.nan
    values = top.values[row, top.numeric]
    known = np.isfinite(values) & ~np.isnan(below).all(axis=0)
    values, below = values[known], below[:, known]
    if len(values) < 2:
        return False
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    margin = np.maximum(high - low, np.abs(high) * (len(below) < 5))
    unlike = np.mean((values < low - margin) | (values > high + margin)) > 0.6
    steps = np.diff(values)
    ordered = len(values) > 2 and ((steps >= 0).all() or (steps <= 0).all()) and (steps != 0).mean() > 0.5
    if row:
        return bool(ordered and unlike)
    corner = top.head.rows[0][0]
    labelled = all(cells[0] for cells in top.head.rows[1:]) and (
        not corner or (not top.numeric[0] and vocabulary.heads_labels(corner))
    )
    whole = not has_fractions(values)
    regular = ordered and whole and (steps == steps[0]).all() and (len(values) > 5 or has_fractions(below))
    years = whole and (steps > 0).all() and values[0] >= 1800 and values[-1] <= 2100
    series = regular and not (np.diff(below) == steps[0]).all(axis=1).any()
    distinct = len(set(values.tolist())) == len(values)
    return bool(
        series
        or (unlike and (ordered or years))
        or (labelled and distinct and (corner or unlike or (ordered and (whole or not top.numeric[0]))))
    )


def naming_row(header: Sequence[Sequence[str]], first_names: bool = True) -> int:
    """The first header row that tells the columns apart (nearly) best; the others hold groups or units."""
    rows = ([] if at and vocabulary.LIMITS_ROW.fullmatch(row[0]) else row for at, row in enumerate(header))
    names = [{cell for cell in row if cell.strip("-=:") and (first_names or cell[0] != "(")} for row in rows]
    counts = np.array([*map(len, names)])
    return int(np.argmax(counts >= (1 if first_names else 0.9) * counts.max()))


def spread(row: Sequence[str]) -> list[str]:
    """A merged cell's text stands in its first column only."""
    last = ""
    return [last := cell or last for cell in row]


def column_names(header: Sequence[Sequence[str]], width: int, first_names: bool = True) -> list[str]:
    """Names from the header rows, which may still be blank or repeat."""
    if not header:
        return [""] * width
    if len(header) == 1:
        return list(header[0])
    main = naming_row(header, first_names)
    names, uses = list(header[main]), Counter(header[main])
    rows = [spread(row) if index < main else row for index, row in enumerate(header)]
    for column, name in enumerate(names):
        if not name or uses[name] > 1:
            parts = [row[column] for row in (rows if name else header)]
            parts = [part for part in parts if first_names or part[:1] != "{"]  # a survey tool's JSON
            names[column] = " ".join(part for part in parts if part.strip("-=:"))
    return names


def full_names(header: Sequence[Sequence[str]], width: int) -> list[str]:
    """Where merged cells leave names blank or equal, each takes those of the blocks that it lies in."""
    names = column_names(header, width, first_names=False)
    if len(header) > 1:
        main, last = header[naming_row(header, first_names=False)], header[-1]
        # A name merged above several of the last row stands in the first column of its block.
        uses = Counter(last)
        for at in range(width - 1):
            merged = main[at] and not main[at + 1] and last[at] and last[at + 1]
            if merged and uses[last[at]] == 1 and not vocabulary.UNIT.fullmatch(last[at]):
                names[at] = last[at]
    if not header or len(set(filter(None, names))) == len(names):
        return names
    if len(header) == 1:  # a name above the first column of each block
        blocks = names[1:].count("") > width / 3 and any(names[1:])
        return [names[0], *spread(names[1:])] if blocks else names
    rows = [*map(spread, header[:-1]), header[-1]]
    joined = [
        " ".join(dict.fromkeys(part for part in parts if part.strip("-=:")))
        for parts in zip(*rows, strict=True)
    ]
    more = len(set(joined)) > len(set(names)) and len(set(filter(None, names))) < sum(map(bool, names))
    return [full if name else "" for name, full in zip(names, joined, strict=True)] if more else names


def among(names: Sequence[str], chosen: Iterable[str]) -> Mask:
    """NumPy's isin would first pad every name to the length of the longest."""
    wanted = set(chosen)
    return np.array([name in wanted for name in names], bool)


def distinct_names(names: Sequence[str], blank: str = "Column") -> tuple[str, ...]:
    """Number the blank names by position and the repeated ones by repeat."""
    given = [vocabulary.tidy(name) or f"{blank} {position}" for position, name in enumerate(names, 1)]
    taken = set(given)
    if len(taken) < len(given):
        uses: Counter[str] = Counter()
        for position, name in enumerate(given):
            uses[name] += 1
            if uses[name] > 1:
                while f"{name} ({uses[name]})" in taken:
                    uses[name] += 1
                given[position] = f"{name} ({uses[name]})"
    return tuple(given)
