"""The routes of named versions and of their comparison. Their other half is assets/tables/versions.js."""

from dash import Dash, Input
from dash.development.base_component import Component
from flask import Flask, Response
from plotly.io.json import to_json_plotly

from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.options.inference import Thresholds
from pcascope.analysis.pipeline.stage import Analysis, Pending
from pcascope.callbacks.waiting import PageRequest, described
from pcascope.components import versions as layout
from pcascope.components.wire import Packer
from pcascope.service.core import Service
from pcascope.service.links import Query
from pcascope.service.versions import keep_version, remove_version, versions_of
from pcascope.service.web.routes import owned_folder, text_field
from pcascope.views.comparison import facts, whole_biplot


class ComparisonRequest(PageRequest):
    sides: tuple[str, str]  # keys of _comparable


def on_page(service: Service, table_id: str) -> Component:
    return layout.versions_frame(_listing(service, table_id))


def register(app: Dash, service: Service) -> None:
    server: Flask = app.server
    address = f"{service.settings.url_prefix}t/<table_id>"
    app.clientside_callback("pcascope.versions.receive", Input("versions", "data"))  # type: ignore[no-untyped-call]

    @server.get(f"{address}/versions")
    def list_versions(table_id: str) -> Response:
        folder, owned = service.store.find(table_id), service.owns(table_id)
        entries = [
            layout.version_entry(one.id, one.name, one.note, one.created, owned=owned)
            for one in versions_of(folder)
        ]
        choices = {key: name for key, (name, _) in _comparable(service, table_id, {}).items()}
        return _json(
            listing=_listing(service, table_id),
            body=layout.versions_body(table_id, folder.record.shown_name, entries, owned=owned),
            comparison=layout.comparison_body(choices),
        )

    @server.post(f"{address}/versions")
    def add_version(table_id: str) -> Response:
        folder, query = owned_folder(service, table_id, "name a version"), PageRequest.sent(table_id).query
        name, note = text_field("name", layout.LONGEST_NAME), text_field("note", layout.LONGEST_NOTE)
        # As a link would hold it: checked, and with long lists stored apart.
        keep_version(folder, name, note, service.to_query(table_id, service.parse_query(table_id, query)))
        return list_versions(table_id)

    @server.delete(f"{address}/versions/<version_id>")
    def delete_version(table_id: str, version_id: str) -> Response:
        remove_version(owned_folder(service, table_id, "delete a version"), version_id)
        return list_versions(table_id)

    @server.post(f"{address}/comparison")
    def compare(table_id: str) -> Response:
        return _comparison(service, ComparisonRequest.sent(table_id))


def _json(**answer: object) -> Response:
    return Response(to_json_plotly(answer), mimetype="application/json")


def _listing(service: Service, table_id: str) -> dict[str, object]:
    return {
        "versions": [
            one.model_dump(exclude={"created"}) for one in versions_of(service.store.find(table_id))
        ],
        # Looking around within a version does not leave it.
        "decisive": sorted(Options.model_fields.keys() - {"tab", "zoom", "selected", "find", "component"}),
    }


def _comparable(service: Service, table_id: str, on_screen: Query) -> dict[str, tuple[str, Query]]:
    named = {one.id: (one.name, one.query) for one in versions_of(service.store.find(table_id))}
    return {"screen": ("Settings on screen", on_screen), "defaults": ("Default settings", {}), **named}


def _comparison(service: Service, asked: ComparisonRequest) -> Response:
    """Each figure is sent as soon as it can be drawn, and the page asks again while a job is pending."""
    comparable, packer = _comparable(service, asked.table, asked.query), Packer()
    if not comparable.keys() >= set(asked.sides):
        raise InputError("That version has been deleted.")
    names = [comparable[key][0] for key in asked.sides]
    pair: list[Analysis] = []
    figures, jobs, shown = {}, [], None
    for side, key in zip(layout.SIDES, asked.sides, strict=True):
        options = service.parse_query(asked.table, comparable[key][1])
        # A visitor of its own, or each side's job would supersede the other's.
        pair.append(service.analysis(asked.table, options, visitor=f"{asked.visitor}-{side}"))
        try:
            thresholds = options.model_dump(include=set(Thresholds.model_fields))
            figures[side] = {"slot": packer.slot(whole_biplot(pair[-1])), "thresholds": thresholds}
        except Pending as pending:
            jobs.append(described(pending))
        except InputError as error:
            raise InputError(f"{comparable[key][0]}: {error}") from None
    try:
        shown = None if jobs else facts(pair, names)
    except Pending as pending:
        jobs.append(described(pending))
    return _json(figures=figures, blobs=packer.blobs, facts=shown, job=next(iter(jobs), None))
