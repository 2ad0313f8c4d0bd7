"""Decides what the biplot shows. Its figure, its notes and its caption are all made from the result."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix, Vector
from pcascope.analysis.notices import InputError
from pcascope.analysis.observations.grouping import Categorical, row_labels
from pcascope.analysis.observations.outlines import OutlineKind
from pcascope.analysis.observations.sampling import Window, sample_points
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.observations import ASSOCIATIONS, PROJECTION
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.components.figures.biplot import Arrows, Extras, Scene
from pcascope.components.figures.points import group_outlines
from pcascope.views.points import (
    among,
    axis_scaling,
    axis_titles,
    chosen_axes,
    cloud_of,
    colour_name,
    column_groups,
    outline_name,
    positions_of,
)
from pcascope.views.tracking import TrackedAnalysis

_OUTLINE_KINDS: dict[str, OutlineKind] = {"hull": "hull", "ellipse": "data", "confidence": "confidence"}
_SAMPLE_SIZES = {"plane": 30_000, "space": 30_000, "matrix": 1_500}
_ALL_DRAWN = 200_000  # rows, in the plane
_MOST_IN_MATRIX = 5
_MOST_ARROWS_IN_SPACE = 8
_ALWAYS_NAMED = 40


def scene_of(analysis: TrackedAnalysis) -> Scene:
    options, fit, prepared = analysis.options, analysis.get(FIT), analysis.get(PREPARATION).prepared
    axes = _axes(analysis)
    signs, moved = axis_scaling(analysis, axes)
    projector = fit.weights[:, axes] * signs / moved
    points = prepared.matrix @ projector
    tips = projector * moved**2
    # The longest arrow ends where the cloud thins out, so that names have room.
    most, farthest = np.quantile(np.linalg.norm(points, axis=1), [0.95, 1])
    reach = options.arrow_length * min(1.5 * most, 0.9 * farthest)
    factor = reach / np.linalg.norm(tips, axis=1).max()
    arrows = Arrows(prepared.variables, tips * factor, fit.loadings(max(axes) + 1)[:, axes] * signs)

    selected, found = positions_of(analysis, options.selected), found_rows(analysis)
    symbol = column_groups(analysis, options.symbol)
    # Only a sample follows the zoom; otherwise zooming needs no request.
    whole = options.plot == "plane" and len(points) <= _ALL_DRAWN
    zoomed = options.plot == "plane" and not whole and len(options.zoom) == 4
    cloud = cloud_of(
        analysis,
        points,
        column_groups(analysis, colour_name(analysis)),
        symbol if isinstance(symbol, Categorical) else None,
        most=len(points) if whole else _SAMPLE_SIZES[options.plot],
        window=cast(Window, options.zoom) if zoomed else None,
        also=np.r_[found, selected],
    )
    room = {"plane": options.arrows, "space": _MOST_ARROWS_IN_SPACE, "matrix": 0}[options.plot]
    scene = Scene(axes, axis_titles(fit, axes), points, cloud, arrows, min(options.arrows, room))
    if options.plot != "plane":
        return scene

    # A column of unit variance with these correlations would have this arrow.
    per_correlation = factor * moved * np.sqrt(fit.variances.mean() / fit.eigenvalues[axes])
    new_points, new_labels = _new_rows(analysis, projector)
    outline = _OUTLINE_KINDS.get(outline_name(analysis))
    extras = Extras(
        outlines=group_outlines(cloud, points, outline) if outline else {},
        name_points=names_points(analysis),
        selected=among(cloud, selected),
        found_rows=among(cloud, found),
        found_variables=_matches(prepared.variables, options.find)[:20],
        supplementary=_supplementary(analysis, axes, signs, per_correlation)
        if options.supplementary
        else None,
        new_points=new_points,
        new_labels=new_labels,
    )
    return replace(scene, extras=extras)


def names_points(analysis: TrackedAnalysis) -> bool:
    chosen = analysis.options.point_labels
    return len(analysis.get(PREPARATION).prepared.rows) <= _ALWAYS_NAMED if chosen is None else chosen


def _axes(analysis: TrackedAnalysis) -> list[int]:
    options, count = analysis.options, len(analysis.get(FIT).eigenvalues)
    if options.plot == "matrix":
        return chosen_axes(count, *range(1, min(max(analysis.number_kept(), 2), _MOST_IN_MATRIX) + 1))
    return chosen_axes(count, options.x, options.y, options.z)[: 2 if options.plot == "plane" else 3]


def _matches(names: Sequence[str], sought: str | None) -> Indices:
    """The names that are the text or, if none is, that contain it."""
    if not sought:
        return np.empty(0, dtype=np.intp)
    sought, folded = sought.strip().casefold(), [name.casefold() for name in names]
    exact = np.flatnonzero([name == sought for name in folded])
    return exact if len(exact) else np.flatnonzero([sought in name for name in folded])


def found_rows(analysis: TrackedAnalysis) -> Indices:
    rows = analysis.get(PREPARATION).prepared.rows
    labels = row_labels(analysis.get(TABLE), analysis.options, rows) if analysis.options.find else []
    return _matches(labels, analysis.options.find)


def _supplementary(analysis: TrackedAnalysis, axes: list[int], signs: Vector, scale: Vector) -> Arrows:
    found = analysis.with_number_kept(max(axes) + 1).get(ASSOCIATIONS)
    numeric = np.flatnonzero(~np.isnan(found.correlations).all(axis=1))
    correlations = found.correlations[numeric][:, axes] * signs
    return Arrows([found.columns[at] for at in numeric], correlations * scale, correlations)


def _new_rows(analysis: TrackedAnalysis, projector: Matrix) -> tuple[Matrix, list[str]]:
    projection = None
    if analysis.options.project:
        # The prepared rows are the same for any number kept, and one needs no test to be known.
        with suppress(InputError):  # the Observations tab says why
            projection = analysis.with_number_kept(1).so_far(PROJECTION)
    if projection is None:
        return np.empty((0, 2)), []
    points = projection.matrix @ projector
    drawn = sample_points(points[:, 0], points[:, 1], _ALL_DRAWN).rows
    return points[drawn], [projection.labels[at] for at in drawn]
