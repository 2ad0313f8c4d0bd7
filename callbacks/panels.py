"""The one callback through which the page asks for any panel. Its other half is page/requests.js."""

import logging
from typing import Any

from dash import MATCH, Dash, Input, Output, dcc
from dash.development.base_component import Component
from pydantic import BaseModel

from pcascope.analysis.notices import InputError, Notice
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.stage import Pending, Stopped
from pcascope.components.widgets import failure
from pcascope.components.wire import Packer
from pcascope.service.core import Service, UnknownTable
from pcascope.views.registry import all_panels
from pcascope.views.tracking import Trace, TrackedAnalysis

logger = logging.getLogger(__name__)

_BROKEN = "PCAscope failed to make this panel. The server's log has the details."


class PanelRequest(BaseModel):
    panel: str
    table: str
    query: dict[str, list[str]] = {}
    visitor: str = ""
    held: set[str] = set()
    awaited: str | None = None  # the stage that blocked the last reply
    stopped: bool = False
    ticket: int = 0


def stores() -> list[Component]:
    return [
        dcc.Store(id={"kind": kind, "panel": name}) for name in all_panels() for kind in ("request", "reply")
    ]


def register(app: Dash, service: Service) -> None:
    @app.callback(
        Output({"kind": "reply", "panel": MATCH}, "data"),
        Input({"kind": "request", "panel": MATCH}, "data"),
        prevent_initial_call=True,
    )
    def answer(request: dict[str, Any]) -> dict[str, object]:
        return reply(service, PanelRequest.model_validate(request))


def reply(service: Service, request: PanelRequest) -> dict[str, object]:
    slots: dict[str, object] = {}
    packer, trace, blocking, problem = Packer(request.held), Trace(), False, None
    try:
        options = service.parse_query(request.table, request.query)
        analysis = service.analysis(
            request.table, options, visitor=request.visitor, stopped=request.stopped, awaited=request.awaited
        )
        for filled in all_panels()[request.panel](TrackedAnalysis(analysis, trace)):
            slots |= {name: packer.slot(value) for name, value in filled.items()}
    except Pending as pending:
        trace.pending, blocking = pending, True
    except (InputError, UnknownTable) as error:
        problem = error.notice if isinstance(error, InputError) else Notice(str(error), level="warning")
    except Exception:
        logger.exception("The panel “%s” failed", request.panel)
        problem = Notice(_BROKEN, level="warning")
    if problem:
        trace.depends |= Options.model_fields.keys() - {"alpha", "variance", "cutoff"}
        slots[f"{request.panel}-problem"] = packer.slot(failure(problem))

    job = trace.pending
    return {
        "panel": request.panel,
        "ticket": request.ticket,
        "slots": slots,
        "blobs": packer.blobs,
        "depends": sorted(trace.depends),
        "guard": packer.pack(trace.kept),
        "problem": problem and problem.text,
        "job": job
        and {
            "stage": job.stage,
            "doing": job.doing,
            "fraction": job.fraction,
            "stopped": isinstance(job, Stopped),
            "blocking": blocking,
        },
    }
