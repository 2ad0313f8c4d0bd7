"""Downloads over HTTP, and the panel that fills the Export menu."""

import math
import secrets
from pathlib import PurePath
from urllib.parse import quote

from flask import Flask, Response, abort, jsonify, make_response, request

from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.stage import Analysis, Pending
from pcascope.components.export_dialogs import download_links
from pcascope.exports.command import command
from pcascope.exports.files import DOWNLOADS, applicable
from pcascope.exports.methods import methods
from pcascope.service.core import Service
from pcascope.views.caption import caption
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_POLL_SECONDS = 2
_SAVED = ("saved", "Saved analysis", "The data and settings in one file, which any PCAscope server opens.")


def install(server: Flask, service: Service) -> None:
    @server.get(f"{service.settings.url_prefix}t/<table_id>/export/<file>")
    def download(table_id: str, file: str) -> Response:
        options = service.parse_query(table_id, request.args.to_dict(flat=False))
        # The page names itself and polls, so that it can show progress, and a job stops when it gives up.
        visitor = request.headers.get("X-Visitor")
        wait = _POLL_SECONDS if visitor else math.inf
        analysis = service.analysis(table_id, options, visitor=visitor or secrets.token_hex(8), wait=wait)
        try:
            return _file(analysis, file)
        except Pending as pending:
            return make_response(jsonify(doing=pending.doing, fraction=pending.fraction), 202)


def _file(analysis: Analysis, file: str) -> Response:
    download = DOWNLOADS.get(file)
    if not download or not download.applies(analysis):
        abort(404, "This analysis has no such file.")
    # The script looks for the prepared matrix by its name.
    name = file if file in ("reproduce.py", "prepared.csv") else f"{PurePath(analysis.name).stem}-{file}"
    disposition = f"attachment; filename=\"{file}\"; filename*=UTF-8''{quote(name, safe='')}"
    return Response(
        download.content(analysis),
        mimetype=download.media_type,
        headers={"Content-Disposition": disposition},
    )


@panel
def export(tracked: TrackedAnalysis) -> Slots:
    tracked.trace.depends.update(Options.model_fields)  # between them, the texts state nearly every option
    analysis = tracked.untracked
    yield {"export-waiting": "The texts below follow once the tests have finished."}
    links = [(f"export/{name}", file.title, file.about) for name, file in applicable(analysis).items()]
    yield {"export-files": download_links([*links, _SAVED]), "export-command": command(analysis)}
    try:
        yield {"export-caption": caption(analysis)}
    except InputError as error:  # the methods do not need the biplot
        yield {"export-caption": str(error)}
    yield {"export-methods": methods(analysis)}
