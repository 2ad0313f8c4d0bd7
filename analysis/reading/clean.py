"""A short cut for large tables whose numeric columns hold nothing but plain numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from pcascope.analysis.arrays import Matrix, Vector
from pcascope.analysis.labels import string_buffers
from pcascope.analysis.parallel import parallel_map
from pcascope.analysis.progress import Progress
from pcascope.analysis.reading.numerals import Kind, Kinds, Notation, parse
from pcascope.analysis.reading.survey import Survey
from pcascope.analysis.reading.tokens import LONGEST_LINE, PADDING, Text

SMALLEST_FILE = 1_000_000  # bytes; below, there is nothing to gain
_MOST_COLUMNS = 2500  # Arrow pays for each column of each stretch, and loses its lead here
_CELLS_AT_ONCE = 1 << 16
_MISSING = ["NA", "NaN", "nan", "N/A", "n/a", "#N/A", "NULL", "null"]


@dataclass(frozen=True)
class Body:
    values: Matrix  # column-major
    kinds: Kinds
    spellings: dict[int, pa.StringArray]


@dataclass(frozen=True)
class _Stretch:
    """Whole lines, which one core parses."""

    start: int
    end: int
    rows: slice


class _NotCleanError(Exception):
    pass


def read_clean(
    text: Text, above: int, width: int, notation: Notation, spelled: Mapping[int, bool], progress: Progress
) -> Body | None:
    """The lines below the first `above`, or None if the table is not so simple.

    `spelled` has the columns whose spelling is wanted, each with whether it starts with words.
    """
    survey = text.survey
    small, wide_characters = survey.size < SMALLEST_FILE, b"\0" in "\n".encode(text.encoding)
    if small or wide_characters or survey.bare_returns or width > _MOST_COLUMNS or notation.missing_codes:
        return None
    filler = _Filler(text, (survey.line_count - above, width), notation, spelled)
    stretches = _stretches(survey, above, width)
    parts, blanks = [], []
    try:
        for stretch, (cells, blank) in zip(stretches, parallel_map(filler.fill, stretches), strict=True):
            parts.append(cells)
            blanks += blank
            progress(stretch.end / survey.size)
    except (_NotCleanError, pa.ArrowException, UnicodeError):
        return None
    count = len(filler.values) - len(blanks)
    if not count or (blanks and blanks[0] < count):  # only the last lines may be blank
        return None
    spellings = dict(zip(spelled, map(pa.concat_arrays, zip(*parts, strict=True)), strict=True))
    return Body(filler.values[:count], filler.kinds[:count], spellings)


def _stretches(survey: Survey, above: int, width: int) -> list[_Stretch]:
    """Long enough to repay Arrow's cost for each column, and short enough that little is held twice."""
    length = min(max(width << 12, 1 << 21), survey.size // 12)
    with survey.path.open("rb") as file:
        for _ in range(above):
            file.readline(LONGEST_LINE)
        cuts = [(file.tell(), above)]
    for start, line in survey.line_starts:
        if cuts[-1][0] + 0.9 * length < start < survey.size:
            cuts.append((start, line))
    return [
        _Stretch(start, end, slice(first - above, last - above))
        for (start, first), (end, last) in pairwise([*cuts, (survey.size, survey.line_count)])
    ]


class _Filler:
    """Stretches have their own rows of the matrices, so all cores can write at once."""

    def __init__(
        self, text: Text, shape: tuple[int, int], notation: Notation, spelled: Mapping[int, bool]
    ) -> None:
        self.text, self.notation, self.spelled = text, notation, spelled
        self.values = np.empty(shape, order="F")
        self.kinds = np.zeros(shape, np.uint8, order="F")  # all plain, and no memory until written
        self.names = list(map(str, range(shape[1])))
        self.converting = csv.ConvertOptions(
            column_types={
                name: pa.string() if column in spelled else pa.float64()
                for column, name in enumerate(self.names)
            },
            null_values=_MISSING if text.separator == " " else ["", *_MISSING],
            decimal_point="," if notation.comma else ".",
        )

    def fill(self, stretch: _Stretch) -> tuple[list[pa.StringArray], list[int]]:
        """Returns the cells of the spelled columns, and the blank rows."""
        batch = self._parsed(stretch)
        values, kinds = self.values[stretch.rows], self.kinds[stretch.rows]
        if len(batch) != len(values):  # some cell spans lines
            raise _NotCleanError
        complete = self._copy_numbers(batch, values, kinds)
        spellings = [batch.column(column) for column in self.spelled]
        for (column, wordy), cells in zip(self.spelled.items(), spellings, strict=True):
            if _is_padded(cells):
                raise _NotCleanError
            parse_cells = _parse_words if wordy else parse
            values[:, column], kinds[:, column] = parse_cells(cells, self.notation)
        blank = [] if complete else np.flatnonzero((kinds == Kind.BLANK.value).all(axis=1)).tolist()
        return spellings, [stretch.rows.start + row for row in blank]

    def _parsed(self, stretch: _Stretch) -> pa.RecordBatch:
        length = stretch.end - stretch.start
        lines = pa.BufferReader(
            pa.py_buffer(np.fromfile(self.text.path, np.uint8, length, offset=stretch.start))
        )
        encoding = "utf8" if self.text.encoding in ("utf-8", "utf-8-sig") else self.text.encoding
        reading = csv.ReadOptions(
            use_threads=False, block_size=length + 1, column_names=self.names, encoding=encoding
        )
        parsing = csv.ParseOptions(delimiter=self.text.separator, ignore_empty_lines=False)
        (batch,) = csv.read_csv(lines, reading, parsing, self.converting).combine_chunks().to_batches()
        return batch

    def _copy_numbers(self, batch: pa.RecordBatch, values: Matrix, kinds: Kinds) -> bool:
        """A few neighbouring columns at a time, in cache. Returns whether some have no blank cell."""
        step, complete = max(1, _CELLS_AT_ONCE // len(values)), False
        for left, right in pairwise([-1, *sorted(self.spelled), len(self.names)]):
            for start in range(left + 1, right, step):
                columns = slice(start, min(start + step, right))
                chosen = batch.select(range(columns.start, columns.stop))
                values[:, columns] = numbers = chosen.to_tensor(null_to_nan=True, row_major=False).to_numpy()
                finite = np.isfinite(numbers)
                if finite.all():
                    complete = True
                elif np.isinf(numbers).any():
                    raise _NotCleanError
                else:
                    kinds[:, columns] = ~finite * np.uint8(Kind.BLANK)
        return complete


def _is_padded(cells: pa.StringArray) -> bool:
    offsets, data = string_buffers(cells)
    edges = data.take(np.concatenate([offsets[:-1], offsets[1:] - 1]), mode="clip")
    visible = ((edges > ord(" ")) & (edges < 128)).all()
    return not (visible or pc.utf8_trim(cells, PADDING).equals(cells))


def _parse_words(cells: pa.StringArray, notation: Notation) -> tuple[Vector, Kinds]:
    """In a column that starts with words, what begins with a letter needs no closer look."""
    offsets, data = string_buffers(cells)
    lettered = ((data.take(offsets[:-1], mode="clip") | 32) - ord("a") < 26) & (np.diff(offsets) > 0)
    values, kinds = np.full(len(cells), np.nan), np.full(len(cells), Kind.WORD, np.uint8)
    if not lettered.all():
        values[~lettered], kinds[~lettered] = parse(cells.filter(~lettered), notation)
    return values, kinds
