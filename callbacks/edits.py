"""Changes of the address that need the server. Their other halves are page/edits.js and page/pointing.js.

Lists may be too long for an address, and another reading or fit changes what rows, columns and signs mean.
"""

from typing import Any, Literal

from dash import Dash
from flask import Flask
from pydantic import BaseModel

from pcascope.analysis.notices import InputError, listed
from pcascope.analysis.options import Options
from pcascope.analysis.options.checking import checked_options
from pcascope.analysis.options.recipe import Role
from pcascope.analysis.pipeline.carrying import carried_over
from pcascope.analysis.pipeline.components import components_of, pointing_as_before
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.pipeline.stage import Analysis, Pending
from pcascope.analysis.table import Table
from pcascope.callbacks.waiting import PageRequest, described
from pcascope.service.core import Service

_FEWEST_POINTED = 5  # components

# What was said about one layout of a file, and means nothing in another.
_LAYOUT = ("sheet", "separator", "skip_rows", "header_rows", "observations", "layout")
_WITHIN_LAYOUT = (
    *("annotation_rows", "annotation_columns"),
    *("pivot_rows", "pivot_columns", "pivot_values", "replicates"),
)


class Edit(BaseModel):
    options: dict[str, Any] = {}
    roles: dict[str, Role] = {}
    add: dict[str, list[str | int]] = {}
    remove: dict[str, list[str | int]] = {}
    toggle: dict[str, str | int] = {}
    entries: dict[str, dict[str, str]] = {}  # of lists whose items are KEY=TEXT; no text removes the item
    selection: Literal["exclude", "restore"] | None = None

    def values(self, before: Options) -> dict[str, object]:
        """Every option after the edit."""
        add, remove = dict(self.add), dict(self.remove)
        if self.selection:
            (add if self.selection == "exclude" else remove)["drop_rows"] = list(before.selected)
        for name, item in self.toggle.items():
            (remove if item in getattr(before, name) else add)[name] = [item]
        values = dict(before.with_roles(self.roles))
        if self.options.keys() & _LAYOUT:
            values |= dict.fromkeys(_WITHIN_LAYOUT)
        values |= self.options
        for name, items in add.items():
            values[name] = tuple(dict.fromkeys([*values[name], *items]))
        for name, items in remove.items():
            unwanted = set(items)
            values[name] = tuple(item for item in values[name] if item not in unwanted)
        for name, texts in self.entries.items():
            replaced = tuple(f"{key}=" for key in texts)
            others = [item for item in values[name] if not item.startswith(replaced)]
            values[name] = (*others, *(f"{key}={text}" for key, text in texts.items() if text))
        return values


class EditRequest(PageRequest):
    edits: list[Edit]
    last_read: dict[str, list[str]] | None = None  # if the file cannot be read now: the query that read it


class PointingRequest(PageRequest):
    earlier: dict[str, list[str]]  # the query of the last fit that was shown


def register(app: Dash, service: Service) -> None:
    server: Flask = app.server
    base = f"{service.settings.url_prefix}t/<table_id>"

    @server.post(f"{base}/edits")
    def edits(table_id: str) -> dict[str, object]:
        return edited(service, EditRequest.sent(table_id))

    @server.post(f"{base}/pointing")
    def pointing(table_id: str) -> dict[str, object]:
        return pointed(service, PointingRequest.sent(table_id))


def edited(service: Service, asked: EditRequest) -> dict[str, object]:
    try:
        before = after = service.parse_query(asked.table, asked.query)
        for edit in asked.edits:
            after = checked_options(edit.values(after), service.settings.limits)
        if all(getattr(before, name) == getattr(after, name) for name in TABLE.depends):
            return {"changes": _changes(service, asked.table, before, after)}
        new = _table(asked.analysis(service, after))
        if new is None:  # the page will say why, and the choices wait for a reading that works
            return {"changes": _changes(service, asked.table, before, after), "readable": False}
        last_read = before if asked.last_read is None else service.parse_query(asked.table, asked.last_read)
        carried = carried_over(after, _table(asked.analysis(service, last_read)), new)
    except Pending as pending:
        return {"job": described(pending)}
    except InputError as error:
        return {"error": str(error)}
    return {
        "changes": _changes(service, asked.table, before, carried.options),
        "readable": True,
        "lost": listed(carried.lost),
    }


def pointed(service: Service, asked: PointingRequest) -> dict[str, object]:
    try:
        later = asked.analysis(service, service.parse_query(asked.table, asked.query))
        components_of(later)
    except Pending as pending:
        return {"job": described(pending)}
    except InputError as error:
        return {"error": str(error)}
    options = later.options
    try:
        earlier = asked.if_computed(service, service.parse_query(asked.table, asked.earlier))
        after = pointing_as_before(earlier, later, max(options.x, options.y, options.z, _FEWEST_POINTED))
    except (Pending, InputError):  # a fit that failed or never finished was never seen
        after = options
    return {"changes": _changes(service, asked.table, options, after)}


def _table(analysis: Analysis) -> Table | None:
    try:
        return analysis.get(TABLE)
    except InputError:
        return None


def _changes(service: Service, table_id: str, before: Options, after: Options) -> dict[str, object]:
    query = service.to_query(table_id, after)
    return {name: query.get(name) for name, value in after if value != getattr(before, name)}
