"""Upload, attach, rename, delete, save, and the health check."""

import re
import sys
from contextlib import suppress
from pathlib import PurePath
from typing import IO
from urllib.parse import quote

from flask import Flask, Response, abort, jsonify, redirect, request
from flask.typing import ResponseReturnValue

from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.pipeline.stage import Pending, UnavailableError
from pcascope.service import clients, saved
from pcascope.service.archive import SUFFIX
from pcascope.service.core import Service
from pcascope.service.files import MEGABYTE
from pcascope.service.formats import MIRRORS
from pcascope.service.jobs.watched import UPLOADER
from pcascope.service.store import TableFolder, UnknownTable

LONGEST_NAME = 200

_READ_AT_ONCE = MEGABYTE


def install(server: Flask, service: Service) -> None:
    prefix, store = service.settings.url_prefix, service.store

    @server.get("/healthz")
    @server.get(f"{prefix}healthz")
    def healthz() -> Response:
        service.start()
        return Response("OK", mimetype="text/plain")

    @server.post(f"{prefix}upload")
    def upload() -> Response:
        table_id, options = service.add_upload(request.args.get("name", ""), _body(), request.content_length)
        if service.record(table_id).size <= _READ_AT_ONCE:
            _refuse_if_unreadable(service, table_id, options)
        return jsonify(url=_base(service) + service.link(table_id, options))

    @server.post(f"{prefix}t/<table_id>/attachments")
    def attach(table_id: str) -> Response:
        name = request.args.get("name", "")
        return jsonify(reference=store.attach(store.find(table_id), name, _body(), request.content_length))

    @server.patch(f"{prefix}t/<table_id>")
    def rename(table_id: str) -> Response:
        """An empty title brings the file's name back."""
        folder, title = owned_folder(service, table_id, "rename it"), text_field("title", LONGEST_NAME)
        folder.keep_record(folder.record.model_copy(update={"title": " ".join(title.split()) or None}))
        return jsonify(title=service.record(table_id).shown_name)

    @server.delete(f"{prefix}t/<table_id>")
    def delete(table_id: str) -> Response:
        store.remove(owned_folder(service, table_id, "delete it"), "deleted")
        return jsonify(deleted=True)

    @server.get(f"{prefix}t/<table_id>/saved")
    def save(table_id: str) -> Response:
        folder = store.find(table_id)
        content = saved.pack(folder, service.parse_query(table_id, request.args.to_dict(flat=False)))
        name = quote(PurePath(folder.record.name).stem + SUFFIX, safe="")
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
        return Response(content, mimetype="application/octet-stream", headers=headers)

    @server.after_request
    def mark_missing_pages(response: Response) -> Response:
        """The page of a table that is gone explains itself, and scripts get the status."""
        if response.status_code == 200 and (page := re.fullmatch("t/([^/]+)", _path_of_page() or "")):
            try:
                store.find(page[1])
            except UnknownTable as unknown:
                response.status_code = unknown.status
        return response

    @server.before_request
    def settle_address() -> ResponseReturnValue | None:
        """Refuse an unknown path, and lead a link in another spelling to the one that the page expects."""
        if not (path := _path_of_page()):
            return None
        page = re.fullmatch("t/([^/]+)(/*)", path) or abort(404, "There is nothing at this address.")
        table_id, slashes = page.groups()
        if request.args.keys() & MIRRORS.keys():
            with suppress(InputError, UnknownTable):  # the page says what is wrong
                options = service.parse_query(table_id, request.args.to_dict(flat=False))
                return redirect(prefix + service.link(table_id, options))
        if slashes:
            query = request.query_string.decode(errors="replace")
            return redirect(f"{prefix}t/{quote(table_id)}?{query}".removesuffix("?"))
        return None

    def _path_of_page() -> str | None:
        """The path, if it fell to the rule by which Dash answers every path with the page."""
        if request.url_rule and request.url_rule.rule == f"{prefix}<path:path>":
            return request.path.removeprefix(prefix)
        return None


def owned_folder(service: Service, table_id: str, deed: str) -> TableFolder:
    folder = service.store.find(table_id)
    if not service.owns(table_id):
        abort(403, f"Only the browser that uploaded this table can {deed}.")
    return folder


def text_field(name: str, longest: int) -> str:
    """From the request's JSON, without control characters other than line breaks."""
    text = request.json.get(name, "") if isinstance(request.json, dict) else None
    if not isinstance(text, str) or len(text) > longest:
        raise InputError(f"The {name} must be text of at most {longest:,} characters.")
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f\ud800-\udfff]", " ", text).strip()


def _body() -> IO[bytes]:
    if request.mimetype == "multipart/form-data":
        abort(415, "Send the file itself as the request's body, as curl --data-binary @FILE does.")
    request.max_content_length = sys.maxsize  # the store refuses, and names the setting
    return request.stream


def _base(service: Service) -> str:
    """A browser stays at the address where it has its cookies. A script gets the link to share."""
    prefix = service.settings.url_prefix
    if request.origin and request.origin != "null":
        return request.origin + prefix
    return service.share_base() or f"{request.scheme}://{clients.host()}{prefix}"


def _refuse_if_unreadable(service: Service, table_id: str, options: Options) -> None:
    """Where no click could mend the file, an answer now is better than a link to an error."""
    try:
        with suppress(Pending, UnavailableError):
            service.analysis(table_id, options, visitor=UPLOADER, wait=5).get(TABLE)
    except InputError as error:
        if not error.notice.remedies:
            service.store.remove(service.store.find(table_id), "deleted")
            raise
