"""Totals and footnotes below the data, by their wording."""

import re

import numpy as np

from pcascope.analysis.reading import vocabulary
from pcascope.analysis.reading.grid import Grid
from pcascope.analysis.reading.numerals import Kind, is_number, mostly_numbers

_FOOTNOTE = re.compile(r"(?is)[#*†‡¹²³(`!©].*|.*:.*|(\S+\s+){2,}\S+|(notes?|source|end)\b.*")


def guess_end(grid: Grid, count: int) -> int:
    """How many of the first rows are left above the footer."""
    last = np.arange(max(count - 60, 1), count)
    top = grid.kinds[: max(1, min(count // 2, 200))]
    numeric = mostly_numbers(top)
    unused = (top == Kind.BLANK).all(axis=0)
    end = count
    for row in last[::-1]:
        filled = np.flatnonzero(grid.kinds[row] != Kind.BLANK)
        lead = filled[0] if len(filled) else 0
        if grid.kinds[row, lead] < Kind.BLANK:
            break
        start = grid.spell_cell(row, int(lead))
        sparse = (
            len(filled) <= 2 and len(filled) < len(numeric) and not is_number(grid.kinds[row, numeric]).any()
        )
        misfit = int(grid.lines[row]) in grid.ragged
        note = (sparse or (misfit and not is_number(grid.kinds[row]).any())) and (
            misfit or numeric[lead] or unused[lead] or (numeric.any() and _FOOTNOTE.fullmatch(start))
        )
        if not (note or (vocabulary.SUMMARY.fullmatch(start) and _is_summary(grid, row, lead, start))):
            break
        end = int(row)
    return end


def _is_summary(grid: Grid, row: int, lead: int, start: str) -> bool:
    """Max may be a person and SD a state, and "total" may be a level that other rows have too."""
    kept = grid.kept.get(int(grid.columns[lead]))
    labels = [] if kept is None else kept[max(0, row - 200) : row].to_pylist()
    if start in labels:
        return False
    if not re.match(r"(?i)min|max|s\.?d|sem", start):
        return True
    above, values = grid.values[:row], grid.values[row]
    at_edge = (values >= np.fmax.reduce(above)) | (values <= np.fmin.reduce(above))
    follows = any(map(vocabulary.SUMMARY.fullmatch, labels[-1:]))
    return follows or bool(at_edge.sum() >= max(3, np.count_nonzero(~np.isnan(values))))
