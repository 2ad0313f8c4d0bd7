"""The step that leaves out rows and columns which are no part of the table."""

import numpy as np

from pcascope.analysis.notices import InputError, Notice, Remedy, counted, listed
from pcascope.analysis.reading import vocabulary
from pcascope.analysis.reading.footer import guess_footer, guess_summaries
from pcascope.analysis.reading.grid import Grid
from pcascope.analysis.reading.numerals import Kind
from pcascope.analysis.reading.state import Reading


def trimmed(reading: Reading, grid: Grid) -> Grid:
    """Without totals and footnotes, and without columns that have neither a name nor a value."""
    summary_rows = reading.stored.summary_rows if reading.stored else ()
    if reading.options.footer_rows is None:
        footer = guess_footer(grid, alone=reading.training is not None)
        summaries = {} if reading.training else guess_summaries(grid, len(grid.lines) - len(footer))
        reading.settle(footer_rows=len(footer))
        summary_rows = reading.findings["summary_rows"] = tuple(summaries)
        if gone := [*summaries.values(), *footer]:
            starts = listed(
                [f"“{vocabulary.shortened([start])}”" for start in dict.fromkeys(gone) if start], 3
            )
            said = f"Left out {counted(len(gone), 'row')} of totals or notes: {starts or 'the last'}."
            reading.notices.append(Notice(said, (Remedy("Keep them", {"footer_rows": 0}),)))
    rows = len(grid.lines) - (reading.options.footer_rows or 0)
    if rows < 1:
        raise InputError("No row is left above the footer.", Remedy("Keep all rows", {"footer_rows": 0}))
    keep = np.array([bool(name) for name in grid.names])
    keep[~keep] = (grid.kinds[:rows, ~keep] != Kind.BLANK).any(axis=0)
    if not grid.header:  # columns go by their place, so only those at the edges can go
        keep = np.logical_or.accumulate(keep[::-1])[::-1]
        keep[: len(reading.training.names) if reading.training else 0] = True
    return grid.cut((grid.lines <= grid.lines[rows - 1]) & ~np.isin(grid.lines, summary_rows), keep)
