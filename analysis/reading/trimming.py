"""The step that leaves out rows and columns which are no part of the table."""

from collections.abc import Iterable

import numpy as np

from pcascope.analysis.arrays import Indices
from pcascope.analysis.notices import InputError, Notice, Remedy, counted, listed
from pcascope.analysis.reading import summaries, vocabulary
from pcascope.analysis.reading.footer import guess_end
from pcascope.analysis.reading.grid import Grid
from pcascope.analysis.reading.header import column_names
from pcascope.analysis.reading.numerals import Kind, matches
from pcascope.analysis.reading.sections import Sections
from pcascope.analysis.reading.sheets import Sheet
from pcascope.analysis.reading.state import Reading

_MOST_AGGREGATES = 3  # more rows of such names are a level of a factor


def trimmed(reading: Reading, grid: Grid) -> Grid:
    """Without totals and footnotes, and without columns that have neither a name nor a value."""
    summary_rows = reading.stored.summary_rows if reading.stored else ()
    if reading.options.footer_rows is None:
        end, among = (
            (guess_end(grid, len(grid.lines)), []) if reading.training else _guess_rows(reading, grid)
        )
        reading.settle(footer_rows=len(grid.lines) - end)
        summary_rows = reading.findings["summary_rows"] = tuple(grid.lines[among].tolist())
        if reading.training:
            reading.notices += _left_out(grid, range(end, len(grid.lines)))
    rows = len(grid.lines) - (reading.options.footer_rows or 0)
    if rows < 1:
        raise InputError("No row is left above the footer.", Remedy("Keep all rows", {"footer_rows": 0}))
    gone = [*summary_rows, *reading.options.skip_lines, *_hidden_lines(reading, grid, rows)]
    chosen = (grid.lines <= grid.lines[rows - 1]) & ~np.isin(grid.lines, gone)
    if not chosen.any():
        raise InputError(
            "No row is left.", Remedy("Read them all", {"skip_lines": [], "hidden_rows": "keep"})
        )
    keep = np.array([bool(name) for name in column_names(grid.header, len(grid.columns))])
    keep[~keep] = (grid.kinds[:, ~keep][chosen] != Kind.BLANK).any(axis=0)
    if not grid.header:  # columns go by their place, so only those at the edges can go
        keep = np.logical_or.accumulate(keep[::-1])[::-1]
        keep[: len(reading.training.names) if reading.training else 0] = True
    return grid.cut(chosen, keep)


def _guess_rows(reading: Reading, grid: Grid) -> tuple[int, list[int]]:
    """The row where the table ends, and the rows above it that are no observations."""
    sections = Sections.of(grid)
    second = sections.second_table() if sections else None
    if second:
        line = int(grid.lines[second])
        text = f"Another table starts in line {line:,}. Only the one above it was read."
        other = Remedy("Read the other", {"skip_rows": line - 1, "header_rows": None})
        remedies = [other] * (line <= 10_000) + [Remedy("Read all as one table", {"footer_rows": 0})]
        reading.notices.append(Notice(text, tuple(remedies), "warning"))
    last = second or len(grid.lines)
    end = guess_end(grid, summaries.closing_statistics(grid, guess_end(grid, last)))
    tail = sections.tail(end) if sections else None
    if sections and tail and sections.are_averages(tail, end):
        end, tail = tail, None
    among = {*summaries.named_summaries(grid, end), *(sections.headings(end) if sections else ())}
    among.update(summaries.subtotals(grid, np.delete(np.arange(end), list(among))))
    gone = sorted(among)
    reading.notices += _left_out(grid, [*gone, *range(end, last)])
    rest = np.delete(np.arange(end), gone)
    if tail and (rest >= tail).any():
        apart = rest[rest >= tail]
        text = f"Do the last rows hold observations? A gap sets them apart: {_starts(grid, apart)}."
        options = {
            "footer_rows": len(grid.lines) - tail,
            "skip_lines": [
                *reading.options.skip_lines,
                *grid.lines[[at for at in gone if at < tail]].tolist(),
            ],
        }
        keep = Remedy(
            "Keep them", {"footer_rows": len(grid.lines) - end, "skip_lines": grid.lines[gone].tolist()}
        )
        reading.notices.append(Notice(text, (Remedy("Leave them out", options), keep), "warning"))
    else:
        reading.notices += _aggregates(reading, grid, rest)
    return end, gone


def _starts(grid: Grid, rows: Iterable[int]) -> str:
    """How the first few of these rows begin."""
    starts = []
    for row in list(rows)[:20]:
        filled = np.flatnonzero(grid.kinds[row] != Kind.BLANK)
        words = filled[grid.kinds[row, filled] == Kind.WORD][:3]
        cells = [cell[0].as_py() for cell in grid.spell(np.array([row]), words if len(words) else filled[:1])]
        starts.append(f"“{vocabulary.shortened([max(cells, key=len, default='')])}”")
    return listed(list(dict.fromkeys(starts)), 3)


def _left_out(grid: Grid, rows: Iterable[int]) -> list[Notice]:
    if not (rows := list(rows)):
        return []
    said = f"Left out {counted(len(rows), 'row')} of totals, averages or notes: {_starts(grid, rows)}."
    return [Notice(said, (Remedy("Keep them", {"footer_rows": 0}),))]


def _aggregates(reading: Reading, grid: Grid, rows: Indices) -> list[Notice]:
    """The rates of a whole are neither the sums nor the means of its parts', so only its name tells."""
    if len(rows) > 100_000 or not len(rows):
        return []
    rows = rows[~np.isin(grid.lines[rows], reading.options.skip_lines)]
    for labels in grid.leading_labels(int(rows.max(initial=0)) + 1):
        found = rows[matches(labels, vocabulary.AGGREGATE)[rows]]
        if 0 < len(found) <= _MOST_AGGREGATES and len(labels.unique()) > len(rows) / 2:
            text = f"Is {_starts(grid, found)} an observation? It is named like a summary of the others."
            lines = [*reading.options.skip_lines, *grid.lines[found].tolist()]
            return [Notice(text, (Remedy("Leave it out", {"skip_lines": lines}),), "warning")]
    return []


def _hidden_lines(reading: Reading, grid: Grid, rows: int) -> list[int]:
    """Those that are left out."""
    if not isinstance(grid.origin, Sheet):
        return []
    hidden = np.intersect1d(grid.origin.hidden_lines, grid.lines[:rows])
    if len(hidden) and reading.options.hidden_rows is None:
        text = f"Read {counted(len(hidden), 'row')} that the workbook hides, from line {hidden[0]:,}."
        reading.notices.append(Notice(text, (Remedy("Read the visible rows only", {"hidden_rows": "skip"}),)))
        reading.settle(hidden_rows="keep")
    return hidden.tolist() if reading.options.hidden_rows == "skip" else []
