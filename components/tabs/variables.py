"""The Variables tab: which variables drive each component?"""

from dash import html
from dash.development.base_component import Component

from pcascope.components.widgets import card, export_button, field, figure, grid, help_mark, select, switch

MEASURE_NAMES = {
    "loadings": "Loadings",
    "weights": "Weights",
    "contributions": "Contributions (%)",
    "cos2": "cos²",
    "index": "Index of loadings",
}


def layout() -> list[Component]:
    tools = [
        field("Show", select("measure", MEASURE_NAMES), "measure"),
        field("Rotation", select("rotation", {"none": "None", "varimax": "Varimax"}), "rotation"),
        html.Div(switch("by_source", "Sum levels by column"), id="with-levels", hidden=True),
    ]
    significance = html.P([html.Span(id="variable-note"), help_mark("significance")], className="note")
    return [
        card("meanings", "What the components mean", html.Div(id="meanings"), tools=tools, size="full"),
        card(
            "drivers",
            "Top variables",
            figure("driver-bars"),
            html.P(id="driver-note", className="note"),
            tools=[field("Component", select("component")), export_button("Full list", "drivers.csv")],
        ),
        card(
            "circle",
            "Correlation circle",
            figure("correlation-circle"),
            term="circle",
            tools=[field("x", select("x")), field("y", select("y"))],
        ),
        card("pattern", "Heat map", figure("loading-map"), size="third"),
        card(
            "variables",
            "All variables",
            grid("variable-grid"),
            significance,
            tools=[export_button("Loadings", "loadings.csv")],
            size="wide",
        ),
    ]
