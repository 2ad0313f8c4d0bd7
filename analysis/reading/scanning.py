"""From text to a grid: the header is fitted to the rows, and the rows are parsed."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import Notice, listed
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.progress import Progress
from pcascope.analysis.reading import vocabulary
from pcascope.analysis.reading.grid import Grid
from pcascope.analysis.reading.header import Top
from pcascope.analysis.reading.numerals import Notation, is_word
from pcascope.analysis.reading.refusals import check_width, no_rows, too_many_cells
from pcascope.analysis.reading.tokens import Block, Text
from pcascope.analysis.reading.untidy import read_untidy


def scan(
    text: Text, top: Top, options: ReadOptions, notation: Notation, limits: Limits, progress: Progress
) -> tuple[Grid, list[Notice]]:
    """Parse every row below the header. `top` starts at the header."""
    check_width(int(top.head.widths.max()), limits)
    header, blocks = _split_header(text.blocks(), int(top.head.lines[0]), options.header_rows or 0)
    first = next(blocks, None)
    if first is None:
        raise no_rows()
    header, width, least, short_header = _fit_header(header, top, text.separator)
    lines = text.line_count - int(first.lines[0]) + 1
    # Blank lines may lie between the rows, so a table that seems only a little too large is counted.
    if lines * width > limits.max_cells and (
        lines * width > 3 * limits.max_cells or _surely_too_large(text, limits)
    ):
        raise too_many_cells(limits)
    words = np.zeros(width)  # their share at the top of each column that is not numeric
    words[: len(top.numeric)] = (is_word(top.kinds[top.body]).mean(axis=0) * ~top.numeric)[:width]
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
        kept=dict.fromkeys([0, *labels, *np.flatnonzero(words).tolist()]),
        label_column=short_header,
        width=width,
        widest=width,
    )
    fewest = 0 if options.short_rows == "fill" else least
    watched = _watched(chain([first], blocks), text, progress)
    grid, remarks = read_untidy(grid, watched, notation, words > 0, (fewest, least), limits)
    return grid, _notices(grid, remarks)


def _watched(blocks: Iterator[Block], text: Text, progress: Progress) -> Iterator[Block]:
    for block in blocks:
        yield block
        progress(block.lines[-1] / text.line_count)


def _surely_too_large(text: Text, limits: Limits) -> bool:
    """By the number of separators, with a margin for the header and for those within cells."""
    separators = 0 if text.separator == " " else text.path.read_bytes().count(text.separator.encode())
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


def _notices(grid: Grid, notes: list[int]) -> list[Notice]:
    notices = []
    if notes:
        where = listed([f"{line:,}" for line in notes])
        notices.append(Notice(f"Left out comments, titles or repeated headers in line {where}."))
    first = grid.values[:, 0]
    if grid.label_column and (
        (first > np.floor(first)).any() or len(grid.kept[0].unique()) < len(grid.lines)
    ):
        text = (
            "The header has one name fewer than the rows have cells, so the first column was left unnamed. "
            "It does not look like row names: check that each name is above its column."
        )
        notices.append(Notice(text, level="warning"))
    return notices
