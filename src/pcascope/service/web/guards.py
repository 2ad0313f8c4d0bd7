"""Which requests are answered at all."""

import re
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from flask import Flask, Response, request

from pcascope.service import clients
from pcascope.service.settings import Settings
from pcascope.service.web.errors import refusal

NOT_DECLARED = (
    "PCAscope serves other computers only with a password (PCASCOPE_PASSWORD), or when it is declared open "
    "to everyone who can reach it (PCASCOPE_PUBLIC=true)."
)


def install(server: Flask, settings: Settings) -> None:
    public = urlsplit(settings.public_url or "")
    names = {"localhost", socket.gethostname().lower(), public.hostname, *settings.allowed_hosts} - {None}

    @server.before_request
    def admit() -> Response | None:
        if request.endpoint == "healthz":
            return None
        if not settings.may_be_reached_remotely and _is_exposed():
            return refusal(403, NOT_DECLARED)
        # A foreign name is how another site reaches a private server (DNS rebinding). A number cannot be.
        name = _name_in(clients.host())
        if name not in names and _address(name) is None:
            return refusal(
                400,
                f"This server does not answer to the name “{name}”. Its host can add the name to "
                "PCASCOPE_PUBLIC_URL or PCASCOPE_ALLOWED_HOSTS.",
            )
        if request.method not in ("GET", "HEAD") and not _comes_from(clients.host(), public.netloc):
            return refusal(
                403, "The request came from another site. Behind a proxy, set PCASCOPE_PUBLIC_URL."
            )
        return None


def _name_in(host: str) -> str:
    found = re.fullmatch(r"([\w.-]+|\[[0-9a-f:.]+\])(:\d+)?", host.lower(), re.ASCII)
    return found[1].strip("[]") if found else ""


def _address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_remote(text: str) -> bool:
    """Whether this is an IP address outside the loopback range. A Unix socket has no address."""
    address = _address(text)
    return address is not None and not address.is_loopback


def _is_exposed() -> bool:
    # gunicorn gives the address that it listens on as the server's name.
    return is_remote(request.remote_addr or "") or is_remote(request.environ["SERVER_NAME"])


def _comes_from(*hosts: str) -> bool:
    if request.origin is None:  # not a browser
        return True
    if request.origin == "null":  # a form on a page that sends no referrer
        return request.headers.get("Sec-Fetch-Site") == "same-origin"
    return request.origin.partition("://")[2] in filter(None, hosts)
