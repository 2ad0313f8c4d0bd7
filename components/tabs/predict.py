"""The Predict tab: how well the components predict a target, and predictions for new rows."""

from dash import html
from dash.development.base_component import Component

from pcascope.components.widgets import card, field, figure, file_button, picker


def layout() -> list[Component]:
    return [
        card(
            "performance",
            "How well do the components predict?",
            html.P(id="performance-answer", className="answer"),
            html.Div(id="performance-advice"),
            html.Div([figure("performance-chart"), figure("performance-errors")], className="columns"),
            html.P(id="performance-note", className="note"),
            term="prediction",
            tools=[
                field("Target", picker("target", "Choose a column", clearable=False)),
                html.Div(id="target-tools"),
            ],
            size="full",
        ),
        card(
            "predictions",
            "Predictions for new rows",
            html.Div(id="predictions-body"),
            tools=[file_button("Add a table", "project")],
            size="full",
        ),
    ]
