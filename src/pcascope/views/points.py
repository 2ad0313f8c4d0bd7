"""Chooses and names the rows that a scatter plot draws."""

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix
from pcascope.analysis.observations.grouping import Categorical, Grouping, label_column, row_labels
from pcascope.analysis.observations.sampling import Window, sample_points
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.components.figures.palette import palette
from pcascope.components.figures.points import PointSet
from pcascope.views.tracking import TrackedAnalysis

_MOST_ADDED = 1_000
MOST_NAMED = 200


def positions_of(analysis: TrackedAnalysis, numbers: tuple[int, ...]) -> Indices:
    """Where the table's rows with these numbers are in the prepared matrix, if they are."""
    return np.flatnonzero(np.isin(analysis.get(PREPARATION).prepared.rows + 1, numbers))


def point_set(
    analysis: TrackedAnalysis,
    points: Matrix,
    colour: Grouping | None,
    symbol: Categorical | None = None,
    *,
    most: int,
    window: Window | None = None,
    also: Indices | None = None,
) -> PointSet:
    """All points, or a sample that keeps the outliers, the named rows and those in `also`."""
    options, drawn = analysis.options, np.arange(len(points))
    named = positions_of(analysis, options.named_rows)[:MOST_NAMED]
    if len(points) > most:
        drawn = np.union1d(sample_points(points[:, 0], points[:, 1], most, window).rows, named)
        drawn = drawn if also is None else np.union1d(drawn, also[:_MOST_ADDED])
    table, rows = analysis.get(TABLE), analysis.get(PREPARATION).prepared.rows[drawn]
    return PointSet(
        drawn,
        rows + 1,
        row_labels(table, options, rows) if label_column(table, options) else None,
        palette(colour, options) if isinstance(colour, Categorical) else colour,
        palette(symbol, options, by_symbol=True) if symbol else None,
        np.flatnonzero(np.isin(drawn, named)),
    )


def row_title(analysis: TrackedAnalysis, row: Indices) -> str:
    """Of one row of the table."""
    table = analysis.get(TABLE)
    (label,) = row_labels(table, analysis.options, row)
    return label if label_column(table, analysis.options) else f"Row {label}"


def among(rows: PointSet, positions: Indices) -> Indices:
    """Where these rows of the prepared matrix are among those drawn."""
    return np.flatnonzero(np.isin(rows.drawn, positions))
