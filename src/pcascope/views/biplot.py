"""The biplot, in its three views, with its controls and notes."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from pcascope.analysis.notices import InputError, counted, listed
from pcascope.analysis.options.view import BY_CLUSTER, BY_DESIGN, NO_COLOUR
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.pipeline.testing import TIERS
from pcascope.analysis.preparing import resolve_roles
from pcascope.components.figures.biplot import Extras, Scene
from pcascope.components.figures.palette import Palette
from pcascope.components.figures.theme import SYMBOLS
from pcascope.components.slots import Control
from pcascope.components.strongest import strongest_line
from pcascope.components.tabs.overview import OUTLINES
from pcascope.components.widgets import content, member
from pcascope.views.axes import MOST_OFFERED, chosen_axes
from pcascope.views.caption import noise_axes, noise_sentence, paths_sentence
from pcascope.views.colouring import colour_name, outline_name
from pcascope.views.scene import (
    MOST_WITH_ARROWS,
    axes_of,
    biplot_figure,
    found_rows,
    names_points,
    scene_of,
    symbol_groups,
    view_of,
)
from pcascope.views.shown import shown_components, shown_names
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_MOST_COLUMNS_TRIED = 50


@panel
def biplot(analysis: TrackedAnalysis) -> Slots:
    options = analysis.options
    yield analysis.controls("plot", "biplot_scaling", "arrows", "arrow_length", "find", "supplementary")
    components = shown_components(analysis)
    titles = components.titles
    axes = chosen_axes(len(titles), options.x, options.y, options.z)
    choices = {str(number): title for number, title in enumerate(titles[:MOST_OFFERED], 1)}
    yield {name: Control(str(at + 1), choices) for name, at in zip("xyz", axes, strict=True)}
    flips = [member(f"Flip {titles[at]}", "flip", at + 1, at + 1 in options.flip) for at in axes[:2]]
    yield {
        **_column_controls(analysis),
        "point_labels": Control(names_points(analysis)),
        "outline": Control(outline_name(analysis)),
        "biplot-flips": flips,
    }
    scene = scene_of(analysis)
    yield {
        "biplot": biplot_figure(analysis, scene),
        "biplot-note": content(" ".join(_notes(analysis, scene)), " ", _arrow_note(analysis, scene)),
    }


def _column_controls(analysis: TrackedAnalysis) -> dict[str, Control]:
    table, options = analysis.get(TABLE), analysis.options
    roles, excluded = resolve_roles(table, options), set(options.exclude)
    usable = [name for name in table.names if name not in excluded]
    names = sorted(usable, key=lambda name: roles[name] in ("variable", "ignored", "label"))
    described = [name for name in names if name in table.levels or roles[name] != "variable"]
    tried = described[:_MOST_COLUMNS_TRIED]
    symbols = {
        name: name
        for name in tried
        if len(table.levels.get(name, ())) <= len(SYMBOLS) and symbol_groups(analysis, name)
    }
    joins = {BY_DESIGN: "Subject, or the whole series"} | {
        name: name for name in tried if name in table.levels
    }
    colours = {NO_COLOUR: "None", BY_CLUSTER: "Cluster"} | {name: name for name in names}
    return {
        "colour": Control(colour_name(analysis), colours, searched=True),
        "symbol": Control(options.symbol if options.symbol in symbols else None, symbols),
        "join": Control(options.join if options.join in joins else None, joins),
    }


def _notes(analysis: TrackedAnalysis, scene: Scene) -> Iterator[str]:
    rows = scene.rows
    if not analysis.get(PREPARATION).prepared.has_rows:
        yield "A matrix has no observations, so there are no points. The arrows end at the loadings."
    if len(rows.drawn) < len(scene.points):
        yield f"Showing {len(rows.drawn):,} of {len(scene.points):,} rows: a sample that keeps the outliers."
    if isinstance(rows.colour, Palette) and not rows.colour.fits_legend:
        yield f"The {len(rows.colour.groups):,} groups share colours; hover to see a point's group."
    if hidden := [group.name for group in rows.legend_groups if group.hidden]:
        yield f"Hidden, but still analysed: {listed(hidden)}."
    if scene.extras:
        yield from _notes_on_extras(analysis, scene.extras)


def _notes_on_extras(analysis: TrackedAnalysis, extras: Extras) -> Iterator[str]:
    if extras.outlines:
        yield f"Outlines: {OUTLINES[outline_name(analysis)].lower()}."
    if extras.paths and len(extras.paths.steps):
        yield paths_sentence(extras.paths)
    elif analysis.options.join:
        yield "There are no rows to join."
    if extras.supplementary:
        yield (
            "Blue arrows: numeric metadata, which took no part in the PCA."
            if extras.supplementary.names
            else "There is no numeric metadata to draw."
        )
    if (new := extras.new_rows) and len(new.points) < new.count:
        yield f"Crosses: {len(new.points):,} of the {new.count:,} new rows, with the outermost."
    if analysis.options.find:
        rows, variables = len(found_rows(analysis)), len(extras.found_variables)
        yield f"Found {counted(rows, 'row')} and {counted(variables, 'variable')}."


def _arrow_note(analysis: TrackedAnalysis, scene: Scene) -> object:
    def note(cutoff: float) -> str:
        passing = np.count_nonzero(scene.arrows.strengths >= cutoff)
        most = scene.most_arrows(cutoff)
        if not most:
            return ""
        if not passing:
            return "No variable passes the cut-off."
        return f"Arrows: {most} of {passing:,} that pass." if most < passing else ""

    return analysis.live.by("cutoff", note)


@panel
def axes_meaning(analysis: TrackedAnalysis) -> Slots:
    """Apart from the biplot, which does not wait for the tests."""
    with suppress(InputError):  # the biplot says why
        components, prepared = shown_components(analysis), analysis.get(PREPARATION).prepared
        if (tiers := analysis.so_far(TIERS)) is None:
            return
        axes = axes_of(analysis, len(components))
        noisy = noise_axes(analysis, axes, tiers)

        def strongest(noise: list[int]) -> object:
            real = {way: at for way, at in enumerate(axes) if at not in noise}
            return [
                strongest_line(components.titles[at], way, pulls[:, way], names) for way, at in real.items()
            ]

        live = analysis.live
        yield {"biplot-noise": live.by("alpha", noisy, lambda noise: noise_sentence(components, axes, noise))}
        # In place of a wide table's arrows. The loadings of spectra are lines, on the Variables tab.
        is_wide = len(prepared.variables) > MOST_WITH_ARROWS and prepared.wavelengths is None
        if is_wide and view_of(analysis) == "plane" and not analysis.options.arrows:
            pulls, names = components.directions(axes), shown_names(analysis, prepared.variables)
            yield {"biplot-strongest": live.by("alpha", noisy, strongest)}
