"""The start page, and the page of a link that leads nowhere."""

from collections.abc import Iterable, Sequence

from dash import html
from dash.development.base_component import Component

from pcascope.components.frame import top_bar
from pcascope.components.widgets import button, icon, icon_button


def example_card(name: str, title: str, shape: str, blurb: str) -> Component:
    return button([html.Strong(title), html.Small(shape), html.Span(blurb)], "example", name, look="example")


def own_table(table_id: str, url: str, name: str, uploaded: str) -> Component:
    delete = icon_button("trash3", f"Delete {name}", "deleteTable", {"table": table_id, "name": name})
    return html.Li([html.A(name, href=url), html.Small(uploaded), delete])


def start_page(
    prefix: str, examples: Iterable[Component], own: Sequence[Component], limit_mb: int
) -> Component:
    drop_zone = html.Label(
        [
            icon("file-earmark-arrow-up"),
            html.Strong("Drop a table here, choose a file, or paste cells"),
            html.Span(f"CSV, text, Excel, Parquet or a saved analysis, up to {limit_mb:,} MB"),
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
        html.H2("Or try an example"),
        html.Div(list(examples), className="examples"),
        *([html.H2("Your tables"), html.Ul(list(own), className="own-tables")] if own else []),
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
