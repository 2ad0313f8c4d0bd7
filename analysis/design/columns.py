"""A column of the table as the units that its rows belong to, or as their times."""

import re

import numpy as np

from pcascope.analysis.arrays import Indices, Vector
from pcascope.analysis.preparing.blocks import by_level
from pcascope.analysis.reading.times import as_times
from pcascope.analysis.table import Table

# A replicate's mark at the end of a label: S3_1, S3-b, S3 rep2, S3b.
_MARK = re.compile(r"[-_. /]+[^-_. /]+$|(?<=\d)[^\W\d_]+\d*$|(?<=[^\W\d_])\d+$")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def units_of(table: Table, name: str, rows: Indices) -> Indices:
    """Rows with the same value share a number. A row without a value is a unit of its own."""
    return np.unique(table.column(name)[rows], return_inverse=True, equal_nan=False)[1]


def stem(label: str) -> str:
    return _MARK.sub("", label, count=1) or label


def stems_of(table: Table, name: str, rows: Indices) -> Indices:
    """The same for labels without their last part."""
    stems = [stem(label) for label in table.levels[name]]
    codes = by_level(table.column(name)[rows], np.unique(stems, return_inverse=True)[1])
    return np.unique(codes, return_inverse=True, equal_nan=False)[1]


def numbers_of(table: Table, name: str, rows: Indices) -> Vector:
    """Also of a column whose numbers were read as text. Other text gives NaN."""
    cells = table.column(name)[rows]
    if name not in table.levels:
        return cells
    return by_level(cells, [float(level) if level.isdecimal() else np.nan for level in table.levels[name]])


def times_of(table: Table, name: str, rows: Indices) -> Vector:
    """Numbers as they are, dates in seconds, and text by the number in it or else by its first appearance.

    A row without a time lies between its neighbours in the file.
    """
    times = as_times(table, name)
    times = (_ranks_of_text(table, name) if times is None else times)[rows]
    known = ~np.isnan(times)
    if not known.any():
        return np.arange(len(rows), dtype=float)
    return np.interp(np.arange(len(rows)), np.flatnonzero(known), times[known])


def _ranks_of_text(table: Table, name: str) -> Vector:
    """Of "week 2" and "t10", or of "before" and "after"."""
    cells = table.column(name)
    numbers = [_NUMBER.findall(level) for level in table.levels[name]]
    if all(len(found) == 1 for found in numbers):
        return by_level(cells, [float(found[0]) for found in numbers])
    _, first, level = np.unique(cells, return_index=True, return_inverse=True)
    return np.where(np.isnan(cells), np.nan, np.argsort(np.argsort(first))[level])
