"""Decides what the biplot shows. Its figure, its notes and its caption are all made from the result."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix, Vector
from pcascope.analysis.design.columns import times_of
from pcascope.analysis.notices import InputError
from pcascope.analysis.observations.grouping import Categorical, Numeric, row_labels
from pcascope.analysis.observations.outlines import OutlineKind
from pcascope.analysis.observations.sampling import Window, sample_points
from pcascope.analysis.options.figure_style import entries
from pcascope.analysis.options.inference import Thresholds
from pcascope.analysis.options.view import BY_DESIGN
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.observations import PROJECTION
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.preparing.roles import resolve_roles
from pcascope.components.figures import biplot as figures
from pcascope.components.figures.arrows import Arrows
from pcascope.components.figures.biplot import Extras, NewRows, Paths, Scene
from pcascope.components.figures.points import group_outlines
from pcascope.components.figures.text import literals
from pcascope.components.figures.theme import SYMBOLS
from pcascope.components.group_sentences import subject_noun
from pcascope.components.slots import Figure
from pcascope.views.axes import chosen_axes, moved_spreads
from pcascope.views.colouring import colour_name, column_groups, is_usable, outline_name
from pcascope.views.points import among, point_set, positions_of
from pcascope.views.shown import shown_components
from pcascope.views.tracking import TrackedAnalysis

MOST_WITH_ARROWS = 50  # variables

_OUTLINE_KINDS: dict[str, OutlineKind] = {"hull": "hull", "ellipse": "data", "confidence": "confidence"}
_SAMPLE_SIZES = {"plane": 30_000, "space": 30_000, "matrix": 1_500}
_ALL_DRAWN = 200_000  # rows, in the plane
_MOST_NEW_ROWS = 1_000
_MOST_IN_MATRIX = 5
_USUAL_ARROWS = 30
_MOST_ARROWS_IN_SPACE = 8
_MOST_FOUND_VARIABLES = 20
_MOST_METADATA = 200
_ALWAYS_NAMED = 40


def biplot_figure(analysis: TrackedAnalysis, scene: Scene) -> Figure:
    if scene.extras:
        return figures.biplot(scene, scene.extras, analysis.live)
    return figures.space(scene, analysis.live) if view_of(analysis) == "space" else figures.matrix(scene)


def view_of(analysis: TrackedAnalysis) -> str:
    """A matrix of score plots would be empty without rows."""
    plot = analysis.options.plot
    return "plane" if plot == "matrix" and not analysis.get(PREPARATION).prepared.has_rows else plot


def scene_of(analysis: TrackedAnalysis) -> Scene:
    options, prepared, view = analysis.options, analysis.get(PREPARATION).prepared, view_of(analysis)
    components = shown_components(analysis)
    axes = axes_of(analysis, len(components))
    moved, loadings = moved_spreads(analysis, components, axes), components.loadings(axes)
    projector, tips = components.weights(axes) / moved, components.directions(axes) * moved
    if prepared.has_rows:
        points = prepared.matrix @ projector
        factor = options.arrow_length * _reach(points) / np.linalg.norm(tips, axis=1).max()
        arrows = Arrows(prepared.variables, tips * factor, loadings)
    else:
        points, factor = np.empty((0, len(axes))), 1
        arrows = Arrows(prepared.variables, loadings, loadings)

    selected, found = positions_of(analysis, options.selected), found_rows(analysis)
    # Only a sample follows the zoom; otherwise zooming needs no request.
    whole = view == "plane" and len(points) <= _ALL_DRAWN
    zoomed = view == "plane" and not whole and len(options.zoom) == 4
    rows = point_set(
        analysis,
        points,
        column_groups(analysis, colour_name(analysis)),
        symbol_groups(analysis, options.symbol),
        most=len(points) if whole else _SAMPLE_SIZES[view],
        window=cast(Window, options.zoom) if zoomed else None,
        also=np.r_[found, selected],
    )
    titles = literals(components.axis_titles(axes))
    scene = Scene(axes, titles, points, rows, arrows, _most_arrows(analysis, arrows))
    if view != "plane":
        return scene

    # A column of unit variance with these correlations would have this arrow.
    per_correlation = factor * moved * np.sqrt(components.fit.variances.mean()) / components.spreads[axes]
    outline, labelled = _OUTLINE_KINDS.get(outline_name(analysis)), entries(options.arrow_label)
    extras = Extras(
        outlines=group_outlines(rows, points, outline) if outline else {},
        paths=_paths(analysis) if len(rows.drawn) == len(points) > 0 else None,
        name_points=names_points(analysis),
        selected=among(rows, selected),
        found_rows=among(rows, found),
        found_variables=_matches(prepared.variables, options.find)[:_MOST_FOUND_VARIABLES],
        chosen_variables=np.flatnonzero([labelled.get(name) == "show" for name in prepared.variables]),
        supplementary=_supplementary(analysis, points, per_correlation) if options.supplementary else None,
        new_rows=_new_rows(analysis, projector),
    )
    return replace(scene, extras=extras)


def names_points(analysis: TrackedAnalysis) -> bool:
    chosen = analysis.options.point_labels
    return len(analysis.get(PREPARATION).prepared.rows) <= _ALWAYS_NAMED if chosen is None else chosen


def symbol_groups(analysis: TrackedAnalysis, name: str | None) -> Categorical | None:
    """The column's groups, if each can have a symbol of its own."""
    groups = column_groups(analysis, name)
    return (
        groups if isinstance(groups, Categorical) and len(np.unique(groups.codes)) <= len(SYMBOLS) else None
    )


