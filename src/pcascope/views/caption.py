"""A caption for the biplot, from the same scene as the figure."""

from collections.abc import Iterator

from pcascope.analysis.notices import counted, listed
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.components.figures.biplot import Extras
from pcascope.views.points import outline_name
from pcascope.views.scene import scene_of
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


def _sentences(analysis: TrackedAnalysis) -> Iterator[str]:
    options, scene = analysis.options, scene_of(analysis)
    yield f"{_VIEWS[options.plot]} {listed(scene.titles)}; percentages are shares of the variance."
    flips = zip(scene.axes, (options.flip_x, options.flip_y), strict=False)
    if flipped := [f"PC{at + 1}" for at, flip in flips if flip]:
        yield f"The sign of {' and of '.join(flipped)} is reversed."

    cloud, rows = scene.cloud, len(scene.points)
    drawn = len(cloud.drawn)
    sample = f"a sample of {drawn:,}, which keeps the outliers, of " if drawn < rows else ""
    coloured = f", coloured by {cloud.colour.name}" if cloud.colour else ""
    symbols = f", with symbols for {cloud.symbol.name}" if cloud.symbol else ""
    yield f"Points are {sample}the {counted(rows, 'observation')}{coloured}{symbols}."
    yield _SCALINGS[options.biplot_scaling]
    if scene.extras and scene.extras.outlines:
        yield _OUTLINES[outline_name(analysis)]
    if count := len(scene.arrows_at(options.cutoff)):
        yield (
            f"Arrows show the {_ARROWS[options.biplot_scaling]}, on one common scale, of "
            f"{counted(count, 'variable')} with an absolute loading of at least {options.cutoff:g} "
            "on an axis, taking the longest in each direction first."
        )
    if scene.extras:
        yield from _extras(scene.extras)
        if len(options.zoom) == 4:
            yield "Only a part of the plane is shown."


def _extras(extras: Extras) -> Iterator[str]:
    if len(extras.found_variables):
        yield "Orange arrows are highlighted variables."
    if extras.supplementary and extras.supplementary.names:
        yield "Blue arrows are numeric metadata, which took no part in the fit."
    if len(extras.new_points):
        yield "Crosses are new rows, which took no part in the fit."
    if len(extras.selected) or len(extras.found_rows):
        yield "Rings mark highlighted observations."
