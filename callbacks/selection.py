"""The rows that the user has clicked or lassoed."""

from dash.development.base_component import Component

from analysis.observations.grouping import row_labels
from analysis.observations.selection import contrast, explain_position
from callbacks.ask import Ask, Slots, panel
from callbacks.clouds import axis_scaling, chosen_axes, positions_of, row_title
from components.selection import MOST_LISTED, excluded_card, row_card, rows_card
from components.widgets import aligned
from service.stages import FIT, PREPARATION, TABLE

_MOST_VARIABLES = 8


@panel
def selection(ask: Ask) -> Slots:
    selected = ask.options.selected
    if not selected:
        return
    if set(selected) <= set(ask.options.drop_rows):
        yield {"selection-body": excluded_card(len(selected))}
    elif len(positions := positions_of(ask, selected)) == 1:
        yield {"selection-body": _one_row(ask, int(positions[0]))}
    elif len(positions):
        prepared = ask.get(PREPARATION).prepared
        apart = contrast(prepared.matrix, positions, _MOST_VARIABLES)
        effects = zip([prepared.variables[at] for at in apart.variables], apart.effects, strict=True)
        labels = row_labels(ask.get(TABLE), ask.options, prepared.rows[positions[:MOST_LISTED]])
        yield {"selection-body": rows_card(len(positions), labels, effects)}


def _one_row(ask: Ask, position: int) -> Component:
    table, prepared, fit, options = ask.get(TABLE), ask.get(PREPARATION).prepared, ask.get(FIT), ask.options
    row = prepared.rows[[position]]
    axes = chosen_axes(len(fit.eigenvalues), options.x, options.y)
    signs, moved = axis_scaling(ask, axes)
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
    return row_card(row_title(ask, row), titles, drivers, cells)
