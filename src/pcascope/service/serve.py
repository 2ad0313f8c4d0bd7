"""Run the server under gunicorn, or a worker that only takes jobs."""

import logging
import os
import signal
import socket
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication

from pcascope.analysis.notices import InputError
from pcascope.service import links, saved
from pcascope.service.core import Service
from pcascope.service.settings import Settings
from pcascope.service.store import Store
from pcascope.service.web.guards import NOT_DECLARED, is_remote

_THREADS = 32  # most of them wait: for a slow upload, or briefly for a job


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    """Unlike gunicorn's command, this neither reads nor imports anything from the current folder."""

    def __init__(self, make_app: Callable[[], Flask], configuration: dict[str, object]) -> None:
        self.load, self._configuration = make_app, configuration
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._configuration.items():
            self.cfg.set(name, value)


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
    listener = _listen(settings, host, port)
    store = Store(settings)
    address, port = listener.getsockname()[:2]
    name = {"0.0.0.0": "localhost", "::": "localhost"}.get(address, f"[{host}]" if ":" in host else host)
    url = settings.public_url or f"http://{name}:{port}{settings.url_prefix}"
    if file:
        url += _preload(store, file)

    def start_jobs(worker: Any) -> None:
        worker.wsgi.extensions["pcascope"].start()

    configuration = {
        "bind": f"fd://{listener.detach()}",
        "workers": settings.web_workers,
        "threads": _THREADS,
        "preload_app": True,
        "timeout": 120,  # a parser may hold the interpreter for long
        "graceful_timeout": 3,  # jobs resume, so little is worth waiting for
        "control_socket_disable": True,
        "loglevel": "warning",
        "when_ready": lambda _: on_ready(url),
        "post_worker_init": start_jobs,
    }
    _Gunicorn(make_app, configuration).run()


def work(settings: Settings) -> None:
    """Take jobs until interrupted. A job that is under way resumes elsewhere."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    for number in (signal.SIGINT, signal.SIGTERM):
        # There is nothing to tidy, and an orderly exit would wait for the threads of a running job.
        signal.signal(number, lambda *_: os._exit(0))
    Service(settings.model_copy(update={"embedded_jobs": True})).start()
    while True:
        time.sleep(0.2)


def _listen(settings: Settings, host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if is_remote(str(address[0])) and not settings.may_be_reached_remotely:
            raise InputError(NOT_DECLARED)
        return socket.create_server(address, family=family)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None


def _preload(store: Store, file: Path) -> str:
    with file.open("rb") as stream:
        table_id, options = saved.take_in(store, file.name, stream, file.stat().st_size)
    return links.link(table_id, links.to_query(options, partial(store.keep_list, store.find(table_id))))
