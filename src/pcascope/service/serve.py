"""Run the server, or a worker that only takes jobs."""

import logging
import os
import signal
import socket
import sys
import time
from collections.abc import Callable
from pathlib import Path

import waitress
from flask import Flask

from pcascope.analysis.notices import InputError
from pcascope.service import links, saved
from pcascope.service.core import Service
from pcascope.service.files import MEGABYTE
from pcascope.service.settings import Settings
from pcascope.service.store import Store
from pcascope.service.web.guards import NOT_DECLARED, is_remote

_THREADS = 32  # most of them wait: for a slow upload, or briefly for a job


def serve(
    make_app: Callable[[], Flask],
    settings: Settings,
    *,
    host: str,
    port: int,
    file: Path | None = None,
    on_ready: Callable[[str], None] = print,
) -> None:
    """Serve until stopped. `on_ready` gets the address to open: the start page, or the file's link.

    Raises InputError where the server may not or cannot listen, or cannot store the file.
    """
    listener = listen(settings, host, port)
    store = Store(settings)
    address, port = listener.getsockname()[:2]
    name = {"0.0.0.0": "localhost", "::": "localhost"}.get(address, f"[{host}]" if ":" in host else host)
    url = settings.public_url or f"http://{name}:{port}{settings.url_prefix}"
    if file:
        url += link_to_file(store, file)
    app = make_app()

    # Windows cannot fork, and on macOS it is unsafe once the numerical libraries are loaded.
    if sys.platform == "linux":
        from pcascope.service.forking import serve_in_processes

        serve_in_processes(app, listener, settings.web_workers, _THREADS, lambda: on_ready(url))
    else:
        _end_on_signals()
        on_ready(url)
        serve_in_threads(app, listener, settings)


def serve_in_threads(app: Flask, listener: socket.socket, settings: Settings) -> None:
    app.extensions["pcascope"].start()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of every request that waits
    waitress.serve(
        app,
        sockets=[listener],
        threads=_THREADS,
        connection_limit=400,  # a browser keeps six open; Windows's select() takes 512
        # Waitress takes in a whole body first. A little past the limit, the store gives the better refusal.
        max_request_body_size=2 * settings.max_upload_mb * MEGABYTE + app.config["MAX_CONTENT_LENGTH"],
        recv_bytes=MEGABYTE // 4,
        channel_request_lookahead=1,  # or it would not notice that a client has gone
        clear_untrusted_proxy_headers=False,  # PCASCOPE_TRUSTED_PROXIES decides
        _quiet=True,
    )


def work(settings: Settings) -> None:
    """Take jobs until interrupted. A job that is under way resumes elsewhere."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    _end_on_signals()
    Service(settings.model_copy(update={"embedded_jobs": True})).start()
    while True:
        time.sleep(0.2)


def listen(settings: Settings, host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if is_remote(str(address[0])) and not settings.may_be_reached_remotely:
            raise InputError(NOT_DECLARED)
        return socket.create_server(address, family=family)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None


def link_to_file(store: Store, file: Path) -> str:
    """Store a table or a saved analysis, and give its address from below the path prefix."""
    with file.open("rb") as stream:
        return links.link(store, *saved.take_in(store, file.name, stream, file.stat().st_size))


def _end_on_signals() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        # There is nothing to tidy, and an orderly exit would wait for the threads of a running job.
        signal.signal(number, lambda *_: os._exit(0))
