"""Columns whose values add up to the same total in every row, as percentages do."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.algebra import inverse_root, squared_norms
from pcascope.analysis.arrays import Indices, Matrix, Vector
from pcascope.analysis.preparing.blocks import gather_named, observed_means, sample_rows
from pcascope.analysis.row_levels import squares_before
from pcascope.analysis.table import Table

FIXED = 2e-3  # a total that varies less than this share of what independent parts would give is fixed
ROUNDED = 5e-2  # the same for a total of 100 or 1, whose parts are often rounded
FEWEST_PARTS = 3  # two are duplicates
FEWEST_ROWS = 5
FEWEST_ROWS_FOR_RUNS = 10  # with fewer, one of the many runs of columns has a fixed total by luck
MOST_SEARCHED = 500  # among more columns, only the total of all is tried
SAMPLED_CELLS = 100_000


@dataclass(frozen=True)
class Closure:
    """Adjacent columns that add up to the same total in every row."""

    start: int
    stop: int
    total: float

    @property
    def parts(self) -> slice:
        return slice(self.start, self.stop)


def has_fixed_total(values: Matrix) -> bool:
    """Whether all the columns together have one."""
    complete = _complete(values[_sample(*values.shape)])
    if len(complete) < FEWEST_ROWS or values.shape[1] < FEWEST_PARTS:
        return False
    centred = _centred(complete)
    allowed = _tolerance(complete.mean(axis=0).sum(keepdims=True))[0]
    return bool(np.square(centred.sum(axis=1)).sum() < allowed * np.square(centred).sum())


def _tolerance(totals: Vector) -> Vector:
    whole = np.isclose(totals, 100, rtol=0.01) | np.isclose(totals, 1, rtol=0.01)
    return np.where(whole, ROUNDED, FIXED)


def find_closures(table: Table, rows: Indices, names: list[str]) -> tuple[Closure, ...]:
    """The runs of these columns that are shares of a total."""
    values = gather_named(table, rows[_sample(len(rows), len(names))], names)
    complete = _complete(values)
    if len(complete) >= FEWEST_ROWS_FOR_RUNS and FEWEST_PARTS <= len(names) <= MOST_SEARCHED:
        runs = _fixed_runs(complete)
    else:
        runs = [(0, len(names))] if has_fixed_total(complete) else []
    return tuple(
        Closure(start, stop, float(np.median(complete[:, start:stop].sum(axis=1))))
        for start, stop in sorted(runs)
        if stop - start >= FEWEST_PARTS and are_amounts(gather_named(table, rows, names[start:stop]))
    )


def _sample(n: int, p: int) -> Indices:
    return sample_rows(n, max(30, SAMPLED_CELLS // max(p, 20)))


def _complete(values: Matrix) -> Matrix:
    return values[~np.isnan(values).any(axis=1)]


def _centred(values: Matrix) -> Matrix:
    """In a common unit, so that no square overflows."""
    values = values - values[0]
    values /= np.abs(values).max() or 1
    return np.asarray(values - values.mean(axis=0))


def _fixed_runs(values: Matrix) -> list[tuple[int, int]]:
    """The run with the steadiest total, then the steadiest of those that do not overlap it, and so on."""
    centred, means = _centred(values), np.append(0, values.mean(axis=0).cumsum())
    # The sum of the columns from i to before j is the difference of two running sums.
    running = np.pad(centred.cumsum(axis=1), ((0, 0), (1, 0)))
    products = running.T @ running
    own, squares = products.diagonal(), np.append(0, np.square(centred).sum(axis=0).cumsum())
    starts, stops = np.triu_indices(len(own), 2)
    # The small term keeps rounding from deciding, and makes the shorter of two exact runs win.
    rounding = 1e-12 * own.max(initial=squares[-1]) * (stops - starts) ** 2 + 1e-300
    of_totals = np.abs(own[starts] + own[stops] - 2 * products[starts, stops]) + rounding
    steadiness = (squares[stops] - squares[starts]) / of_totals
    fixed = np.flatnonzero(steadiness > 1 / _tolerance(means[stops] - means[starts]))
    runs = []
    while len(fixed):
        best = fixed[steadiness[fixed].argmax()]
        runs.append((int(starts[best]), int(stops[best])))
        fixed = fixed[(starts[fixed] >= stops[best]) | (stops[fixed] <= starts[best])]
    return runs


def are_amounts(values: Matrix) -> bool:
    """Not so with negative values, nor for the indicators of a category."""
    return bool(not (values < 0).any() and np.median(np.count_nonzero(values > 0, axis=1)) > 1)


def log_amounts(shares: Matrix) -> Matrix:
    """Logs of amounts that would give such shares if they were independent. A zero counts as a trace.

    A row's lost total is estimated mostly from its steadiest parts, so that erratic ones do not lend them
    their shape. Each part then gets back the variance that it had before.
    """
    traces = np.min(shares, axis=0, where=shares > 0, initial=np.inf) / 2
    logs = np.log(np.where(shares == 0, traces, shares))
    means, seen = observed_means(logs), ~np.isnan(logs)
    ratios = np.where(seen, logs - means, 0)

    def take_out_levels(weights: Vector) -> None:
        levels = ratios @ weights / np.maximum(seen @ weights, 1e-300)
        np.subtract(ratios, levels[:, None], out=ratios, where=seen)

    alike = np.ones(shares.shape[1])
    take_out_levels(alike)
    before = squares_before(ratios.T, alike, seen.T)
    take_out_levels(seen.sum(axis=0) / before)
    return np.where(seen, means + ratios * np.sqrt(before) * inverse_root(squared_norms(ratios)), np.nan)
