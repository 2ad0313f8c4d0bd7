"""The Overview tab: biplot, scree plot, p-values and notices."""

from dash import html
from dash.development.base_component import Component

from pcascope.analysis.options.view import MAX_ARROWS
from pcascope.components.widgets import (
    button,
    card,
    field,
    figure,
    icon,
    menu,
    number,
    panel,
    picker,
    select,
    switch,
    text_input,
)

PLOTS = {"plane": "Biplot", "space": "Three dimensions", "matrix": "Matrix of kept components"}
OUTLINES = {
    "none": "None",
    "hull": "Convex hull",
    "ellipse": "95% data ellipse",
    "confidence": "95% confidence ellipse (mean)",
}
SCALINGS = {"distance": "Distances", "correlation": "Correlations"}


def _about_points(*controls: Component) -> Component:
    """The style sheet hides these for a file that is a matrix."""
    return html.Div(list(controls), className="contents needs-rows")


def _biplot_options() -> Component:
    controls = [
        field("View", select("plot", PLOTS)),
        field("Third axis (3D)", select("z")),
        field("Find a row or a variable", text_input("find", "Name")),
        _about_points(
            field("Symbol", picker("symbol")),
            field("Group outlines", select("outline", OUTLINES)),
            field("Join the rows of each", picker("join")),
            field("Faithful to (scaling)", select("biplot_scaling", SCALINGS)),
        ),
        field("Most arrows", number("arrows", 0, MAX_ARROWS, "Automatic")),
        _about_points(
            field("Arrow length", number("arrow_length", 0.1, 10, step=0.1)),
            switch("point_labels", "Name the points"),
            switch("supplementary", "Metadata as arrows"),
        ),
        html.Div(id="biplot-flips", className="contents field"),
        button([icon("palette"), "Colours, names and fonts"], "saveFigure", "biplot"),
    ]
    return menu([icon("sliders"), "Options"], *controls, name="biplot-options")


def layout() -> list[Component]:
    tools = [
        field("x", select("x")),
        field("y", select("y")),
        field("Colour", picker("colour", clearable=False)),
        _biplot_options(),
    ]
    beneath = [
        panel("axes_meaning", html.P(id="biplot-noise"), html.Div(id="biplot-strongest", className="note")),
        panel("group_verdict", html.P(id="group-verdict-text")),
        html.P(id="biplot-note", className="note"),
    ]
    biplot_body = [
        figure("biplot"),
        html.Div(beneath, id="biplot-texts"),
    ]
    side = [
        card("scree", "Variance explained", figure("scree"), term="scree"),
        card("pvalues", "Permutation p-values", figure("pvalues"), term="pvalues"),
        panel("selection", html.Div(id="selection-body"), className="selection"),
    ]
    return [
        card("biplot", "Biplot", *biplot_body, term="biplot", tools=tools, size="main"),
        html.Div(side, className="side"),
        panel("notices", html.Div(id="notices"), className="full"),
    ]
