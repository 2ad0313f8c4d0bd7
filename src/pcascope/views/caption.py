"""A caption for the biplot, from the same scene as the figure."""

from collections.abc import Callable, Iterator

import numpy as np

from pcascope.analysis.notices import counted, listed
from pcascope.analysis.options.figure_style import entries
from pcascope.analysis.pipeline.optional import if_possible
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.pipeline.testing import TEST, TIERS
from pcascope.analysis.retention import Tiers
from pcascope.analysis.variables.components import Components
from pcascope.analysis.variables.description import tier_of
from pcascope.components.figures.biplot import Extras, Paths, Scene
from pcascope.components.figures.palette import Palette
from pcascope.components.figures.styling import new_name
from pcascope.views.colouring import outline_name
from pcascope.views.scene import scene_of, view_of
from pcascope.views.shown import shown_components
from pcascope.views.tracking import TrackedAnalysis

_VIEWS = {"plane": "Biplot of", "space": "Three-dimensional biplot of", "matrix": "Pairwise score plots of"}
_OUTLINES = {
    "hull": "Outlines are the convex hulls of the groups.",
    "ellipse": "Ellipses are the 95% data ellipses of the groups.",
    "confidence": "Ellipses are 95% confidence regions for the group means.",
}
_SCALINGS = {
    "distance": "Distances between points approximate those in the analysed table (distance scaling).",
    "correlation": "Scores are scaled to unit variance (correlation scaling).",
}
_ARROWS = {"distance": "weights", "correlation": "covariances with the components"}


def caption(analysis: Analysis) -> str:
    return " ".join(_sentences(TrackedAnalysis(analysis)))


def paths_sentence(paths: Paths) -> str:
    order = f", in the order of {paths.ordered_by}" if paths.ordered_by else ""
    return f"Lines join the rows of {paths.joining}{order}."


def noise_axes(analysis: TrackedAnalysis, axes: list[int], tiers: Tiers) -> Callable[[float], list[int]]:
    """Those of the axes that fail the tests at an α. Nothing is known of a matrix without a sample size."""
    rotated = shown_components(analysis).rotated
    tested = list(dict.fromkeys(axes)) if analysis.get(TEST).permutations else []
    return lambda alpha: [at for at in tested if tier_of(at, rotated, *tiers.counts(alpha)) == "noise"]


def noise_sentence(components: Components, axes: list[int], noise: list[int]) -> str:
    if not noise:
        return ""
    names = listed([components.titles[at] for at in noise])
    finding = f"{names} {'does' if len(noise) == 1 else 'do'} not stand out from noise"
    if set(noise) == set(axes):
        return f"{finding}, so any pattern here may be chance."
    return f"{finding}."


def _sentences(analysis: TrackedAnalysis) -> Iterator[str]:
    options, scene, components = analysis.options, scene_of(analysis), shown_components(analysis)
    kind = _VIEWS[view_of(analysis)] if len(scene.points) else "Loadings on"
    yield f"{kind} {listed(components.axis_titles(scene.axes))}; percentages are shares of the variance."
    tiers = if_possible(analysis, TIERS)
    if tiers and (noise := noise_axes(analysis, scene.axes, tiers)(options.alpha)):
        yield noise_sentence(components, scene.axes, noise)
    is_rotated = min(scene.axes) < components.rotated
    if is_rotated:
        yield f"RC marks a component after {options.rotation} rotation, with scores of unit variance."
    if flipped := [components.codes[at] for at in scene.axes if components.signs[at] < 0]:
        yield f"The sign of {' and of '.join(flipped)} is reversed."

    shown = "loadings"
    if len(scene.points):
        yield from _points(analysis, scene)
        shown = f"{'pattern' if is_rotated else _ARROWS[options.biplot_scaling]}, on one common scale,"
        if not is_rotated:
            yield _SCALINGS[options.biplot_scaling]
    if scene.extras and scene.extras.outlines:
        yield _OUTLINES[outline_name(analysis)]
    if count := len(scene.arrows_at(options.cutoff)):
        yield (
            f"Arrows show the {shown} of {counted(count, 'variable')} with an absolute loading of at least "
            f"{options.cutoff:g} on an axis, taking the longest in each direction first."
        )
    if scene.extras:
        if added := len(np.setdiff1d(scene.extras.chosen_variables, scene.arrows_at(options.cutoff))):
            yield f"{'Further arrows' if count else 'Arrows'} show {counted(added, 'chosen variable')}."
        yield from _extras(scene.extras)
        if len(options.zoom) == 4:
            yield "Only a part of the plane is shown."


def _points(analysis: TrackedAnalysis, scene: Scene) -> Iterator[str]:
    rows, count, renamed = scene.rows, len(scene.points), entries(analysis.options.rename)
    visible = np.count_nonzero(~rows.hidden(rows.drawn))
    part = f"{visible:,} of " if visible < count else ""
    if len(rows.drawn) < count:
        part = f"a sample of {visible:,}, which keeps the outliers, of "
    colour = rows.colour.column if isinstance(rows.colour, Palette) else rows.colour
    coloured = f", coloured by {new_name(colour.name, renamed)}" if colour else ""
    symbols = f", with symbols for {new_name(rows.symbol.column.name, renamed)}" if rows.symbol else ""
    yield f"Points are {part}the {counted(count, 'observation')}{coloured}{symbols}."
    if hidden := [group.name for group in rows.legend_groups if group.hidden]:
        yield f"The rows of {listed(hidden)} were analysed, but are not shown."


def _extras(extras: Extras) -> Iterator[str]:
    if extras.paths and len(extras.paths.steps):
        yield paths_sentence(extras.paths)
    if len(extras.found_variables):
        yield "Orange arrows are highlighted variables."
    if extras.supplementary and extras.supplementary.names:
        yield "Blue arrows are numeric metadata, which took no part in the fit."
    if new := extras.new_rows:
        part = f"{len(new.points):,} of {new.count:,} " if len(new.points) < new.count else ""
        yield f"Crosses are {part}new rows, which took no part in the fit."
    if len(extras.selected) or len(extras.found_rows):
        yield "Rings mark highlighted observations."
