"""The Variables tab: which variables drive each component, and what can be made of it?"""

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from pcascope.analysis.options.components import LONGEST_NAME
from pcascope.components.widgets import (
    button,
    card,
    export_button,
    field,
    figure,
    fold,
    grid,
    help_mark,
    icon,
    number,
    optional,
    select,
    switch,
    toolbar,
)

MOST_DESCRIBED = 12
MEASURE_NAMES = {
    "loadings": "Loadings",
    "structure": "Structure",
    "weights": "Weights",
    "contributions": "Contributions (%)",
    "cos2": "cos²",
    "index": "Index of loadings",
}
_ROTATIONS = {
    "none": "None",
    "varimax": "Varimax (uncorrelated)",
    "oblimin": "Oblimin (correlated)",
    "promax": "Promax (correlated)",
}


def layout() -> list[Component]:
    heat_map = fold("Heat map", card("pattern", "Strongest variables", figure("loading-map")), cards=True)
    return [_meanings(), _index(), _questionnaire(), *_figures(), _all_variables(), heat_map]


def _meanings() -> Component:
    index = field("Use as an index", dbc.Select(id="index", placeholder="None", size="sm"))
    extras = toolbar(
        switch("naming", "Name and flip"),
        switch("loading_table", "Table for a paper"),
        html.Div([switch("scales", "Questionnaire scales"), index], id="with-rows", className="toolbar"),
    )
    return card(
        "meanings",
        "What the components mean",
        html.Div([_meaning(number) for number in range(1, MOST_DESCRIBED + 1)], id="meanings"),
        html.Div(id="meaning-notices"),
        html.Div(fold("Names and signs, index, scales, table for a paper", extras), className="extras"),
        tools=[
            html.Div(switch("by_source", "Sum levels by column"), id="with-levels", hidden=True),
            field("Show", select("measure"), "measure"),
            field("Rotation", select("rotation", _ROTATIONS), "rotation"),
        ],
        size="full",
    )


def _meaning(number: int) -> Component:
    """The inputs are never drawn anew, so that one name can be typed while the last is on its way."""
    name = dbc.Input(
        id=f"name-{number}", placeholder="Name", maxlength=LONGEST_NAME, size="sm", autocomplete="off"
    )
    inputs = [
        html.Label(f"Name of component {number}", htmlFor=name.id, className="visually-hidden"),
        name,
        dbc.Switch(id=f"flip-{number}", label=f"Flip {number}"),
    ]
    parts = [
        html.Strong(id=f"share-{number}"),
        html.Span(id=f"meaning-{number}"),
        html.Div(inputs, id=f"naming-{number}", className="toolbar", hidden=True),
    ]
    return html.Div(parts, id=f"line-{number}", className="meaning", hidden=True)


def _index() -> Component:
    tools = [
        field("Groups", number("index_groups", 2, 100)),
        export_button("Ranks", "index.csv"),
        html.Div(export_button("Formula", "index_formula.csv"), id="with-formula"),
    ]
    lists = html.Div([grid("index-grid"), html.Div(id="index-formula")], className="columns")
    return optional(
        card("ranking", "Index", html.Div(id="index-summary"), lists, term="index", tools=tools, size="full")
    )


def _questionnaire() -> Component:
    copy = button([icon("clipboard"), "Copy for Word"], "copyLoadings")
    exports = [export_button("Items", "scales.csv"), export_button("Scores", "scale_scores.csv")]
    cards = [
        card("paper", "Loading table", html.Div(id="paper-table"), tools=[copy]),
        card("reliability", "Scales", html.Div(id="scale-list"), term="scales", tools=exports),
    ]
    return html.Div([optional(each) for each in cards], className="full side-by-side")


def _figures() -> list[Component]:
    """Spectra get the first, and other tables the rest."""
    lines = card(
        "spectral",
        "Loadings along the spectrum",
        figure("loading-lines"),
        html.P(id="lines-note", className="note"),
        size="full",
    )
    bars = card(
        "drivers",
        "Top variables",
        figure("driver-bars"),
        html.P(id="driver-note", className="note"),
        tools=[field("Component", select("component"))],
    )
    circle = card(
        "circle",
        "Correlation circle",
        figure("correlation-circle"),
        html.P(id="circle-note", className="note"),
        tools=[field("x", select("x")), field("y", select("y"))],
    )
    return [optional(lines), *(optional(each, hidden=False) for each in (bars, circle))]


def _all_variables() -> Component:
    return card(
        "variables",
        "All variables",
        grid("variable-grid"),
        html.P([html.Span(id="variable-note"), help_mark("significance")], className="note"),
        tools=[export_button("Drivers", "drivers.csv")],
        size="full",
    )
