"""The body of a table as a rectangle of parsed cells, before anything is known about its columns."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.arrays import Indices, Mask, Matrix
from analysis.limits import Limits
from analysis.notices import Notice, Remedy, TableError, counted, listed
from analysis.options.reading import ReadOptions
from analysis.progress import Progress
from analysis.reading import vocabulary
from analysis.reading.clean import read_clean
from analysis.reading.header import Top
from analysis.reading.numerals import Kind, Kinds, Notation, is_word, matches, parse
from analysis.reading.refusals import check_width, too_many_cells
from analysis.reading.tokens import Block, Text


@dataclass(frozen=True)
class Grid:
    text: Text
    header: list[list[str]]
    values: Matrix  # column-major
    kinds: Kinds
    lines: Indices  # for each row, where it is in the file
    columns: Indices  # for each column, likewise, from 0
    kept: dict[int, pa.StringArray]  # the spelling of columns that look like text, by place in the file
    short_header: bool
    widest: int  # the most cells in a row
    ragged: dict[int, int] = field(default_factory=dict)  # the width of rows that do not fit, by line
    regular: bool = True  # all rows are equally wide, and no cell is padded at its end
    markers: frozenset[str] = frozenset()  # the spellings of missing cells

    def spell(self, rows: Indices, columns: Indices) -> list[pa.StringArray]:
        """For each column, these rows' cells as written. Rows are in ascending order."""
        places = self.columns[columns].tolist()
        found = {place: self.kept[place] for place in places if place in self.kept}
        leading = not len(rows) or rows[-1] == len(rows) - 1
        found = {place: cells[: len(rows)] if leading else cells.take(rows) for place, cells in found.items()}
        if absent := [place for place in places if place not in found]:
            cells = self._reread(rows, np.array(absent))
            found |= {
                place: cells.take(np.arange(at, len(cells), len(absent))) for at, place in enumerate(absent)
            }
        return [found[place] for place in places]

    def spell_rows(self, rows: Indices, columns: Indices) -> list[pa.StringArray]:
        """For each row, these columns' cells as written."""
        cells = self._reread(rows, self.columns[columns])
        return [cells.slice(at * len(columns), len(columns)) for at in range(len(rows))]

    def _reread(self, rows: Indices, places: Indices) -> pa.StringArray:
        lines, parts = self.lines[rows], [pa.array([], pa.string())]
        for block in self.text.blocks() if len(lines) else ():
            near = lines[
                np.searchsorted(lines, block.lines[0]) : np.searchsorted(lines, block.lines[-1], "right")
            ]
            parts.append(block.only(np.searchsorted(block.lines, near)).pick(places))
            if block.lines[-1] >= lines[-1]:
                break
        return pa.concat_arrays(parts)

    def cut(self, rows: Mask, columns: Mask) -> "Grid":
        """Some rows of some columns. The cells move within their memory, which spoils this grid."""
        chosen, count = np.flatnonzero(columns), np.count_nonzero(rows)
        leading = rows[:count].all()
        which = slice(count) if leading else np.flatnonzero(rows)
        return replace(
            self,
            header=[[row[column] for column in chosen] for row in self.header],
            values=_compact(self.values, which, chosen),
            kinds=_compact(self.kinds, which, chosen),
            lines=self.lines[which],
            columns=self.columns[chosen],
            kept=self.kept if leading else {at: cells.take(which) for at, cells in self.kept.items()},
        )


