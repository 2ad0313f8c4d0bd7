"""The start page, and the page of a link that leads nowhere."""

import math
from collections.abc import Iterable, Sequence
from datetime import datetime

from dash import html
from dash.development.base_component import Component

from pcascope.components.frame import top_bar
from pcascope.components.widgets import attributes, button, icon, icon_button


def example_tile(prefix: str, name: str, title: str, shape: str, blurb: str) -> Component:
    card = button([html.Strong(title), html.Small(shape), html.Span(blurb)], "example", name, look="example")
    label = f"Download {name}.csv"
    download = html.A(
        icon("download"),
        href=f"{prefix}examples/{name}",
        download=f"{name}.csv",
        className="button bare",
        title=label,
        **attributes(aria_label=label),
    )
    return html.Div([card, download], className="example-tile")


def table_entry(prefix: str, table_id: str, name: str, size: int, uploaded: datetime) -> Component:
    """The browser fills in the time by its own clock, and the settings where it left off."""
    link = html.A(name, id={"kind": "reopen", "table": table_id}, href=f"{prefix}t/{table_id}")
    time = html.Time(id={"kind": "uploaded", "table": table_id}, dateTime=uploaded.isoformat())
    amount = f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{math.ceil(size / 1e3)} kB"
    about = {"table": table_id, "name": name}
    rename = icon_button("pencil", f"Rename {name}", "renameTable", about)
    delete = icon_button("trash3", f"Delete {name}", "deleteTable", about)
    return html.Li([link, html.Small([f"{amount}, ", time]), rename, delete])


def start_page(
    prefix: str, examples: Iterable[Component], own: Sequence[Component], limit_mb: int
) -> Component:
    drop_zone = html.Label(
        [
            icon("file-earmark-arrow-up"),
            html.Strong("Drop a table here, choose a file, or paste cells"),
            html.Span(f"CSV, Excel, Parquet, SPSS, Stata, R or a saved analysis, up to {limit_mb:,} MB"),
        ],
        id="drop-zone",
    )
    content = [
        html.H1("Which components are real?"),
        html.P(
            "Drop a table to get its principal components, with the tests that say whether PCA is "
            "worthwhile, how many components to keep and which variables drive them.",
            className="lede",
        ),
        drop_zone,
        *([html.H2("Your tables"), html.Ul(list(own), className="own-tables")] if own else []),
        html.H2("Or try an example"),
        html.Div(list(examples), className="examples"),
    ]
    return html.Div([top_bar(prefix), html.Main(content, className="start")])


def dead_end(prefix: str, reason: str, table_url: str | None = None) -> Component:
    """With a table's address, only the link's settings are at fault."""
    way_on = "Open the table with the default settings" if table_url else "Analyse a table"
    content = [
        html.H1("This link is not valid" if table_url else "This table is not here"),
        html.P(reason, className="lede"),
        html.A(way_on, href=table_url or prefix, className="button primary"),
    ]
    return html.Div([top_bar(prefix), html.Main(content, className="start")])
