"""Rows that sum up other rows. Agreement is weighed against chance, so no tolerance depends on the units."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix, Vector
from pcascope.analysis.reading import vocabulary
from pcascope.analysis.reading.grid import Grid
from pcascope.analysis.reading.numerals import is_number, matches, present

# Longer tables are written by programs, without subtotals.
_MOST_NAMED_ROWS, _MOST_ROWS = 100_000, 20_000
_MOST_COLUMNS = 12
_BY_CHANCE = 1e-4  # the most that a table's chance of a false summary may be
_FEWEST_SUMMED = 3
_LAST_ROWS = 8  # among which the statistics of a table start


def named_summaries(grid: Grid, count: int) -> list[int]:
    """Among the first rows, those that are named as totals and add others up."""
    found: list[int] = []
    for labels in grid.leading_labels(count) if count <= _MOST_NAMED_ROWS else ():
        found += np.flatnonzero(matches(labels, vocabulary.UNASSIGNED)).tolist()
        totals = np.flatnonzero(matches(labels, vocabulary.TOTAL))
        if 0 < len(totals) <= min(count / 3, 2000):
            values, edges = grid.values[:count, :50], [-1, *totals.tolist(), count]
            everything = np.nansum(np.delete(values, totals, axis=0), axis=0)
            for before, row, after in zip(edges, edges[1:], edges[2:], strict=False):
                runs = (values[before + 1 : row], values[row + 1 : after])
                sums = [everything, *(np.nansum(run, axis=0) for run in runs if len(run))]
                found += [row] * _agrees(values[row], np.array(sums))
    return found


def _agrees(row: Vector, sums: Matrix) -> bool:
    """With one of the sums, in many columns. Shares and prices are not added up."""
    known = np.isfinite(row) & (row != 0)
    close = np.isclose(sums[:, known], row[known], rtol=0.005, atol=0).sum(axis=1)
    return bool(close.max() >= max(2, known.sum() / 3))


def _measurements(grid: Grid, rows: Indices) -> Matrix:
    """Some columns of numbers that vary, from all over the table."""
    columns = np.flatnonzero(is_number(grid.kinds[rows[:200]]).mean(axis=0) > 0.5)
    values = grid.values[:, columns[:: len(columns) // _MOST_COLUMNS + 1]][rows]
    values[np.isinf(values)] = np.nan
    return values[:, np.fmin.reduce(values) < np.fmax.reduce(values)]


def _step(values: Vector) -> float:
    """What the values seem to be rounded to."""
    distinct = np.unique(present(values))
    least = np.diff(distinct).min() if len(distinct) > 1 else np.inf
    return float(max(least, 1e-9 * np.abs(distinct).max(initial=0)))


def subtotals(grid: Grid, rows: Indices) -> list[int]:
    """Those of the rows that are the sum of the block above or below them, whatever they are called."""
    found: list[int] = []
    for _level in range(3):  # districts make up regions, and regions the nation
        if not _FEWEST_SUMMED < len(rows) <= _MOST_ROWS:
            break
        values = _measurements(grid, rows)
        values = values[:, ~(values < 0).any(axis=0)]
        sums = [*_block_sums(values), *(len(rows) - 1 - row for row in _block_sums(values[::-1]))]
        if not sums or len(sums) > len(rows) / 3:
            break
        found += rows[sums].tolist()
        rows = np.delete(rows, sums)
    return found


def _block_sums(values: Matrix) -> Iterator[int]:
    count, width = values.shape
    starts, chances = np.full(values.shape, -1), np.ones(values.shape)
    for at, column in enumerate(np.nan_to_num(values).T):
        before = np.append(0, np.cumsum(column))  # the sum of the rows before each
        slack = _step(column) / 2
        wanted = before[:-1] - column
        start = np.searchsorted(before, wanted - slack).clip(max=count)
        hit = (np.abs(before[start] - wanted) < slack) & (np.arange(count) - start >= _FEWEST_SUMMED)
        hit &= column > 2 * slack
        starts[hit, at], chances[hit, at] = start[hit], 3 * slack / column[hit]
    for row in np.flatnonzero((starts >= 0).sum(axis=1) >= max(2, width / 3)).tolist():
        start, agreeing = Counter(starts[row, starts[row] >= 0].tolist()).most_common(1)[0]
        same = starts[row] == start
        # A repeat of one row beside rows of zeros is no sum.
        several = (np.fmax.reduce(values[start:row, same]) < 0.95 * values[row, same]).any()
        chance = count * math.comb(width, agreeing) * chances[row, same].prod()
        if several and agreeing >= max(2, width / 3) and chance < _BY_CHANCE:
            yield row


def closing_statistics(grid: Grid, count: int) -> int:
    """How many of the first rows are left above one that holds their sums, means or the like."""
    if not _FEWEST_SUMMED < count <= _MOST_ROWS:
        return count
    values = _measurements(grid, np.arange(count))
    for row in range(max(count - _LAST_ROWS, count // 2, _FEWEST_SUMMED + 1), count):
        known = ~np.isnan(values[row]) & ((~np.isnan(values[:row])).sum(axis=0) > 2)
        if known.sum() < 2:
            continue
        above = values[:row, known]
        kinds = [_statistic(own[known], above) for own in values[row : row + 2]]
        # The smallest unit is often the least in every column, so an extreme counts only beside another.
        if kinds[0] in ("sum", "mean") or (kinds[0] and kinds[-1] not in (None, kinds[0])):
            return row
    return count


def _statistic(row: Vector, above: Matrix) -> str | None:
    # Where columns go together, agreeing in one is half of agreeing in all: only their own spread counts.
    standard = np.nan_to_num((above - np.nanmean(above, axis=0)) / np.fmax(np.nanstd(above, axis=0), 1e-300))
    spread = np.nanstd(above, axis=0) * (standard - standard.mean(axis=1, keepdims=True)).std(axis=0)
    slack = np.array([_step(column) for column in above.T]) * 0.51
    # A column's commonest value may be its mean, as the zero or the centre point of a design is.
    repeats = (np.abs(above - row) < slack).mean(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        central = np.fmin(np.fmax(slack / spread, repeats), 1)
        summed = np.fmin(slack / np.abs(row), 1) ** (np.abs(row) > 1.5 * np.fmax.reduce(np.abs(above)))
    for name, statistic, chances in (
        ("sum", np.nansum(above, axis=0), summed),
        ("mean", np.nanmean(above, axis=0), central),
        ("minimum", np.fmin.reduce(above), central),
        ("maximum", np.fmax.reduce(above), central),
    ):
        close = np.abs(row - statistic) <= slack
        chance = _LAST_ROWS * math.comb(len(row), close.sum()) * chances[close].prod()
        if close.sum() >= max(2, 0.7 * len(row)) and chance < _BY_CHANCE:
            return name
    return None
