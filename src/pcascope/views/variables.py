"""The Variables tab."""

import numpy as np
from dash import html

from pcascope.analysis.arrays import Matrix
from pcascope.analysis.notices import InputError, Notice, counted
from pcascope.analysis.pipeline.components import MEASURES, VARIABLE_TESTS
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.testing import ADEQUACY, BOOTSTRAP
from pcascope.analysis.variables import Measures, describe
from pcascope.components.figures import variables as figures
from pcascope.components.live import Column, Rows, Significant
from pcascope.components.slots import Control, Grid, GridColumn, Shown, width_for
from pcascope.components.tabs.variables import MEASURE_NAMES
from pcascope.components.widgets import content, notice_list
from pcascope.views.components import tie_notices
from pcascope.views.points import chosen_axes
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_MOST_DESCRIBED, _MOST_IN_GRID = 12, 30


def _measures(analysis: TrackedAnalysis) -> tuple[Measures, Matrix]:
    """All measures, and the one that the user has chosen."""
    found = analysis.with_number_kept().get(MEASURES)
    return found, getattr(found, analysis.options.measure)


def _component_control(found: Measures, position: int) -> Control:
    return Control(str(position + 1), {str(at + 1): name for at, name in enumerate(found.components)})


@panel
def meanings(analysis: TrackedAnalysis) -> Slots:
    yield analysis.controls("measure", "rotation", "by_source")
    yield {"with-levels": Shown(bool(analysis.get(PREPARATION).prepared.dummies.any()))}
    # A column that stands for its levels has no direction, so the sentences use the levels.
    found = (
        analysis.under(analysis.untracked.options.changed(by_source=False)).with_number_kept().get(MEASURES)
    )

    def sentence(at: int) -> html.P:
        name, loadings = found.components[at], found.loadings[:, at]
        text = analysis.live.by("cutoff", lambda cutoff: describe(found.names, loadings, name, cutoff))
        return html.P(
            [html.Strong(f"{found.explained[at]:.1%}"), html.Span(content(text))], className="meaning"
        )

    kept = len(found.components)
    lines = [sentence(at) for at in range(min(kept, _MOST_DESCRIBED))]
    notices = []
    if kept > _MOST_DESCRIBED:
        notices.append(Notice(f"The table below holds the other {kept - _MOST_DESCRIBED} components."))
    if analysis.options.rotation == "varimax":
        notices.append(
            Notice("Varimax-rotated components (RC). The other tabs show the unrotated ones (PC).")
        )
    elif intervals := analysis.so_far(BOOTSTRAP):
        notices += tie_notices(intervals, kept)
    yield {"meanings": [*lines, *notice_list(notices)]}


@panel
def drivers(analysis: TrackedAnalysis) -> Slots:
    found, values = _measures(analysis)
    (position,) = chosen_axes(len(found.components), analysis.options.component)
    options, interval, note = analysis.options, None, "Grey bars are below the cut-off."
    if options.measure == "loadings" and options.rotation == "none" and not found.unsigned.any():
        resampled = analysis.so_far(BOOTSTRAP)
        if resampled and position < resampled.loadings_low.shape[1]:
            interval = np.c_[resampled.loadings_low[:, position], resampled.loadings_high[:, position]]
            note += " Lines are 95% bootstrap intervals."
    title = MEASURE_NAMES[options.measure]
    yield {
        "component": _component_control(found, position),
        "driver-bars": figures.driver_bars(found, values, title, position, interval, analysis.live),
        "driver-note": note,
    }


@panel
def circle(analysis: TrackedAnalysis) -> Slots:
    count, kept = len(analysis.get(FIT).eigenvalues), analysis.number_kept()
    if analysis.options.rotation == "none":
        kept = min(count, max(kept, 2, analysis.options.x, analysis.options.y))
    if kept < 2:
        raise InputError("A circle takes two components. Keep more of them to see it.")
    found = analysis.with_number_kept(kept).get(MEASURES)
    axes = chosen_axes(kept, analysis.options.x, analysis.options.y)
    yield {name: _component_control(found, at) for name, at in zip("xy", axes, strict=True)}
    yield {"correlation-circle": figures.correlation_circle(found, axes)}


@panel
def pattern(analysis: TrackedAnalysis) -> Slots:
    yield {"loading-map": figures.loading_map(*_measures(analysis), analysis.live)}


@panel
def variables(analysis: TrackedAnalysis) -> Slots:
    found, values = _measures(analysis)
    order = np.argsort(-np.abs(values[:, 0]), kind="stable")
    if (
        analysis.options.rotation == "varimax"
    ):  # as rotated loadings are printed: in a block for each component
        order = figures.in_blocks(found.loadings)
    shown = found.components[:_MOST_IN_GRID]
    number_format, width = (
        (".3~g", 84) if analysis.options.measure in ("contributions", "index") else (".3f", 66)
    )
    named = {"width": min(width_for(found.names, 104), 190), "tooltipField": "name"}
    heads = [
        GridColumn("name", "Variable", extra={**named, "pinned": True, "filter": True}),
        *(GridColumn(f"c{at}", name, number_format, {"minWidth": width}) for at, name in enumerate(shown)),
        GridColumn("communality", "Explained", ".0%", {"minWidth": 82}),
    ]
    columns: dict[str, Column | Significant] = {
        "name": [found.names[at] for at in order],
        "key": np.abs(found.loadings[order]).max(axis=1),
        "communality": found.communalities[order],
        **{f"c{at}": values[order, at] for at in range(len(shown))},
    }
    strengths = np.abs(found.loadings).max(axis=1)
    note: list[object] = [
        analysis.live.by("cutoff", lambda cutoff: f"{np.sum(strengths >= cutoff):,} of "),
        f"{counted(len(order), 'variable')} reach the cut-off on a kept component. ",
    ]
    if found.unsigned.any():
        note.append("A summed column has no sign, and its levels are tested one by one.")
    elif tests := analysis.with_number_kept().so_far(VARIABLE_TESTS):
        if tests.version != "undefined":
            heads[1:1] = [
                GridColumn("yes", "Significant", extra={"minWidth": 88}),
                GridColumn("q", "q-value", ".2~g"),
            ]
            columns |= {"q": tests.q_values[order], "yes": Significant(tests.q_values[order])}
            note.append(
                analysis.live.by(
                    "alpha", lambda alpha: f"{tests.count(alpha):,} significant at α = {alpha:g}. "
                )
            )
        note.append(tests.note)
        if (adequacy := analysis.so_far(ADEQUACY)) and adequacy.variable_kmo is not None:
            heads.append(GridColumn("kmo", "KMO", ".2f", {"minWidth": 52}))
            columns["kmo"] = adequacy.variable_kmo[order]
    yield {"variable-grid": Grid(heads, Rows(columns, "cutoff")), "variable-note": note}
