"""The reader for any table: cells in all spellings, rows of any width, and remarks between them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcascope.analysis.arrays import Mask
from pcascope.analysis.limits import Limits
from pcascope.analysis.parallel import parallel_map
from pcascope.analysis.reading.grid import Grid
from pcascope.analysis.reading.numerals import Kind, Notation, is_word, matches, parse
from pcascope.analysis.reading.refusals import no_rows, too_many_cells
from pcascope.analysis.reading.tokens import Block


def read_untidy(
    grid: Grid,
    blocks: Iterator[Block],
    notation: Notation,
    wordy: Mask,
    cells_a_row: tuple[int, int],
    limits: Limits,
) -> Grid:
    """Fill an empty grid. `cells_a_row` is the fewest allowed and expected."""
    (fewest, expected), width = cells_a_row, len(grid.columns)
    remarks: list[int] = []
    # A header of numbers alone may equal a row of data, unless it has the blanks of merged cells.
    repeatable = [
        names
        for names in grid.header
        if any(map(str.isalpha, "".join(names)))
        or (len(grid.header) > 1 and not (names[0] or grid.first_names))
    ]

    def placed() -> Iterator[tuple[Block, slice]]:
        count = 0
        for block in blocks:
            aside = _remarks(block, repeatable, expected)
            remarks.extend(block.lines[aside].tolist())
            if len(block := block.only(~aside)):
                if count + len(block) > len(grid.values):
                    raise too_many_cells(limits)
                yield block, slice(count, count := count + len(block))

    def fill(place: tuple[Block, slice]) -> tuple[Block, list[str]]:
        """On other cores, while this one splits the next blocks. Also returns the marks for "missing"."""
        block, rows = place
        cells = block.pick(grid.columns)
        values, kinds = parse(cells, notation, np.tile(wordy, len(block)), block.true_numbers(grid.columns))
        grid.values[rows], grid.kinds[rows] = values.reshape(-1, width), kinds.reshape(-1, width)
        marked = (kinds > Kind.BLANK.value) & ~is_word(kinds)
        return block, cells.filter(marked).unique().to_pylist() if marked.any() else []

    kept: dict[int, list[pa.StringArray]] = {column: [] for column in grid.kept}
    widths: set[int] = set()
    markers: set[str] = set()
    ragged: dict[int, int] = {}
    lines, count, padded = [], 0, False
    for block, marks in parallel_map(fill, placed()):
        if len(ragged) < 20_000:  # more than any footer holds
            misfits = _misfits(block, fewest, width)
            ragged |= dict(zip(block.lines[misfits].tolist(), block.widths[misfits].tolist(), strict=True))
        markers.update(marks)
        for column, parts in kept.items():
            parts.append(block.pick(np.array([column])))
        widths.update((block.widths.min(), block.widths.max()))
        padded |= block.padded
        lines.append(block.lines)
        count += len(block)
    if not count:
        raise no_rows()
    return replace(
        grid,
        values=grid.values[:count],
        kinds=grid.kinds[:count],
        lines=np.concatenate(lines),
        kept={column: pa.concat_arrays(parts) for column, parts in kept.items()},
        ragged=ragged,
        widest=int(max(widths)),
        regular=len(widths) == 1 and not padded,
        markers=frozenset(markers),
        remarks=tuple(remarks),
    )


def _remarks(block: Block, repeatable: list[list[str]], least: int) -> Mask:
    """Comments, section titles and repeats of the header. Each row is judged by itself."""
    first = block.pick(np.array([0]))
    remarks = np.zeros(len(block), bool)
    if least > 1 and (sparse := (block.widths < least) | (block.filled == 1)).any():
        remarks = sparse & matches(first, "^#")
        remarks |= (block.widths == 1) & (least > 2) & ~matches(first, r"^[-+]?[\d.,]+$")
    for names in repeatable if least > 1 else ():
        alike = pc.equal(first, names[0]).to_numpy(zero_copy_only=False)
        if alike.any():
            alike &= pc.equal(block.pick(np.array([1])), names[1]).to_numpy(zero_copy_only=False)
            for row in np.flatnonzero(alike).tolist():
                remarks[row] |= block.row(row, least) == names[:least]
    return remarks


def _misfits(block: Block, least: int, width: int) -> Mask:
    misfits = block.widths < least
    if (long := block.widths > width).any():  # separators at the end of a row do no harm
        inside = pc.binary_length(block.only(long).pick(np.arange(width))).to_numpy().reshape(-1, width)
        misfits[long] = np.count_nonzero(inside, axis=1) < block.filled[long]
    return misfits
