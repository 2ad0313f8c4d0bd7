"""Serve from several processes, under gunicorn."""

import signal
import socket
from collections.abc import Callable

from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter


class _Application(BaseApplication):  # type: ignore[misc]
    """Unlike gunicorn's command, this neither reads nor imports anything from the current folder."""

    def __init__(self, app: Flask, configuration: dict[str, object]) -> None:
        self.load, self._configuration = lambda: app, configuration
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._configuration.items():
            self.cfg.set(name, value)


class _Arbiter(Arbiter):  # type: ignore[misc]
    """Ends with its terminal, as other commands do, where gunicorn's own would reload."""

    def __init__(self, application: _Application) -> None:
        self._under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        super().__init__(application)

    def handle_hup(self) -> None:
        if not self._under_nohup:
            self.handle_term()


def serve_in_processes(
    app: Flask, listener: socket.socket, processes: int, threads: int, on_ready: Callable[[], None]
) -> None:
    configuration = {
        "bind": f"fd://{listener.detach()}",
        "workers": processes,
        "threads": threads,
        "timeout": 120,  # a parser may hold the interpreter for long
        "graceful_timeout": 3,  # jobs resume, so little is worth waiting for
        "control_socket_disable": True,
        "loglevel": "warning",
        "when_ready": lambda _: on_ready(),
        "post_worker_init": lambda _: app.extensions["pcascope"].start(),
    }
    _Arbiter(_Application(app, configuration)).run()
