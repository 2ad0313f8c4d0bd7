"""The biplot, in its three views, with its controls and notes."""

from collections.abc import Iterator

from pcascope.analysis.notices import counted
from pcascope.analysis.observations.grouping import Categorical
from pcascope.analysis.options.view import BY_CLUSTER, NO_COLOUR
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.preparing import resolve_roles
from pcascope.components.figures import biplot as figures
from pcascope.components.figures.points import present
from pcascope.components.figures.theme import SYMBOLS
from pcascope.components.slots import Control
from pcascope.components.tabs.overview import OUTLINES
from pcascope.views.points import chosen_axes, colour_name, column_groups, component_choices, outline_name
from pcascope.views.scene import found_rows, names_points, scene_of
from pcascope.views.tracking import Slots, TrackedAnalysis, panel


@panel
def biplot(analysis: TrackedAnalysis) -> Slots:
    options = analysis.options
    yield analysis.controls("plot", "biplot_scaling", "arrows", "arrow_length", "find")
    yield analysis.controls("flip_x", "flip_y", "supplementary")
    count = len(analysis.get(FIT).eigenvalues)
    axes = chosen_axes(count, options.x, options.y, options.z)
    yield {name: Control(str(at + 1), component_choices(count)) for name, at in zip("xyz", axes, strict=True)}
    yield {
        **_column_controls(analysis),
        "point_labels": Control(names_points(analysis)),
        "outline": Control(outline_name(analysis)),
    }
    scene = scene_of(analysis)
    if scene.extras:
        figure = figures.biplot(scene, scene.extras)
    else:
        figure = figures.space(scene, analysis.live) if options.plot == "space" else figures.matrix(scene)
    yield {"biplot": figure, "biplot-note": " ".join(_notes(analysis, scene))}


def _column_controls(analysis: TrackedAnalysis) -> dict[str, Control]:
    table = analysis.get(TABLE)
    roles = resolve_roles(table, analysis.options)
    names = sorted(table.names, key=lambda name: roles[name] in ("variable", "ignored", "label"))
    described = [name for name in names if name in table.levels or roles[name] != "variable"]
    symbols = [
        name
        for name in described[:50]
        if len(table.levels.get(name, ())) <= len(SYMBOLS)
        and isinstance(groups := column_groups(analysis, name), Categorical)
        and len(groups.levels) <= len(SYMBOLS)
    ]
    colours = {NO_COLOUR: "None", BY_CLUSTER: "Cluster"} | dict(zip(names, names, strict=True))
    symbol = analysis.options.symbol
    return {
        "colour": Control(colour_name(analysis), colours, searched=True),
        "symbol": Control(symbol if symbol in symbols else None, dict(zip(symbols, symbols, strict=True))),
    }


def _notes(analysis: TrackedAnalysis, scene: figures.Scene) -> Iterator[str]:
    cloud, extras = scene.cloud, scene.extras
    if len(cloud.drawn) < len(scene.points):
        yield f"Showing {len(cloud.drawn):,} of {len(scene.points):,} rows: a sample that keeps the outliers."
    if isinstance(cloud.colour, Categorical) and not cloud.named_groups:
        yield f"The {len(present(cloud.colour)):,} groups share colours; hover to see a point's group."
    if extras is None:
        return
    if extras.outlines:
        yield f"Outlines: {OUTLINES[outline_name(analysis)].lower()}."
    if scene.most_arrows:
        yield "Arrows: the strongest variables; hover names the faint ones."
    if extras.supplementary:
        yield (
            "Blue arrows: numeric metadata, which took no part in the PCA."
            if extras.supplementary.names
            else "There is no numeric metadata to draw."
        )
    if analysis.options.find:
        rows, variables = len(found_rows(analysis)), len(extras.found_variables)
        yield f"Found {counted(rows, 'row')} and {counted(variables, 'variable')}."
