"""The real service behind an empty Dash page, with a route that reads stages, and stages that misbehave.

The stages here log to the folder above the data folder, where tests also open their gate.
"""

import math
import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from flask import jsonify, request

from pcascope.analysis import nulls
from pcascope.analysis.notices import InputError, Remedy
from pcascope.analysis.options import Options
from pcascope.analysis.parallel import parallel_map
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.stage import STAGES, Pending, stage
from pcascope.analysis.pipeline.testing import TEST
from pcascope.service.core import Service
from pcascope.service.serve import listen, serve, serve_in_threads, work
from pcascope.service.settings import Settings
from pcascope.service.web import install


def _yard(analysis):
    return analysis.source().path.parents[3]


def _log(analysis, line):
    with (_yard(analysis) / "events").open("a") as events:
        print(line, file=events)


def _stage(compute):
    return stage(compute.__name__, f"Doing {compute.__name__}", reads=TEST.depends)(compute)


@_stage
def gated(analysis, progress):
    seed, gate = analysis.options.seed, _yard(analysis) / "gate"
    _log(analysis, f"start {seed}")
    try:
        while not gate.exists():
            progress(0.5)
            time.sleep(0.01)
    finally:
        if analysis.folder.exists():
            _log(analysis, f"end {seed}")
    return seed


@_stage
def after_gated(analysis, progress):
    return analysis.get(gated) + 100


@_stage
def refusing(analysis, progress):
    _log(analysis, "refused")
    raise InputError("No good.", Remedy("Mend it", {"exclude": ("a",)}, {"b": "label"}))


@_stage
def faulty(analysis, progress):
    _log(analysis, "tried")
    return (_yard(analysis) / "gate").read_text()


@_stage
def fatal(analysis, progress):
    _log(analysis, "dying")
    os.kill(os.getpid(), signal.SIGKILL)


@_stage
def threaded(analysis, progress):
    _log(analysis, "threaded")
    return len(list(parallel_map(time.sleep, [0 if (_yard(analysis) / "gate").exists() else 0.1] * 2000)))


@_stage
def bulky(analysis, progress):
    return np.full(250_000, float(analysis.options.seed))


@_stage
def slow_test(analysis, progress):
    """The permutation test, with rounds that take a while until the gate opens."""
    prepared, fit, options = analysis.get(PREPARATION).prepared, analysis.get(FIT), analysis.options

    planned = nulls.Rounds(prepared, fit.eigenvalues, options.permutations, options.seed)

    def draw(rounds, watch):
        for done, index in enumerate(rounds, 1):
            time.sleep(0 if (_yard(analysis) / "gate").exists() else 0.2)
            watch(done / len(rounds))
            [draws] = planned.draw([index])
            _log(analysis, f"{index} {os.getpid()}")
            yield draws

    return analysis.gather(len(planned.sizes), draw, planned.summary, progress)


def make_server(settings=None):
    from dash import Dash, html

    settings = settings or Settings()
    app = Dash(__name__, url_base_pathname=settings.url_prefix)
    app.layout = html.Div()
    service = Service(settings)
    install(app.server, service, script_hashes=app.csp_hashes())

    @app.server.get(f"{settings.url_prefix}t/<table_id>/get/<name>")
    def get(table_id, name):
        options = service.parse_query(table_id, request.args.to_dict(flat=False))
        try:
            result = service.analysis(table_id, options, visitor="tab").get(STAGES[name])
        except Pending as pending:
            return jsonify(fraction=pending.fraction), 202
        for field in ("eigenvalues", "draws"):
            result = getattr(result, field, result)
        return jsonify(result=np.asarray(result).tolist())

    @app.server.get("/t/<table_id>/await/<name>")
    def await_result(table_id, name):
        """As a script's request for an export does."""
        with suppress(Pending):
            service.analysis(table_id, Options(), visitor="script", wait=math.inf).get(STAGES[name])
        return ""

    @app.server.get(f"{settings.url_prefix}owned")
    def owned():
        return jsonify([record.name for record in service.owned()])

    @app.server.get("/t/<table_id>/broken")
    def broken(table_id):
        raise RuntimeError(f"Broken at {request.url}")

    @app.server.post("/largest-file/<int(signed=True):size>")
    def limit_files(size):
        import resource  # Windows has none

        resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
        return ""

    return app.server


if __name__ == "__main__":
    if sys.argv[1] == "worker":
        work(Settings())
    elif sys.argv[1] == "threads":
        serve_in_threads(make_server(), listen(Settings(), "127.0.0.1", int(sys.argv[2])), Settings())
    else:
        file = Path(sys.argv[3]) if sys.argv[3:] else None
        serve(make_server, Settings(), host="127.0.0.1", port=int(sys.argv[2]), file=file)
