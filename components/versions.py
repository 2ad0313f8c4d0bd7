"""The Versions dialog, the note of the version on screen, and two versions side by side."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import dash_bootstrap_components as dbc
from dash import dcc, html
from dash.development.base_component import Component

from pcascope.components.widgets import attributes, button, dialog, field, icon, icon_button, toolbar

SIDES = ("left", "right")
LONGEST_NAME = 200
LONGEST_NOTE = 5_000


def versions_button() -> Component:
    return icon_button("bookmarks", "Versions: name, reopen and compare settings", "openVersions")


def versions_frame(listing: Mapping[str, object]) -> Component:
    """`listing` is what assets/tables/versions.js needs to know of the versions."""
    return html.Div(
        [
            dcc.Store(id="versions", data=dict(listing)),
            html.P(id="version-note", hidden=True),
            dialog("versions", "Versions", html.Div(id="versions-body")),
            dialog("comparison", "Side by side", html.Div(id="comparison-body"), "xl"),
        ],
        className="versions-frame",
    )


def version_entry(version_id: str, name: str, note: str, created: datetime, *, owned: bool) -> Component:
    about = [html.Strong(name), html.Small(f"{created.day} {created:%B %Y}"), html.P(note) if note else None]
    tools = [
        button("Open", "openVersion", version_id, aria_label=f"Open {name}"),
        button("Compare", "compareVersion", version_id, aria_label=f"Compare {name}"),
        icon_button("trash3", f"Delete {name}", "deleteVersion", version_id) if owned else None,
    ]
    return html.Li([html.Div(about), toolbar(*tools)])


def versions_body(table_id: str, title: str, entries: Sequence[Component], *, owned: bool) -> list[Any]:
    listed = html.Ul(list(entries), className="versions") if entries else html.P("No version is named yet.")
    compare = button(
        "Compare the settings on screen with the defaults", "compareVersion", "defaults", look="link"
    )
    if not owned:
        note = "Only the uploader’s browser can name versions. To keep your own settings, use Share."
        return [listed, toolbar(compare), html.P(note, className="note")]
    # A new key empties the boxes once a version has been added.
    form = html.Section(
        [
            html.H3("Keep the settings on screen"),
            field(
                "Name", dbc.Input(id="version-name", maxLength=LONGEST_NAME, size="sm", autocomplete="off")
            ),
            field(
                "Note for everyone with a link",
                dbc.Textarea(id="version-text", maxLength=LONGEST_NOTE, size="sm"),
            ),
            toolbar(button("Keep this version", "keepVersion", look="primary")),
        ],
        className="version-form",
        key=str(len(entries)),
    )
    rename = button(
        [icon("pencil"), "Rename the table"], "renameTable", {"table": table_id, "name": title}, look="link"
    )
    return [listed, form, toolbar(compare, rename)]


def comparison_body(choices: Mapping[str, str]) -> list[Component]:
    """The script selects each side's version, and fills in the rest."""
    options = [html.Option(name, value=key) for key, name in choices.items()]

    def side(name: str) -> Component:
        label = attributes(aria_label=f"Version on the {name}")
        choice = html.Select(options, id=f"compare-{name}", className="form-select form-select-sm", **label)
        return html.Div([choice, html.Div(id=f"compared-{name}", className="compared", role="figure")])

    return [
        html.Div([side(name) for name in SIDES], className="sides"),
        html.P(id="comparison-status", role="status"),
        html.Div(id="comparison-facts"),
    ]
