"""The rows that the user has clicked or lassoed."""

import numpy as np
from dash.development.base_component import Component

from pcascope.analysis.arrays import Indices
from pcascope.analysis.observations.grouping import row_labels
from pcascope.analysis.observations.selection import contrast
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.components.selection import MOST_LISTED, excluded_card, label_button, row_card, rows_card
from pcascope.components.widgets import aligned
from pcascope.views.axes import chosen_axes, moved_spreads
from pcascope.views.points import MOST_NAMED, positions_of, row_title
from pcascope.views.shown import shown_components, shown_names
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_MOST_VARIABLES = 8


@panel
def selection(analysis: TrackedAnalysis) -> Slots:
    selected = analysis.options.selected
    if not selected or not analysis.get(PREPARATION).prepared.has_rows:
        return
    excluded = set(analysis.options.drop_rows)
    if set(selected) <= excluded:
        yield {"selection-body": excluded_card(len(excluded), len(set(selected)))}
    elif len(positions := positions_of(analysis, selected)) == 1:
        yield {"selection-body": _one_row(analysis, positions)}
    elif len(positions):
        prepared = analysis.get(PREPARATION).prepared
        apart = contrast(prepared.matrix, positions, _MOST_VARIABLES)
        names = shown_names(analysis, [prepared.variables[at] for at in apart.variables])
        effects = zip(names, apart.effects, strict=True)
        labels = row_labels(analysis.get(TABLE), analysis.options, prepared.rows[positions[:MOST_LISTED]])
        yield {"selection-body": rows_card(len(positions), labels, effects, _labelling(analysis, positions))}


def _labelling(analysis: TrackedAnalysis, positions: Indices) -> Component | None:
    numbers = (analysis.get(PREPARATION).prepared.rows[positions] + 1).tolist()
    named = set(analysis.options.named_rows)
    return label_button(numbers, set(numbers) <= named) if len({*numbers, *named}) <= MOST_NAMED else None


def _one_row(analysis: TrackedAnalysis, position: Indices) -> Component:
    table, prepared, options = analysis.get(TABLE), analysis.get(PREPARATION).prepared, analysis.options
    row, components = prepared.rows[position], shown_components(analysis)
    axes = chosen_axes(len(components), options.x, options.y)
    # Each variable's part in the two scores. Those that move the row most along the way it went lead.
    parts = prepared.matrix[position].T * components.weights(axes) / moved_spreads(analysis, components, axes)
    scores = parts.sum(axis=0)
    leading = np.argsort(-np.abs(parts @ scores), kind="stable")[:_MOST_VARIABLES]
    titles = [f"{components.titles[at]} = {score:.3g}" for at, score in zip(axes, scores, strict=True)]
    drivers = zip(
        shown_names(analysis, [prepared.variables[at] for at in leading]),
        [table.texts(prepared.sources[prepared.source_of[at]], row)[0] or "missing" for at in leading],
        *(aligned(column, 3, "+") for column in parts[leading].T.tolist()),
        strict=True,
    )
    analysed = set(prepared.sources)
    names = sorted(table.names, key=analysed.__contains__)[:MOST_LISTED]
    cells = [(name, table.texts(name, row)[0]) for name in names]
    return row_card(row_title(analysis, row), titles, drivers, cells, _labelling(analysis, position))
