"""From text to a grid: the header is fitted to the rows, and the rows are parsed."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from pcascope.analysis.arrays import Mask
from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import Notice, listed
from pcascope.analysis.reading import vocabulary
from pcascope.analysis.reading.containers import pieces_of
from pcascope.analysis.reading.grid import Grid
from pcascope.analysis.reading.header import Top
from pcascope.analysis.reading.numerals import Notation, has_fractions, is_word, parse
from pcascope.analysis.reading.refusals import check_cell_length, check_width, no_rows, too_many_cells
from pcascope.analysis.reading.state import Reading
from pcascope.analysis.reading.tokens import Block, Rows, Text
from pcascope.analysis.reading.untidy import read_untidy


def scan(reading: Reading, text: Rows, top: Top, notation: Notation) -> Grid:
    """Parse every row below the header. `top` starts at the header."""
    options, limits = reading.options, reading.limits
    check_width(int(top.head.widths.max()), limits)
    header, blocks = _split_header(_watched(reading, text), int(top.head.lines[0]), options.header_rows or 0)
    first = next(blocks, None)
    if first is None:
        raise no_rows()
    _drop_comment_mark(reading, header, top)
    header, width, least, short_header = _fit_header(header, top)
    lines = text.rows_from(int(first.lines[0]))
    # Blank lines may lie between the rows, so a table that seems only a little too large is counted.
    excess = lines * width / limits.max_cells
    if excess > 3 or (excess > 1 and isinstance(text, Text) and _surely_too_large(text, limits)):
        raise too_many_cells(limits)
    wordy = _wordy_columns(top, first, width, notation)
    names = header[0][: len(top.numeric)] if header else []
    labels = [column for column, name in enumerate(names) if vocabulary.names(vocabulary.IDENTIFIER, name)]
    shape = (min(lines, limits.max_cells // width), width)
    grid = Grid(
        origin=text,
        header=header,
        values=np.empty(shape, order="F"),
        kinds=np.empty(shape, np.uint8, order="F"),
        lines=np.arange(0),
        columns=np.arange(width),
        kept=dict.fromkeys([0, *labels, *np.flatnonzero(wordy).tolist()]),
        label_column=short_header,
        width=width,
        widest=width,
        first_names=reading.first_names,
    )
    fewest = 0 if options.short_rows == "fill" else least
    grid = read_untidy(grid, chain([first], blocks), notation, wordy, (fewest, least), limits)
    reading.notices += _notices(grid)
    return grid


def _wordy_columns(top: Top, first: Block, width: int, notation: Notation) -> Mask:
    """Those that look like text. Their spelling is kept, which saves splitting the file again for it."""
    wordy = np.zeros(width, bool)
    seen = min(width, len(top.numeric))
    wordy[:seen] = (is_word(top.kinds[top.body]).any(axis=0) & ~top.numeric)[:seen]
    further = is_word(parse(first.only(slice(-1, None)).pick(np.arange(seen, width)), notation)[1])
    if 2 * further.sum() < len(further):  # else the row may describe samples that lie in columns
        wordy[seen:] = further
    return wordy


def _watched(reading: Reading, text: Rows) -> Iterator[Block]:
    for block in text.blocks():
        if isinstance(text, Text) and not reading.first_revision:  # a workbook's cells are shorter
            check_cell_length(block.cells)
        yield block
        reading.progress(1 - text.rows_from(int(block.lines[-1]) + 1) / text.rows_from(1))


def _surely_too_large(text: Text, limits: Limits) -> bool:
    """By the number of separators, with a margin for the header and for those within cells."""
    mark = text.separator.encode()
    separators = 0 if mark == b" " else sum(piece.count(mark) for piece in pieces_of(text.content))
    return separators + text.line_count // 2 > 1.05 * limits.max_cells + 1000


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


def _drop_comment_mark(reading: Reading, header: list[list[str]], top: Top) -> None:
    """NumPy writes its header as a comment, and so do programs that write more comments above it."""
    first = header[0][0] if header else ""
    spaced = reading.options.separator == "space"
    if first == "#" and len(header[0]) == top.width + 1 and spaced:
        header[0] = header[0][1:]
    elif first.startswith("# "):
        by_numpy = re.fullmatch(r"-?\d\.\d{18}e[-+]\d+", top.head.rows[-1][0])
        counts = any(name.startswith("#") for name in header[0][1:]) or first.startswith("# of ")
        if reading.first_names or by_numpy or (reading.options.skip_rows and not counts):
            header[0][0] = first[2:]


def _fit_header(header: list[list[str]], top: Top) -> tuple[list[list[str]], int, int, bool]:
    """The header at the table's width, that width, the cells a row needs, and whether a name was lacking."""
    if not header:
        return [], top.width, top.width - _ends_blank(top), False
    width = max(map(len, header))
    # R leaves out the name above its row names.
    short = width == top.width - 1 and not _ends_blank(top)
    header = [[""] * short + row + [""] * (width - len(row)) for row in header]
    least = max(max((at for at, cell in enumerate(row, 1) if cell), default=0) for row in header)
    return header, width + short, least, short


def _ends_blank(top: Top) -> bool:
    """Whether the rows end in a separator."""
    return bool(top.head.open_ended[top.head.widths == top.width].all())


def _notices(grid: Grid) -> list[Notice]:
    notices = []
    if grid.remarks:
        where = listed([f"{line:,}" for line in grid.remarks])
        notices.append(Notice(f"Left out comments, titles or repeated headers in line {where}."))
    first = grid.values[:, 0]
    if grid.label_column and (has_fractions(first) or len(grid.kept[0].unique()) < len(grid.lines)):
        text = (
            "The header has one name fewer than the rows have cells, so the first column was left unnamed. "
            "It does not look like row names: check that each name is above its column."
        )
        notices.append(Notice(text, level="warning"))
    return notices