def _compact(matrix: np.ndarray, rows: slice | Indices, columns: Indices) -> np.ndarray:
    count = len(matrix[rows, 0])
    if matrix.shape == (count, len(columns)) and matrix.flags.f_contiguous:
        return matrix
    memory = matrix if matrix.base is None else matrix.base
    out = memory.ravel(order="K")[: count * len(columns)].reshape((count, len(columns)), order="F")
    step = max(1, 100_000 // max(count, 1))
    for start in range(0, len(columns), step):
        out[:, start : start + step] = matrix[:, columns[start : start + step]][rows]
    return out


def scan(
    text: Text, top: Top, options: ReadOptions, notation: Notation, limits: Limits, progress: Progress
) -> tuple[Grid, list[Notice]]:
    """Parse every row below the header. `top` starts at the header."""
    check_width(int(top.head.widths.max()), limits)
    header, blocks = _split_header(text.blocks(), int(top.head.lines[0]), options.header_rows or 0)
    first = next(blocks, None)
    if first is None:
        raise _no_rows()
    header, width, least, short_header = _fit_header(header, top, text.separator)
    above = int(first.lines[0]) - 1
    lines = text.survey.line_count - above
    fits = lines * width <= limits.max_cells
    if lines * width > 3 * limits.max_cells:  # more than blank lines between the rows would explain
        raise too_many_cells(limits)
    if not fits and text.separator != " ":
        text.survey.refuse_too_many_cells(text.separator, limits)
    words = np.zeros(width)  # their share at the top of each column that is not numeric
    words[: len(top.numeric)] = (is_word(top.kinds[top.body]).mean(axis=0) * ~top.numeric)[:width]
    names = header[0][: len(top.numeric)] if header else []
    labels = [column for column, name in enumerate(names) if vocabulary.names(vocabulary.IDENTIFIER, name)]
    spelled = {column: words[column] > 0.5 for column in [0, *labels, *np.flatnonzero(words).tolist()]}
    shape = (min(lines, limits.max_cells // width), width)
    grid = Grid(
        text=text,
        header=header,
        values=np.empty(shape, order="F"),
        kinds=np.empty(shape, np.uint8, order="F"),
        lines=np.arange(0),
        columns=np.arange(width),
        kept=dict.fromkeys(spelled),
        short_header=short_header,
        widest=width,
    )
    clean = read_clean(text, above, width, notation, spelled, progress) if fits else None
    remarks: list[int] = []
    if clean and not _may_hold_remarks(clean.spellings[0], header):
        numbers = np.arange(above + 1, above + 1 + len(clean.values))
        grid = replace(grid, values=clean.values, kinds=clean.kinds, lines=numbers, kept=clean.spellings)
    else:
        del clean
        fewest = 0 if options.short_rows == "fill" else least
        watched = _watched(chain([first], blocks), text, progress)
        grid, remarks = _read_any(grid, watched, notation, words > 0, (fewest, least), limits)
    return grid, _notices(grid, remarks)


def _watched(blocks: Iterator[Block], text: Text, progress: Progress) -> Iterator[Block]:
    for block in blocks:
        yield block
        progress(block.lines[-1] / text.survey.line_count)


def _read_any(
    grid: Grid,
    blocks: Iterator[Block],
    notation: Notation,
    wordy: Mask,
    cells_a_row: tuple[int, int],
    limits: Limits,
) -> tuple[Grid, list[int]]:
    """Fill an empty grid, and list the lines of remarks. `cells_a_row` is the fewest allowed and expected."""
    (fewest, expected), width = cells_a_row, len(grid.columns)
    kept: dict[int, list[pa.StringArray]] = {column: [] for column in grid.kept}
    widths: set[int] = set()
    markers: set[str] = set()
    ragged: dict[int, int] = {}
    lines, remarks, count, padded = [], [], 0, False
    for block in blocks:
        aside = _remarks(block, grid.header, expected)
        remarks += block.lines[aside].tolist()
        if not len(block := block.only(~aside)):
            continue
        rows = slice(count, count := count + len(block))
        if count > len(grid.values):
            raise too_many_cells(limits)
        if len(ragged) < 20_000:  # more than any footer holds
            misfits = _misfits(block, fewest, width)
            ragged |= dict(zip(block.lines[misfits].tolist(), block.widths[misfits].tolist(), strict=True))
        cells = block.pick(grid.columns)
        values, kinds = parse(cells, notation, np.tile(wordy, len(block)))
        grid.values[rows], grid.kinds[rows] = values.reshape(-1, width), kinds.reshape(-1, width)
        if (marked := (kinds > Kind.BLANK.value) & ~is_word(kinds)).any():
            markers.update(cells.filter(marked).unique().to_pylist())
        for column, parts in kept.items():
            parts.append(block.pick(np.array([column])))
        widths.update((block.widths.min(), block.widths.max()))
        padded |= block.padded
        lines.append(block.lines)
    if not count:
        raise _no_rows()
    filled = replace(
        grid,
        values=grid.values[:count],
        kinds=grid.kinds[:count],
        lines=np.concatenate(lines),
        kept={column: pa.concat_arrays(parts) for column, parts in kept.items()},
        ragged=ragged,
        widest=int(max(widths)),
        regular=len(widths) == 1 and not padded,
        markers=frozenset(markers),
    )
    return filled, remarks


def _no_rows() -> TableError:
    return TableError(
        "The file has a header but no rows of data.", Remedy("Read it as data", {"header_rows": 0})
    )


def _may_hold_remarks(first: pa.StringArray, header: list[list[str]]) -> bool:
    repeats = (pc.equal(first, names[0]).true_count for names in header)
    return bool(pc.starts_with(first, "#").true_count) or any(repeats)


def _split_header(
    blocks: Iterator[Block], first_line: int, count: int
) -> tuple[list[list[str]], Iterator[Block]]:
    header: list[list[str]] = []
    for block in blocks:
        block = block.only(block.lines >= first_line)
        taken = min(count - len(header), len(block))
        header += [block.row(row) for row in range(taken)]
        if taken < len(block):
            return header, chain([block.only(slice(taken, None))], blocks)
    return header, blocks


def _fit_header(header: list[list[str]], top: Top, separator: str) -> tuple[list[list[str]], int, int, bool]:
    """The header at the table's width, that width, the cells a row needs, and whether a name was lacking."""
    if not header:
        return [], top.width, top.width - _ends_blank(top), False
    if header[0][0] == "#" and len(header[0]) == top.width + 1 and separator == " ":  # as NumPy writes it
        header[0] = header[0][1:]
    elif header[0][0].startswith("# "):
        header[0][0] = header[0][0][2:]
    width = max(map(len, header))
    # R leaves out the name above its row names.
    short = width == top.width - 1 and not _ends_blank(top)
    header = [[""] * short + row + [""] * (width - len(row)) for row in header]
    least = max(max((at for at, cell in enumerate(row, 1) if cell), default=0) for row in header)
    return header, width + short, least, short


def _ends_blank(top: Top) -> bool:
    """Whether the rows end in a separator."""
    return bool(top.head.open_ended[top.head.widths == top.width].all())


def _remarks(block: Block, header: list[list[str]], least: int) -> Mask:
    """Comments, section titles and repeats of the header. Each row is judged by itself."""
    first = block.pick(np.array([0]))
    remarks = np.zeros(len(block), bool)
    if least > 1 and (sparse := (block.widths < least) | (block.filled == 1)).any():
        remarks = sparse & matches(first, "^#")
        remarks |= (block.widths == 1) & (least > 2) & ~matches(first, r"^[-+]?[\d.,]+$")
    for names in header if least > 1 else ():
        alike = pc.equal(first, names[0]).to_numpy(zero_copy_only=False)
        if alike.any():
            alike &= pc.equal(block.pick(np.array([1])), names[1]).to_numpy(zero_copy_only=False)
            for row in np.flatnonzero(alike).tolist():
                remarks[row] |= block.row(row, least) == names[:least] and any(
                    map(str.isalpha, "".join(names))
                )
    return remarks


def _misfits(block: Block, least: int, width: int) -> Mask:
    misfits = block.widths < least
    if (long := block.widths > width).any():  # separators at the end of a row do no harm
        inside = pc.binary_length(block.only(long).pick(np.arange(width))).to_numpy().reshape(-1, width)
        misfits[long] = np.count_nonzero(inside, axis=1) < block.filled[long]
    return misfits


def refuse_ragged(grid: Grid, rows: int) -> None:
    lines = [line for line in grid.ragged if line <= grid.lines[rows - 1]]
    if not lines:
        return
    found, width = grid.ragged[lines[0]], len(grid.columns)
    others = f" ({counted(len(lines) - 1, 'later line')} also)" if len(lines) > 1 else ""
    text = f"Line {lines[0]:,} has {counted(found, 'cell')} where the table has {width:,} columns{others}."
    if found > width:
        raise TableError(f"{text} A cell that holds the separator must be in quotation marks.")
    raise TableError(text, Remedy("Treat the absent last cells as missing", {"short_rows": "fill"}))


def _notices(grid: Grid, notes: list[int]) -> list[Notice]:
    notices = []
    if notes:
        where = listed([f"{line:,}" for line in notes])
        notices.append(Notice(f"Left out comments, titles or repeated headers in line {where}."))
    first = grid.values[:, 0]
    if grid.short_header and (
        (first > np.floor(first)).any() or len(grid.kept[0].unique()) < len(grid.lines)
    ):
        text = (
            "The header has one name fewer than the rows have cells, so the first column was left unnamed. "
            "It does not look like row names: check that each name is above its column."
        )
        notices.append(Notice(text, level="warning"))
    return notices
