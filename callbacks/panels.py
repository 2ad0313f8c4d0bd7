"""The one route through which the page asks for any panel. Its other half is page/requests.js."""

import logging

from dash import Dash
from flask import Flask, Response, abort
from plotly.io.json import to_json_plotly

from pcascope.analysis.notices import InputError, Notice
from pcascope.analysis.options import Options
from pcascope.analysis.options.inference import Thresholds
from pcascope.analysis.pipeline.stage import Pending, Stopped
from pcascope.callbacks.waiting import PageRequest, described
from pcascope.components.widgets import cancelled, failure
from pcascope.components.wire import Packer
from pcascope.service.core import Service, UnknownTable
from pcascope.views.registry import all_panels
from pcascope.views.tracking import Trace, TrackedAnalysis

logger = logging.getLogger(__name__)

_BROKEN = "PCAscope failed to make this panel. The server's log has the details."


class PanelRequest(PageRequest):
    panel: str
    held: frozenset[str] = frozenset()  # the long arrays that the browser has already


def register(app: Dash, service: Service) -> None:
    server: Flask = app.server
    panels = all_panels()

    @server.post(f"{service.settings.url_prefix}t/<table_id>/panels")
    def answer(table_id: str) -> Response:
        asked = PanelRequest.sent(table_id)
        if asked.panel not in panels:
            abort(404, "There is no such panel.")
        return Response(to_json_plotly(reply(service, asked)), mimetype="application/json")


def reply(service: Service, asked: PanelRequest) -> dict[str, object]:
    slots: dict[str, object] = {}
    packer, trace, blocking, problem = Packer(asked.held), Trace(), False, None
    try:
        analysis = asked.analysis(service, service.parse_query(asked.table, asked.query))
        for filled in all_panels()[asked.panel](TrackedAnalysis(analysis, trace)):
            slots |= {name: packer.slot(value) for name, value in filled.items()}
    except Pending as pending:
        trace.pending, blocking = pending, True
        if isinstance(pending, Stopped):
            slots[f"{asked.panel}-problem"] = packer.slot(cancelled(pending.doing))
    except (InputError, UnknownTable) as error:
        problem = error.notice if isinstance(error, InputError) else Notice(str(error), level="warning")
    except Exception:
        logger.exception("The panel “%s” failed", asked.panel)
        problem = Notice(_BROKEN, level="warning")
    if problem:
        trace.depends |= Options.model_fields.keys() - Thresholds.model_fields.keys()
        slots[f"{asked.panel}-problem"] = packer.slot(failure(problem))

    return {
        "slots": slots,
        "blobs": packer.blobs,
        "depends": sorted(trace.depends),
        "guard": packer.pack(trace.kept),
        "problem": problem and problem.text,
        "job": trace.pending and described(trace.pending, blocking=blocking),
    }
