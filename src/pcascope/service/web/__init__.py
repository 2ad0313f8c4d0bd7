"""Everything over HTTP that is not the Dash page: routes, access and headers."""

from collections.abc import Sequence

from flask import Flask
from werkzeug.middleware.proxy_fix import ProxyFix

from pcascope.service.core import Service
from pcascope.service.files import MEGABYTE
from pcascope.service.web import compression, errors, guards, headers, logs, password, routes


def install(server: Flask, service: Service, *, script_hashes: Sequence[str]) -> None:
    """`script_hashes` are those of the page's inline scripts, as Dash's `csp_hashes` gives them."""
    settings = service.settings
    server.extensions["pcascope"] = service
    server.config["MAX_CONTENT_LENGTH"] = 32 * MEGABYTE  # uploads have a limit of their own
    if hops := settings.trusted_proxies:
        server.wsgi_app = ProxyFix(server.wsgi_app, x_for=hops, x_proto=1)  # type: ignore[method-assign]
    logs.hide_ids(server)
    errors.install(server)
    compression.install(server)  # what is installed first sees an answer last
    headers.install(server, script_hashes)
    guards.install(server, settings)
    if settings.password:
        password.install(server, settings, settings.password.get_secret_value())
    routes.install(server, service)
