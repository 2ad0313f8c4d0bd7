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
            figure("performance-chart"),
            html.Div(id="performance-notes"),
            term="prediction",
            tools=[field("Target", picker("target", "Choose a column", clearable=False))],
            size="main",
        ),
        card(
            "predictions",
            "Predictions for new rows",
            html.Div(id="predictions-body"),
            tools=[file_button("Add a table", "project")],
            size="aside",
        ),
    ]
