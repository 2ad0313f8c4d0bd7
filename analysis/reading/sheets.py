"""A sheet of a workbook as rows of cells, of which the numbers are known to be numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcascope.analysis.arrays import Indices
from pcascope.analysis.limits import Limits
from pcascope.analysis.reading.refusals import too_many_cells
from pcascope.analysis.reading.tokens import PADDING, Block, Rows

_WIDEST_GAP = 20  # more empty columns than these are closed up
_CELLS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Sheet(Rows):
    whole: Block
    hidden_lines: Indices
    hidden_places: Indices  # of columns

    @classmethod
    def of(cls, answer: dict[str, Any], payload: memoryview, limits: Limits, untyped: bool) -> Self:
        """From what programs/workbook.py printed. `untyped` gives the cells as revision 1 saw them."""
        count = len(answer["texts"])
        values = np.frombuffer(payload, np.float64, count)
        rows, columns = np.frombuffer(payload, np.int32, offset=8 * count).reshape(2, count)
        texts = pc.coalesce(pa.array(answer["texts"], pa.string()), pa.array(values).cast(pa.string()))
        lines, row_of = np.unique(rows.astype(np.intp) + 1, return_inverse=True)
        used, column_of = np.unique(columns, return_inverse=True)
        steps = np.diff(used, prepend=answer["left"] - 1)
        places = np.cumsum(steps if untyped else np.minimum(steps, _WIDEST_GAP)) - 1
        height, width = len(lines), int(places.max(initial=0)) + 1
        if height * width > limits.max_cells:
            raise too_many_cells(limits, "The sheet")
        if untyped and count:
            breaks = np.bincount(row_of, pc.count_substring(texts, "\n").to_numpy()).astype(np.intp)
            lines += np.cumsum(breaks) - breaks
        sources = np.full(height * width, count)
        sources[row_of * width + places[column_of]] = np.arange(count)
        cells = pa.concat_arrays([pc.utf8_trim(texts, PADDING), pa.array([""])]).take(sources)
        filled = np.count_nonzero(pc.binary_length(cells).to_numpy().reshape(height, width), axis=1)
        numbers = None if untyped else np.append(values, np.nan)[sources]
        whole = Block(cells, np.arange(height) * width, np.full(height, width), filled, lines, False, numbers)
        hidden_lines = np.intersect1d(lines, np.array(answer["hidden_rows"], np.intp) + 1)
        return cls(whole.only(filled > 0), hidden_lines, places[np.isin(used, answer["hidden_columns"])])

    def rows_from(self, line: int) -> int:
        return int(np.count_nonzero(self.whole.lines >= line))

    def blocks(self) -> Iterator[Block]:
        step = max(1, _CELLS_AT_ONCE // int(self.whole.widths.max(initial=1)))
        for start in range(0, len(self.whole), step):
            yield self.whole.only(slice(start, start + step))

    def corner(self, size: int) -> list[list[str]]:
        near = self.whole.only(self.whole.lines <= size)
        rows = {line: near.row(at, size) for at, line in enumerate(near.lines.tolist())}
        return [rows.get(line, []) for line in range(1, max(rows, default=0) + 1)]
