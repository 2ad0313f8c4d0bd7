"""Dates and times of day, as numbers that sort."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pcascope.analysis.arrays import Vector
from pcascope.analysis.table import Table

_DAYS = ("%d.%m.%Y", "%d.%m.%y", "%Y/%m/%d", "%Y.%m.%d", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y")
_DAYS_IN_EITHER_ORDER = tuple(
    mark.join([*order, year])
    for mark in "/-"
    for year in ("%Y", "%y")
    for order in (("%m", "%d"), ("%d", "%m"))
)
_DAYS_IN_WORDS = ("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y")
_MONTHS = ("%Y/%m", "%m/%Y", "%m.%Y", "%b %Y", "%B %Y", "%b-%y", "%b-%Y", "%YM%m")
_CLOCKS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p")
_FORMATS = (
    "ISO8601",
    *_MONTHS,
    *_CLOCKS,
    *(
        f"{day} {clock}".strip()
        for day in (*_DAYS, *_DAYS_IN_EITHER_ORDER, *_DAYS_IN_WORDS)
        for clock in ("", *_CLOCKS)
    ),
)
_LEAST_READ = 0.9  # the share of a column's distinct cells that one format must fit
_TRIED = 20


def as_times(table: Table, name: str) -> Vector | None:
    """A column of numbers as it is, dates and times in seconds, and None for other text. NaN is missing.

    Of 01/02/2024 and the like, the reading is taken under which the rows' times make the shortest path.
    """
    column = table.column(name)
    if name not in table.levels:
        return column
    known = ~np.isnan(column)
    readings = []
    for seconds in _readings(table.levels[name]):
        readings.append(np.full(len(column), np.nan))
        readings[-1][known] = seconds[column[known].astype(np.intp)]
    return min(readings, key=_unlikeliness, default=None)


def _unlikeliness(times: Vector) -> tuple[int, float]:
    missing = np.isnan(times)
    return int(missing.sum()), float(np.abs(np.diff(times[~missing])).sum())


def _readings(levels: Sequence[str]) -> list[Vector]:
    cells = pd.Series(list(levels), dtype="str")
    if cells.empty or cells.str.contains(r"\d").mean() < _LEAST_READ:
        return []
    # 20240131 sorts as it is, but its steps would be uneven. Other numbers are counts of days or seconds.
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(float)
    if not np.isnan(numbers).any():
        days = _seconds(cells, "%Y%m%d")
        return [days if (cells.str.len() == 8).all() and not np.isnan(days).any() else numbers]
    cells = cells.str.replace(
        r"^(\d{4})[- ]?Q([1-4])$", lambda at: f"{at[1]}-{3 * int(at[2]):02}", regex=True
    )
    if np.isfinite(seconds := _seconds(cells, "ISO8601")).all():  # no other format could compete
        return [seconds]
    tried = cells.iloc[:: max(1, len(cells) // _TRIED)]
    likely = (form for form in _FORMATS if np.isfinite(_seconds(tried, form)).mean() >= _LEAST_READ)
    readings = (_seconds(cells, form) for form in likely)
    return [seconds for seconds in readings if np.isfinite(seconds).mean() >= _LEAST_READ]


def _seconds(cells: pd.Series, form: str) -> Vector:
    moments = pd.to_datetime(cells, format=form, errors="coerce", utc=True)
    epoch = pd.Timestamp(0, tz="UTC").as_unit("us")  # nanoseconds would overflow past the year 2262
    return np.asarray((moments.dt.as_unit("us") - epoch).dt.total_seconds(), np.float64)