def axes_of(analysis: TrackedAnalysis, count: int) -> list[int]:
    options, view = analysis.options, view_of(analysis)
    if view == "matrix":
        return chosen_axes(count, *range(1, min(max(analysis.number_kept(), 2), _MOST_IN_MATRIX) + 1))
    return chosen_axes(count, options.x, options.y, options.z)[: 2 if view == "plane" else 3]


def _reach(points: Matrix) -> float:
    """The longest arrow ends where the points thin out, so that names have room."""
    most, farthest = np.quantile(np.linalg.norm(points, axis=1), [0.95, 1])
    return float(min(1.5 * most, 0.9 * farthest))


def _most_arrows(analysis: TrackedAnalysis, arrows: Arrows) -> Callable[[float], int]:
    """Unless the user gives a number, a wide table has arrows only once a raised cut-off leaves few."""
    asked, prepared = analysis.options.arrows, analysis.get(PREPARATION).prepared
    room = {"plane": len(arrows.names), "space": _MOST_ARROWS_IN_SPACE, "matrix": 0}[view_of(analysis)]
    usual_cutoff = Thresholds().cutoff

    def wanted(cutoff: float) -> int:
        if asked is not None:
            return asked
        if prepared.wavelengths is not None:
            return 0
        if not prepared.has_rows:
            return MOST_WITH_ARROWS
        if len(arrows.names) <= MOST_WITH_ARROWS:
            return _USUAL_ARROWS
        few = cutoff > usual_cutoff and np.count_nonzero(arrows.strengths >= cutoff) <= MOST_WITH_ARROWS
        return MOST_WITH_ARROWS if few else 0

    return lambda cutoff: min(wanted(cutoff), room)


def _matches(names: Sequence[str], sought: str | None) -> Indices:
    """The names that are the text or, if none is, that contain it."""
    if not sought:
        return np.empty(0, dtype=np.intp)
    sought, folded = sought.strip().casefold(), [name.casefold() for name in names]
    exact = np.flatnonzero([name == sought for name in folded])
    return exact if len(exact) else np.flatnonzero([sought in name for name in folded])


def found_rows(analysis: TrackedAnalysis) -> Indices:
    prepared, options = analysis.get(PREPARATION).prepared, analysis.options
    sought = options.find if prepared.has_rows else None
    return _matches(row_labels(analysis.get(TABLE), options, prepared.rows) if sought else [], sought)


def _paths(analysis: TrackedAnalysis) -> Paths | None:
    name = analysis.options.join
    groups = column_groups(analysis, name)
    if name != BY_DESIGN and not isinstance(groups, Categorical):
        return None
    design, table = analysis.get(DESIGN), analysis.get(TABLE)
    if isinstance(groups, Categorical):
        units, joining = groups.codes, f"each {groups.name}"
    elif design.subject:
        units, joining = design.units, f"each {subject_noun(design)}"
    else:
        units, joining = np.zeros_like(design.units), "the series"
    # Rows may have an order even where the tests found no need to allow for it.
    dates = (one for one, why in table.guesses.reasons.items() if why == "date" and is_usable(analysis, one))
    time = design.time or next(dates, None)
    rows = analysis.get(PREPARATION).prepared.rows
    order = np.lexsort((times_of(table, time, rows) if time else rows, units))
    steps = np.c_[order[:-1], order[1:]]
    within = (units[steps[:, 0]] == units[steps[:, 1]]) & (units[steps[:, 0]] >= 0)
    is_series = design.rows == "series" or not (groups or design.subject)
    return Paths(steps[within], joining, time or ("the file" if is_series else None))


def _supplementary(analysis: TrackedAnalysis, points: Matrix, scale: Vector) -> Arrows:
    """Numeric metadata, each by its correlations with the two axes."""
    roles = resolve_roles(analysis.get(TABLE), analysis.options)
    described = [name for name, role in roles.items() if role in ("metadata", "target")][:_MOST_METADATA]
    found = {}
    for name in described:
        if isinstance(column := column_groups(analysis, name), Numeric):
            known = ~np.isnan(column.values)
            if known.sum() > 2 and np.ptp(column.values[known]) > 0:
                found[name] = np.corrcoef(column.values[known], points[known].T)[0, 1:]
    correlations = np.reshape(list(found.values()), (-1, 2))
    return Arrows(list(found), correlations * scale, correlations)


def _new_rows(analysis: TrackedAnalysis, projector: Matrix) -> NewRows | None:
    projection = None
    if analysis.options.project:
        # The prepared rows are the same for any number kept, and one needs no test to be known.
        with suppress(InputError):  # the Observations tab says why
            projection = analysis.with_number_kept(1).so_far(PROJECTION)
    if projection is None:
        return None
    points = projection.matrix @ projector
    drawn = sample_points(points[:, 0], points[:, 1], _MOST_NEW_ROWS).rows
    return NewRows(points[drawn], [projection.labels[at] for at in drawn], len(points))
