"""The start page, and the routes of its examples."""

import io

from dash import MATCH, Dash, Input, Output, State
from dash.development.base_component import Component
from flask import Flask, Response, abort, jsonify, request, send_file

from pcascope.components.start import example_tile, start_page, table_entry
from pcascope.service.core import Service
from pcascope.service.examples import EXAMPLES


def start(service: Service) -> Component:
    prefix = service.settings.url_prefix
    examples = [example_tile(prefix, name, one.title, one.shape, one.blurb) for name, one in EXAMPLES.items()]
    own = [
        table_entry(prefix, record.id, record.shown_name, record.size, record.created)
        for record in service.owned()
    ]
    return start_page(prefix, examples, own, service.settings.max_upload_mb)


def register(app: Dash, service: Service) -> None:
    server: Flask = app.server
    prefix = service.settings.url_prefix
    uploaded, link = ({"kind": kind, "table": MATCH} for kind in ("uploaded", "reopen"))
    app.clientside_callback(  # type: ignore[no-untyped-call]
        "pcascope.start.entry",
        Output(uploaded, "children"),
        Output(link, "href"),
        Input(uploaded, "dateTime"),
        State(uploaded, "id"),
    )

    @server.route(f"{prefix}examples/<name>", methods=["GET", "POST"])
    def example(name: str) -> Response:
        content = io.BytesIO((EXAMPLES.get(name) or abort(404, "There is no such example.")).csv())
        if request.method == "POST":
            return jsonify(url=f"{prefix}t/{service.add_table(f'{name}.csv', content)}")
        return send_file(content, "text/csv", as_attachment=True, download_name=f"{name}.csv")
