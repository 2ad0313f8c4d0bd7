"""The Groups tab: whether the groups differ and in what, the metadata, and clusters."""

from dash import html
from dash.development.base_component import Component

from pcascope.analysis.options.view import BY_CLUSTER
from pcascope.components.widgets import (
    button,
    card,
    field,
    figure,
    file_button,
    fold,
    number,
    panel,
    picker,
    select,
    toolbar,
)


def layout() -> list[Component]:
    by_variable = [
        card(
            "differences",
            "Variables that differ most",
            html.P(id="difference-answer", className="answer"),
            figure("difference-bars"),
            html.P(id="difference-note", className="note"),
            term="differences",
        ),
        card(
            "one_variable",
            "One variable",
            html.P(id="one-variable-answer", className="answer"),
            figure("one-variable-plot"),
            tools=[field("Variable", picker("variable_shown", clearable=False))],
        ),
    ]
    scores = card(
        "group_scores",
        "Scores",
        html.P(id="group-scores-note", className="note"),
        figure("group-scores-plot"),
    )
    in_time = card("scores_in_time", "Scores in time", figure("scores-in-time"), size="full")
    heat_map = card(
        "heat_map",
        "Clustered heat map",
        figure("heat-map-plot"),
        html.P(id="heat-map-note", className="note"),
        size="full",
    )
    return [
        _comparison(),
        html.Div(scores, id="with-scores", className="contents"),
        _associations(),
        html.Div(in_time, id="with-time", className="contents", hidden=True),
        html.Div(by_variable, id="with-groups", className="contents"),
        fold("Heat map", heat_map, cards=True),
        fold("Find clusters", _clusters(), cards=True),
    ]


def _comparison() -> Component:
    details = panel(
        "comparison_details",
        toolbar(field("Second factor", picker("second_factor"))),
        html.Div(id="comparison-tables", className="columns"),
        className="stack",
    )
    return card(
        "comparison",
        "Do the groups differ?",
        html.P(id="comparison-answer", className="answer"),
        html.Div(fold("Pairs, spread, second factor", details), id="with-details"),
        term="groups",
        tools=[
            field("Compare", picker("groups", "Choose a column", clearable=False)),
            html.Div(file_button("Add a sample sheet", "samples"), id="without-groups", hidden=True),
        ],
        size="full",
    )


def _associations() -> Component:
    return card(
        "associations",
        "Components against metadata",
        html.P(id="association-answer", className="answer"),
        figure("association-map"),
        html.P(id="association-note", className="note"),
        html.Div(id="removals"),
        panel("removal", figure("before-and-after"), className="stack"),
        term="associations",
    )


def _clusters() -> Component:
    return card(
        "clusters",
        "Clusters",
        html.P(id="cluster-answer", className="answer"),
        html.Div([figure("cluster-map"), figure("silhouettes"), figure("dendrogram")], className="columns"),
        html.Div(id="cluster-tables", className="columns"),
        term="clustering",
        tools=[
            field("Method", select("clustering", {"kmeans": "k-means", "ward": "Ward"})),
            field("Clusters", number("clusters", 2, 30, "Auto")),
            field("Against", picker("clusters_against")),
            button("Colour the biplot", "change", {"colour": BY_CLUSTER, "tab": "overview"}),
        ],
        size="full",
    )
