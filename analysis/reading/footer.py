"""Totals and footnotes, below the data or among it."""

import re

import numpy as np

from pcascope.analysis.arrays import Matrix
from pcascope.analysis.reading import vocabulary
from pcascope.analysis.reading.grid import Grid
from pcascope.analysis.reading.numerals import Kind, is_number, is_word, matches

_MOST_ROWS = 100_000  # longer tables are written by programs, without subtotals
_FOOTNOTE = re.compile(r"(?is)[#*†‡¹²³(`!©].*|.*:.*|(\S+\s+){2,}\S+|(notes?|source|end)\b.*")


def guess_footer(grid: Grid, alone: bool = False) -> list[str]:
    """How each row of the footer begins. With `alone`, no row is judged by the values of the others."""
    count = len(grid.lines)
    last = np.arange(max(count - 60, 1), count)
    top = grid.kinds[: max(1, min(count // 2, 200))]
    numeric = is_number(top).sum(axis=0) > is_word(top).sum(axis=0)
    unused = (top == Kind.BLANK).all(axis=0)
    footer: list[str] = []
    for row in last[::-1]:
        filled = np.flatnonzero(grid.kinds[row] != Kind.BLANK)
        lead = filled[0] if len(filled) else 0
        worded = grid.kinds[row, lead] >= Kind.BLANK
        sums = not alone and not footer and _sums_the_rest(grid, row, numeric)
        if not (worded or sums):
            break
        start = str(grid.spell(np.array([row]), np.array([lead]))[0][0].as_py())
        sparse = (
            len(filled) <= 2 and len(filled) < len(numeric) and not is_number(grid.kinds[row, numeric]).any()
        )
        misfit = int(grid.lines[row]) in grid.ragged
        note = (sparse or (misfit and not is_number(grid.kinds[row]).any())) and (
            misfit or numeric[lead] or unused[lead] or (numeric.any() and _FOOTNOTE.fullmatch(start))
        )
        if not (
            sums or note or (vocabulary.SUMMARY.fullmatch(start) and _is_summary(grid, row, lead, start))
        ):
            break
        footer.append(start)
    return footer[::-1]


def guess_summaries(grid: Grid, count: int) -> dict[int, str]:
    """Among the first rows, those that are named as totals and add others up: their labels, by line."""
    found: dict[int, str] = {}
    for place, cells in grid.kept.items() if count <= _MOST_ROWS else ():
        if place > 2:
            continue
        labels = cells[:count]
        rows = np.flatnonzero(matches(labels, vocabulary.UNASSIGNED)).tolist()
        totals = np.flatnonzero(matches(labels, vocabulary.TOTAL))
        if 0 < len(totals) <= min(count / 3, 2000):
            values, edges = grid.values[:count, :50], [-1, *totals.tolist(), count]
            everything = np.nansum(np.delete(values, totals, axis=0), axis=0)
            for before, row, after in zip(edges, edges[1:], edges[2:], strict=False):
                runs = (values[before + 1 : row], values[row + 1 : after])
                sums = [everything, *(np.nansum(run, axis=0) for run in runs if len(run))]
                rows += [row] * _agrees(values[row], np.array(sums))
        found |= {int(grid.lines[row]): labels[row].as_py() for row in rows}
    return dict(sorted(found.items()))


def _agrees(row: np.ndarray, sums: Matrix) -> bool:
    """With one of the sums, in most columns. Shares and prices are not added up."""
    known = np.isfinite(row) & (row != 0)
    close = np.isclose(sums[:, known], row[known], rtol=0.005).sum(axis=1)
    return bool(close.max() >= max(2, known.sum() / 2))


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


def _sums_the_rest(grid: Grid, row: int, numeric: np.ndarray) -> bool:
    columns = np.flatnonzero(numeric & is_number(grid.kinds[row]))[:8]
    if row < 4 or len(columns) < 2:
        return False
    agreeing = []
    for tried, column in enumerate(columns, 1):
        values = grid.values[:row, column]
        total = np.nansum(values) if np.isnan(total := values.sum()) else total
        if np.isclose(grid.values[row, column], total, rtol=1e-4):
            agreeing.append(abs(total) > 1.5 * np.fmax.reduce(np.abs(values)))
        elif 10 * (tried - len(agreeing)) >= 3 * len(columns):
            return False
    return sum(agreeing) >= 2
