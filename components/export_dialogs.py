"""The Export menu, and the dialog in which a figure is sized and titled."""

from collections.abc import Iterable
from typing import Any

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from pcascope.components.widgets import attributes, button, field, icon, panel, select, toolbar

# Width by height in millimetres.
FIGURE_SIZES = {
    "screen": "As on screen",
    "89x80": "1 column, 89 mm",
    "183x120": "2 columns, 183 mm",
    "254x143": "Slide (16:9)",
}


def download_links(links: Iterable[tuple[str, str, str]]) -> list[Component]:
    """Each link is a path below the table's address, a title and a line about it."""
    return [
        button([icon("download"), html.Strong(title), html.Small(about)], "download", path, look="download")
        for path, title, about in links
    ]


def _copyable(title: str, slot: str, element: Any = html.P) -> Component:
    copy = button([icon("clipboard"), "Copy"], "copy", slot, look="link")
    return html.Section([html.H3([title, copy]), element(id=slot, className="copyable")])


def export_menu() -> Component:
    body = [
        html.H3("Figures"),
        html.P("Each figure has a download button in its lower right corner, for SVG and PNG."),
        html.H3("Files"),
        html.Div(id="export-files", className="downloads"),
        _copyable("Methods paragraph", "export-methods"),
        _copyable("Caption for the biplot", "export-caption"),
        _copyable("The same analysis on the command line", "export-command", html.Pre),
    ]
    waiting = html.P(id="export-waiting", className="waiting")
    return panel("export", waiting, html.Div(body, className="body"))


def _dialog(name: str, title: str, body: Any) -> Any:
    header = dbc.ModalHeader(dbc.ModalTitle(title, id=f"{name}-title", tag="h2"))
    return dbc.Modal(
        [header, dbc.ModalBody(body)], id=name, size="lg", fade=False, labelledby=f"{name}-title"
    )


def export_dialog() -> Any:
    return _dialog("export-dialog", "Export", export_menu())


def figure_dialog() -> Any:
    def text(name: str, label: str) -> Component:
        return field(label, dbc.Input(id=f"figure-{name}", size="sm"))

    body = [
        toolbar(
            field("Size", select("figure-size", FIGURE_SIZES)),
            text("title", "Title"),
            text("x", "Horizontal axis"),
            text("y", "Vertical axis"),
        ),
        html.Div(
            html.Div(id="figure-preview", className="figure", role="figure"), className="scroll", tabIndex=0
        ),
        html.P(id="figure-note", **attributes(aria_live="polite")),
        toolbar(
            button("Download SVG", "downloadFigure", "svg", look="primary"),
            button("Download PNG (600 dpi)", "downloadFigure", "png"),
        ),
    ]
    return _dialog("figure-dialog", "Download figure", body)
