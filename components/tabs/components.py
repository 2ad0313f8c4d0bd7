"""The Components tab: is PCA worthwhile, and how many components are real?"""

from dash import html
from dash.development.base_component import Component

from pcascope.components.widgets import card, field, figure, select, switch


def layout() -> list[Component]:
    return [
        card(
            "rules",
            "How many components?",
            html.P(id="rules-answer", className="answer"),
            figure("rules-chart"),
            html.P(id="rules-note", className="note"),
            term="tiers",
        ),
        card(
            "eigenvalues",
            "Size of each component",
            figure("eigenvalue-chart"),
            html.P(id="eigenvalue-note", className="note"),
            tools=[switch("log_scree", "Log eigenvalues")],
        ),
        card(
            "adequacy",
            "Is PCA worthwhile?",
            html.P(id="adequacy-answer", className="answer"),
            html.Div(id="adequacy-table"),
            term="adequacy",
        ),
        card(
            "correlations",
            "Correlations",
            figure("correlation-map"),
            html.P(id="correlation-note", className="note"),
            term="correlations",
        ),
        card(
            "histogram",
            "One component against shuffled data",
            figure("null-histogram"),
            term="histogram",
            tools=[field("Component", select("component"))],
        ),
        card("curves", "Cross-validation and MAP", figure("rule-curves"), term="curves"),
    ]
