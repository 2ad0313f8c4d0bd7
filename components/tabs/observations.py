"""The Observations tab: outliers and new rows."""

from dash import html
from dash.development.base_component import Component

from pcascope.components.widgets import card, figure, file_button


def layout() -> list[Component]:
    return [
        card(
            "outliers",
            "Outliers",
            html.P(id="outlier-answer", className="answer"),
            figure("outlier-map"),
            html.P(id="outlier-note", className="note"),
            html.Div(id="outlier-list"),
            term="outliers",
        ),
        card(
            "blame",
            "Why a row stands out",
            html.P(id="blame-answer", className="answer"),
            figure("blame-bars"),
        ),
        card(
            "projection",
            "New rows",
            html.Div(id="projection-body", className="stack"),
            html.Div([figure("projection-map"), html.Div(id="projection-list")], className="columns"),
            term="project",
            tools=[file_button("Project a second table", "project")],
            size="full",
        ),
    ]
