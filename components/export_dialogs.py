"""The Export menu, and the dialog in which a figure is sized and titled."""

from collections.abc import Iterable
from typing import Any

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from pcascope.analysis.options.figure_style import MOST_PANELS, FigureStyle
from pcascope.components.widgets import (
    attributes,
    button,
    dialog,
    field,
    fold,
    icon,
    number,
    panel,
    select,
    toolbar,
)

_FONTS = {"arial": "Arial", "noto-sans": "Noto Sans", "noto-serif": "Noto Serif"}
_WIDTHS = {89: "1 column, 89 mm", 183: "2 columns, 183 mm"}
_STYLE_OPTIONS = [name for name in FigureStyle.model_fields if not name.startswith("figure_")]


def download_links(links: Iterable[tuple[str, str, str]]) -> list[Component]:
    """Each link is a path below the table's address, a title and a line about it."""
    return [
        button([icon("download"), html.Strong(title), html.Small(about)], "download", path, look="download")
        for path, title, about in links
    ]


def _copyable(title: str, slot: str, element: Any = html.P) -> Component:
    copy = button([icon("clipboard"), "Copy"], "copy", slot, look="link")
    return html.Section([html.H3([title, copy]), element(id=slot, className="copyable")])


def export_dialog() -> Any:
    body = [
        html.H3("Figures"),
        html.P(
            "Each figure has a download button in its lower right corner, for PDF, SVG, PNG and its data."
        ),
        html.H3("Files"),
        html.Div(id="export-files", className="downloads"),
        _copyable("Methods paragraph", "export-methods"),
        _copyable("Caption for the biplot", "export-caption"),
        _copyable("The same analysis on the command line", "export-command", html.Pre),
    ]
    waiting = html.P(id="export-waiting", className="waiting")
    return dialog("export", "Export", panel("export", waiting, html.Div(body, className="body")))


def _figure_settings() -> Component:
    widths = [button(text, "change", {"figure_width": mm}, look="chip") for mm, text in _WIDTHS.items()]
    fields = [
        field("Width (mm)", number("figure_width", 50, 500, step=0.1)),
        field("Height (mm)", number("figure_height", 30, 500, "Automatic", step=0.1)),
        *widths,
        field("Font", select("font", _FONTS)),
        field("Font size (pt)", number("font_size", 4, 24, step=0.5)),
        field("Point size (×)", number("point_size", 0.2, 4, step=0.1)),
        button("Reset all styles", "change", dict.fromkeys(_STYLE_OPTIONS), look="link"),
    ]
    return panel("figure_settings", html.Div(fields, className="form"))


def _figure_panels() -> Component:
    """The page draws the panels' figures into hidden elements, from which the preview takes them."""
    sources = [html.Div(id=f"figure-panel-{at}", className="figure") for at in range(MOST_PANELS)]
    tools = [
        html.Div(id="figure-panel-list", className="chips"),
        html.Div(field("Panels in a row", number("figure_columns", 1, 4)), className="for-panels"),
        button("Show the panels", "showFigure", "panels", look="plain for-figure"),
        button("Show this figure alone", "showFigure", "figure", look="plain for-panels"),
    ]
    return panel(
        "figure_panels",
        button([icon("plus-lg"), "Add as a panel (A, B, C)"], "addPanel"),
        html.Div(tools, id="figure-panel-tools", hidden=True),
        html.Div(sources, id="figure-panel-sources"),
        className="stack",
    )


def _figure_titles() -> Component:
    def text(name: str, label: str) -> Component:
        return field(label, dbc.Input(id=f"figure-{name}", size="sm", autocomplete="off"))

    axes = html.Div([text("x", "Horizontal axis"), text("y", "Vertical axis")], className="form for-figure")
    return html.Div([text("title", "Title"), axes], id="figure-titles")


def figure_dialog() -> Any:
    result = [
        html.Div(id="figure-preview", role="figure", tabIndex=0, **attributes(aria_label="Preview")),
        html.P(id="figure-note", className="note", **attributes(aria_live="polite")),
        toolbar(
            button("Download PDF", "downloadFigure", "pdf", look="primary"),
            button("Download SVG", "downloadFigure", "svg"),
            button("Download PNG (600 dpi)", "downloadFigure", "png"),
            button("Download the data", "downloadFigure", "csv"),
        ),
    ]
    choices = [
        _figure_settings(),
        fold("Groups: colour, name, symbol, order", html.Div(id="figure-groups")),
        fold("Variables: name and label", html.Div(id="figure-names")),
        fold("Titles", _figure_titles()),
        _figure_panels(),
    ]
    body = html.Div([html.Div(result), html.Div(choices)], id="figure-dialog-body")
    return dialog("figure", "Figure", body, "xl")
