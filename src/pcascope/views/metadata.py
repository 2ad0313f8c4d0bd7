"""The Groups tab: what the metadata explain, and taking a batch, a subject or a covariate out."""

import numpy as np
from dash.development.base_component import Component

from pcascope.analysis.groups.question import leaves_groups
from pcascope.analysis.notices import InputError, Remedy
from pcascope.analysis.observations.associations import Associations
from pcascope.analysis.pipeline.components import components_of
from pcascope.analysis.pipeline.groups import compared_column
from pcascope.analysis.pipeline.observations import ASSOCIATIONS, observed
from pcascope.analysis.preparing.roles import quoted
from pcascope.components.figures.groups import before_and_after
from pcascope.components.figures.observations import association_map
from pcascope.components.figures.points import Dates
from pcascope.components.figures.text import literals
from pcascope.components.widgets import button, item_chip, toolbar
from pcascope.views.axes import chosen_axes
from pcascope.views.caveats import if_nothing_is_real
from pcascope.views.colouring import column_groups
from pcascope.views.points import point_set
from pcascope.views.shown import shown_components
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_MOST_OFFERED = 3
_MOST_POINTS = 2_000


@panel
def associations(analysis: TrackedAnalysis) -> Slots:
    found, components = analysis.with_number_kept().get(ASSOCIATIONS), shown_components(analysis)
    if not found.columns:
        raise InputError(
            "The table has no metadata to compare. Add a sample sheet, or make a column metadata.",
            Remedy("Open the Data tab", {"tab": "data"}),
        )

    def answer(alpha: float) -> str:
        if not (found.p_values <= alpha).any():
            return "No column is linked to a component beyond chance."
        shares = np.where(found.p_values <= alpha, found.explained, -1)
        column, component = np.unravel_index(shares.argmax(), shares.shape)
        title = components.titles[component]
        return f"“{found.columns[column]}” explains {shares.max():.0%} of {title}."

    untested = [
        name
        for name, tested in zip(found.columns, found.tested, strict=True)
        if not tested and name not in analysis.options.remove
    ]
    yield {
        "association-answer": analysis.live.by("alpha", answer),
        "association-map": association_map(found, components.titles, analysis.live),
        "association-note": [
            if_nothing_is_real(analysis, "they are arbitrary directions"),
            f"These rows allow no test of {quoted(untested)}." if untested else "",
        ],
        "removals": toolbar(*_removals(analysis, found)),
    }


def _removals(analysis: TrackedAnalysis, found: Associations) -> list[Component]:
    """What was removed, and the columns that explain most of the components and could be."""
    removed, compared = analysis.options.remove, column_groups(analysis, compared_column(analysis))
    buttons = [item_chip(f"Removed: {name}", "remove", name, title="Put it back") for name in removed]
    shares = found.explained @ shown_components(analysis).explained[: found.explained.shape[1]]
    for name in (found.columns[at] for at in np.argsort(-shares, kind="stable")[: 2 * _MOST_OFFERED]):
        column = column_groups(analysis, name)
        if name in (*removed, analysis.options.second_factor) or not column or isinstance(column, Dates):
            continue
        if len(buttons) < _MOST_OFFERED and leaves_groups(column, compared):
            about = "Take its effect out of every variable, before the PCA"
            buttons.append(button(f"Remove {name}", "edit", {"add": {"remove": [name]}}, title=about))
    return buttons


@panel
def removal(analysis: TrackedAnalysis) -> Slots:
    if not (removed := analysis.options.remove):
        return
    # The principal components on both sides, since a rotation or a name belongs to one fit.
    plain = analysis.untracked.options.changed(rotation="none", name=())
    sides = [analysis.under(plain.changed(remove=(), flip=())), analysis.under(plain)]
    rows = observed(analysis).rows
    planes, titles = [], []
    for side in sides:
        components, prepared = components_of(side), observed(side)
        axes = chosen_axes(len(components), 1, 2)
        planes.append(components.scores(prepared.matrix, axes)[np.isin(prepared.rows, rows)])
        titles.append(literals(components.axis_titles(axes)))
    points = point_set(analysis, planes[0], column_groups(analysis, removed[-1]), most=_MOST_POINTS)
    yield {"before-and-after": before_and_after(points, planes, titles)}
