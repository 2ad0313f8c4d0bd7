"""The rows that the user has clicked or lassoed."""

from dash.development.base_component import Component

from pcascope.analysis.observations.grouping import row_labels
from pcascope.analysis.observations.selection import contrast, explain_position
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.components.selection import MOST_LISTED, excluded_card, row_card, rows_card
from pcascope.components.widgets import aligned
from pcascope.views.points import axis_scaling, chosen_axes, positions_of, row_title
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_MOST_VARIABLES = 8


@panel
def selection(analysis: TrackedAnalysis) -> Slots:
    selected = analysis.options.selected
    if not selected:
        return
    if set(selected) <= set(analysis.options.drop_rows):
        yield {"selection-body": excluded_card(len(selected))}
    elif len(positions := positions_of(analysis, selected)) == 1:
        yield {"selection-body": _one_row(analysis, int(positions[0]))}
    elif len(positions):
        prepared = analysis.get(PREPARATION).prepared
        apart = contrast(prepared.matrix, positions, _MOST_VARIABLES)
        effects = zip([prepared.variables[at] for at in apart.variables], apart.effects, strict=True)
        labels = row_labels(analysis.get(TABLE), analysis.options, prepared.rows[positions[:MOST_LISTED]])
        yield {"selection-body": rows_card(len(positions), labels, effects)}


def _one_row(analysis: TrackedAnalysis, position: int) -> Component:
    table, prepared, fit, options = (
        analysis.get(TABLE),
        analysis.get(PREPARATION).prepared,
        analysis.get(FIT),
        analysis.options,
    )
    row = prepared.rows[[position]]
    axes = chosen_axes(len(fit.eigenvalues), options.x, options.y)
    signs, moved = axis_scaling(analysis, axes)
    factors = signs / moved
    found = explain_position(prepared.matrix[position], fit, axes)
    titles = [f"PC{at + 1} = {score:.3g}" for at, score in zip(axes, found.scores * factors, strict=True)]
    leading = found.order[:_MOST_VARIABLES]
    drivers = zip(
        [prepared.variables[at] for at in leading],
        [table.texts(prepared.sources[prepared.source_of[at]], row)[0] or "missing" for at in leading],
        *(aligned(parts, 3, "+") for parts in (found.contributions[leading] * factors).T.tolist()),
        strict=True,
    )
    analysed = set(prepared.sources)
    names = sorted(table.names, key=analysed.__contains__)[:MOST_LISTED]
    cells = [(name, table.texts(name, row)[0]) for name in names]
    return row_card(row_title(analysis, row), titles, drivers, cells)
