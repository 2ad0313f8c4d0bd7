"""What the current request tells about its client, whichever server passed it on."""

import selectors
import socket
from collections.abc import Callable
from functools import partial

from flask import has_request_context, request


def host() -> str:
    """As the client named it. Werkzeug blanks a name with an underscore, which Docker and offices do use."""
    return request.host or request.headers.get("Host", "")


def departure() -> Callable[[], bool]:
    """A test of whether the client has closed its connection. Outside a request, it never has."""
    environ = request.environ if has_request_context() else {}
    if "gunicorn.socket" in environ:
        return partial(_is_closed, environ["gunicorn.socket"])
    test: Callable[[], bool] = environ.get("waitress.client_disconnected", lambda: False)
    return test


def _is_closed(connection: socket.socket) -> bool:
    try:
        with selectors.DefaultSelector() as selector:
            selector.register(connection, selectors.EVENT_READ)
            # The plain socket's method, since a TLS socket's cannot peek.
            return bool(selector.select(0)) and not socket.socket.recv(connection, 1, socket.MSG_PEEK)
    except (OSError, ValueError):
        return True
