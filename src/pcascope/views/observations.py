"""The Observations tab: metadata, outliers and new rows."""

import numpy as np
from dash import html
from dash.development.base_component import Component

from pcascope.analysis.notices import InputError, Remedy, counted
from pcascope.analysis.observations.outliers import Distance, Outliers, contributions
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.observations import ASSOCIATIONS, OUTLIERS, PROJECTION
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.components.figures import observations as figures
from pcascope.components.live import Live
from pcascope.components.widgets import (
    button,
    content,
    export_button,
    hint,
    icon,
    notice_list,
    rounded,
    table,
    toolbar,
)
from pcascope.views.points import among, cloud_of, colour_name, column_groups, positions_of, row_title
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_NEW_ROWS_LISTED = 5


@panel
def associations(analysis: TrackedAnalysis) -> Slots:
    found = analysis.with_number_kept().get(ASSOCIATIONS)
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
        return (
            f"“{found.columns[column]}” explains {shares.max():.0%} of PC{component + 1}, the strongest link."
        )

    yield {
        "association-answer": analysis.live.by("alpha", answer),
        "association-map": figures.association_map(found, analysis.live),
        "association-note": "Per cent of each component's variance. A star marks a significant link.",
    }


def _distances(found: Outliers) -> dict[str, Distance]:
    return {"T²": found.t2, **({"Q": found.q} if found.q else {})}


def _flagged(found: Outliers, noun: str, live: Live) -> object:
    ordered = np.sort(figures.smallest_p_values(found))
    limits = len(_distances(found))

    def sentence(alpha: float) -> str:
        beyond, by_chance = int(np.searchsorted(ordered, alpha)), len(ordered) * (1 - (1 - alpha) ** limits)
        return (
            f"{beyond:,} of {counted(len(ordered), noun)} {'lies' if beyond == 1 else 'lie'} beyond a limit "
            f"at α = {alpha:g}. Chance alone would put about {by_chance:,.0f} there."
        )

    return live.by("alpha", sentence)


@panel
def outliers(analysis: TrackedAnalysis) -> Slots:
    found = analysis.with_number_kept().get(OUTLIERS)
    selected = positions_of(analysis, analysis.options.selected)
    colour = column_groups(analysis, colour_name(analysis))
    cloud = cloud_of(analysis, figures.outlier_points(found), colour, most=50_000, also=selected)
    notes = "" if found.q else " The kept components leave nothing over, so Q is undefined."
    if len(cloud.drawn) < len(found.t2.values):
        notes += f" The plot shows a sample of {len(cloud.drawn):,} that keeps the extremes."
    yield {
        "outlier-answer": [_flagged(found, "row", analysis.live), notes],
        "outlier-map": figures.outlier_map(found, cloud, among(cloud, selected), analysis.live),
    }


@panel
def blame(analysis: TrackedAnalysis) -> Slots:
    found, prepared = analysis.with_number_kept().get(OUTLIERS), analysis.get(PREPARATION).prepared
    selected = positions_of(analysis, analysis.options.selected)
    position = selected[0] if len(selected) == 1 else figures.smallest_p_values(found).argmin()
    row = prepared.rows[[position]]
    distances = [f"{name} = {rounded(each.values[position], 3)}" for name, each in _distances(found).items()]
    which = (
        [] if len(selected) == 1 else [" It is the most extreme row.", hint(" Click a point for another.")]
    )
    exclude = button("Exclude it", "edit", {"add": {"drop_rows": [int(row[0]) + 1]}}, look="link inline")
    label = html.Strong(row_title(analysis, row))
    parts = contributions(prepared.matrix[position], analysis.get(FIT), found.kept)
    yield {
        "blame-answer": [label, f" has {' and '.join(distances)}.", *which, " ", exclude],
        "blame-bars": figures.blame_bars(prepared.variables, parts),
    }


def second_table_chip(analysis: TrackedAnalysis) -> Component:
    name = analysis.source(analysis.options.project).name
    return button([name, icon("x-lg")], "change", {"project": None}, look="chip", title="Remove this table")


@panel
def projection(analysis: TrackedAnalysis) -> Slots:
    if not analysis.options.project:
        invitation = "Add a table with the same columns to place its rows on these components."
        yield {"projection-body": html.P(invitation, className="details")}
        return
    yield {"projection-body": toolbar(second_table_chip(analysis))}
    found = analysis.with_number_kept().get(PROJECTION)
    judged = found.outliers
    extreme = np.argsort(figures.smallest_p_values(judged), kind="stable")[:_NEW_ROWS_LISTED]
    distances = _distances(judged)
    rows = [
        (found.labels[at], *(f"{d.values[at]:.3g} (p = {d.p_values[at]:.1g})" for d in distances.values()))
        for at in extreme
    ]
    body = [
        toolbar(
            second_table_chip(analysis),
            button("See them in the biplot", "change", {"tab": "overview", "plot": "plane"}),
            export_button("Scores", "projected.csv"),
        ),
        html.P(content(_flagged(judged, "new row", analysis.live)), className="answer"),
        table(["Most extreme", *distances], rows, "numbers"),
        *notice_list(found.notices),
    ]
    yield {"projection-body": html.Div(body, className="stack")}
