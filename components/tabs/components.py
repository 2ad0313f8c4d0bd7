"""The Components tab: is PCA worthwhile, and how many components are real?"""

from dash import html
from dash.development.base_component import Component

from pcascope.components.widgets import card, field, figure, fold, optional, picker, select, switch, toolbar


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
            "Size of each component (eigenvalues)",
            figure("eigenvalue-chart"),
            html.P(id="eigenvalue-note", className="note"),
            tools=[switch("log_scree", "Log scale")],
        ),
        card(
            "adequacy",
            "Is PCA worthwhile?",
            html.P(id="adequacy-answer", className="answer"),
            html.P(id="adequacy-note", className="note"),
        ),
        optional(_design(), hidden=False),
        fold("More rules, KMO, Bartlett's test and the correlations", *_further_cards(), cards=True),
    ]


def _design() -> Component:
    return card(
        "design",
        "How are the rows related? (study design)",
        html.P(id="design-answer", className="answer"),
        toolbar(
            field("Rows", select("rows")),
            html.Div(field("Subject", picker("subject")), id="subject-field", hidden=True),
            html.Div(field("Time", picker("time")), id="time-field", hidden=True),
        ),
        term="design",
    )


def _further_cards() -> list[Component]:
    return [
        card(
            "all_rules",
            "What every rule keeps",
            figure("all-rules-chart"),
            html.P(id="all-rules-note", className="note"),
        ),
        card(
            "indices", "How correlated? (sampling adequacy)", html.Div(id="adequacy-table"), term="adequacy"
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
            "One component against shuffled data (null distribution)",
            figure("null-histogram"),
            term="histogram",
            tools=[field("Component", select("component"))],
        ),
        card("curves", "Cross-validation and MAP", figure("rule-curves"), term="curves"),
    ]
