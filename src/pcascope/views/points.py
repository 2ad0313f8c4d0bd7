"""Chooses, names and colours the points of a scatter plot."""

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix, Vector
from pcascope.analysis.observations.grouping import Categorical, Grouping, grouping, label_column, row_labels
from pcascope.analysis.observations.sampling import Window, sample_points
from pcascope.analysis.options.view import BY_CLUSTER, NO_COLOUR, Outline
from pcascope.analysis.pca import Fit
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.observations import CLUSTERS
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.components.figures.points import Cloud
from pcascope.views.tracking import TrackedAnalysis


def colour_name(analysis: TrackedAnalysis) -> str:
    table, chosen = analysis.get(TABLE), analysis.options.colour
    if chosen and (chosen in (NO_COLOUR, BY_CLUSTER) or chosen in table.positions):
        return chosen
    return table.guesses.group or NO_COLOUR


def column_groups(analysis: TrackedAnalysis, name: str | None) -> Grouping | None:
    if name == BY_CLUSTER:
        clusters = analysis.with_number_kept().get(CLUSTERS)
        return Categorical("cluster", clusters.labels, tuple(str(at + 1) for at in range(clusters.count)))
    table = analysis.get(TABLE)
    if name is None or name not in table.positions:
        return None
    return grouping(table, name, analysis.get(PREPARATION).prepared.rows, analysis.options)


def outline_name(analysis: TrackedAnalysis) -> Outline:
    """The ellipse of a handful of points is huge, so by default small groups get hulls."""
    if analysis.options.outline:
        return analysis.options.outline
    groups = column_groups(analysis, colour_name(analysis))
    sizes = np.bincount(groups.codes + 1)[1:] if isinstance(groups, Categorical) else np.empty(0)
    if not 1 < np.count_nonzero(sizes) <= 10:
        return "none"
    return "ellipse" if sizes[sizes > 0].min() >= 15 else "hull"


def positions_of(analysis: TrackedAnalysis, numbers: tuple[int, ...]) -> Indices:
    """Where the table's rows with these numbers are in the prepared matrix, if they are."""
    return np.flatnonzero(np.isin(analysis.get(PREPARATION).prepared.rows + 1, numbers))


def cloud_of(
    analysis: TrackedAnalysis,
    points: Matrix,
    colour: Grouping | None,
    symbol: Categorical | None = None,
    *,
    most: int,
    window: Window | None = None,
    also: Indices | None = None,
) -> Cloud:
    """All points, or a sample that keeps the outliers and the rows in `also`."""
    drawn = np.arange(len(points))
    if len(points) > most:
        drawn = sample_points(points[:, 0], points[:, 1], most, window).rows
        drawn = drawn if also is None else np.union1d(drawn, also[:1000])
    table, rows = analysis.get(TABLE), analysis.get(PREPARATION).prepared.rows[drawn]
    labels = row_labels(table, analysis.options, rows) if label_column(table, analysis.options) else None
    return Cloud(drawn, rows + 1, labels, colour, symbol)


def row_title(analysis: TrackedAnalysis, row: Indices) -> str:
    """Of one row of the table."""
    table = analysis.get(TABLE)
    (label,) = row_labels(table, analysis.options, row)
    return label if label_column(table, analysis.options) else f"Row {label}"


def among(cloud: Cloud, positions: Indices) -> Indices:
    return np.flatnonzero(np.isin(cloud.drawn, positions))


def chosen_axes(count: int, *numbers: int) -> list[int]:
    """Positions of components. A link may name one that other settings have removed."""
    return [min(number, count) - 1 for number in numbers]


def axis_scaling(analysis: TrackedAnalysis, axes: list[int]) -> tuple[Vector, Vector]:
    """Each axis's sign, and the spread that a correlation biplot moves from its points to its arrows."""
    options, signs = analysis.options, np.ones(len(axes))
    signs[:2] = np.where([options.flip_x, options.flip_y], -1, 1)
    by_correlation = options.biplot_scaling == "correlation"
    return signs, np.sqrt(analysis.get(FIT).eigenvalues[axes]) if by_correlation else np.ones(len(axes))


def axis_titles(fit: Fit, axes: list[int]) -> list[str]:
    return [f"PC{at + 1} ({fit.explained[at]:.1%})" for at in axes]


def component_choices(count: int, prefix: str = "PC") -> dict[str, str]:
    return {str(number): f"{prefix}{number}" for number in range(1, min(count, 200) + 1)}
